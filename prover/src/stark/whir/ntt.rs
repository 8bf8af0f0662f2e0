//! Evaluating polynomials on a subgroup, one polynomial in each lane of a vector.
//!
//! Block b of any level holds a polynomial modulo x^n - twiddle(b)^2, and splits into blocks 2b and 2b + 1. So a
//! block needs one twiddle, the work goes depth first and stays in cache, and the values come out bit-reversed.

use conformance_air::F;
use p3_field::{PrimeCharacteristicRing, TwoAdicField};
use rayon::prelude::*;

use crate::stark::field::P;
use crate::stark::sums::{Sum, Unreduced};

/// The vectors that fit in the first cache.
const SMALL: usize = (16 << 10) / size_of::<P>();
/// The vectors from which a level is worth splitting between threads.
const LARGE: usize = 1 << 14;

/// The twiddle of each block. Those of a smaller subgroup are a prefix.
pub struct Twiddles(Vec<F>);

impl Twiddles {
    /// For subgroups of up to 2^`log_size` points.
    pub fn new(log_size: usize) -> Self {
        let mut twiddles = F::zero_vec(1 << log_size.saturating_sub(1));
        twiddles[0] = F::ONE;
        for level in 0..log_size.saturating_sub(1) {
            let ((known, new), root) = (twiddles.split_at_mut(1 << level), F::two_adic_generator(level + 2));
            new.par_iter_mut().zip(&*known).with_min_len(LARGE).for_each(|(new, &known)| *new = known * root);
        }
        Self(twiddles)
    }

    /// Replaces the first `length` vectors, as coefficients, with values at as many points as `values` has room for.
    pub fn extend(&self, values: &mut [P], length: usize) {
        // The levels above this length would only add zeros.
        let (first, others) = values.split_at_mut(length);
        others.par_chunks_exact_mut(length).enumerate().for_each(|(index, block)| {
            block.copy_from_slice(first);
            self.transform(block, index + 1);
        });
        self.transform(first, 0);
    }

    fn transform(&self, values: &mut [P], block: usize) {
        if values.len() <= SMALL {
            return self.transform_small(values, block);
        }
        let quarter = values.len() / 4;
        let next = |(index, values): (usize, &mut [P])| self.transform(values, 4 * block + index);
        if quarter < LARGE {
            self.two_levels(quarters(values), block);
            values.chunks_exact_mut(quarter).enumerate().for_each(next);
        } else {
            let [a, b, c, d] = quarters(values).map(|quarter| quarter.par_chunks_mut(SMALL));
            (a, b, c, d).into_par_iter().for_each(|runs| self.two_levels(runs.into(), block));
            values.par_chunks_exact_mut(quarter).enumerate().for_each(next);
        }
    }

    fn transform_small(&self, values: &mut [P], mut block: usize) {
        let mut length = values.len();
        if length.ilog2() % 2 == 1 {
            let ((low, high), twiddle) = (values.split_at_mut(length / 2), self.0[block].into());
            low.iter_mut().zip(high).for_each(|(low, high)| (*low, *high) = butterfly(*low, *high, twiddle));
            (length, block) = (length / 2, 2 * block);
        }
        while length > 1 {
            (block..)
                .zip(values.chunks_exact_mut(length))
                .for_each(|(block, values)| self.two_levels(quarters(values), block));
            (length, block) = (length / 4, 4 * block);
        }
    }

    #[inline(always)]
    fn two_levels(&self, [a, b, c, d]: [&mut [P]; 4], block: usize) {
        // The block's halves have the twiddles w and w times the fourth root of unity, and its own is w^2.
        let (first, second) = (self.0[2 * block], self.0[block]);
        let (first, second, third) = (P::from(first), P::from(second), P::from(first * second));
        for (((a, b), c), d) in a.iter_mut().zip(b).zip(c).zip(d) {
            let (w, x, y, z) = (Sum::from(*a), product(*b, first), product(*c, second), product(*d, third));
            let (even, odd, turned_even, turned_odd) = (w + y, x + z, w - y, (x - z).turned());
            (*a, *b) = ((even + odd).reduce(), (even - odd).reduce());
            (*c, *d) = ((turned_even + turned_odd).reduce(), (turned_even - turned_odd).reduce());
        }
    }
}

#[inline(always)]
fn product(a: P, b: P) -> Sum {
    Sum::products(1, |_| [[a, b]])
}

#[inline(always)]
fn butterfly(low: P, high: P, twiddle: P) -> (P, P) {
    let product = high * twiddle;
    (low + product, low - product)
}

#[inline(always)]
fn quarters(values: &mut [P]) -> [&mut [P]; 4] {
    let quarter = values.len() / 4;
    let (low, high) = values.split_at_mut(2 * quarter);
    let ((a, b), (c, d)) = (low.split_at_mut(quarter), high.split_at_mut(quarter));
    [a, b, c, d]
}
