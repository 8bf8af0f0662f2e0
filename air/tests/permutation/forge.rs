//! Rows with one false S-box, after which every round is computed truly.

use std::array::from_fn;

use conformance_air::F;
use conformance_air::hemera::rounds::{DIAGONAL, PartialSbox, Profile, Walk, seventh};
use conformance_air::hemera::{HashVersion, State, WIDTH};
use conformance_air::permutation::{Columns, HemeraAir};
use p3_field::{Field, PrimeCharacteristicRing};

use crate::provers::Trace;

/// A trace of degree seven, in which the first partial S-box of the first row gives `output`.
pub fn with_first_partial_sbox(
    hash: HashVersion,
    air: &HemeraAir,
    mut input: State,
    output: F,
) -> Trace {
    let mut trace = air.generate_trace(&[input]);
    let mut forger =
        Forger { profile: hash.profile(), columns: air.columns(), row: &mut trace.values, output };
    hash.profile().permute(&mut forger, &mut input);
    trace
}

struct Forger<'a> {
    profile: Profile,
    columns: &'a Columns,
    row: &'a mut [F],
    output: F,
}

impl Walk for Forger<'_> {
    type Lane = F;

    fn add_constant(&self, x: F, index: usize) -> F {
        x + F::new(self.profile.constants[index])
    }

    fn scale(&self, x: F, lane: usize) -> F {
        x * F::new(DIAGONAL[lane])
    }

    fn partial_sbox(&mut self, round: usize, x: F) -> F {
        let output = match (round, self.profile.partial_sbox) {
            (0, _) => self.output,
            (_, PartialSbox::Seventh) => seventh(x),
            _ => x.try_inverse().unwrap_or(F::ZERO),
        };
        self.row[self.columns.partial[round]] = output;
        output
    }

    fn after_full_round(&mut self, round: usize, state: &mut State) {
        for (&column, &lane) in self.columns.full[round].iter().zip(&*state) {
            self.row[column] = lane;
        }
    }
}

/// An input whose first partial S-box gets `x`, found by running the first full rounds backwards.
pub fn input_reaching(hash: HashVersion, x: F) -> State {
    /// The inverse of 7 modulo the order of the field's nonzero elements.
    const SEVENTH_ROOT: u64 = 10_540_996_611_094_048_183;
    let profile = hash.profile();
    let constant = |index: usize| F::new(profile.constants[index]);
    let mut state = [x - constant(WIDTH * profile.full_rounds); WIDTH];
    for round in (0..profile.full_rounds / 2).rev() {
        let powers = undo_external(profile, state);
        state = from_fn(|lane| powers[lane].exp_u64(SEVENTH_ROOT) - constant(WIDTH * round + lane));
    }
    undo_external(profile, state)
}

/// Gaussian elimination on pairs of a state and its image, until the images are the unit vectors.
fn undo_external(profile: Profile, target: State) -> State {
    let mut states: [State; WIDTH] = from_fn(|row| from_fn(|lane| F::from_bool(lane == row)));
    let image = |mut state: State| {
        profile.external(&mut state);
        state
    };
    for lane in 0..WIDTH {
        let pivot = (lane..WIDTH).find(|&row| !image(states[row])[lane].is_zero()).unwrap();
        states.swap(lane, pivot);
        let scale = image(states[lane])[lane].inverse();
        let unit = states[lane].map(|x| x * scale);
        for state in &mut states {
            let excess = image(*state)[lane];
            *state = from_fn(|at| state[at] - excess * unit[at]);
        }
        states[lane] = unit;
    }
    from_fn(|at| (0..WIDTH).map(|lane| target[lane] * states[lane][at]).sum())
}
