//! Vectors of the cubic extension field, in which x^3 = x + 1, and sums of their products.

use std::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable};
use conformance_air::F;
use conformance_circuits::engine::EF;
use p3_field::BasedVectorSpace;

use super::vector::{MAX_PRODUCTS, Vector};

/// An extension field element in each lane, as the coefficients of 1, x and x^2.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Ext<V>(pub [V; 3]);

impl<V: Vector> Ext<V> {
    /// Zero in every lane.
    #[inline(always)]
    pub fn zero() -> Self {
        Self([V::zero(); 3])
    }

    /// One in every lane.
    #[inline(always)]
    pub fn one() -> Self {
        V::splat(F::new(1)).lift()
    }

    /// `value` in every lane.
    #[inline(always)]
    pub fn splat(value: EF) -> Self {
        let value: &[F] = value.as_basis_coefficients_slice();
        Self([V::splat(value[0]), V::splat(value[1]), V::splat(value[2])])
    }

    /// The element in one lane.
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> EF {
        EF::from_basis_coefficients_fn(|power| self.0[power].lanes()[lane])
    }

    /// The sum of the lanes.
    pub fn sum_lanes(&self) -> EF {
        EF::from_basis_coefficients_fn(|power| self.0[power].lanes().iter().copied().sum::<F>())
    }

    /// `self * factor`.
    #[inline(always)]
    pub fn times(self, factor: impl Factor<V>) -> Self {
        Sum::zero().plus(self, factor).reduce()
    }

    /// `self + value * factor`.
    #[inline(always)]
    pub fn plus(self, value: Self, factor: impl Factor<V>) -> Self {
        Sum::starting_at(self).plus(value, factor).reduce()
    }

    /// Karatsuba's method multiplies two elements with six products in place of nine: one of each
    /// of these with the same of the other element. It pays where each element has several uses.
    #[inline(always)]
    pub fn karatsuba_factors(&self) -> [V; 6] {
        let [a, b, c] = self.0;
        [a, b, c, a + b, a + c, b + c]
    }

    /// The product that has those six products. Sums of them give the sum of the products.
    #[inline(always)]
    pub fn from_karatsuba_products([aa, bb, cc, ab, ac, bc]: [V; 6]) -> Self {
        // The coefficients of x, x^2 and x^3. Those of 1 and x^4 are `aa` and `cc`.
        let (first, second, third) = (ab - aa - bb, ac - aa - cc + bb, bc - bb - cc);
        Self([aa + third, first + third + cc, second + cc])
    }
}

/// Packs elements into vectors. Any that do not fill the last are left out.
pub fn pack<V: Vector>(values: &[EF]) -> Vec<Ext<V>> {
    let coefficient =
        |value: &EF, power: usize| -> F { value.as_basis_coefficients_slice()[power] };
    let vector = |values: &[EF]| {
        let coefficients = |power: usize| V::from_fn(|lane| coefficient(&values[lane], power));
        Ext([0, 1, 2].map(coefficients))
    };
    values.chunks_exact(V::LANES).map(vector).collect()
}

/// The elements of some vectors.
pub fn unpack<V: Vector>(vectors: &[Ext<V>]) -> Vec<EF> {
    let lanes = |&vector: &Ext<V>| (0..V::LANES).map(move |lane| vector.lane(lane));
    vectors.iter().flat_map(lanes).collect()
}

impl<V: Vector> Add for Ext<V> {
    type Output = Self;

    #[inline(always)]
    fn add(self, Self(b): Self) -> Self {
        let Self(a) = self;
        Self([a[0] + b[0], a[1] + b[1], a[2] + b[2]])
    }
}

impl<V: Vector> Sub for Ext<V> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, Self(b): Self) -> Self {
        let Self(a) = self;
        Self([a[0] - b[0], a[1] - b[1], a[2] - b[2]])
    }
}

impl<V: Vector> Mul for Ext<V> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        self.times(other)
    }
}

/// A sum of at most [`Sum::MAX_TERMS`] products, which is not yet reduced.
#[derive(Clone, Copy)]
pub struct Sum<V: Vector>([V::Unreduced; 3]);

