//! The AVX2 instructions that the field arithmetic is made of.
//!
//! # Safety
//!
//! Each `unsafe` block calls AVX2 intrinsics, as the [parent module](super) allows.

use std::arch::x86_64::*;
use std::ops::{Add, Sub};

use bytemuck::{Pod, Zeroable};

use crate::field::vector::CARRY;

/// Four integers modulo 2^64.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Words(__m256i);

impl Words {
    #[inline(always)]
    pub fn splat(word: u64) -> Self {
        Self(unsafe { _mm256_set1_epi64x(word as i64) })
    }

    #[inline(always)]
    pub fn low_half(self) -> Self {
        Self(unsafe { _mm256_and_si256(self.0, Self::splat(CARRY).0) })
    }

    #[inline(always)]
    pub fn high_half(self) -> Self {
        self.shift_right::<32>()
    }

    /// The high halves where [`times`](Self::times) reads. A shuffle leaves the shift units free.
    #[inline(always)]
    pub fn high_factor(self) -> Self {
        Self(unsafe { _mm256_castps_si256(_mm256_movehdup_ps(_mm256_castsi256_ps(self.0))) })
    }

    #[inline(always)]
    pub fn shift_left<const BITS: i32>(self) -> Self {
        Self(unsafe { _mm256_slli_epi64::<BITS>(self.0) })
    }

    #[inline(always)]
    pub fn shift_right<const BITS: i32>(self) -> Self {
        Self(unsafe { _mm256_srli_epi64::<BITS>(self.0) })
    }

    /// The products of the low halves.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self(unsafe { _mm256_mul_epu32(self.0, other.0) })
    }

    /// The low halves of `self`, and as high halves the low ones of `high`.
    #[inline(always)]
    pub fn join(self, high: Self) -> Self {
        Self(unsafe { _mm256_blend_epi32::<0b1010_1010>(self.0, high.shift_left::<32>().0) })
    }

    /// The lanes of `self` and `other` in turn.
    #[inline(always)]
    pub fn interleave(self, other: Self) -> [Self; 2] {
        unsafe {
            let even = _mm256_unpacklo_epi64(self.0, other.0);
            let odd = _mm256_unpackhi_epi64(self.0, other.0);
            let first = _mm256_permute2x128_si256::<0x20>(even, odd);
            let second = _mm256_permute2x128_si256::<0x31>(even, odd);
            [Self(first), Self(second)]
        }
    }

    /// Flips the top bits. AVX2 compares only signed words, and flipped words compare as unsigned.
    #[inline(always)]
    pub fn flip(self) -> Self {
        Self(unsafe { _mm256_xor_si256(self.0, Self::splat(1 << 63).0) })
    }

    /// [`CARRY`] where `self` is the greater as a signed word, and elsewhere zero.
    #[inline(always)]
    pub fn carry_if_greater(self, other: Self) -> Self {
        Self(unsafe { _mm256_cmpgt_epi64(self.0, other.0) }).high_half()
    }

    /// Adds in the field to a flipped word, for an `other` of at most the field's order.
    #[inline(always)]
    pub fn add_small(self, other: Self) -> Self {
        let sum = self + other;
        sum + self.carry_if_greater(sum)
    }

    /// Subtracts in the field from a flipped word, for an `other` of at most the field's order.
    #[inline(always)]
    pub fn sub_small(self, other: Self) -> Self {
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
