//! The sponge table. One thread runs the chain of states, and others fill rows behind it.

use std::array::from_fn;
use std::mem::take;
use std::ops::{Add, Mul};

use conformance_air::bus::Side;
use conformance_air::sponge::Columns;
use conformance_air::{Column, F, MIN_LOG_HEIGHT};
use conformance_circuits::Chain;
use conformance_hemera::rounds::{DIAGONAL, PartialSbox, Profile, Walk, seventh};
use conformance_hemera::sponge::{LENGTH_LANE, RATE, absorb, block, block_count};
use conformance_hemera::{HashVersion, State, WIDTH, permute};
use p3_field::{Field, PackedValue, PrimeCharacteristicRing, batch_multiplicative_inverse};

use super::Trace;
use crate::stark::{LANES, P};

/// The tables that hash a message. `hashed` is called when the chain is done.
pub fn traces(
    hash: HashVersion,
    message: &[u8],
    side: Option<Side>,
    hashed: impl FnOnce() + Send,
) -> (Vec<Trace>, Chain) {
    let (columns, blocks) = (&Columns::new(hash), block_count(message.len()));
    let mut traces = Trace::holding(blocks, columns.names.len());
    let joint = (traces.len() > 1).then(|| (1 << traces[0].log_height) - 1);
    let output = |mut input: State| {
        permute(hash, &mut input);
        input
    };
    let fill = &|first: usize, inputs: &[State], cells: &mut [&mut [F]]| {
        for (at, row) in (first..first + cells[0].len()).enumerate() {
            cells[columns.block][at] = F::from_usize(row);
            cells[columns.done][at] = F::from_bool(row + 1 >= blocks || Some(row) == joint);
            // The bare sponge checks its padding in every row from the last block on.
            let words =
                if row < blocks || side.is_none() { block(message, row.min(blocks - 1)) } else { [F::ZERO; RATE] };
            columns.words.iter().zip(words).for_each(|(&column, word)| cells[column][at] = word);
        }
        permutations(hash, columns, inputs, cells);
    };

    let mut chain = Chain { ends: Vec::new(), adjustment: F::from_usize(message.len()) };
    let mut pieces = Trace::pieces(&mut traces).into_iter().peekable();
    rayon::scope(|scope| {
        let (mut inputs, mut last, mut row) = (Vec::new(), [F::ZERO; WIDTH], 0);
        let end = absorb(hash, message, |&input| {
            if Some(row) == joint {
                chain.ends.push(output(input));
            }
            if row + 2 == blocks {
                chain.adjustment -= output(input)[LENGTH_LANE];
            }
            (last, row) = (input, row + 1);
            inputs.push(input);
            if let Some((first, mut cells)) = pieces.next_if(|(_, cells)| cells[0].len() == inputs.len()) {
                let inputs = take(&mut inputs);
                scope.spawn(move |_| fill(first, &inputs, &mut cells));
            }
        });
        chain.ends.push(end);
        hashed();
        for (first, mut cells) in pieces {
            let mut inputs = take(&mut inputs);
            inputs.resize(cells[0].len(), last);
            scope.spawn(move |_| fill(first, &inputs, &mut cells));
        }
    });
    (traces, chain)
}

/// The rows that are permuted together, and share each inversion.
const ROWS: usize = 1 << MIN_LOG_HEIGHT;

/// Fills the input and S-box columns.
fn permutations(hash: HashVersion, columns: &Columns, inputs: &[State], cells: &mut [&mut [F]]) {
    for (batch, inputs) in inputs.as_chunks::<ROWS>().0.iter().enumerate() {
        let mut recorder = Recorder { profile: hash.profile(), columns, cells, first: ROWS * batch };
        let mut state: [Batch; WIDTH] = from_fn(|lane| Batch::from_fn(|row| inputs[row][lane]));
        columns.input.iter().zip(&state).for_each(|(&column, lane)| recorder.record(column, lane));
        hash.profile().permute(&mut recorder, &mut state);
    }
}

/// One lane of several rows.
#[derive(Clone, Copy)]
struct Batch([P; ROWS / LANES]);

impl Batch {
    #[inline(always)]
    fn from_fn(value: impl Fn(usize) -> F) -> Self {
        Self(from_fn(|vector| P::from_fn(|lane| value(LANES * vector + lane))))
    }

    fn inverse(self) -> Self {
        let values = P::unpack_slice(&self.0);
        let inverses = batch_multiplicative_inverse(&from_fn::<F, ROWS, _>(|row| {
            if values[row].is_zero() { F::ONE } else { values[row] }
        }));
        Self::from_fn(|row| if values[row].is_zero() { F::ZERO } else { inverses[row] })
    }
}

impl Add for Batch {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(from_fn(|vector| self.0[vector] + other.0[vector]))
    }
}

impl Mul for Batch {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self(from_fn(|vector| self.0[vector] * other.0[vector]))
    }
}

struct Recorder<'a, 'b> {
    profile: Profile,
    columns: &'a Columns,
    cells: &'a mut [&'b mut [F]],
    first: usize,
}

impl Recorder<'_, '_> {
    #[inline(always)]
    fn record(&mut self, column: Column, lane: &Batch) {
        self.cells[column][self.first..][..ROWS].copy_from_slice(P::unpack_slice(&lane.0));
    }
}

impl Walk for Recorder<'_, '_> {
    type Lane = Batch;

    #[inline(always)]
    fn add_constant(&self, x: Batch, index: usize) -> Batch {
        x + Batch([F::new(self.profile.constants[index]).into(); _])
    }

    #[inline(always)]
    fn scale(&self, x: Batch, lane: usize) -> Batch {
        x * Batch([F::new(DIAGONAL[lane]).into(); _])
    }

    #[inline(always)]
    fn full_sbox(&mut self, round: usize, lane: usize, x: Batch) -> Batch {
        if let Some(stored) = round.checked_sub(1) {
            self.record(self.columns.full[stored][lane], &x);
        }
        seventh(x)
    }

    fn partial_sbox(&mut self, round: usize, x: Batch) -> Batch {
        self.record(self.columns.partial[round], &x);
        if self.profile.partial_sbox == PartialSbox::Seventh {
            return seventh(x);
        }
        let inverse = x.inverse();
        self.record(self.columns.inverse[round], &inverse);
        inverse
    }
}
