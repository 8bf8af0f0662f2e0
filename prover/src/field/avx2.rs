//! Vectors of four elements, for AVX2.
//!
//! With t = 2^32 the field has t^2 = t - 1 and t^3 = -1. A product of two words is four products
//! of their 32-bit halves, and the halves of those can be added up for long without a carry.
//!
//! # Safety
//!
//! Each `unsafe` block calls AVX2 intrinsics. Only [`Path::run`](super::Path::run) names this
//! type, and it first asks [`is_available`].
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable};
use conformance_air::F;

use super::vector::{CARRY, ORDER, Vector, word};

/// Whether this CPU has the instructions.
pub fn is_available() -> bool {
    is_x86_feature_detected!("avx2")
}

/// Four field elements.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Avx2(Words);

/// Four integers modulo 2^64.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Words(__m256i);

impl Words {
    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self(unsafe { _mm256_set1_epi64x(word as i64) })
    }

    #[inline(always)]
    fn low_half(self) -> Self {
        Self(unsafe { _mm256_and_si256(self.0, Self::splat(CARRY).0) })
    }

    #[inline(always)]
    fn high_half(self) -> Self {
        self.shift_right::<32>()
    }

    /// The high halves where [`times`](Self::times) reads. A shuffle leaves the shift units free.
    #[inline(always)]
    fn high_factor(self) -> Self {
        Self(unsafe { _mm256_castps_si256(_mm256_movehdup_ps(_mm256_castsi256_ps(self.0))) })
    }

    #[inline(always)]
    fn shift_left<const BITS: i32>(self) -> Self {
        Self(unsafe { _mm256_slli_epi64::<BITS>(self.0) })
    }

    #[inline(always)]
    fn shift_right<const BITS: i32>(self) -> Self {
        Self(unsafe { _mm256_srli_epi64::<BITS>(self.0) })
    }

    /// The products of the low halves.
    #[inline(always)]
    fn times(self, other: Self) -> Self {
        Self(unsafe { _mm256_mul_epu32(self.0, other.0) })
    }

    /// The low halves of `self`, and as high halves the low ones of `high`.
    #[inline(always)]
    fn join(self, high: Self) -> Self {
        Self(unsafe { _mm256_blend_epi32::<0b1010_1010>(self.0, high.shift_left::<32>().0) })
    }

    /// Flips the top bits. AVX2 compares only signed words, and flipped words compare as unsigned.
    #[inline(always)]
    fn flip(self) -> Self {
        Self(unsafe { _mm256_xor_si256(self.0, Self::splat(1 << 63).0) })
    }

    /// [`CARRY`] where `self` is the greater as a signed word, and elsewhere zero.
    #[inline(always)]
    fn carry_if_greater(self, other: Self) -> Self {
        Self(unsafe { _mm256_cmpgt_epi64(self.0, other.0) }).high_half()
    }

    /// Adds in the field to a flipped word, for an `other` of at most the field's order.
    #[inline(always)]
    fn add_small(self, other: Self) -> Self {
        let sum = self + other;
        sum + self.carry_if_greater(sum)
    }

    /// Subtracts in the field from a flipped word, for an `other` of at most the field's order.
    #[inline(always)]
    fn sub_small(self, other: Self) -> Self {
        let rest = self - other;
        rest - rest.carry_if_greater(self)
    }
}

impl Add for Words {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(unsafe { _mm256_add_epi64(self.0, other.0) })
    }
}

impl Sub for Words {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(unsafe { _mm256_sub_epi64(self.0, other.0) })
    }
}

/// A sum of words: modulo 2^64, and the exact sum of their high halves.
#[derive(Clone, Copy)]
pub struct Tracked {
    wrapped: Words,
    high: Words,
}

impl Tracked {
    #[inline(always)]
    fn of(word: Words) -> Self {
        Self { wrapped: word, high: word.high_half() }
    }

    #[inline(always)]
    fn plus(self, word: Words) -> Self {
        Self { wrapped: self.wrapped + word, high: self.high + word.high_half() }
    }

