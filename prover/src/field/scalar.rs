//! Vectors of one element, for any CPU that multiplies 64-bit words.
//!
//! This is also the path for aarch64. NEON multiplies only 32-bit halves, and so takes twelve
//! instructions to add a product to each of two sums, where `mul`, `umulh` and three additions
//! with carry take five for one sum.

use std::hint::{black_box, select_unpredictable};
use std::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable};
use conformance_air::F;

use super::vector::{CARRY, ORDER, Vector, plain_butterflies, word};

/// One field element.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Scalar(u64);

/// `low + carries * 2^128`.
#[derive(Clone, Copy)]
pub struct Wide {
    low: u128,
    carries: u64,
}

/// Marks a branch that about one word in 2^32 takes, so that it stays a branch.
#[cold]
#[inline(always)]
fn rarely() {}

/// `value + carries * 2^128` in the field, where 2^128 is -2^32.
#[inline(always)]
fn reduce(value: u128, carries: u64) -> Scalar {
    let (low, high) = (value as u64, (value >> 64) as u64);
    let negative = (high >> 32) | (carries << 32);
    let (mut rest, borrowed) = low.overflowing_sub(negative);
    if borrowed {
        rarely();
        rest = rest.wrapping_sub(CARRY);
    }
    let (sum, carried) = rest.overflowing_add((high & CARRY).wrapping_mul(CARRY));
    Scalar(select_unpredictable(carried, sum.wrapping_add(CARRY), sum))
}

#[inline(always)]
fn product(a: Scalar, b: Scalar) -> u128 {
    u128::from(a.0).wrapping_mul(u128::from(b.0))
}

impl Add for Scalar {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let (sum, carried) = self.0.overflowing_add(other.canonical().0);
        Self(select_unpredictable(carried, sum.wrapping_add(CARRY), sum))
    }
}

impl Sub for Scalar {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        let (rest, borrowed) = self.0.overflowing_sub(other.canonical().0);
        Self(select_unpredictable(borrowed, rest.wrapping_sub(CARRY), rest))
    }
}

impl Mul for Scalar {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        reduce(product(self, other), 0)
    }
}

impl Vector for Scalar {
    type Unreduced = Wide;

    #[inline(always)]
    fn with_instructions<R>(kernel: impl FnOnce() -> R) -> R {
        /// Keeps each kernel a function of its own, as on the other paths.
        #[inline]
        fn call<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        call(kernel)
    }

    #[inline(always)]
    fn splat(value: F) -> Self {
        Self(word(value))
    }

    #[inline(always)]
    fn canonical(self) -> Self {
        if self.0 >= ORDER {
            rarely();
            // Without this the compiler takes both sides, which costs more than the branch.
            return Self(black_box(self.0 - ORDER));
        }
        self
    }

    #[inline(always)]
    fn interleave(self, other: Self) -> [Self; 2] {
        [self, other]
    }

    #[inline(always)]
    fn butterflies(quarters: [&mut [Self]; 4], twiddles: [Self; 3]) {
        plain_butterflies(quarters, twiddles, |value| reduce(u128::from(value.0) << 48, 0));
    }

    #[inline(always)]
    fn unreduced(self) -> Wide {
        Wide { low: self.0.into(), carries: 0 }
    }

    #[inline(always)]
    fn add_product(sum: Wide, a: Self, b: Self) -> Wide {
        let (low, carried) = sum.low.overflowing_add(product(a, b));
        Wide { low, carries: sum.carries.wrapping_add(carried.into()) }
    }

    #[inline(always)]
    fn reduce(sum: Wide) -> Self {
        reduce(sum.low, sum.carries)
    }
}
