//! Filling rows with permutations: the walk of the constraints, storing what they check.

use core::array::from_fn;

use conformance_hemera::rounds::{DIAGONAL, PartialSbox, Walk, seventh};
use conformance_hemera::{State, WIDTH};
use p3_field::{Field, FieldArray, PrimeCharacteristicRing, batch_multiplicative_inverse_general};
use p3_matrix::dense::RowMajorMatrix;
use p3_maybe_rayon::prelude::*;

use super::{Permutation, SboxDegree};
use crate::{Column, F};

/// Rows that are filled together and share their inversions.
const BATCH: usize = 16;

/// One column of a batch.
type Cells = FieldArray<F, BATCH>;

impl Permutation {
    /// One row for each input. `fill_own` gets each row's index and the caller's own cells, at
    /// zero.
    pub fn trace(
        &self,
        inputs: &[State],
        fill_own: impl Fn(usize, &mut [F]) + Sync,
    ) -> RowMajorMatrix<F> {
        let width = self.width();
        let mut cells = F::zero_vec(width * inputs.len());
        let batches = cells.par_chunks_mut(width * BATCH).zip(inputs.par_chunks(BATCH));
        batches.enumerate().for_each(|(batch, (rows, inputs))| {
            for (offset, row) in rows.chunks_exact_mut(width).enumerate() {
                fill_own(batch * BATCH + offset, &mut row[..self.own_columns]);
            }
            self.fill_batch(rows, inputs);
        });
        RowMajorMatrix::new(cells, width)
    }

    fn fill_batch(&self, rows: &mut [F], inputs: &[State]) {
        let mut batch =
            Batch { permutation: self, rows, width: self.width(), column: self.own_columns };
        let input = |row: usize, lane: usize| inputs.get(row).map_or(F::ZERO, |input| input[lane]);
        let mut state = from_fn(|lane| batch.store(FieldArray(from_fn(|row| input(row, lane)))));
        self.hash.profile().permute(&mut batch, &mut state);
    }
}

/// The inverse of each cell, and zero for zero, with one inversion in all.
fn inverses(cells: Cells) -> Cells {
    let nonzero = cells.0.map(|x| if x.is_zero() { F::ONE } else { x });
    let mut inverses = [F::ZERO; BATCH];
    batch_multiplicative_inverse_general(&nonzero, &mut inverses, |product| product.inverse());
    FieldArray(from_fn(|row| if cells[row].is_zero() { F::ZERO } else { inverses[row] }))
}

struct Batch<'a> {
    permutation: &'a Permutation,
    rows: &'a mut [F],
    width: usize,
    /// The next column to write.
    column: Column,
}

impl Batch<'_> {
    fn store(&mut self, cells: Cells) -> Cells {
        for (row, &cell) in self.rows.chunks_exact_mut(self.width).zip(&cells.0) {
            row[self.column] = cell;
        }
        self.column += 1;
        cells
    }

    fn seventh(&mut self, x: Cells) -> Cells {
        match self.permutation.degree {
            SboxDegree::Three => self.store(x.cube()).square() * x,
            SboxDegree::Seven => seventh(x),
        }
    }
}

impl Walk for Batch<'_> {
    type Lane = Cells;

    fn add_constant(&self, x: Cells, index: usize) -> Cells {
        x + F::new(self.permutation.hash.profile().constants[index])
    }

    fn scale(&self, x: Cells, lane: usize) -> Cells {
        x * F::new(DIAGONAL[lane])
    }

    fn partial_sbox(&mut self, _round: usize, x: Cells) -> Cells {
        let is_seventh = self.permutation.hash.profile().partial_sbox == PartialSbox::Seventh;
        let output = if is_seventh { self.seventh(x) } else { inverses(x) };
        self.store(output)
    }

    fn full_sbox(&mut self, _round: usize, _lane: usize, x: Cells) -> Cells {
        self.seventh(x)
    }

    fn after_full_round(&mut self, round: usize, state: &mut [Cells; WIDTH]) {
        if self.permutation.stores_state_after(round) {
            for lane in state {
                *lane = self.store(*lane);
            }
        }
    }
}
