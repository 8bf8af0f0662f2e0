//! The permutation as a `p3_air::Air`.

use alloc::vec::Vec;

use conformance_hemera::rounds::DIAGONAL;
use conformance_hemera::{HashVersion, State, WIDTH};
use p3_air::{Air, AirBuilder, BaseAir, WindowAccess};
use p3_field::PrimeCharacteristicRing;
use p3_matrix::dense::RowMajorMatrix;

use super::{Columns, Permutation, Row, SboxDegree};
use crate::{Column, F, MIN_LOG_HEIGHT};

/// A table in which every row's output is the permutation of its input.
///
/// It says nothing of which inputs those are. To state more, put columns of your own in front with
/// [`with_own_columns`](Self::with_own_columns), call this AIR's `eval` from yours, and constrain
/// its [`columns`](Self::columns).
#[derive(Clone, Debug)]
pub struct HemeraAir {
    permutation: Permutation,
    columns: Columns,
}

impl HemeraAir {
    /// The table for one version of the hash.
    pub fn new(hash: HashVersion, degree: SboxDegree) -> Self {
        Self::with_own_columns(hash, degree, 0)
    }

    /// The same, with the first `own_columns` columns left to the caller and unconstrained.
    pub fn with_own_columns(hash: HashVersion, degree: SboxDegree, own_columns: usize) -> Self {
        let permutation = Permutation::new(hash, degree, own_columns);
        Self { permutation, columns: Columns::new(&permutation) }
    }

    /// Where each value is in a row.
    pub fn columns(&self) -> &Columns {
        &self.columns
    }

    /// One row for each input, and then permutations of zero up to a power of two, at least 16.
    pub fn generate_trace(&self, inputs: &[State]) -> RowMajorMatrix<F> {
        self.generate_trace_with(inputs, |_, _| {})
    }

    /// The same, where `fill_own` gets the index and the caller's own cells of every row, spare or
    /// not.
    pub fn generate_trace_with(
        &self,
        inputs: &[State],
        fill_own: impl Fn(usize, &mut [F]) + Sync,
    ) -> RowMajorMatrix<F> {
        let height = inputs.len().next_power_of_two().max(1 << MIN_LOG_HEIGHT);
        let mut inputs = inputs.to_vec();
        inputs.resize(height, [F::ZERO; WIDTH]);
        self.permutation.trace(&inputs, fill_own)
    }
}

impl BaseAir<F> for HemeraAir {
    fn width(&self) -> usize {
        self.permutation.width()
    }

    fn main_next_row_columns(&self) -> Vec<usize> {
        Vec::new()
    }
}

impl<B: AirBuilder<F = F>> Air<B> for HemeraAir {
    fn eval(&self, builder: &mut B) {
        let main = builder.main();
        let constants = self.permutation.hash.profile().constants;
        self.permutation.constrain(&mut BuilderRow {
            builder,
            cells: main.current_slice(),
            constants,
        });
    }
}

struct BuilderRow<'a, B: AirBuilder> {
    builder: &'a mut B,
    cells: &'a [B::Var],
    constants: &'static [u64],
}

impl<B: AirBuilder<F = F>> Row for BuilderRow<'_, B> {
    type Value = B::Expr;

    #[inline]
    fn constant(&self, value: u64) -> B::Expr {
        F::new(value).into()
    }

    #[inline]
    fn add_round_constant(&self, x: B::Expr, index: usize) -> B::Expr {
        x + F::new(self.constants[index])
    }

    #[inline]
    fn scale(&self, x: B::Expr, lane: usize) -> B::Expr {
        x * F::new(DIAGONAL[lane])
    }

    #[inline]
    fn cell(&self, column: Column) -> B::Expr {
        self.cells[column].into()
    }

    #[inline]
    fn require_zero(&mut self, x: B::Expr) {
        self.builder.assert_zero(x);
    }
}
