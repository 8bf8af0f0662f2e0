//! The number theoretic transform: a polynomial's values on a subgroup, from its coefficients.
//!
//! It is Cooley and Tukey's, seen as taking remainders. Block b of any level holds the polynomial
//! modulo x^2n - w^2, where w is its twiddle. With `low` and `high` as its halves, it splits into
//!
//! ```text
//! block 2b     = low + w * high    (the remainder modulo x^n - w)
//! block 2b + 1 = low - w * high    (the remainder modulo x^n + w)
//! ```
//!
//! A remainder modulo x - w is the value at w, so the last level holds the values, in bit-reversed
//! order. A polynomial of n coefficients is its own remainder in every block of n, and each such
//! block leads to the values on one coset. The work goes depth first, and so stays in cache.

use conformance_air::F;
use p3_field::{PrimeCharacteristicRing, TwoAdicField};

use crate::field::{Vector, kernel, parallel};

/// The bytes that fit in the first cache, where going level by level is as good as depth first.
const CACHED_BYTES: usize = 32 << 10;
/// The bytes from which a block is worth sharing between threads.
const SHARED_BYTES: usize = 2 << 20;

/// The twiddle of each block.
///
/// It is a product of one root of unity for each bit of the block's index, so two short tables
/// hold it: one for the low bits and one for the rest.
pub struct Twiddles {
    low: Vec<F>,
    high: Vec<F>,
}

impl Twiddles {
    const LOW_BITS: usize = 10;

    /// For a subgroup of 2^`log_size` points.
    pub fn new(log_size: usize) -> Self {
        let table = |bits: std::ops::Range<usize>| {
            let mut table = vec![F::ONE];
            for bit in bits {
                let root = F::two_adic_generator(bit + 2);
                table.extend((0..table.len()).map(|index| table[index] * root).collect::<Vec<F>>());
            }
            table
        };
        Self {
            low: table(0..Self::LOW_BITS),
            high: table(Self::LOW_BITS..log_size.saturating_sub(1)),
        }
    }

    #[inline(always)]
    fn of(&self, block: usize) -> F {
        self.low[block % (1 << Self::LOW_BITS)] * self.high[block >> Self::LOW_BITS]
    }

    /// Splits a block `levels` times over.
    ///
    /// Halves are paired vector by vector. So the lanes may be consecutive coefficients of one
    /// polynomial, or each coefficient may be a run of vectors with a polynomial in each lane.
    pub fn split<V: Vector>(&self, values: &mut [V], block: usize, levels: usize) {
        if levels < 2 || size_of_val(values) <= CACHED_BYTES {
            return self.split_cached(values, block, levels);
        }
        let quarter = values.len() / 4;
        let descend =
            |(index, values): (usize, &mut [V])| self.split(values, 4 * block + index, levels - 2);
        if size_of_val(values) < SHARED_BYTES {
            self.split_block(quarters(values), block);
            values.chunks_exact_mut(quarter).enumerate().for_each(descend);
        } else {
            let run = CACHED_BYTES / size_of::<V>();
            let [a, b, c, d] = quarters(values).map(|quarter| quarter.chunks_mut(run));
            parallel::for_each(a.zip(b).zip(c.zip(d)), 1, |((a, b), (c, d))| {
                self.split_block([a, b, c, d], block)
            });
            parallel::for_each(values.chunks_exact_mut(quarter).enumerate(), 1, descend);
        }
    }

    fn split_block<V: Vector>(&self, quarters: [&mut [V]; 4], block: usize) {
        kernel!(V, self.split_twice(quarters, block));
    }

    fn split_cached<V: Vector>(&self, values: &mut [V], block: usize, levels: usize) {
        kernel!(V, {
            let (mut length, mut first) = (values.len(), block);
            for _ in 0..levels / 2 {
                for (index, values) in values.chunks_exact_mut(length).enumerate() {
                    self.split_twice(quarters(values), first + index);
                }
                (length, first) = (length / 4, 4 * first);
            }
            if levels % 2 == 1 {
                for (index, values) in values.chunks_exact_mut(length).enumerate() {
                    self.split_once(values, first + index);
                }
            }
        });
    }

    #[inline(always)]
    fn split_once<V: Vector>(&self, values: &mut [V], block: usize) {
        let twiddle = V::splat(self.of(block));
        let (low, high) = values.split_at_mut(values.len() / 2);
        for (low, high) in low.iter_mut().zip(high) {
            let product = *high * twiddle;
            (*low, *high) = (*low + product, *low - product);
        }
    }

    /// Two levels in one pass, with three products where two single levels take four.
    #[inline(always)]
    fn split_twice<V: Vector>(&self, quarters: [&mut [V]; 4], block: usize) {
        // The halves have the twiddles w and w times the fourth root of unity. The block's is w^2.
        let w = self.of(2 * block);
        let square = w * w;
        V::butterflies(quarters, [V::splat(w), V::splat(square), V::splat(square * w)]);
    }
}

#[inline(always)]
fn quarters<V>(values: &mut [V]) -> [&mut [V]; 4] {
    let quarter = values.len() / 4;
    let (low, high) = values.split_at_mut(2 * quarter);
    let (a, b) = low.split_at_mut(quarter);
    let (c, d) = high.split_at_mut(quarter);
    [a, b, c, d]
}
