//! The permutation on one state.

use p3_field::{Field, PrimeCharacteristicRing};
use p3_goldilocks::Goldilocks;

use crate::rounds::{DIAGONAL, PartialSbox, Profile, Walk, seventh};
use crate::{HashVersion, State};

struct Plain(Profile);

impl Walk for Plain {
    type Lane = Goldilocks;

    fn add_constant(&self, x: Goldilocks, index: usize) -> Goldilocks {
        x + Goldilocks::new(self.0.constants[index])
    }

    fn scale(&self, x: Goldilocks, lane: usize) -> Goldilocks {
        x * Goldilocks::new(DIAGONAL[lane])
    }

    fn partial_sbox(&mut self, _round: usize, x: Goldilocks) -> Goldilocks {
        match self.0.partial_sbox {
            PartialSbox::Inverse => x.try_inverse().unwrap_or(Goldilocks::ZERO),
            PartialSbox::Seventh => seventh(x),
        }
    }
}

/// Applies the permutation.
pub fn permute(version: HashVersion, state: &mut State) {
    version.profile().permute(&mut Plain(version.profile()), state);
}
