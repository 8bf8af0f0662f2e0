//! Vectors of four elements, for AVX2.
//!
//! With t = 2^32 the field has t^2 = t - 1 and t^3 = -1. A product of two words is four products
//! of their 32-bit halves, and the halves of those can be added up for long without a carry.
//!
//! # Safety
//!
//! Everything here needs AVX2. Only [`Path::run`](super::Path::run) names this type, and it first
//! asks [`is_available`].
#![allow(unsafe_code)]

mod words;

use std::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable};
use conformance_air::F;
use words::Words;

use super::vector::{CARRY, ORDER, Vector, word};

/// Whether this CPU has the instructions.
pub fn is_available() -> bool {
    is_x86_feature_detected!("avx2")
}

/// Four field elements.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Avx2(Words);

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

/// `low + high * t`, for signed integers of at most 60 bits.
#[derive(Clone, Copy)]
struct Halves {
    low: Words,
    high: Words,
}

impl Halves {
    #[inline(always)]
    fn of([ones, ts, squares]: [Tracked; 3]) -> Self {
        let (cubes, squares) = (squares.high, ts.high + squares.low());
        Self { low: ones.low() - squares - cubes, high: ones.high + ts.low() + squares }
    }

    #[inline(always)]
    fn product(a: Avx2, b: Avx2) -> Self {
        Self::of(Avx2::add_product(Avx2::zero().unreduced(), a, b))
    }

    /// Times 2^16 t, for halves of at most 40 bits.
    #[inline(always)]
    fn times_fourth_root(self) -> Self {
        let low = Words::splat(0) - self.high.shift_left::<16>();
        Self { low, high: (self.low + self.high).shift_left::<16>() }
    }

    /// Adds 2^29 times the field's order, which puts both halves near 2^61.
    #[inline(always)]
    fn made_positive(self) -> Self {
        self + Self {
            low: Words::splat((1 << 61) + (1 << 29)),
            high: Words::splat((1 << 61) - (1 << 30)),
        }
    }

    /// For positive halves below 2^62.
    #[inline(always)]
    fn reduce(self) -> Avx2 {
        // Each t^2 becomes t - 1. The second time there is at most one, and the word has room.
        let low = self.low + self.high.high_factor().times(Words::splat(CARRY));
        let high = self.high.low_half() + low.high_half();
        Avx2(low.join(high) + high.high_factor().times(Words::splat(CARRY)))
    }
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
        // The high word's halves stand at t^2 = t - 1 and at t^3 = -1.
        let rest = first.join(third).flip().sub_small(high.high_half());
        Self(rest.add_small(high.times(Words::splat(CARRY))).flip())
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
        let [first, second] = self.0.interleave(other.0);
        [Self(first), Self(second)]
    }

    #[inline(always)]
    fn butterflies([a, b, c, d]: [&mut [Self]; 4], twiddles: [Self; 3]) {
        // A reduced sum is dear without unsigned comparisons, so only the results are reduced.
        for (((a, b), c), d) in a.iter_mut().zip(b).zip(c).zip(d) {
            let (second, fourth) =
                (Halves::product(*b, twiddles[0]), Halves::product(*d, twiddles[2]));
            let (odd, other_odd) = (second + fourth, (second - fourth).times_fourth_root());
            let (first, third) =
                (Halves::of(a.unreduced()).made_positive(), Halves::product(*c, twiddles[1]));
            let (even, other_even) = (first + third, first - third);
            (*a, *b) = ((even + odd).reduce(), (even - odd).reduce());
            (*c, *d) = ((other_even + other_odd).reduce(), (other_even - other_odd).reduce());
        }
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
    fn reduce(sum: [Tracked; 3]) -> Self {
        Halves::of(sum).made_positive().reduce()
    }
}
