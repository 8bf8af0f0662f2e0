//! Sums of products of vectors, reduced once at the end.
//!
//! With t = 2^32, the field has t^2 = t - 1 and t^3 = -1. A product is four products of 32-bit halves, whose own
//! halves can be added up as integers a million times without a carry.

use std::ops::{Add, Sub};

use conformance_air::F;
use p3_field::{PrimeCharacteristicRing, TwoAdicField};

use super::field::P;

/// The most products in one sum.
pub const MAX_TERMS: usize = 1 << 20;

/// A sum that is not yet reduced.
pub trait Unreduced: Copy + Add<Output = Self> + Sub<Output = Self> + From<P> {
    /// The sum of `count` terms, each some products.
    fn products<const N: usize>(count: usize, term: impl Fn(usize) -> [[P; 2]; N]) -> Self;

    /// A sum of at most sixteen products, times the fourth root of unity.
    fn turned(self) -> Self;

    /// Its value. At most sixteen sums may have been added together.
    fn reduce(self) -> P;
}

/// The plain version, which reduces at every step.
impl Unreduced for P {
    #[inline(always)]
    fn products<const N: usize>(count: usize, term: impl Fn(usize) -> [[P; 2]; N]) -> Self {
        debug_assert!(N * count <= MAX_TERMS);
        (0..count).flat_map(term).fold(P::ZERO, |sum, [a, b]| sum + a * b)
    }

    #[inline(always)]
    fn turned(self) -> Self {
        self * F::two_adic_generator(2)
    }

    #[inline(always)]
    fn reduce(self) -> P {
        self
    }
}

cfg_select! {
    all(target_arch = "x86_64", target_feature = "avx2") => {
        pub use x86::Halves as Sum;
    }
    _ => {
        pub type Sum = P;
    }
}

/// Every `unsafe` block here calls an intrinsic that the build's target features guarantee, or transmutes between
/// vectors of the same size in which any bits are valid.
#[cfg(all(target_arch = "x86_64", target_feature = "avx2"))]
#[allow(unsafe_code)]
mod x86 {
    use std::mem::transmute;
    use std::ops::{Add, Sub};

    use super::{MAX_TERMS, P, Unreduced};
    use crate::stark::field::LANES;

    cfg_select! {
        target_feature = "avx512f" => {
            use std::arch::x86_64::{
                __m512i as Register, _mm512_add_epi64 as add, _mm512_and_si512 as and, _mm512_mul_epu32 as mul,
                _mm512_slli_epi64 as shift_left, _mm512_srli_epi64 as shift_right, _mm512_sub_epi64 as sub,
                _mm512_shuffle_epi32 as shuffle,
            };
        }
        _ => {
            use std::arch::x86_64::{
                __m256i as Register, _mm256_add_epi64 as add, _mm256_and_si256 as and, _mm256_mul_epu32 as mul,
                _mm256_slli_epi64 as shift_left, _mm256_srli_epi64 as shift_right, _mm256_sub_epi64 as sub,
                _mm256_shuffle_epi32 as shuffle,
            };
        }
    }

    /// Integers modulo 2^64.
    #[derive(Clone, Copy)]
    struct Words(Register);

    impl Words {
        const LOW: Self = Self::splat(u32::MAX as u64);

        const fn splat(word: u64) -> Self {
            Self(unsafe { transmute::<[u64; LANES], Register>([word; LANES]) })
        }

        #[inline(always)]
        fn of(vector: P) -> Self {
            Self(unsafe { transmute::<P, Register>(vector) })
        }

        #[inline(always)]
        fn low(self) -> Self {
            Self(unsafe { and(self.0, Self::LOW.0) })
        }

        #[inline(always)]
        fn high(self) -> Self {
            Self(unsafe { shift_right::<32>(self.0) })
        }

        /// The high halves where [`times`](Self::times) reads. A shuffle leaves the shift units free.
        #[inline(always)]
        fn swapped(self) -> Self {
            Self(unsafe { shuffle::<0b11_11_01_01>(self.0) })
        }

        #[inline(always)]
        fn raised(self) -> Self {
            Self(unsafe { shift_left::<32>(self.0) })
        }

        /// The products of the low halves.
        #[inline(always)]
        fn times(self, other: Self) -> Self {
            Self(unsafe { mul(self.0, other.0) })
        }
    }

    impl Add for Words {
        type Output = Self;

        #[inline(always)]
        fn add(self, other: Self) -> Self {
            Self(unsafe { add(self.0, other.0) })
        }
    }

    impl Sub for Words {
        type Output = Self;

