//! Vectors of eight elements, for AVX-512 with its 52-bit multiply-add (IFMA).
//!
//! A word is cut into its low 52 bits and its high 12. The product of two words is then seven
//! multiply-adds into three sums, whose twelve spare bits take the carries of many products.
//!
//! # Safety
//!
//! Each `unsafe` block calls intrinsics of the features that [`is_available`] asks for. Only
//! [`Path::run`](super::Path::run) names this type, and it asks first.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable, must_cast};
use conformance_air::F;

use super::inlined;
use super::vector::{CARRY, ORDER, Vector, plain_butterflies, word};

/// Whether this CPU has the instructions.
pub fn is_available() -> bool {
    is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512ifma")
}

/// Eight field elements.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Avx512(__m512i);

/// `low + middle * 2^52 + high * 2^104`. A product adds less than 3 * 2^52 to each.
#[derive(Clone, Copy)]
pub struct Limbs {
    low: __m512i,
    middle: __m512i,
    high: __m512i,
}

const LOW_BITS: u64 = (1 << 52) - 1;

#[inline(always)]
fn splat(word: u64) -> __m512i {
    unsafe { _mm512_set1_epi64(word as i64) }
}

/// `a + b` in the field, for a `b` of at most the field's order.
#[inline(always)]
fn add_small(a: __m512i, b: __m512i) -> __m512i {
    unsafe {
        let sum = _mm512_add_epi64(a, b);
        let carried = _mm512_cmplt_epu64_mask(sum, b);
        _mm512_mask_add_epi64(sum, carried, sum, splat(CARRY))
    }
}

/// `a - b` in the field, for a `b` of at most the field's order.
#[inline(always)]
fn sub_small(a: __m512i, b: __m512i) -> __m512i {
    unsafe {
        let rest = _mm512_sub_epi64(a, b);
        let borrowed = _mm512_cmplt_epu64_mask(a, b);
        _mm512_mask_sub_epi64(rest, borrowed, rest, splat(CARRY))
    }
}

/// The value of limbs whose `low` is below 2^52.
#[inline(always)]
fn reduce_carried(Limbs { low, middle, high }: Limbs) -> Avx512 {
    unsafe {
        // The bits of `middle` stand at 2^52, at 2^64 from bit 12, and at 2^96 = -1 from bit 44.
        let first_word = _mm512_or_si512(low, _mm512_slli_epi64::<52>(middle));
        let carries = _mm512_mul_epu32(_mm512_srli_epi64::<12>(middle), splat(CARRY));
        let negative =
            _mm512_add_epi64(_mm512_srli_epi64::<44>(middle), _mm512_slli_epi64::<8>(high));
        Avx512(add_small(sub_small(first_word, negative), carries))
    }
}

/// `value * 2^48`.
#[inline(always)]
fn times_fourth_root(value: __m512i) -> Avx512 {
    unsafe {
        let first_word = _mm512_slli_epi64::<48>(value);
        let carries = _mm512_mul_epu32(_mm512_srli_epi64::<16>(value), splat(CARRY));
        let negative = _mm512_srli_epi64::<48>(value);
        Avx512(add_small(sub_small(first_word, negative), carries))
    }
}

impl Add for Avx512 {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(add_small(self.0, other.canonical().0))
    }
}

impl Sub for Avx512 {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(sub_small(self.0, other.canonical().0))
    }
}

impl Mul for Avx512 {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        reduce_carried(Self::add_product(Self::zero().unreduced(), self, other))
    }
}

impl Vector for Avx512 {
    const CHAINS: usize = 4;

    type Unreduced = Limbs;

    #[inline(always)]
    fn with_instructions<R>(kernel: impl FnOnce() -> R) -> R {
        #[inline]
        #[target_feature(enable = "avx512f,avx512ifma")]
        fn call<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        unsafe { call(kernel) }
    }

    #[inline(always)]
    fn splat(value: F) -> Self {
        Self(splat(word(value)))
    }

    #[inline(always)]
    fn canonical(self) -> Self {
        Self(unsafe { _mm512_min_epu64(self.0, _mm512_sub_epi64(self.0, splat(ORDER))) })
    }

    #[inline(always)]
    fn interleave(self, other: Self) -> [Self; 2] {
        const FIRST: __m512i = must_cast([0u64, 8, 1, 9, 2, 10, 3, 11]);
        const SECOND: __m512i = must_cast([4u64, 12, 5, 13, 6, 14, 7, 15]);
        let first = unsafe { _mm512_permutex2var_epi64(self.0, FIRST, other.0) };
        let second = unsafe { _mm512_permutex2var_epi64(self.0, SECOND, other.0) };
        [Self(first), Self(second)]
    }

    #[inline(always)]
    fn butterflies(quarters: [&mut [Self]; 4], twiddles: [Self; 3]) {
        plain_butterflies(quarters, twiddles, inlined!(|value: Self| times_fourth_root(value.0)));
    }

    #[inline(always)]
    fn unreduced(self) -> Limbs {
        let low = unsafe { _mm512_and_si512(self.0, splat(LOW_BITS)) };
        let middle = unsafe { _mm512_srli_epi64::<52>(self.0) };
        Limbs { low, middle, high: splat(0) }
    }

    #[inline(always)]
    fn add_product(Limbs { mut low, mut middle, mut high }: Limbs, a: Self, b: Self) -> Limbs {
        unsafe {
            // A multiply-add reads only the low 52 bits of its factors.
            let (a_low, a_high) = (a.0, _mm512_srli_epi64::<52>(a.0));
            let (b_low, b_high) = (b.0, _mm512_srli_epi64::<52>(b.0));
            low = _mm512_madd52lo_epu64(low, a_low, b_low);
            middle = _mm512_madd52hi_epu64(middle, a_low, b_low);
            middle = _mm512_madd52lo_epu64(middle, a_low, b_high);
            middle = _mm512_madd52lo_epu64(middle, a_high, b_low);
            high = _mm512_madd52hi_epu64(high, a_low, b_high);
            high = _mm512_madd52hi_epu64(high, a_high, b_low);
            high = _mm512_madd52lo_epu64(high, a_high, b_high);
            Limbs { low, middle, high }
        }
    }

    #[inline(always)]
    fn reduce(Limbs { low, middle, high }: Limbs) -> Self {
        let middle = unsafe { _mm512_add_epi64(middle, _mm512_srli_epi64::<52>(low)) };
        let low = unsafe { _mm512_and_si512(low, splat(LOW_BITS)) };
        reduce_carried(Limbs { low, middle, high })
    }
}
