//! Sixteen lanes in AVX-512 vectors, multiplied with the 52-bit IFMA instructions.
//!
//! A lane is `low + high * t` with t = 2^32, and t^2 = t - 1 in this field. Each limb has a 64-bit
//! slot, so additions carry nothing. A product takes limbs below 2^42 and returns them below
//! 2^33 + 2^24; the external layer, whose rows sum to at most 80, keeps those below 2^40.
//!
//! Every `unsafe` block here calls intrinsics that [`is_available`] has found before [`permute`]
//! runs, or transmutes between vectors and integer arrays of the same size.
#![allow(unsafe_code)]
#![allow(clippy::incompatible_msrv, reason = "the `avx512` feature asks for Rust 1.89")]

use core::arch::x86_64::*;
use core::array::from_fn;
use core::mem::transmute;

use super::{Lanes, Words};
use crate::HashVersion;
use crate::rounds::Profile;

cpufeatures::new!(instructions, "avx512f", "avx512ifma", "avx512vl", "bmi2");

pub fn is_available() -> bool {
    instructions::get()
}

#[target_feature(enable = "avx512f,avx512ifma,avx512vl,bmi2")]
pub fn permute(version: HashVersion, words: &Words) -> Words {
    super::permute::<Limbs>(version, words)
}

const T: i64 = 1 << 32;

/// Eight lanes.
#[derive(Clone, Copy)]
struct Half {
    low: __m512i,
    high: __m512i,
}

impl Half {
    #[inline(always)]
    fn split(words: __m512i) -> Self {
        unsafe {
            Self {
                low: _mm512_and_si512(words, _mm512_set1_epi64(T - 1)),
                high: _mm512_srli_epi64::<32>(words),
            }
        }
    }

    #[inline(always)]
    fn join(self) -> __m512i {
        unsafe {
            let excess = _mm512_srli_epi64::<32>(self.high);
            let small = _mm512_add_epi64(
                _mm512_sub_epi64(self.low, excess),
                _mm512_slli_epi64::<32>(excess),
            );
            let sum = _mm512_add_epi64(small, _mm512_slli_epi64::<32>(self.high));
            _mm512_mask_add_epi64(
                sum,
                _mm512_cmplt_epu64_mask(sum, small),
                sum,
                _mm512_set1_epi64(T - 1),
            )
        }
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        unsafe {
            Self {
                low: _mm512_add_epi64(self.low, other.low),
                high: _mm512_add_epi64(self.high, other.high),
            }
        }
    }

    /// With l, h and s the products of the low limbs, the high limbs and the limbs' sums, the
    /// result is (l - h) + (s - l) t. Each comes as a bottom of 52 bits and a top worth 2^20 t.
    #[inline(always)]
    fn times(self, other: Self) -> Self {
        unsafe {
            let zero = _mm512_setzero_si512();
            let sums =
                (_mm512_add_epi64(self.low, self.high), _mm512_add_epi64(other.low, other.high));
            let l_bottom = _mm512_madd52lo_epu64(zero, self.low, other.low);
            let l_top = _mm512_madd52hi_epu64(zero, self.low, other.low);
            // Starting at 2t - 1 = t + t^2 cancels the t that each limb gains below.
            let h_bottom =
                _mm512_madd52lo_epu64(_mm512_set1_epi64(2 * T - 1), self.high, other.high);
            let h_top = _mm512_madd52hi_epu64(zero, self.high, other.high);
            let s_bottom = _mm512_madd52lo_epu64(zero, sums.0, sums.1);
            let s_top = _mm512_madd52hi_epu64(zero, sums.0, sums.1);

            let tops = |top: __m512i| _mm512_slli_epi64::<20>(_mm512_sub_epi64(s_top, top));
            let low = _mm512_sub_epi64(_mm512_sub_epi64(l_bottom, h_bottom), tops(l_top));
            let high = _mm512_add_epi64(_mm512_sub_epi64(s_bottom, l_bottom), tops(h_top));

            // One round of signed carries. The added t keeps both limbs positive.
            let kept = |limb: __m512i| _mm512_mask_blend_epi32(0xaaaa, limb, _mm512_set1_epi64(T));
            let (low_carry, high_carry) =
                (_mm512_srai_epi64::<32>(low), _mm512_srai_epi64::<32>(high));
            Self {
                low: _mm512_sub_epi64(kept(low), high_carry),
                high: _mm512_add_epi64(_mm512_add_epi64(kept(high), low_carry), high_carry),
            }
        }
    }

