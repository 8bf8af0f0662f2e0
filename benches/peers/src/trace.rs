//! The peers' witness: the chain of states in series, and then the rows in parallel.

use conformance_hemera::{Digest, State, permute, sponge};
use p3_field::{PrimeCharacteristicRing, batch_multiplicative_inverse};
use p3_goldilocks::Goldilocks;
use p3_matrix::dense::RowMajorMatrix;

use crate::table::{IS_LAST, LEFT, LEFT_INVERSE, PeerTable};

pub type Trace = RowMajorMatrix<Goldilocks>;

/// The input of each row's permutation, and the message's digest.
pub struct SpongeRun {
    pub inputs: Vec<State>,
    pub digest: Digest,
}

impl SpongeRun {
    pub fn of(table: &PeerTable, message: &[u8]) -> Self {
        let mut inputs = Vec::with_capacity(table.height());
        let mut state = sponge::absorb(table.hash, message, |input| inputs.push(*input));
        let digest = sponge::digest(&state);
        while inputs.len() < table.height() {
            inputs.push(state);
            permute(table.hash, &mut state);
        }
        Self { inputs, digest }
    }
}

pub fn fill(table: &PeerTable, inputs: Vec<State>) -> Trace {
    let last = table.permutations() - 1;
    let left = |row: usize| Goldilocks::from_usize(last) - Goldilocks::from_usize(row);
    let nonzero = |row: usize| if row == last { Goldilocks::ONE } else { left(row) };
    let inverses =
        batch_multiplicative_inverse(&(0..inputs.len()).map(nonzero).collect::<Vec<_>>());
    table.permutation().trace(&inputs, |row, cells| {
        cells[LEFT] = left(row);
        cells[LEFT_INVERSE] = if row == last { Goldilocks::ZERO } else { inverses[row] };
        cells[IS_LAST] = Goldilocks::from_bool(row == last);
    })
}
