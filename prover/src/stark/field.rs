//! Vectors of field elements, and the sums of products that most of the time goes to.

use std::array::from_fn;
use std::ops::Mul;

use conformance_air::F;
use conformance_circuits::engine::EF;
use p3_field::extension::PackedCubicTrinomialExtensionField;
use p3_field::{BasedVectorSpace, PackedFieldExtension, PackedValue, PrimeCharacteristicRing};
use p3_multilinear_util::poly::Poly;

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
pub fn coordinates(value: &EP) -> [P; 3] {
    from_fn(|index| BasedVectorSpace::<P>::as_basis_coefficients_slice(value)[index])
}

#[inline(always)]
pub fn from_coordinates(coordinates: [P; 3]) -> EP {
    <EP as BasedVectorSpace<P>>::from_basis_coefficients_fn(|index| coordinates[index])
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
    fn scale(self, value: EP) -> EP;

    /// The sum of `count` products.
    fn dot(count: usize, term: impl Fn(usize) -> (EP, Self)) -> EP;
}

impl Factor for P {
    #[inline(always)]
    fn scale(self, value: EP) -> EP {
        value.mul(self)
    }

    #[inline(always)]
    fn dot(count: usize, term: impl Fn(usize) -> (EP, Self)) -> EP {
        let mut sum = EP::ZERO;
        for start in (0..count / 4).map(|block| 4 * block) {
            let terms: [(EP, P); 4] = from_fn(|index| term(start + index));
            let factors = terms.map(|(_, factor)| factor);
            sum += from_coordinates(from_fn(|at| {
                P::dot_product(&terms.map(|(value, _)| coordinates(&value)[at]), &factors)
            }));
        }
        (count / 4 * 4..count).map(term).fold(sum, |sum, (value, factor)| sum + value * factor)
    }
}

impl Factor for EP {
    #[inline(always)]
    fn scale(self, value: EP) -> EP {
        value * self
    }

    #[inline(always)]
    fn dot(count: usize, term: impl Fn(usize) -> (EP, Self)) -> EP {
        (0..count).map(term).fold(EP::ZERO, |sum, (value, factor)| sum + value * factor)
    }
}
