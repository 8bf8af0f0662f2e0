//! Goldilocks arithmetic on bare words, so that sums can wait in 128 bits and be reduced once.
//!
//! Any `u64` stands for its residue; none need be below the field's order.

use core::hint::select_unpredictable;

/// Tells the compiler that the branch which calls this is rare.
#[cold]
#[inline]
pub fn cold_path() {}

/// 2^64 modulo the field's order. 2^96 is -1.
pub const WRAP: u64 = (1 << 32) - 1;

/// The residue of `x` that is below the field's order.
#[inline(always)]
pub fn canonical(x: u64) -> u64 {
    x.min(x.wrapping_add(WRAP))
}

/// Returns `a + b`, for a `b` that is at most the field's order.
#[inline(always)]
pub fn add_reduced(a: u64, b: u64) -> u64 {
    let (sum, carried) = a.overflowing_add(b);
    select_unpredictable(carried, sum.wrapping_add(WRAP), sum)
}

#[inline(always)]
pub fn add(a: u64, b: u64) -> u64 {
    add_reduced(a, canonical(b))
}

/// Returns `low + high * 2^64`.
#[inline(always)]
fn fold(low: u64, high: u32) -> u64 {
    add_reduced(low, u64::from(high) * WRAP)
}

/// Reduces a value below 2^96.
#[inline(always)]
pub fn reduce_sum(x: u128) -> u64 {
    fold(x as u64, (x >> 64) as u32)
}

/// Reduces any value.
#[inline(always)]
pub fn reduce(x: u128) -> u64 {
    let (mut low, borrowed) = (x as u64).overflowing_sub((x >> 96) as u64);
    if borrowed {
        cold_path();
        low = low.wrapping_sub(WRAP);
    }
    fold(low, (x >> 64) as u32)
}

/// The unreduced product. A word can be added to it without overflow.
#[inline(always)]
pub fn product(a: u64, b: u64) -> u128 {
    u128::from(a).wrapping_mul(b.into())
}

#[inline(always)]
pub fn mul(a: u64, b: u64) -> u64 {
    reduce(product(a, b))
}

/// Returns `a * b + c`.
#[inline(always)]
pub fn mul_add(a: u64, b: u64, c: u64) -> u64 {
    reduce(product(a, b).wrapping_add(c.into()))
}

/// Returns `1 / x`, as `x` to the power 2^64 - 2^32 - 1.
pub fn inverse(x: u64) -> u64 {
    // `ones_n` is x^(2^n - 1).
    let append = |front: u64, bits: u32, back: u64| {
        mul((0..bits).fold(front, |power, _| mul(power, power)), back)
    };
    let ones_2 = append(x, 1, x);
    let ones_3 = append(ones_2, 1, x);
    let ones_6 = append(ones_3, 3, ones_3);
    let ones_12 = append(ones_6, 6, ones_6);
    let ones_24 = append(ones_12, 12, ones_12);
    let ones_30 = append(ones_24, 6, ones_6);
    let ones_31 = append(ones_30, 1, x);
    append(ones_31, 33, append(ones_31, 1, x))
}
