//! The buses between tables, and the message that each carries.
//!
//! The protocol's lookup step shows, for random challenges, that over all lookups and all rows
//!
//! ```text
//! the sum of count / (the bus's challenge - the sum over i of beta^i * field[i]) = 0
//! ```
//!
//! But for a negligible chance, the counts of each message then sum to zero in the field. This is
//! LogUp (Haböck, <https://eprint.iacr.org/2022/1530>), summed with GKR (Papini and Haböck,
//! <https://eprint.iacr.org/2023/1284>) as in `p3_multi_stark::lookup`.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::RangeInclusive;

use conformance_manifest::{MAX_NAME_BYTES, MAX_SCENARIO_BYTES, MIN_NAME_BYTES};
use p3_field::PrimeField64;

use crate::F;

/// Which manifest of a statement a table is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WhichManifest {
    /// The manifest that is proved.
    Later,
    /// The manifest that a stability proof compares it with.
    Earlier,
}

/// A bus. Each manifest has its own, except for the alphabet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bus {
    /// Carries [`Letter`].
    Alphabet,
    /// Carries [`Step`].
    Step(WhichManifest),
    /// Carries [`Word`].
    Word(WhichManifest),
    /// Carries [`Tally`].
    Tally(WhichManifest),
    /// Carries [`Piece`].
    Piece(WhichManifest),
}

impl Bus {
    /// The name by which the engine tells buses apart.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Alphabet => "alphabet",
            Self::Step(side) => ["step", "earlier step"][side as usize],
            Self::Word(side) => ["word", "earlier word"][side as usize],
            Self::Tally(side) => ["tally", "earlier tally"][side as usize],
            Self::Piece(side) => ["piece", "earlier piece"][side as usize],
        }
    }
}

/// A message whose fields are numbers or expressions.
pub trait Message<T> {
    /// The bus that carries it.
    fn bus(side: WhichManifest) -> Bus;

    /// Its fields, in order.
    fn fields(self) -> Vec<T>;
}

/// A range of small numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// What stands after the end of a name or scenario.
    Blank,
    /// A byte of a name or scenario.
    Text,
    /// Any byte.
    Byte,
    /// A name's length whose varint has one byte.
    ShortName,
    /// A scenario's length whose varint has one byte.
    ShortScenario,
    /// A length whose varint has two bytes.
    Long,
}

impl Class {
    /// Every class, in order.
    pub const ALL: [Self; 6] =
        [Self::Blank, Self::Text, Self::Byte, Self::ShortName, Self::ShortScenario, Self::Long];

    /// The numbers in the class.
    pub const fn range(self) -> RangeInclusive<u8> {
        const { assert!(MAX_NAME_BYTES == 255 && MAX_SCENARIO_BYTES == 255) };
        match self {
            Self::Blank => 0..=0,
            Self::Text => 0x20..=255,
            Self::Byte => 0..=255,
            Self::ShortName => MIN_NAME_BYTES as u8..=127,
            Self::ShortScenario => 1..=127,
            Self::Long => 128..=255,
        }
    }
}

/// "This value is in this [`Class`]."
#[derive(Clone, Copy, Debug)]
pub struct Letter<T> {
    /// The class.
    pub class: T,
    /// The value.
    pub value: T,
}

impl<T> Message<T> for Letter<T> {
    fn bus(_: WhichManifest) -> Bus {
        Bus::Alphabet
    }

    fn fields(self) -> Vec<T> {
        vec![self.class, self.value]
    }
}

/// What one row of an entry hands to the next. Every row takes one step and gives one, so the rows
/// form one chain.
#[derive(Clone, Copy, Debug)]
pub struct Step<T> {
    /// The bytes of the manifest so far.
    pub position: T,
    /// The entries before this one.
    pub entry: T,
    /// The chunks of this entry so far.
    pub depth: T,
    /// What comes next: 0 opens a name, 1 continues it, 2 opens a scenario, 3 continues it, and 4
    /// is the tail.
    pub stage: T,
    /// The bytes that the open name or scenario still lacks.
    pub remaining: T,
    /// The entry's kind.
    pub kind: T,
    /// 1 while the key equals the one before it.
    pub tied: T,
    /// By how much the key exceeds the one before it, in the first limb that differs.
    pub gap: T,
    /// 1 if this earlier entry is in the later manifest.
    pub kept: T,
    /// Its position there.
    pub target: T,
}

/// The stage at which a key is complete.
pub const TAIL_STAGE: u64 = 4;

impl<T: Copy> Step<T> {
    /// The step before entry `entry`, whose first row is free to choose the fields that are zero
    /// here.
    pub fn between(position: T, entry: T, [zero, one]: [T; 2]) -> Self {
        let [depth, stage, remaining, kind, gap, kept, target] = [zero; 7];
        Self { position, entry, depth, stage, remaining, kind, tied: one, gap, kept, target }
    }
}

impl<T> Message<T> for Step<T> {
    fn bus(side: WhichManifest) -> Bus {
        Bus::Step(side)
    }

    fn fields(self) -> Vec<T> {
        let Self { position, entry, depth, stage, remaining, kind, tied, gap, kept, target } = self;
        vec![position, entry, depth, stage, remaining, kind, tied, gap, kept, target]
    }
}

/// A word of the hashed bytes. The count is a value: each row adds its bytes, and the sponge takes
/// the sum away.
#[derive(Clone, Copy, Debug)]
pub struct Word<T> {
    /// The words before it.
    pub index: T,
}

impl<T> Message<T> for Word<T> {
    fn bus(side: WhichManifest) -> Bus {
        Bus::Word(side)
    }

    fn fields(self) -> Vec<T> {
        vec![self.index]
    }
}

/// "There is an entry of this kind at this tier."
#[derive(Clone, Copy, Debug)]
pub struct Tally<T> {
    /// The kind.
    pub kind: T,
    /// The tier.
    pub tier: T,
    /// 1 if the entry must be kept or listed: it is an earlier one at an enforced tier.
    pub enforced: T,
}

impl<T> Message<T> for Tally<T> {
    fn bus(side: WhichManifest) -> Bus {
        Bus::Tally(side)
    }

    fn fields(self) -> Vec<T> {
        vec![self.kind, self.tier, self.enforced]
    }
}

/// "This entry has this chunk at this depth", or this tail, or is broken.
#[derive(Clone, Copy, Debug)]
pub struct Piece<T> {
    /// The entry's position.
    pub entry: T,
    /// The chunks before this one, or [`TAIL_DEPTH`], or [`BROKEN_DEPTH`].
    pub depth: T,
    /// The kind for a chunk, and the tier for a tail.
    pub tag: T,
    /// The chunk or the fingerprint, as [`limbs`](crate::limbs).
    pub limbs: [T; 5],
}

/// The depth of a tail. No chain is long enough for a chunk to reach it.
pub const TAIL_DEPTH: u64 = F::ORDER_U64 - 1;
/// The depth of the piece that lists an entry as broken.
pub const BROKEN_DEPTH: u64 = F::ORDER_U64 - 2;

impl<T: Copy> Piece<T> {
    /// The piece of a chunk, which has fewer limbs than a fingerprint.
    pub fn chunk(entry: T, depth: T, kind: T, [a, b, c]: [T; 3], zero: T) -> Self {
        Self { entry, depth, tag: kind, limbs: [a, b, c, zero, zero] }
    }
}

impl<T> Message<T> for Piece<T> {
    fn bus(side: WhichManifest) -> Bus {
        Bus::Piece(side)
    }

    fn fields(self) -> Vec<T> {
        [self.entry, self.depth, self.tag].into_iter().chain(self.limbs).collect()
    }
}
