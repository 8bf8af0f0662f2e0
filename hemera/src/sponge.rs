//! The sponge: padding, absorbing and the digest.

use core::array::from_fn;

#[cfg(feature = "field")]
pub use crate::field::{absorb, block, digest, digest_lanes};
use crate::native::{Kernel, Words, word};
use crate::{Digest, HashVersion, WIDTH};

/// Message bytes in a word.
pub const WORD_BYTES: usize = 7;
/// Words in a block. They are added to the first lanes.
pub const RATE: usize = 8;
/// Message bytes in a block.
pub const BLOCK_BYTES: usize = WORD_BYTES * RATE;
/// The lane that the message's length overwrites before the last permutation.
pub const LENGTH_LANE: usize = 10;
/// The first lanes of the final state are the digest.
pub const DIGEST_LANES: usize = 4;

/// The permutations that a message of `length` bytes takes.
pub const fn block_count(length: usize) -> usize {
    length / BLOCK_BYTES + 1
}

/// The words of block `index` of the padded message. Words past the padding are zero.
#[inline]
pub(crate) fn block_words(message: &[u8], index: usize) -> [u64; RATE] {
    // The spare byte lets the last word be read as eight bytes too.
    let mut bytes = [0; BLOCK_BYTES + 1];
    if let Some(rest) = message.get(index.saturating_mul(BLOCK_BYTES)..) {
        if let Some(whole) = rest.first_chunk::<BLOCK_BYTES>() {
            bytes[..BLOCK_BYTES].copy_from_slice(whole);
        } else {
            bytes[..rest.len()].copy_from_slice(rest);
            bytes[rest.len()] = 1;
        }
    }
    from_fn(|word| {
        let eight_bytes = from_fn(|i| bytes[WORD_BYTES * word + i]);
        u64::from_le_bytes(eight_bytes) & (u64::MAX >> 8)
    })
}

/// Runs the sponge and returns its final state. `visit` sees the input of each permutation.
#[inline]
pub(crate) fn absorb_words(
    version: HashVersion,
    message: &[u8],
    mut visit: impl FnMut(&Words),
) -> Words {
    let kernel = Kernel::current();
    let blocks = block_count(message.len());
    let mut state = [0; WIDTH];
    for index in 0..blocks {
        for (lane, absorbed) in state.iter_mut().zip(block_words(message, index)) {
            *lane = word::add_reduced(*lane, absorbed);
        }
        if index + 1 == blocks {
            state[LENGTH_LANE] = message.len() as u64;
        }
        visit(&state);
        state = kernel.permute(version, &state);
    }
    state
}

/// The digest that a final state holds.
pub(crate) fn digest_of_words(state: &Words) -> Digest {
    let lanes: [[u8; 8]; DIGEST_LANES] = from_fn(|lane| word::canonical(state[lane]).to_le_bytes());
    Digest(from_fn(|i| lanes[i / 8][i % 8]))
}

/// Hashes a message.
pub fn hash(version: HashVersion, message: &[u8]) -> Digest {
    digest_of_words(&absorb_words(version, message, |_| {}))
}
