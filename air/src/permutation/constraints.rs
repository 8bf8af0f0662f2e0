//! The constraints of one permutation, written once for every proof system.
//!
//! Each stored cell is tied to an expression in the cells before it, and that expression leaves it
//! one value. So, by induction along the row, the input fixes every other cell.

use core::array::from_fn;
use core::ops::Sub;

use conformance_hemera::WIDTH;
use conformance_hemera::rounds::{Lane, PartialSbox, Walk, seventh};

use super::{Permutation, SboxDegree};
use crate::Column;

/// A proof system's view of one row.
pub trait Row {
    /// An expression in the row's cells.
    type Value: Lane + Sub<Output = Self::Value>;

    /// Returns a number.
    fn constant(&self, value: u64) -> Self::Value;
    /// Returns `x` plus the round constant at `index`, of the permutation's version of the hash.
    fn add_round_constant(&self, x: Self::Value, index: usize) -> Self::Value;
    /// Returns `x` times [`DIAGONAL`](conformance_hemera::rounds::DIAGONAL) at `lane`.
    fn scale(&self, x: Self::Value, lane: usize) -> Self::Value;
    /// Returns a cell.
    fn cell(&self, column: Column) -> Self::Value;
    /// Requires that `x` is zero in every row.
    fn require_zero(&mut self, x: Self::Value);
}

impl Permutation {
    /// Constrains the row's permutation, and returns its output. The input is left free.
    #[inline(always)]
    pub fn constrain<R: Row>(&self, row: &mut R) -> [R::Value; WIDTH] {
        let mut state = from_fn(|lane| row.cell(self.own_columns + lane));
        let mut walk = Constrain { permutation: self, row, column: self.own_columns + WIDTH };
        self.hash.profile().permute(&mut walk, &mut state);
        state
    }
}

/// Two values that are both zero only if `inverse` is 1 / `x`, or both are zero.
///
/// The first, x (x y - 1), stops a wrong inverse of a nonzero x, such as zero. The second,
/// y (x y - 1), stops anything but zero from passing as the inverse of zero.
#[inline(always)]
pub(crate) fn inverse_constraints<T: Lane + Sub<Output = T>>(x: T, inverse: T, one: T) -> [T; 2] {
    let excess = x.clone() * inverse.clone() - one;
    [x * excess.clone(), inverse * excess]
}

/// Walks the rounds, tying each stored cell to the value that it stands for.
struct Constrain<'a, R> {
    permutation: &'a Permutation,
    row: &'a mut R,
    /// The next stored cell.
    column: Column,
}

impl<R: Row> Constrain<'_, R> {
    #[inline(always)]
    fn take_cell(&mut self) -> R::Value {
        self.column += 1;
        self.row.cell(self.column - 1)
    }

    /// Requires that the next cell holds `value`, and returns the cell.
    #[inline(always)]
    fn stored(&mut self, value: R::Value) -> R::Value {
        let cell = self.take_cell();
        self.row.require_zero(value - cell.clone());
        cell
    }

    #[inline(always)]
    fn seventh(&mut self, x: R::Value) -> R::Value {
        if self.permutation.degree == SboxDegree::Seven {
            return seventh(x);
        }
        // Stops a false cube, which would make the S-box's output any square times its input.
        let cube = self.stored(x.clone() * x.clone() * x.clone());
        cube.clone() * cube * x
    }
}

impl<R: Row> Walk for Constrain<'_, R> {
    type Lane = R::Value;

    #[inline(always)]
    fn add_constant(&self, x: R::Value, index: usize) -> R::Value {
        self.row.add_round_constant(x, index)
    }

    #[inline(always)]
    fn scale(&self, x: R::Value, lane: usize) -> R::Value {
        self.row.scale(x, lane)
    }

    #[inline(always)]
    fn partial_sbox(&mut self, _round: usize, x: R::Value) -> R::Value {
        if self.permutation.hash.profile().partial_sbox == PartialSbox::Seventh {
            let output = self.seventh(x);
            // Stops a chosen S-box output, with which a prover could steer a lane of the result.
            return self.stored(output);
        }
        let inverse = self.take_cell();
        let [of_nonzero, of_zero] = inverse_constraints(x, inverse.clone(), self.row.constant(1));
        // Stops zero from passing as the inverse of anything.
        self.row.require_zero(of_nonzero);
        // Stops anything from passing as the inverse of zero.
        self.row.require_zero(of_zero);
        inverse
    }

    #[inline(always)]
    fn full_sbox(&mut self, _round: usize, _lane: usize, x: R::Value) -> R::Value {
        self.seventh(x)
    }

    #[inline(always)]
    fn after_full_round(&mut self, round: usize, state: &mut [R::Value; WIDTH]) {
        if self.permutation.stores_state_after(round) {
            for lane in state {
                // Stops a jump into another input's permutation, and in the last round a false
                // output.
                *lane = self.stored(lane.clone());
            }
        }
    }
}
