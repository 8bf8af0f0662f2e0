//! Sixteen lanes in four AVX2 vectors, with Plonky3's products.
//!
//! Vector `k` holds lane `k` of each quarter, so the external layer's block needs no shuffles.
//!
//! Every `unsafe` block here calls intrinsics that the build's target features guarantee, or
//! transmutes between vectors and arrays of four words, in which any bits are valid.
#![allow(unsafe_code)]

use core::arch::x86_64::*;
use core::array::from_fn;
use core::mem::transmute;
use core::ops::Add;

use p3_field::PrimeCharacteristicRing;
use p3_goldilocks::{Goldilocks, PackedGoldilocksAVX2 as Packed};

use super::word::WRAP;
use super::{Lanes, Words};
use crate::rounds::Profile;

/// Four integers, whose sums wrap at 2^64.
#[derive(Clone, Copy)]
struct Integers(__m256i);

impl Add for Integers {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(unsafe { _mm256_add_epi64(self.0, other.0) })
    }
}

impl Integers {
    #[inline(always)]
    fn of(packed: Packed) -> Self {
        Self(unsafe { transmute::<Packed, __m256i>(packed) })
    }

    #[inline(always)]
    fn low_halves(self) -> Self {
        Self(unsafe { _mm256_blend_epi32::<0xaa>(self.0, _mm256_setzero_si256()) })
    }

    #[inline(always)]
    fn high_halves(self) -> Self {
        Self(unsafe { _mm256_srli_epi64::<32>(self.0) })
    }

    /// The sum of all four, in each.
    #[inline(always)]
    fn total(self) -> Self {
        let pairs = self + Self(unsafe { _mm256_shuffle_epi32::<0b01_00_11_10>(self.0) });
        pairs + Self(unsafe { _mm256_permute2x128_si256::<1>(pairs.0, pairs.0) })
    }

    #[inline(always)]
    fn first(self) -> u64 {
        unsafe { _mm256_extract_epi64::<0>(self.0) }.cast_unsigned()
    }
}

/// Returns `low + high * 2^32`, for halves below 2^40.
#[inline(always)]
fn join_halves(low: Integers, high: Integers) -> Packed {
    // With t = 2^32, each t^2 that overflows is t - 1. The second fold carries at most one, and leaves a small top.
    let fold =
        |top: Integers| unsafe { Integers(_mm256_mul_epu32(top.high_halves().0, _mm256_set1_epi64x(WRAP as i64))) };
    let small = low + fold(high);
    let top = high.low_halves() + small.high_halves();
    let word = unsafe { Integers(_mm256_blend_epi32::<0xaa>(small.0, _mm256_slli_epi64::<32>(top.0))) };
    unsafe { transmute::<__m256i, Packed>((word + fold(top)).0) }
}

#[derive(Clone, Copy)]
pub struct Vectors([Packed; 4]);

impl Vectors {
    /// The low and the high halves.
    #[inline(always)]
    fn halves(self) -> [[Integers; 4]; 2] {
        let [a, b, c, d] = self.0;
        let [a, b, c, d] = [Integers::of(a), Integers::of(b), Integers::of(c), Integers::of(d)];
        [
            [a.low_halves(), b.low_halves(), c.low_halves(), d.low_halves()],
            [a.high_halves(), b.high_halves(), c.high_halves(), d.high_halves()],
        ]
    }
}

impl Lanes for Vectors {
    #[inline(always)]
    fn load(words: &Words) -> Self {
        Self(from_fn(|lane| Packed(from_fn(|quarter| Goldilocks::new(words[4 * quarter + lane])))))
    }

    #[inline(always)]
    fn store(self) -> Words {
        let vectors = unsafe { transmute::<[Packed; 4], [[u64; 4]; 4]>(self.0) };
        from_fn(|lane| vectors[lane % 4][lane / 4])
    }

    #[inline(always)]
    fn plus(self, word: u64) -> Self {
        let ([a, b, c, d], word) = (self.0, Packed::from(Goldilocks::new(word)));
        Self([a + word, b + word, c + word, d + word])
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        let ([a, b, c, d], [e, f, g, h]) = (self.0, other.0);
        Self([a * e, b * f, c * g, d * h])
    }

    #[inline(always)]
    fn seventh(self) -> Self {
        let squared = |Self([a, b, c, d])| Self([a.square(), b.square(), c.square(), d.square()]);
        let square = squared(self);
        square.times(self).times(squared(square))
    }

    #[inline(always)]
    fn external(mut self, profile: &Profile, constants: &Words) -> Self {
        // Sums of 32-bit halves fit in a word, so nothing carries until the end.
        let ([low, high], [low_constants, high_constants]) = (self.halves(), Self::load(constants).halves());
        let (low, high) = (profile.block.apply(low), profile.block.apply(high));
        for (k, vector) in self.0.iter_mut().enumerate() {
            *vector =
                join_halves(low[k] + low_constants[k] + low[k].total(), high[k] + high_constants[k] + high[k].total());
        }
        self
    }

    #[inline(always)]
    fn sum(self) -> u128 {
        let total = |[a, b, c, d]: [Integers; 4]| u128::from(((a + b) + (c + d)).total().first());
        let [low, high] = self.halves();
        total(low) + (total(high) << 32)
    }
}