impl<V: Vector> Sum<V> {
    /// A term adds up to three products to each coefficient.
    pub const MAX_TERMS: usize = MAX_PRODUCTS / 4;

    /// The empty sum.
    #[inline(always)]
    pub fn zero() -> Self {
        Self::starting_at(Ext::zero())
    }

    /// A sum that starts at `value`.
    #[inline(always)]
    pub fn starting_at(Ext(value): Ext<V>) -> Self {
        Self([value[0].unreduced(), value[1].unreduced(), value[2].unreduced()])
    }

    /// `self + value * factor`. A factor that is the same throughout a loop is prepared only once.
    #[inline(always)]
    pub fn plus(self, value: Ext<V>, factor: impl Factor<V>) -> Self {
        factor.add_multiple(self, value)
    }

    /// Its value.
    #[inline(always)]
    pub fn reduce(self) -> Ext<V> {
        Ext([V::reduce(self.0[0]), V::reduce(self.0[1]), V::reduce(self.0[2])])
    }

    /// Adds `factor` times each of three coefficients.
    #[inline(always)]
    fn plus_scaled(self, coefficients: [V; 3], factor: V) -> Self {
        Self([
            V::add_product(self.0[0], coefficients[0], factor),
            V::add_product(self.0[1], coefficients[1], factor),
            V::add_product(self.0[2], coefficients[2], factor),
        ])
    }
}

/// `start` plus any number of products.
#[inline(always)]
pub fn dot<V: Vector, M: Factor<V>>(
    mut start: Ext<V>,
    count: usize,
    mut term: impl FnMut(usize) -> (Ext<V>, M),
) -> Ext<V> {
    let mut first = 0;
    while first < count {
        let end = count.min(first + Sum::<V>::MAX_TERMS);
        let mut sum = Sum::starting_at(start);
        for index in first..end {
            let (value, factor) = term(index);
            sum = sum.plus(value, factor);
        }
        (start, first) = (sum.reduce(), end);
    }
    start
}

/// A vector of either field. Cells are of the base field, and become extension field values when
/// a sumcheck binds their first variable.
pub trait Factor<V: Vector>:
    Pod + Send + Sync + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
    /// `sum + value * self`.
    fn add_multiple(self, sum: Sum<V>, value: Ext<V>) -> Sum<V>;

    /// `self * self`.
    fn square(self) -> Self;

    /// The same elements in the extension field.
    fn lift(self) -> Ext<V>;
}

impl<V: Vector> Factor<V> for V {
    #[inline(always)]
    fn add_multiple(self, sum: Sum<V>, value: Ext<V>) -> Sum<V> {
        sum.plus_scaled(value.0, self)
    }

    #[inline(always)]
    fn square(self) -> Self {
        self * self
    }

    #[inline(always)]
    fn lift(self) -> Ext<V> {
        Ext([self, V::zero(), V::zero()])
    }
}

impl<V: Vector> Factor<V> for Ext<V> {
    #[inline(always)]
    fn add_multiple(self, sum: Sum<V>, Ext(value): Ext<V>) -> Sum<V> {
        let Self([a, b, c]) = self;
        // Since x^3 = x + 1, these are `self` times x and times x^2.
        let (times_x, times_x_squared) = ([c, a + c, b], [b, b + c, a + c]);
        let sum = sum.plus_scaled([a, b, c], value[0]);
        let sum = sum.plus_scaled(times_x, value[1]);
        sum.plus_scaled(times_x_squared, value[2])
    }

    #[inline(always)]
    fn square(self) -> Self {
        #[inline(always)]
        fn two_products<V: Vector>([a, b]: [V; 2], [c, d]: [V; 2]) -> V {
            let first = V::add_product(V::zero().unreduced(), a, b);
            V::reduce(V::add_product(first, c, d))
        }
        let Self([a, b, c]) = self;
        let (twice_b, a_plus_c) = (b + b, c + a);
        Self([
            two_products([a, a], [twice_b, c]),
            two_products([twice_b, a_plus_c], [c, c]),
            two_products([b, b], [c, a_plus_c + a]),
        ])
    }

    #[inline(always)]
    fn lift(self) -> Self {
        self
    }
}
