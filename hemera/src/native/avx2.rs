//! Sixteen lanes in four AVX2 vectors.
//!
//! Vector `k` holds lane `k` of each quarter, so the external layer's block needs no shuffles.
//!
//! Every `unsafe` block here calls intrinsics that [`is_available`] has found before [`permute`]
//! runs, or transmutes between vectors and arrays of four words, in which any bits are valid.
#![allow(unsafe_code)]

use core::arch::x86_64::*;
use core::array::from_fn;
use core::mem::transmute;
use core::ops::{Add, Sub};

use super::word::{WRAP, canonical};
use super::{Lanes, Words};
use crate::HashVersion;
use crate::rounds::Profile;

cpufeatures::new!(instructions, "avx2", "bmi2");

pub fn is_available() -> bool {
    instructions::get()
}

#[target_feature(enable = "avx2,bmi2")]
pub fn permute(version: HashVersion, words: &Words) -> Words {
    super::permute::<Vectors>(version, words)
}

/// Four integers, whose sums wrap at 2^64.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Integers(__m256i);

impl Add for Integers {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(unsafe { _mm256_add_epi64(self.0, other.0) })
    }
}

impl Sub for Integers {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(unsafe { _mm256_sub_epi64(self.0, other.0) })
    }
}

impl Integers {
    #[inline(always)]
    fn repeat(word: u64) -> Self {
        Self(unsafe { _mm256_set1_epi64x(word.cast_signed()) })
    }

    /// The products of the low halves.
    #[inline(always)]
    fn times_low(self, other: Self) -> Self {
        Self(unsafe { _mm256_mul_epu32(self.0, other.0) })
    }

    /// These low halves, under the low halves of `top`.
    #[inline(always)]
    fn under(self, top: Self) -> Self {
        Self(unsafe { _mm256_blend_epi32::<0xaa>(self.0, _mm256_slli_epi64::<32>(top.0)) })
    }

    /// Flips the top bits. AVX2 compares only signed integers, and this gives them the unsigned
    /// order.
    #[inline(always)]
    fn flipped(self) -> Self {
        Self(unsafe { _mm256_xor_si256(self.0, Self::repeat(1 << 63).0) })
    }

    /// [`WRAP`] where `self` is above `other`, and zero elsewhere. Both are flipped.
    #[inline(always)]
    fn wrap_if_above(self, other: Self) -> Self {
        Self(unsafe { _mm256_cmpgt_epi64(self.0, other.0) }).high_halves()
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

/// Returns `flipped.flipped() + reduced` in the field, where `reduced` is at most its order.
#[inline(always)]
fn add_to_flipped(flipped: Integers, reduced: Integers) -> Integers {
    let sum = flipped + reduced;
    (sum + flipped.wrap_if_above(sum)).flipped()
}

/// The products in the field.
#[inline(always)]
fn mul(a: Integers, b: Integers) -> Integers {
    // Long multiplication in 32-bit digits. No sum overflows.
    let (a_top, b_top) = (a.high_halves(), b.high_halves());
    let bottom = a.times_low(b);
    let first_cross = a_top.times_low(b) + bottom.high_halves();
    let second_cross = a.times_low(b_top) + first_cross.low_halves();
    let high = a_top.times_low(b_top) + first_cross.high_halves() + second_cross.high_halves();
    let low = bottom.under(second_cross).flipped();

    // As in `word::reduce`: 2^96 is -1, and 2^64 is `WRAP`.
    let difference = low - high.high_halves();
    let difference = difference - difference.wrap_if_above(low);
    add_to_flipped(difference, high.times_low(Integers::repeat(WRAP)))
}

/// Returns `low + high * 2^32`, for halves below 2^40.
#[inline(always)]
fn join_halves(low: Integers, high: Integers) -> Integers {
    // With t = 2^32, each t^2 that overflows is t - 1. The second fold carries at most one, and
    // leaves a small top.
    let wrap = Integers::repeat(WRAP);
    let small = low + high.high_halves().times_low(wrap);
    let top = high.low_halves() + small.high_halves();
    small.under(top) + top.high_halves().times_low(wrap)
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Vectors([Integers; 4]);

impl Vectors {
    /// The low and the high halves.
    #[inline(always)]
    fn halves(self) -> [[Integers; 4]; 2] {
        let [a, b, c, d] = self.0;
        [
            [a.low_halves(), b.low_halves(), c.low_halves(), d.low_halves()],
            [a.high_halves(), b.high_halves(), c.high_halves(), d.high_halves()],
        ]
    }
}

/// Swaps the rows and columns of a 4x4 matrix.
#[inline(always)]
fn transposed(words: &Words) -> Words {
    from_fn(|i| words[i % 4 * 4 + i / 4])
}

impl Lanes for Vectors {
    #[inline(always)]
    fn load(words: &Words) -> Self {
        unsafe { transmute::<Words, Self>(transposed(words)) }
    }

    #[inline(always)]
    fn store(self) -> Words {
        transposed(&unsafe { transmute::<Self, Words>(self) })
    }

    #[inline(always)]
    fn plus(mut self, word: u64) -> Self {
        let reduced = Integers::repeat(canonical(word));
        for vector in &mut self.0 {
            *vector = add_to_flipped(vector.flipped(), reduced);
        }
        self
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        let ([a, b, c, d], [e, f, g, h]) = (self.0, other.0);
        Self([mul(a, e), mul(b, f), mul(c, g), mul(d, h)])
    }

    #[inline(always)]
    fn seventh(self) -> Self {
        let square = self.times(self);
        square.times(self).times(square.times(square))
    }

    #[inline(always)]
    fn external(mut self, profile: &Profile, constants: &Words) -> Self {
        // Sums of 32-bit halves fit in a word, so nothing carries until the end.
        let ([low, high], [low_constants, high_constants]) =
            (self.halves(), Self::load(constants).halves());
        let (low, high) = (profile.block.apply(low), profile.block.apply(high));
        for (k, vector) in self.0.iter_mut().enumerate() {
            *vector = join_halves(
                low[k] + low_constants[k] + low[k].total(),
                high[k] + high_constants[k] + high[k].total(),
            );
        }
        self
    }

    #[inline(always)]
    fn sum(self) -> u128 {
        #[inline(always)]
        fn total([a, b, c, d]: [Integers; 4]) -> u128 {
            ((a + b) + (c + d)).total().first().into()
        }
        let [low, high] = self.halves();
        total(low) + (total(high) << 32)
    }
}
