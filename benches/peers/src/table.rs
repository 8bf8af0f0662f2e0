//! The peers' table: one permutation a row.
//!
//! It states that the padded blocks of some message of this length hash to the digest. A block is the difference
//! between one row's output and the next row's input, so it takes no columns. Its words are not shown to be seven
//! bytes, which would take lookups. Rows past the message go on permuting.

use conformance_hemera::rounds::{PartialSbox, Profile};
use conformance_hemera::sponge::{BLOCK_BYTES, RATE, WORD_BYTES, block_count};
use conformance_hemera::{HashVersion, WIDTH};

/// The permutation's input, sixteen columns.
pub const INPUT: usize = 0;
/// How many of the message's blocks follow this row. Negative past the message.
pub const LEFT: usize = INPUT + WIDTH;
/// The inverse of `LEFT`, where it has one.
pub const LEFT_INVERSE: usize = LEFT + 1;
/// One where `LEFT` is zero, and zero elsewhere.
pub const IS_LAST: usize = LEFT_INVERSE + 1;
/// The cells that the rounds commit, in the order in which they reach them.
pub const ROUNDS: usize = IS_LAST + 1;

/// A shorter table leaves Winterfell fewer points than it needs queries.
const MIN_HEIGHT: usize = 16;

/// The degree of an S-box's constraint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Degree {
    /// Cubes are committed too.
    Three,
    /// The output is not committed, so the few constraints that select it have degree 8, at the same blowup.
    Seven,
}

/// The table's shape, all of which follows from the statement.
#[derive(Clone, Copy, Debug)]
pub struct Table {
    pub hash: HashVersion,
    pub length: usize,
    pub degree: Degree,
}

impl Table {
    pub fn permutations(&self) -> usize {
        block_count(self.length)
    }

    pub fn height(&self) -> usize {
        self.permutations().next_power_of_two().max(MIN_HEIGHT)
    }

    pub fn width(&self) -> usize {
        let Profile { full_rounds, partial_rounds, partial_sbox, .. } = self.hash.profile();
        let states = (0..full_rounds).filter(|&round| self.commits_state_after(round)).count();
        let cubes = match (self.degree, partial_sbox) {
            (Degree::Seven, _) => 0,
            (Degree::Three, PartialSbox::Inverse) => WIDTH * full_rounds,
            (Degree::Three, PartialSbox::Seventh) => WIDTH * full_rounds + partial_rounds,
        };
        ROUNDS + WIDTH * states + partial_rounds + cubes
    }

    pub fn commits_state_after(&self, round: usize) -> bool {
        self.degree == Degree::Three || round + 1 < self.hash.profile().full_rounds
    }

    /// The words of the last block that hold only padding, each as its lane and its value.
    pub fn padding(&self) -> impl Iterator<Item = (usize, u64)> {
        let rest = self.length % BLOCK_BYTES;
        (rest.div_ceil(WORD_BYTES)..RATE).map(move |word| (word, u64::from(word * WORD_BYTES == rest)))
    }

    /// What the transcript takes in beside the digest.
    pub fn statement(&self) -> [u64; 2] {
        [self.hash as u64, self.length as u64]
    }
}
