//! The peers' witness: the chain of states in series, and then the rows in parallel.

use std::array::from_fn;

use conformance_hemera::rounds::{DIAGONAL, PartialSbox, Walk, seventh};
use conformance_hemera::{Digest, State, WIDTH, permute, sponge};
use p3_field::{Field, FieldArray, PrimeCharacteristicRing, batch_multiplicative_inverse_general};
use p3_goldilocks::Goldilocks;
use p3_matrix::dense::RowMajorMatrix;
use rayon::prelude::*;

use crate::table::{Degree, INPUT, IS_LAST, LEFT, LEFT_INVERSE, ROUNDS, Table};

pub type Trace = RowMajorMatrix<Goldilocks>;

/// Rows that are filled together and share their inversions.
const BATCH: usize = 16;

/// One column of a batch.
type Column = FieldArray<Goldilocks, BATCH>;

/// The input of each row's permutation, and the message's digest.
pub struct Chain {
    pub inputs: Vec<State>,
    pub digest: Digest,
}

impl Chain {
    pub fn of(table: &Table, message: &[u8]) -> Self {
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

pub fn fill(table: &Table, inputs: Vec<State>) -> Trace {
    let width = table.width();
    let mut cells = Goldilocks::zero_vec(width * inputs.len());
    cells.par_chunks_mut(width * BATCH).zip(inputs.par_chunks(BATCH)).enumerate().for_each(
        |(index, (cells, inputs))| {
            let mut batch = Batch { table, cells, width, column: ROUNDS };
            let mut state: [Column; WIDTH] = from_fn(|lane| {
                FieldArray(from_fn(|row| inputs.get(row).map_or(Goldilocks::ZERO, |input| input[lane])))
            });
            for (lane, column) in state.iter().enumerate() {
                batch.write(INPUT + lane, column);
            }

            let last = Goldilocks::from_usize(table.permutations() - 1);
            let left = FieldArray(from_fn(|row| last - Goldilocks::from_usize(index * BATCH + row)));
            batch.write(LEFT, &left);
            batch.write(LEFT_INVERSE, &inverses(left));
            batch.write(IS_LAST, &FieldArray(left.0.map(|left| Goldilocks::from_bool(left.is_zero()))));

            table.hash.profile().permute(&mut batch, &mut state);
        },
    );
    RowMajorMatrix::new(cells, width)
}

/// Zero for zero.
fn inverses(column: Column) -> Column {
    let nonzero = column.0.map(|x| if x.is_zero() { Goldilocks::ONE } else { x });
    let mut inverses = [Goldilocks::ZERO; BATCH];
    batch_multiplicative_inverse_general(&nonzero, &mut inverses, |product| product.inverse());
    FieldArray(from_fn(|row| if column[row].is_zero() { Goldilocks::ZERO } else { inverses[row] }))
}

struct Batch<'a> {
    table: &'a Table,
    cells: &'a mut [Goldilocks],
    width: usize,
    column: usize,
}

impl Batch<'_> {
    fn write(&mut self, column: usize, values: &Column) {
        for (row, &value) in self.cells.chunks_exact_mut(self.width).zip(&values.0) {
            row[column] = value;
        }
    }

    fn commit(&mut self, values: Column) -> Column {
        self.write(self.column, &values);
        self.column += 1;
        values
    }

    fn seventh(&mut self, x: Column) -> Column {
        match self.table.degree {
            Degree::Three => self.commit(x.cube()).square() * x,
            Degree::Seven => seventh(x),
        }
    }
}

impl Walk for Batch<'_> {
    type Lane = Column;

    fn add_constant(&self, x: Column, index: usize) -> Column {
        x + Goldilocks::new(self.table.hash.profile().constants[index])
    }

    fn scale(&self, x: Column, lane: usize) -> Column {
        x * Goldilocks::new(DIAGONAL[lane])
    }

    fn partial_sbox(&mut self, _round: usize, x: Column) -> Column {
        let output = match self.table.hash.profile().partial_sbox {
            PartialSbox::Inverse => inverses(x),
            PartialSbox::Seventh => self.seventh(x),
        };
        self.commit(output)
    }

    fn full_sbox(&mut self, _round: usize, _lane: usize, x: Column) -> Column {
        self.seventh(x)
    }

    fn after_full_round(&mut self, round: usize, state: &mut [Column; WIDTH]) {
        if self.table.commits_state_after(round) {
            for lane in state {
                *lane = self.commit(*lane);
            }
        }
    }
}
