//! The sponge: padding, absorbing and the digest.

use core::array::from_fn;

use p3_field::{PrimeCharacteristicRing, PrimeField64};
use p3_goldilocks::Goldilocks;

use crate::{Digest, HashVersion, State, WIDTH, permute};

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
pub fn block(message: &[u8], index: usize) -> [Goldilocks; RATE] {
    let mut bytes = [0; BLOCK_BYTES + 1];
    if let Some(rest) = message.get(index * BLOCK_BYTES..) {
        if let Some(whole) = rest.first_chunk::<BLOCK_BYTES>() {
            bytes[..BLOCK_BYTES].copy_from_slice(whole);
        } else {
            bytes[..rest.len()].copy_from_slice(rest);
            bytes[rest.len()] = 1;
        }
    }
    from_fn(|word| Goldilocks::new(u64::from_le_bytes(from_fn(|i| bytes[WORD_BYTES * word + i])) << 8 >> 8))
}

/// Runs the sponge and returns its final state. `visit` sees the input of each permutation.
#[inline]
pub fn absorb(version: HashVersion, message: &[u8], mut visit: impl FnMut(&State)) -> State {
    let blocks = block_count(message.len());
    let mut state = [Goldilocks::ZERO; WIDTH];
    for index in 0..blocks {
        for (lane, word) in state.iter_mut().zip(block(message, index)) {
            *lane += word;
        }
        if index + 1 == blocks {
            state[LENGTH_LANE] = Goldilocks::from_usize(message.len());
        }
        visit(&state);
        permute(version, &mut state);
    }
    state
}

/// The digest that a final state holds.
pub fn digest(state: &State) -> Digest {
    let lanes: [[u8; 8]; DIGEST_LANES] = from_fn(|lane| state[lane].as_canonical_u64().to_le_bytes());
    Digest(from_fn(|i| lanes[i / 8][i % 8]))
}

/// The lanes of a digest, or `None` if one is not below the field's order: no message has such a digest.
pub fn digest_lanes(digest: &Digest) -> Option<[Goldilocks; DIGEST_LANES]> {
    let words: [u64; DIGEST_LANES] = from_fn(|lane| u64::from_le_bytes(digest.0.as_chunks().0[lane]));
    words.iter().all(|&word| word < Goldilocks::ORDER_U64).then(|| words.map(Goldilocks::new))
}

/// Hashes a message.
pub fn hash(version: HashVersion, message: &[u8]) -> Digest {
    digest(&absorb(version, message, |_| {}))
}