    #[inline(always)]
    fn seventh(self) -> Self {
        let square = self.times(self);
        square.times(self).times(square.times(square))
    }
}

/// The external layer on one limb of all sixteen lanes. `columns` are those of the block, twice
/// over.
#[inline(always)]
fn external([front, back]: [__m512i; 2], columns: &[__m512i; 4]) -> [__m512i; 2] {
    #[inline(always)]
    fn block(x: __m512i, columns: &[__m512i; 4]) -> __m512i {
        unsafe {
            let zero = _mm512_setzero_si512();
            let a = _mm512_madd52lo_epu64(zero, _mm512_permutex_epi64::<0x00>(x), columns[0]);
            let b = _mm512_madd52lo_epu64(zero, _mm512_permutex_epi64::<0x55>(x), columns[1]);
            let c = _mm512_madd52lo_epu64(a, _mm512_permutex_epi64::<0xaa>(x), columns[2]);
            let d = _mm512_madd52lo_epu64(b, _mm512_permutex_epi64::<0xff>(x), columns[3]);
            _mm512_add_epi64(c, d)
        }
    }
    unsafe {
        let (front, back) = (block(front, columns), block(back, columns));
        let pairs = _mm512_add_epi64(front, back);
        let quarters = _mm512_add_epi64(pairs, _mm512_shuffle_i64x2::<0b01_00_11_10>(pairs, pairs));
        [_mm512_add_epi64(front, quarters), _mm512_add_epi64(back, quarters)]
    }
}

#[derive(Clone, Copy)]
pub struct Limbs(Half, Half);

impl Lanes for Limbs {
    #[inline(always)]
    fn load(words: &Words) -> Self {
        let [front, back] = unsafe { transmute::<Words, [__m512i; 2]>(*words) };
        Self(Half::split(front), Half::split(back))
    }

    #[inline(always)]
    fn store(self) -> Words {
        unsafe { transmute::<[__m512i; 2], Words>([self.0.join(), self.1.join()]) }
    }

    #[inline(always)]
    fn plus(self, word: u64) -> Self {
        let word = Half::split(unsafe { _mm512_set1_epi64(word.cast_signed()) });
        Self(self.0.plus(word), self.1.plus(word))
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        Self(self.0.times(other.0), self.1.times(other.1))
    }

    #[inline(always)]
    fn seventh(self) -> Self {
        Self(self.0.seventh(), self.1.seventh())
    }

    #[inline(always)]
    fn external(self, profile: &Profile, constants: &Words) -> Self {
        let columns = from_fn(|column| {
            let entries = profile.block.apply(from_fn(|row| u64::from(row == column)));
            unsafe { transmute::<[[u64; 4]; 2], __m512i>([entries; 2]) }
        });
        let (low, high) = (
            external([self.0.low, self.1.low], &columns),
            external([self.0.high, self.1.high], &columns),
        );
        let constants = Self::load(constants);
        Self(
            Half { low: low[0], high: high[0] }.plus(constants.0),
            Half { low: low[1], high: high[1] }.plus(constants.1),
        )
    }

    #[inline(always)]
    fn sum(self) -> u128 {
        let Half { low, high } = self.0.plus(self.1);
        let [low, high] = unsafe {
            // Low limbs in the even slots and high limbs in the odd ones, so that both fold
            // together.
            let eight = _mm512_add_epi64(
                _mm512_unpacklo_epi64(low, high),
                _mm512_unpackhi_epi64(low, high),
            );
            let four = _mm256_add_epi64(
                _mm512_castsi512_si256(eight),
                _mm512_extracti64x4_epi64::<1>(eight),
            );
            transmute::<__m128i, [u64; 2]>(_mm_add_epi64(
                _mm256_castsi256_si128(four),
                _mm256_extracti128_si256::<1>(four),
            ))
        };
        u128::from(low) + (u128::from(high) << 32)
    }
}
