//! One table's polynomial q(X) in one round of the [sumcheck](crate::stark::rows).
//!
//! Each pair of rows gives the eight sums of the [seventh powers](super::sevenths), and the
//! [cubic](super::polynomial) at four points of the line through the two rows.

use conformance_air::F;
use conformance_circuits::engine::EF;
use p3_field::{PrimeCharacteristicRing, PrimeField64};

use super::polynomial::Polynomial;
use super::sevenths;
use crate::field::{Ext, Factor, Vector, dot, inlined, kernel};

/// The cubic is taken at 0, -1, 2 and 1, in that order.
const POINTS: usize = 4;
/// The values that a pair of rows gives: those of the seventh powers, and then the cubic's.
pub const SUMS: usize = sevenths::SUMS + POINTS;

/// Turns pairs of rows into their values. `M` is the type of a row's bare atoms.
pub struct Pairs<'a, V, M> {
    polynomial: &'a Polynomial,
    /// Each factor, at each point.
    factors: Vec<[M; POINTS]>,
    /// Each branch, at each point.
    branches: Vec<[Ext<V>; POINTS]>,
}

impl<'a, V: Vector, M: Factor<V>> Pairs<'a, V, M> {
    pub fn new(polynomial: &'a Polynomial) -> Self {
        let factors = vec![[M::zeroed(); POINTS]; polynomial.factors.len()];
        Self {
            polynomial,
            factors,
            branches: vec![[Ext::zero(); POINTS]; polynomial.branches.len()],
        }
    }

    /// The cubic at its first `points` points, from the factors and linear forms of two rows.
    fn cubic(
        &mut self,
        points: usize,
        factors: [&[M]; 2],
        forms: [&[Ext<V>]; 2],
    ) -> [Ext<V>; POINTS] {
        kernel!(V, {
            for (at, out) in self.factors.iter_mut().enumerate() {
                *out = line(factors[0][at], factors[1][at]);
            }
            for (index, branch) in self.polynomial.branches.iter().enumerate() {
                let (below, rest) = self.branches.split_at_mut(index);
                rest[0] = match branch.form {
                    Some(form) => line(forms[0][form], forms[1][form]),
                    None => [Ext::zero(); POINTS],
                };
                for (point, value) in rest[0][..points].iter_mut().enumerate() {
                    let product = inlined!(|at: usize| {
                        let (factor, branch) = branch.products[at];
                        (below[branch][point], self.factors[factor][point])
                    });
                    *value = dot(*value, branch.products.len(), product);
                }
            }
        });
        self.branches[self.branches.len() - 1]
    }
}

impl<V: Vector> Pairs<'_, V, V> {
    /// For the first round, whose rows have their bare atoms in the base field.
    pub fn of_cells(&mut self, atoms: [&[V]; 2], forms: [&[Ext<V>]; 2], out: &mut [Ext<V>; SUMS]) {
        let weights = &self.polynomial.sevenths;
        if !weights.is_empty() {
            out[..sevenths::SUMS].copy_from_slice(&sevenths::of_cells(weights, atoms[0], atoms[1]));
        }
        let factors = atoms.map(|atoms| &atoms[weights.len()..]);
        out[sevenths::SUMS..].copy_from_slice(&self.cubic(POINTS, factors, forms));
    }
}

impl<V: Vector> Pairs<'_, V, Ext<V>> {
    /// For a later round. The cubic at 1 is left for [`Round::with_value_at_one`].
    pub fn of_rows(&mut self, low: &[Ext<V>], high: &[Ext<V>], out: &mut [[Ext<V>; SUMS]]) {
        let (width, powers) = (self.polynomial.width(), self.polynomial.sevenths.len());
        for ((low, high), out) in low.chunks_exact(width).zip(high.chunks_exact(width)).zip(out) {
            if powers > 0 {
                out[..sevenths::SUMS]
                    .copy_from_slice(&sevenths::of_extension(&low[..powers], &high[..powers]));
            }
            let factors = [&low[powers..], &high[powers..]];
            let forms = factors.map(|rest| &rest[self.factors.len()..]);
            out[sevenths::SUMS..].copy_from_slice(&self.cubic(POINTS - 1, factors, forms));
        }
    }
}

/// The line that is `low` at 0 and `high` at 1, at each of the points.
#[inline(always)]
fn line<V: Vector, M: Factor<V>>(low: M, high: M) -> [M; POINTS] {
    let step = high - low;
    [low, low - step, high + step, high]
}

/// q, as the weighted sums of the pairs' values.
#[derive(Clone, Copy)]
pub struct Round(pub [EF; SUMS]);

impl Round {
    pub fn at(&self, x: EF) -> EF {
        const BINOMIALS: [u8; sevenths::SUMS] = [1, 7, 21, 35, 35, 21, 7, 1];
        const SIXTH: F = F::new(F::ORDER_U64 - F::ORDER_U64 / 6);
        let mut powers = EF::ZERO;
        for ((&sum, binomial), x_power) in self.0.iter().zip(BINOMIALS).zip(x.powers()) {
            powers = powers * (EF::ONE - x) + sum * F::from_u8(binomial) * x_power;
        }

        // Newton's form, from the finite differences at -1, 0, 1 and 2.
        let [.., zero, minus_one, two, one] = self.0;
        let first = zero - minus_one;
        let second = one - zero.double() + minus_one;
        let third = two - minus_one + (zero - one) * F::from_u8(3);
        let inner = second.halve() + (x - EF::ONE) * third * SIXTH;
        powers + minus_one + (x + EF::ONE) * (first + x * inner)
    }

    /// Fills in the cubic at 1, so that q has this value there.
    pub fn with_value_at_one(mut self, value: EF) -> Self {
        self.0[SUMS - 1] = value - self.0[sevenths::SUMS - 1];
        self
    }
}
