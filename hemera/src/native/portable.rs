//! Sixteen lanes as plain words, for every target.

use super::word::{WRAP, add, add_reduced, mul};
use super::{Lanes, Words};
use crate::rounds::Profile;

fn low_half(word: u64) -> u64 {
    word & u64::from(u32::MAX)
}

fn high_half(word: u64) -> u64 {
    word >> 32
}

/// Returns `low + high * 2^32`, for halves below 2^62.
#[inline(always)]
fn join_halves(low: u64, high: u64) -> u64 {
    add_reduced(high << 32, low + high_half(high) * WRAP)
}

#[derive(Clone, Copy)]
pub struct Portable(Words);

impl Lanes for Portable {
    #[inline(always)]
    fn load(words: &Words) -> Self {
        Self(*words)
    }

    #[inline(always)]
    fn store(self) -> Words {
        self.0
    }

    #[inline(always)]
    fn plus(mut self, word: u64) -> Self {
        for lane in &mut self.0 {
            *lane = add(*lane, word);
        }
        self
    }

    #[inline(always)]
    fn times(mut self, other: Self) -> Self {
        for (lane, &factor) in self.0.iter_mut().zip(&other.0) {
            *lane = mul(*lane, factor);
        }
        self
    }

    #[inline(always)]
    fn seventh(mut self) -> Self {
        for lane in &mut self.0 {
            let square = mul(*lane, *lane);
            *lane = mul(mul(square, *lane), mul(square, square));
        }
        self
    }

    #[inline(always)]
    fn external(mut self, profile: &Profile, constants: &Words) -> Self {
        // Sums of 32-bit halves fit in a word, so nothing carries until the end.
        let (mut low, mut high) = (self.0.map(low_half), self.0.map(high_half));
        profile.external(&mut low);
        profile.external(&mut high);
        for (i, lane) in self.0.iter_mut().enumerate() {
            *lane = join_halves(low[i] + low_half(constants[i]), high[i] + high_half(constants[i]));
        }
        self
    }

    #[inline(always)]
    fn sum(self) -> u128 {
        self.0.into_iter().map(u128::from).sum()
    }
}