    /// The exact sum of the low halves.
    #[inline(always)]
    fn low(self) -> Words {
        self.wrapped - self.high.shift_left::<32>()
    }
}

/// `low + high * 2^64` in the field.
#[inline(always)]
fn reduce_wide(low: Words, high: Words) -> Avx2 {
    let rest = low.flip().sub_small(high.high_half());
    Avx2(rest.add_small(high.times(Words::splat(CARRY))).flip())
}

impl Add for Avx2 {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0.flip().add_small(other.canonical().0).flip())
    }
}

impl Sub for Avx2 {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0.flip().sub_small(other.canonical().0).flip())
    }
}

impl Mul for Avx2 {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let (a_low, a_high) = (self.0, self.0.high_factor());
        let (b_low, b_high) = (other.0, other.0.high_factor());
        // Long multiplication. A product of halves has room for two more halves.
        let first = a_low.times(b_low);
        let second = a_high.times(b_low) + first.high_half();
        let third = a_low.times(b_high) + second.low_half();
        let high = a_high.times(b_high) + second.high_half() + third.high_half();
        reduce_wide(first.join(third), high)
    }
}

impl Vector for Avx2 {
    /// The coefficients of 1, t and t^2.
    type Unreduced = [Tracked; 3];

    #[inline(always)]
    fn with_instructions<R>(kernel: impl FnOnce() -> R) -> R {
        #[inline]
        #[target_feature(enable = "avx2")]
        fn call<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        unsafe { call(kernel) }
    }

    #[inline(always)]
    fn splat(value: F) -> Self {
        Self(Words::splat(word(value)))
    }

    #[inline(always)]
    fn canonical(self) -> Self {
        let largest = Words::splat(ORDER - 1).flip();
        Self(self.0 + self.0.flip().carry_if_greater(largest))
    }

    #[inline(always)]
    fn interleave(self, other: Self) -> [Self; 2] {
        unsafe {
            let even = _mm256_unpacklo_epi64(self.0.0, other.0.0);
            let odd = _mm256_unpackhi_epi64(self.0.0, other.0.0);
            let first = _mm256_permute2x128_si256::<0x20>(even, odd);
            let second = _mm256_permute2x128_si256::<0x31>(even, odd);
            [Self(Words(first)), Self(Words(second))]
        }
    }

    #[inline(always)]
    fn times_fourth_root(self) -> Self {
        reduce_wide(self.0.shift_left::<48>(), self.0.shift_right::<16>())
    }

    #[inline(always)]
    fn unreduced(self) -> [Tracked; 3] {
        let zero = Tracked::of(Words::splat(0));
        [Tracked::of(self.0), zero, zero]
    }

    #[inline(always)]
    fn add_product([ones, ts, squares]: [Tracked; 3], a: Self, b: Self) -> [Tracked; 3] {
        let (a_low, a_high) = (a.0, a.0.high_factor());
        let (b_low, b_high) = (b.0, b.0.high_factor());
        let ts = ts.plus(a_low.times(b_high)).plus(a_high.times(b_low));
        [ones.plus(a_low.times(b_low)), ts, squares.plus(a_high.times(b_high))]
    }

    #[inline(always)]
    fn reduce([ones, ts, squares]: [Tracked; 3]) -> Self {
        // The sum is `low + high * t`. Adding 2^29 times the field's order keeps both positive.
        let (cubes, squares) = (squares.high, ts.high + squares.low());
        let low = ones.low() - squares - cubes + Words::splat((1 << 61) + (1 << 29));
        let high = ones.high + ts.low() + squares + Words::splat((1 << 61) - (1 << 30));
        // Each t^2 becomes t - 1. The second time there is at most one, and the word has room.
        let low = low + high.high_factor().times(Words::splat(CARRY));
        let high = high.low_half() + low.high_half();
        Self(low.join(high) + high.high_factor().times(Words::splat(CARRY)))
    }
}
