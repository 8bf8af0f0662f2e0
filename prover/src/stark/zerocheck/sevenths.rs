//! The seventh powers along the line through two rows, where most of the hash's cost lies.
//!
//! For an atom that is a in one row and b in the other,
//!
//! ```text
//! ((1 - X) a + X b)^7 = the sum over k of binomial(7, k) (1 - X)^(7 - k) X^k * a^(7 - k) b^k
//! ```
//!
//! So a round needs eight sums over the atoms, of weight * a^(7 - k) b^k. Each such monomial is one
//! of two fourth powers, a^4 and b^4, times one of four cubes, a^3, a^2 b, a b^2 and b^3.

use conformance_air::{F, Id};
use conformance_circuits::engine::EF;
use p3_field::extension::HasFrobenius;
use p3_field::{PrimeCharacteristicRing, PrimeField64};

use crate::field::{Ext, Factor, MAX_PRODUCTS, Vector, kernel};

/// The sums that a round needs.
pub const SUMS: usize = 8;
/// The atoms whose powers are computed before any is summed.
const RUN: usize = 8;

/// The only element whose seventh power is `value`.
///
/// The group of nonzero elements has order p^3 - 1, and 7 divides 4 (p^3 - 1) + 1. That quotient
/// is the exponent. It is taken digit by digit in base p, since the p-th power is cheap.
pub fn root(value: EF) -> EF {
    let p = u128::from(F::ORDER_U64);
    // 4 (p^3 - 1) + 1 has the digits 3, p - 1, p - 1 and p - 3.
    let (mut remainder, mut root) = (3, EF::ONE);
    for digit in [p - 1, p - 1, p - 3] {
        let dividend = remainder * p + digit;
        root = root.frobenius() * value.exp_u64((dividend / 7) as u64);
        remainder = dividend % 7;
    }
    root
}

/// The sums for two rows of cells.
pub fn of_cells<V: Vector>(weights: &[(EF, Id)], low: &[V], high: &[V]) -> [Ext<V>; SUMS] {
    assert!(weights.len() <= MAX_PRODUCTS, "a table has far fewer S-boxes");
    kernel!(V, {
        let mut sums = [[[V::zero().unreduced(); 4]; 2]; 3];
        let (mut fourths, mut cubes) = ([[[V::zero(); RUN]; 2]; 3], [[V::zero(); 4]; RUN]);
        for (run, weights) in weights.chunks(RUN).enumerate() {
            for (at, &(weight, _)) in weights.iter().enumerate() {
                let powers = Powers::new(low[RUN * run + at], high[RUN * run + at]);
                cubes[at] = powers.cubes;
                for (side, &fourth) in powers.fourths.iter().enumerate() {
                    let Ext(weighted) = Ext::splat(weight).times(fourth);
                    [fourths[0][side][at], fourths[1][side][at], fourths[2][side][at]] = weighted;
                }
            }
            for (sums, fourths) in sums.iter_mut().zip(&fourths) {
                add_products(sums, fourths, &cubes[..weights.len()]);
            }
        }
        let mut out = [Ext::zero(); SUMS];
        for (k, out) in out.iter_mut().enumerate() {
            *out = Ext(reduce(&sums, k));
        }
        out
    })
}

/// The sums for two rows of the extension field, where each atom has the [`root`] of its weight
/// multiplied in.
pub fn of_extension<V: Vector>(low: &[Ext<V>], high: &[Ext<V>]) -> [Ext<V>; SUMS] {
    assert!(low.len() <= MAX_PRODUCTS, "a table has far fewer S-boxes");
    kernel!(V, {
        let mut sums = [[[V::zero().unreduced(); 4]; 2]; 6];
        let (mut fourths, mut cubes) = ([[[V::zero(); RUN]; 2]; 6], [[[V::zero(); 4]; RUN]; 6]);
        for (low, high) in low.chunks(RUN).zip(high.chunks(RUN)) {
            for (at, (&low, &high)) in low.iter().zip(high).enumerate() {
                let powers = Powers::new(low, high);
                for (side, fourth) in powers.fourths.iter().enumerate() {
                    for (fourths, &factor) in fourths.iter_mut().zip(&fourth.karatsuba_factors()) {
                        fourths[side][at] = factor;
                    }
                }
                for (which, cube) in powers.cubes.iter().enumerate() {
                    for (cubes, &factor) in cubes.iter_mut().zip(&cube.karatsuba_factors()) {
                        cubes[at][which] = factor;
                    }
                }
            }
            for (part, sums) in sums.iter_mut().enumerate() {
                add_products(sums, &fourths[part], &cubes[part][..low.len()]);
            }
        }
        let mut out = [Ext::zero(); SUMS];
        for (k, out) in out.iter_mut().enumerate() {
            *out = Ext::from_karatsuba_products(reduce(&sums, k));
        }
        out
    })
}

struct Powers<M> {
    fourths: [M; 2],
    cubes: [M; 4],
}

impl<M> Powers<M> {
    #[inline(always)]
    fn new<V: Vector>(a: M, b: M) -> Self
    where
        M: Factor<V>,
    {
        let (aa, bb) = (a.square(), b.square());
        Self { fourths: [aa.square(), bb.square()], cubes: [aa * a, aa * b, bb * a, bb * b] }
    }
}

/// Adds each fourth power times each cube, for a run of atoms.
#[inline(always)]
fn add_products<V: Vector>(
    sums: &mut [[V::Unreduced; 4]; 2],
    fourths: &[[V; RUN]; 2],
    cubes: &[[V; 4]],
) {
    for (sums, fourths) in sums.iter_mut().zip(fourths) {
        for group in 0..4 / V::CHAINS {
            let first = group * V::CHAINS;
            // A copy stays in registers.
            let mut chains = [sums[first]; 4];
            chains[..V::CHAINS].copy_from_slice(&sums[first..][..V::CHAINS]);
            for (&fourth, cubes) in fourths.iter().zip(cubes) {
                for chain in 0..V::CHAINS {
                    chains[chain] = V::add_product(chains[chain], fourth, cubes[first + chain]);
                }
            }
            sums[first..][..V::CHAINS].copy_from_slice(&chains[..V::CHAINS]);
        }
    }
}

/// Each part of sum k.
#[inline(always)]
fn reduce<V: Vector, const PARTS: usize>(
    sums: &[[[V::Unreduced; 4]; 2]; PARTS],
    k: usize,
) -> [V; PARTS] {
    let mut parts = [V::zero(); PARTS];
    for (part, sums) in parts.iter_mut().zip(sums) {
        *part = V::reduce(sums[k / 4][k % 4]);
    }
    parts
}
