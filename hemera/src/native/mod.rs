//! The permutation on one state, arranged for latency: a sponge cannot start a block before the
//! last one is done. Tests hold it to the plain definition in [`crate::rounds`].

mod partial;
#[cfg(test)]
mod tests;
mod word;

cfg_select! {
    all(target_arch = "x86_64", target_feature = "avx512ifma") => {
        mod ifma;
        #[cfg(test)]
        mod portable;
        use self::ifma::Limbs as Fastest;
    }
    // Plonky3 has its AVX2 vectors only where it has none wider.
    all(target_arch = "x86_64", target_feature = "avx2", not(target_feature = "avx512f")) => {
        mod avx2;
        #[cfg(test)]
        mod portable;
        use self::avx2::Vectors as Fastest;
    }
    _ => {
        mod portable;
        use self::portable::Portable as Fastest;
    }
}

use p3_field::PrimeField64;
use p3_goldilocks::Goldilocks;

use crate::rounds::{PartialSbox, Profile};
use crate::{HashVersion, State, WIDTH};

/// A state whose lanes need not be below the field's order.
type Words = [u64; WIDTH];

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

/// Applies the permutation.
pub fn permute(version: HashVersion, state: &mut State) {
    let words = state.map(|lane| lane.as_canonical_u64());
    // A call for each version lets the compiler fold its profile in.
    let words = match version {
        HashVersion::V0_3 => run::<Fastest>(&HashVersion::V0_3.profile(), &words),
        HashVersion::V0_4 => run::<Fastest>(&HashVersion::V0_4.profile(), &words),
    };
    *state = words.map(Goldilocks::new);
}
