//! The permutation on one state, arranged for latency: a sponge cannot start a block before the
//! last one is done. Tests hold it to the plain definition in [`crate::rounds`].

#[cfg(x86_vectors)]
mod avx2;
#[cfg(all(x86_vectors, feature = "avx512"))]
mod ifma;
mod kernel;
mod partial;
mod portable;
#[cfg(test)]
mod tests;
pub(crate) mod word;

pub use kernel::Kernel;

use crate::rounds::{PartialSbox, Profile};
use crate::{HashVersion, WIDTH};

/// A state whose lanes need not be below the field's order.
pub(crate) type Words = [u64; WIDTH];

/// Field arithmetic on all sixteen lanes at once.
///
/// An implementation may put off its carries, so a value must pass through a product or through
/// `store` between one `external` or `plus` and the next.
trait Lanes: Copy {
    fn load(words: &Words) -> Self;
    fn store(self) -> Words;
    /// Adds `word` to every lane.
    fn plus(self, word: u64) -> Self;
    fn times(self, other: Self) -> Self;
    /// Raises every lane to the seventh power.
    fn seventh(self) -> Self;
    /// Applies the external layer and then adds `constants`.
    fn external(self, profile: &Profile, constants: &Words) -> Self;
    /// The sum of the lanes, below 2^80.
    fn sum(self) -> u128;
}

#[inline(always)]
fn run<L: Lanes>(profile: &Profile, words: &Words) -> Words {
    const NONE: &Words = &[0; WIDTH];
    let (full, partial) = profile.constants.split_at(WIDTH * profile.full_rounds);
    let (before, after) = full.as_chunks::<WIDTH>().0.split_at(profile.full_rounds / 2);

    // Each layer adds the constants of the round that follows it.
    let mut lanes = L::load(words);
    for constants in before {
        lanes = lanes.external(profile, constants).seventh();
    }
    lanes = lanes.external(profile, NONE);
    let mut words = match profile.partial_sbox {
        PartialSbox::Inverse => partial::inverse_rounds(partial, lanes),
        PartialSbox::Seventh => partial::seventh_rounds(partial, lanes),
    };
    for (lane, &constant) in words.iter_mut().zip(&after[0]) {
        *lane = word::add(*lane, constant);
    }
    lanes = L::load(&words);
    for round in 1..=after.len() {
        lanes = lanes.seventh().external(profile, after.get(round).unwrap_or(NONE));
    }
    lanes.store()
}

/// Applies the permutation. A call for each version lets the compiler fold its profile in.
#[inline(always)]
fn permute<L: Lanes>(version: HashVersion, words: &Words) -> Words {
    match version {
        HashVersion::V0_3 => run::<L>(&HashVersion::V0_3.profile(), words),
        HashVersion::V0_4 => run::<L>(&HashVersion::V0_4.profile(), words),
    }
}
