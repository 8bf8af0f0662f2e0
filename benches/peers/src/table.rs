//! The peers' table: one permutation a row.
//!
//! It states that the padded blocks of some message of this length hash to the digest. A block is
//! the difference between one row's output and the next row's input, so it takes no columns. Its
//! words are not shown to be seven bytes, which would take lookups. Rows past the message go on
//! permuting.

use conformance_air::permutation::{Permutation, SboxDegree};
use conformance_hemera::sponge::{BLOCK_BYTES, RATE, WORD_BYTES, block_count};
use conformance_hemera::{HashVersion, WIDTH};

/// How many of the message's blocks follow this row. Negative past the message.
pub const LEFT: usize = 0;
/// The inverse of `LEFT`, where it has one.
pub const LEFT_INVERSE: usize = LEFT + 1;
/// One where `LEFT` is zero, and zero elsewhere.
pub const IS_LAST: usize = LEFT_INVERSE + 1;
/// The permutation's input, sixteen columns.
pub const INPUT: usize = IS_LAST + 1;
/// The cells that the rounds commit, in the order in which they reach them.
pub const ROUNDS: usize = INPUT + WIDTH;

/// A shorter table leaves Winterfell fewer points than it needs queries.
const MIN_HEIGHT: usize = 16;

/// The table's shape, all of which follows from the statement.
#[derive(Clone, Copy, Debug)]
pub struct PeerTable {
    pub hash: HashVersion,
    pub length: usize,
    pub degree: SboxDegree,
}

impl PeerTable {
    pub fn permutations(&self) -> usize {
        block_count(self.length)
    }

    pub fn height(&self) -> usize {
        self.permutations().next_power_of_two().max(MIN_HEIGHT)
    }

    pub fn width(&self) -> usize {
        self.permutation().width()
    }

    /// At degree seven the output is not stored, so the few constraints that select it have degree
    /// eight, at the same blowup.
    #[inline]
    pub fn permutation(&self) -> Permutation {
        let permutation = Permutation::new(self.hash, self.degree, INPUT);
        if self.degree == SboxDegree::Seven { permutation.without_output() } else { permutation }
    }

    /// The words of the last block that hold only padding, each as its lane and its value.
    pub fn padding(&self) -> impl Iterator<Item = (usize, u64)> {
        let rest = self.length % BLOCK_BYTES;
        (rest.div_ceil(WORD_BYTES)..RATE)
            .map(move |word| (word, u64::from(word * WORD_BYTES == rest)))
    }

    /// What the transcript takes in beside the digest.
    pub fn statement(&self) -> [u64; 2] {
        [self.hash as u64, self.length as u64]
    }
}
