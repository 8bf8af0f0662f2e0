//! The permutation as the sponge table's constraints:
//! `cell - (linear in earlier S-box outputs) = 0`.
//!
//! It walks the rounds of [`conformance_hemera::rounds`], as [`crate::permutation`] does. That
//! stores what the S-boxes give, and this stores what they take. So each seventh power is of one
//! cell, which our prover [needs](crate::Air::check_shapes), and the output takes no columns.

use alloc::vec::Vec;
use core::array::from_fn;

use conformance_hemera::WIDTH;
use conformance_hemera::rounds::{DIAGONAL, PartialSbox, Profile, Walk};
use p3_field::{Field, FieldArray, PrimeCharacteristicRing, PrimeField64};

use super::Columns;
use crate::F;
use crate::builder::{Builder, Expr};
use crate::permutation::inverse_constraints;

/// Constrains the row's permutation, and returns its output.
pub(super) fn permute<'a>(
    b: &'a Builder,
    profile: Profile,
    columns: &Columns,
) -> [Expr<'a>; WIDTH] {
    let (mut state, mut full) = (b.cells(columns.input), Full { b, profile, columns });
    profile.external(&mut state);
    for round in 0..profile.full_rounds {
        if round == profile.full_rounds / 2 {
            state = Partial { b, profile, columns, terms: state.into(), zero: Form::ZERO }.run();
        }
        profile.full_round(&mut full, round, &mut state);
    }
    state
}

struct Full<'a, 'c> {
    b: &'a Builder,
    profile: Profile,
    columns: &'c Columns,
}

impl<'a> Walk for Full<'a, '_> {
    type Lane = Expr<'a>;

    fn add_constant(&self, x: Expr<'a>, index: usize) -> Expr<'a> {
        x + self.profile.constants[index]
    }

    fn scale(&self, x: Expr<'a>, lane: usize) -> Expr<'a> {
        x * DIAGONAL[lane]
    }

    fn partial_sbox(&mut self, _: usize, _: Expr<'a>) -> Expr<'a> {
        unreachable!("a full round has no partial S-box")
    }

    fn full_sbox(&mut self, round: usize, lane: usize, x: Expr<'a>) -> Expr<'a> {
        let Some(stored) = round.checked_sub(1) else { return x.seventh() };
        let cell = self.b.cell(self.columns.full[stored][lane]);
        // Stops a jump to the middle of another input's permutation.
        self.b.assert_zero("a full round follows from the round before", cell - x);
        cell.seventh()
    }
}

/// The terms of the partial rounds: the lanes before them, and each one's S-box input and output.
const TERMS: usize = WIDTH + 2 * 48;

/// A weight for each term, and last a constant.
type Form = FieldArray<F, { TERMS + 1 }>;

fn term(index: usize) -> Form {
    FieldArray(from_fn(|at| F::from_bool(at == index)))
}

/// Walks the partial rounds with each lane as a linear form in the terms.
///
/// Written plainly, each constraint would reach back through all the rounds before it, and the
/// engine's setup walks each one apart. So after each round its constraint, which is zero, is used
/// to cancel the oldest term from every lane. The same rows satisfy the result, and no constraint
/// reads more than sixteen rounds.
struct Partial<'a, 'c> {
    b: &'a Builder,
    profile: Profile,
    columns: &'c Columns,
    terms: Vec<Expr<'a>>,
    /// The latest constraint.
    zero: Form,
}

impl<'a> Partial<'a, '_> {
    fn run(mut self) -> [Expr<'a>; WIDTH] {
        let (profile, mut state) = (self.profile, from_fn(term));
        for round in 0..profile.partial_rounds {
            profile.partial_round(&mut self, round, &mut state);
            let oldest = self
                .zero
                .0
                .iter()
                .position(|weight| !weight.is_zero())
                .expect("a constraint reads its cell");
            let unit = self.zero * self.zero.0[oldest].inverse();
            state.iter_mut().for_each(|lane| *lane -= unit * lane.0[oldest]);
        }
        state.map(|lane| self.expression(&lane))
    }

    fn expression(&self, form: &Form) -> Expr<'a> {
        let terms = self.terms.iter().zip(form.0).filter(|(_, weight)| !weight.is_zero());
        self.b.sum(terms.map(|(&term, weight)| term * weight.as_canonical_u64()))
            + form.0[TERMS].as_canonical_u64()
    }

    fn push(&mut self, value: Expr<'a>) -> Form {
        assert!(self.terms.len() < TERMS, "a form has room for 48 partial rounds");
        self.terms.push(value);
        term(self.terms.len() - 1)
    }
}

impl Walk for Partial<'_, '_> {
    type Lane = Form;

    fn add_constant(&self, mut x: Form, index: usize) -> Form {
        x.0[TERMS] += F::new(self.profile.constants[index]);
        x
    }

    fn scale(&self, x: Form, lane: usize) -> Form {
        x * F::new(DIAGONAL[lane])
    }

    fn partial_sbox(&mut self, round: usize, x: Form) -> Form {
        let (b, cell) = (self.b, self.b.cell(self.columns.partial[round]));
        // Stops a jump to the middle of another input's permutation.
        b.assert_zero("a partial round follows from the round before", cell - self.expression(&x));
        self.zero = self.push(cell) - x;
        if self.profile.partial_sbox == PartialSbox::Seventh {
            return self.push(cell.seventh());
        }
        let inverse = b.cell(self.columns.inverse[round]);
        let [of_nonzero, of_zero] = inverse_constraints(cell, inverse, b.constant(1));
        // Stops zero from passing as the inverse of anything.
        b.assert_zero("only zero has no inverse", of_nonzero);
        // Stops anything from passing as the inverse of zero.
        b.assert_zero("the inverse of zero is zero", of_zero);
        self.push(inverse)
    }
}
