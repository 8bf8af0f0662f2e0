//! Computing the sumcheck's rows from a table's cells, for its first rounds.
//!
//! Each value of a row is linear in the atoms. Once the leading variables are bound to challenges
//! r, the table is cut into as many *slices* as they have values b, and row x is
//!
//! ```text
//! the sum over b of eq(r, b) * (row x of slice b)
//! ```
//!
//! That is again linear, in the atoms of all the slices. Rows of the extension field are three
//! times as large as cells, so they are computed in this way until there are few enough to store.

use conformance_air::Id;
use conformance_circuits::engine::EF;
use p3_field::PrimeCharacteristicRing;

use super::polynomial::LinearForm;
use crate::field::{Ext, Vector, dot, eq_table, inlined, kernel};
use crate::stark::evaluator::{Evaluator, tile_len};

/// Reads rows with some variables bound.
pub struct Reader<'a> {
    evaluator: &'a Evaluator<'a>,
    slices: usize,
    /// The rows in a slice.
    slice_rows: usize,
    /// The values of a row. A term's atom is here its offset in the slices' tiles.
    forms: Vec<LinearForm>,
}

impl<'a> Reader<'a> {
    /// For rows with these values, in a table of 2^`log_height` rows.
    pub fn new<V: Vector>(
        evaluator: &'a Evaluator<'a>,
        log_height: usize,
        forms: &[LinearForm],
        bound: &[EF],
    ) -> Self {
        let factors = eq_table(bound);
        let over_slices = |form: &LinearForm| {
            let mut terms = Vec::new();
            for (slice, &factor) in factors.iter().enumerate() {
                let offset = |atom: Id| slice * evaluator.len::<V>() + evaluator.offset::<V>(atom);
                terms.extend(
                    form.terms.iter().map(|&(weight, atom)| (factor * weight, offset(atom))),
                );
            }
            // The factors add up to 1, so the constant stays.
            LinearForm { constant: form.constant, terms }
        };
        let slice_rows = 1 << (log_height - bound.len());
        Self {
            evaluator,
            slices: factors.len(),
            slice_rows,
            forms: forms.iter().map(over_slices).collect(),
        }
    }

    /// Room for a tile of each slice.
    pub fn tiles<V: Vector>(&self) -> Vec<V> {
        self.evaluator.tiles(self.slices)
    }

    /// Evaluates the atoms of a tile of rows, from vector `first` on.
    pub fn load<V: Vector>(&self, first: usize, tiles: &mut [V]) {
        for (slice, tile) in tiles.chunks_exact_mut(self.evaluator.len::<V>()).enumerate() {
            self.evaluator.run(slice * self.slice_rows + first * V::LANES, tile);
        }
    }

    /// Writes vector `at` of the rows whose atoms are loaded.
    pub fn row<V: Vector>(&self, tiles: &[V], at: usize, out: &mut [Ext<V>]) {
        kernel!(V, {
            let tiles = &tiles[at..];
            for (out, LinearForm { constant, terms }) in out.iter_mut().zip(&self.forms) {
                let term = inlined!(|at: usize| (Ext::splat(terms[at].0), tiles[terms[at].1]));
                *out = dot(Ext::splat(*constant), terms.len(), term);
            }
        });
    }

    /// Writes whole rows, from vector `first` on.
    pub fn rows<V: Vector>(&self, first: usize, tiles: &mut [V], out: &mut [Ext<V>]) {
        for (index, row) in out.chunks_exact_mut(self.forms.len()).enumerate() {
            let at = index % tile_len::<V>();
            if at == 0 {
                self.load(first + index, tiles);
            }
            self.row(tiles, at, row);
        }
    }
}

impl LinearForm {
    /// One atom times a weight.
    pub fn multiple(weight: EF, atom: Id) -> Self {
        Self { constant: EF::ZERO, terms: vec![(weight, atom)] }
    }
}
