//! The steps of the sponge on Plonky3's field elements, for circuits and their traces.

use core::array::from_fn;

use p3_field::PrimeField64;
use p3_goldilocks::Goldilocks;

use crate::native::Words;
use crate::sponge::{DIGEST_LANES, RATE, absorb_words, block_words, digest_of_words};
use crate::{Digest, HashVersion, Kernel, WIDTH};

/// The permutation's state.
pub type State = [Goldilocks; WIDTH];

fn words(state: &State) -> Words {
    state.map(|lane| lane.as_canonical_u64())
}

/// Applies the permutation.
pub fn permute(version: HashVersion, state: &mut State) {
    *state = Kernel::current().permute(version, &words(state)).map(Goldilocks::new);
}

/// The words of block `index` of the padded message. Words past the padding are zero.
#[inline]
pub fn block(message: &[u8], index: usize) -> [Goldilocks; RATE] {
    block_words(message, index).map(Goldilocks::new)
}

/// Runs the sponge and returns its final state. `visit` sees the input of each permutation.
#[inline]
pub fn absorb(version: HashVersion, message: &[u8], mut visit: impl FnMut(&State)) -> State {
    absorb_words(version, message, |input| visit(&input.map(Goldilocks::new))).map(Goldilocks::new)
}

/// The digest that a final state holds.
pub fn digest(state: &State) -> Digest {
    digest_of_words(&words(state))
}

/// The lanes of a digest, or `None` if one is not below the field's order: no message has such a
/// digest.
pub fn digest_lanes(digest: &Digest) -> Option<[Goldilocks; DIGEST_LANES]> {
    let words: [u64; DIGEST_LANES] =
        from_fn(|lane| u64::from_le_bytes(digest.0.as_chunks().0[lane]));
    words.iter().all(|&word| word < Goldilocks::ORDER_U64).then(|| words.map(Goldilocks::new))
}