        #[inline(always)]
        fn sub(self, other: Self) -> Self {
            Self(unsafe { sub(self.0, other.0) })
        }
    }

    /// `low + high * t`, for signed integers of less than 60 bits.
    #[derive(Clone, Copy)]
    pub struct Halves {
        low: Words,
        high: Words,
    }

    impl Add for Halves {
        type Output = Self;

        #[inline(always)]
        fn add(self, other: Self) -> Self {
            Self { low: self.low + other.low, high: self.high + other.high }
        }
    }

    impl Sub for Halves {
        type Output = Self;

        #[inline(always)]
        fn sub(self, other: Self) -> Self {
            Self { low: self.low - other.low, high: self.high - other.high }
        }
    }

    impl From<P> for Halves {
        #[inline(always)]
        fn from(vector: P) -> Self {
            Self { low: Words::of(vector).low(), high: Words::of(vector).high() }
        }
    }

    impl Unreduced for Halves {
        #[inline(always)]
        fn products<const N: usize>(count: usize, term: impl Fn(usize) -> [[P; 2]; N]) -> Self {
            debug_assert!(N * count <= MAX_TERMS);
            // For each power of t, the wrapped sum of the products and the exact sum of their high halves.
            let [mut sum0, mut sum1, mut sum2, mut high0, mut high1, mut high2] = [Words::splat(0); 6];
            for index in 0..count {
                for [a, b] in term(index) {
                    let (a0, b0) = (Words::of(a), Words::of(b));
                    let (a1, b1) = (a0.swapped(), b0.swapped());
                    let (p00, p01, p10, p11) = (a0.times(b0), a0.times(b1), a1.times(b0), a1.times(b1));
                    (sum0, high0) = (sum0 + p00, high0 + p00.high());
                    (sum1, high1) = (sum1 + (p01 + p10), high1 + (p01.high() + p10.high()));
                    (sum2, high2) = (sum2 + p11, high2 + p11.high());
                }
            }
            let (low0, low1, low2) = (sum0 - high0.raised(), sum1 - high1.raised(), sum2 - high2.raised());
            let squares = high1 + low2;
            Self { low: low0 - squares - high2, high: high0 + low1 + squares }
        }

        /// The root is 2^16 * t.
        #[inline(always)]
        fn turned(self) -> Self {
            let scaled = |words: Words| Words(unsafe { shift_left::<16>(words.0) });
            Self { low: Words::splat(0) - scaled(self.high), high: scaled(self.low + self.high) }
        }

        #[inline(always)]
        fn reduce(self) -> P {
            // Adding 2^29 times the field's order makes both parts positive and leaves them below 2^62.
            let low = self.low + Words::splat((1 << 61) + (1 << 29));
            let high = self.high + Words::splat((1 << 61) - (1 << 30));
            // Each t^2 becomes t - 1. The second time there is at most one, and the word has room for it.
            let small = low + high.swapped().times(Words::LOW);
            let top = high.low() + small.high();
            let word = small.low() + top.raised() + top.swapped().times(Words::LOW);
            unsafe { transmute::<Register, P>(word.0) }
        }
    }
}

#[cfg(test)]
mod tests {
    use p3_field::{PackedValue, PrimeField64};
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn sixteen<S: Unreduced>(count: usize, pairs: &[[P; 2]]) -> P {
        let sum = S::products(count, |index| [pairs[index % pairs.len()]]);
        let few = S::from(pairs[0][0]) - S::products(count.min(16), |index| [pairs[index % pairs.len()]]);
        (0..14).fold(sum, |total, _| total + sum).sub(few.turned()).reduce()
    }

    #[test]
    fn the_kernel_agrees_with_the_plain_version() {
        let edges = [0, 1, 0xffff_ffff, 1 << 32, F::ORDER_U64 - 1, F::ORDER_U64, u64::MAX];
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
        for count in (0..2000).map(|case| case % 9) {
            let mut cell = || F::new(edges.get(rng.random_range(0..12u32) as usize).copied().unwrap_or(rng.random()));
            let pairs: Vec<[P; 2]> = (0..8).map(|_| [(); 2].map(|()| P::from_fn(|_| cell()))).collect();
            assert_eq!(sixteen::<Sum>(count, &pairs), sixteen::<P>(count, &pairs));
        }
        for pair in [[u64::MAX; 2], [0xffff_ffff; 2], [F::ORDER_U64 - 1; 2], [0xffff_ffff, u64::MAX]] {
            let pairs = [pair.map(|word| P::from(F::new(word)))];
            assert_eq!(sixteen::<Sum>(MAX_TERMS, &pairs), sixteen::<P>(MAX_TERMS, &pairs));
        }
    }
}
