//! What the text and tail tables share: flags, limbs, and putting bytes into the hashed words.
//!
//! Flags f are ones and then zeros if `f[i] * (f[i] - f[i - 1]) = 0`, so their sum is a small
//! number with no range check. A byte at position `7 * word + shift` adds `byte * 256^shift` to
//! that word, which is the packing of [`conformance_hemera::sponge`].

use alloc::vec::Vec;
use core::array::from_fn;
use core::ops::{Add, Mul};

use conformance_hemera::sponge::WORD_BYTES;

use crate::Column;
use crate::builder::{Builder, Expr, Names};
use crate::bus::{WhichManifest, Word};

/// Packs bytes seven to a limb, big-endian, so that limbs order as the bytes do and stay below
/// 2^56.
#[inline]
pub fn limbs<T, const N: usize>(bytes: &[T]) -> [T; N]
where
    T: Copy + Add<Output = T> + Mul<u64, Output = T>,
{
    from_fn(|limb| {
        let bytes = &bytes[WORD_BYTES * limb..bytes.len().min(WORD_BYTES * (limb + 1))];
        bytes[1..].iter().fold(bytes[0], |limb, &byte| limb * 256 + byte)
    })
}

impl Builder {
    /// Each flag is 0 or equals the one before it. Under a root of 0 or 1, the flags are some ones
    /// and then zeros.
    pub(crate) fn assert_descending(&self, name: &'static str, root: Expr<'_>, flags: &[Expr<'_>]) {
        let mut before = root;
        for &flag in flags {
            self.assert_zero(name, flag * (flag - before));
            before = flag;
        }
    }
}

/// The columns that say where in the manifest a row's bytes start.
#[derive(Clone, Copy, Debug)]
pub struct BytePosition {
    /// The word.
    pub word: Column,
    /// The byte within the word, as that many ones.
    pub shift: [Column; WORD_BYTES - 1],
}

impl BytePosition {
    pub(crate) fn new(names: &mut Names) -> Self {
        Self { word: names.one("word"), shift: names.array("shift") }
    }

    /// Adds `bytes` into the hashed words if the row is active, and returns the position of the
    /// first.
    ///
    /// A shift that disagrees with the position makes `word` a fraction, which no sponge row takes.
    /// No two rows have a byte other than zero at one position, so no sum passes 2^56.
    pub(crate) fn put<'a>(
        &self,
        b: &'a Builder,
        side: WhichManifest,
        active: Expr<'a>,
        bytes: &[Expr<'a>],
    ) -> Expr<'a> {
        let (word, shift) = (b.cell(self.word), b.cells(self.shift));
        // Stops a blend of shifts, which would add any multiple of the bytes.
        b.assert_descending("a shift is ones and then zeros", active, &shift);

        let at_least: Vec<Expr<'a>> = [active].into_iter().chain(shift).collect();
        let exactly: [Expr<'a>; WORD_BYTES] =
            from_fn(|by| at_least.get(by + 1).map_or(at_least[by], |&more| at_least[by] - more));
        for offset in 0..(bytes.len() + WORD_BYTES - 1).div_ceil(WORD_BYTES) {
            let shifted = exactly.iter().enumerate().filter_map(|(by, &chosen)| {
                let within = (by..).zip(bytes).filter(|(at, _)| at / WORD_BYTES == offset);
                let value = within
                    .map(|(at, &byte)| byte * (1 << (8 * (at % WORD_BYTES))))
                    .reduce(Add::add)?;
                Some(chosen * value)
            });
            // Stops a list other than the hashed one from being checked.
            b.add(
                "a row's bytes are hashed",
                side,
                Word { index: word + offset as u64 },
                b.sum(shifted),
            );
        }
        word * WORD_BYTES as u64 + b.sum(shift)
    }
}
