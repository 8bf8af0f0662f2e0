//! Vectors of field elements, and the sums of products that most of the time goes to.

use conformance_air::F;
use conformance_circuits::engine::EF;
use p3_field::extension::PackedCubicTrinomialExtensionField;
use p3_field::{BasedVectorSpace, PackedFieldExtension, PackedValue, PrimeCharacteristicRing};
use p3_multilinear_util::poly::Poly;

use super::sums::{Sum, Unreduced};

/// A vector of base field elements. It is the field's `Packing`, named so that traits can be implemented for it.
pub type P = cfg_select! {
    target_feature = "avx512f" => { p3_goldilocks::PackedGoldilocksAVX512 }
    target_feature = "avx2" => { p3_goldilocks::PackedGoldilocksAVX2 }
    all(target_arch = "aarch64", target_feature = "neon") => { p3_goldilocks::PackedGoldilocksNeon }
    _ => { F }
};
/// A vector of extension field elements.
pub type EP = PackedCubicTrinomialExtensionField<F, P>;
/// The elements in a vector.
pub const LANES: usize = P::WIDTH;
pub const LOG_LANES: usize = LANES.ilog2() as usize;

#[inline(always)]
fn coordinate(value: &EP, index: usize) -> P {
    BasedVectorSpace::<P>::as_basis_coefficients_slice(value)[index]
}

#[inline(always)]
fn reduce(sums: [Sum; 3]) -> EP {
    let coordinates = [sums[0].reduce(), sums[1].reduce(), sums[2].reduce()];
    <EP as BasedVectorSpace<P>>::from_basis_coefficients_fn(
        #[inline(always)]
        |index| coordinates[index],
    )
}

#[inline(always)]
pub fn lane(value: &EP, lane: usize) -> EF {
    PackedFieldExtension::<F, EF>::extract(value, lane)
}

#[inline]
pub fn sum_lanes(value: EP) -> EF {
    (0..LANES).map(|index| lane(&value, index)).sum()
}

pub fn pack(values: &[EF]) -> Vec<EP> {
    values.chunks_exact(LANES).map(PackedFieldExtension::<F, EF>::from_ext_slice).collect()
}

/// eq(`point`, x) for every x of the hypercube. The first coordinate is the leading bit.
pub fn eq_table(point: &[EF]) -> Vec<EF> {
    Poly::new_from_point(point, EF::ONE).into_evals()
}

/// The same in vectors, for a point with enough coordinates to fill one.
pub fn packed_eq_table(point: &[EF]) -> Vec<EP> {
    Poly::<EP>::new_packed_from_point::<F, EF>(point, EF::ONE).into_evals()
}

/// eq for one coordinate.
pub fn eq(a: EF, b: EF) -> EF {
    (a * b).double() + EF::ONE - a - b
}

/// A vector from either field. The first round of a sumcheck has base field cells, and later rounds do not.
pub trait Factor: PrimeCharacteristicRing + Copy + Send + Sync {
    /// The coordinates of a sum of `count` products.
    fn sums(count: usize, term: impl Fn(usize) -> (EP, Self)) -> [Sum; 3];

    fn times(self, other: Self) -> Self;

    fn squared(self) -> Self;

    /// The sum of `count` products.
    #[inline(always)]
    fn dot(count: usize, term: impl Fn(usize) -> (EP, Self)) -> EP {
        reduce(Self::sums(count, term))
    }

    /// The same, plus `start`.
    #[inline(always)]
    fn dot_onto(start: EP, count: usize, term: impl Fn(usize) -> (EP, Self)) -> EP {
        let [a, b, c] = Self::sums(count, term);
        reduce([
            a + Sum::from(coordinate(&start, 0)),
            b + Sum::from(coordinate(&start, 1)),
            c + Sum::from(coordinate(&start, 2)),
        ])
    }

    /// `value * self`.
    #[inline(always)]
    fn scale(self, value: EP) -> EP {
        Self::dot(
            1,
            #[inline(always)]
            |_| (value, self),
        )
    }

    /// `start + value * self`.
    #[inline(always)]
    fn scale_onto(self, start: EP, value: EP) -> EP {
        Self::dot_onto(
            start,
            1,
            #[inline(always)]
            |_| (value, self),
        )
    }
}

impl Factor for P {
    #[inline(always)]
    fn sums(count: usize, term: impl Fn(usize) -> (EP, Self)) -> [Sum; 3] {
        #[inline(always)]
        fn sum(count: usize, term: &impl Fn(usize) -> (EP, P), at: usize) -> Sum {
            Sum::products(
                count,
                #[inline(always)]
                |index| {
                    let (value, factor) = term(index);
                    [[coordinate(&value, at), factor]]
                },
            )
        }
        [sum(count, &term, 0), sum(count, &term, 1), sum(count, &term, 2)]
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        self * other
    }

    #[inline(always)]
    fn squared(self) -> Self {
        self.square()
    }
}

impl Factor for EP {
    #[inline(always)]
    fn sums(count: usize, term: impl Fn(usize) -> (EP, Self)) -> [Sum; 3] {
        #[inline(always)]
        fn sum<const N: usize>(count: usize, term: &impl Fn(usize) -> (EP, EP), pairs: [[usize; 2]; N]) -> Sum {
            Sum::products(
                count,
                #[inline(always)]
                |index| {
                    let ((a, b), mut products) = (term(index), [[P::ZERO; 2]; N]);
                    for (product, [i, j]) in products.iter_mut().zip(pairs) {
                        *product = [coordinate(&a, i), coordinate(&b, j)];
                    }
                    products
                },
            )
        }
        // The extension has x^3 = x + 1.
        let (third, fourth) = (sum(count, &term, [[1, 2], [2, 1]]), sum(count, &term, [[2, 2]]));
        [
            sum(count, &term, [[0, 0]]) + third,
            sum(count, &term, [[0, 1], [1, 0]]) + third + fourth,
            sum(count, &term, [[0, 2], [1, 1], [2, 0]]) + fourth,
        ]
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        self.scale(other)
    }

    #[inline(always)]
    fn squared(self) -> Self {
        #[inline(always)]
        fn product(value: &EP, i: usize, j: usize) -> Sum {
            Sum::products(
                1,
                #[inline(always)]
                |_| [[coordinate(value, i), coordinate(value, j)]],
            )
        }
        let (p01, p02, p12, fourth) =
            (product(&self, 0, 1), product(&self, 0, 2), product(&self, 1, 2), product(&self, 2, 2));
        let third = p12 + p12;
        reduce([product(&self, 0, 0) + third, p01 + p01 + third + fourth, p02 + p02 + product(&self, 1, 1) + fourth])
    }
}
