//! A table's polynomial along the line through two rows.

use conformance_circuits::engine::EF;
use p3_field::{Field, PrimeCharacteristicRing};

use super::batch::{Batch, Tree};
use crate::stark::field::{EP, Factor};

/// Eight sums for the seventh powers, and then the cubic at 0, -1, 2 and 1.
pub const SUMS: usize = 12;
const CUBIC: usize = 8;

/// One row: the factors, and the leaves.
pub type Row<'a, M> = (&'a [M], &'a [EP]);

/// The sums for one pair of rows, with the cubic at the first `POINTS` of its points.
#[inline(always)]
pub fn pair<M: Factor, const POINTS: usize>(batch: &Batch, low: Row<'_, M>, high: Row<'_, M>) -> [EP; SUMS] {
    let mut sums = [EP::ZERO; SUMS];
    if !batch.sevenths.is_empty() {
        sevenths(&batch.sevenths, low.0, high.0, &mut sums);
    }
    sums[CUBIC..][..POINTS].copy_from_slice(&cubic::<M, POINTS>(&batch.cubic, low, high));
    sums
}

/// Sum k is that of weight * low^(7 - k) * high^k.
fn sevenths<M: Factor>(weights: &[EF], low: &[M], high: &[M], sums: &mut [EP]) {
    const RUN: usize = 16;
    let (mut fourths, mut thirds) = ([[EP::ZERO; 2]; RUN], [[M::ZERO; 4]; RUN]);
    for ((weights, low), high) in weights.chunks(RUN).zip(low.chunks(RUN)).zip(high.chunks(RUN)) {
        for (at, ((&weight, &a), &b)) in weights.iter().zip(low).zip(high).enumerate() {
            let (aa, bb, weight) = (a.squared(), b.squared(), EP::from(weight));
            fourths[at] = [aa.squared().scale(weight), bb.squared().scale(weight)];
            thirds[at] = [aa.times(a), aa.times(b), bb.times(a), bb.times(b)];
        }
        for (k, sum) in sums[..CUBIC].iter_mut().enumerate() {
            *sum = M::dot_onto(*sum, weights.len(), |at| (fourths[at][k / 4], thirds[at][k % 4]));
        }
    }
}

#[inline(always)]
fn line<T: PrimeCharacteristicRing + Copy, const POINTS: usize>(low: T, high: T) -> [T; POINTS] {
    let step = high - low;
    *[low, low - step, high + step, high].first_chunk().expect("a cubic has four points")
}

fn cubic<M: Factor, const POINTS: usize>(tree: &Tree, low: Row<'_, M>, high: Row<'_, M>) -> [EP; POINTS] {
    let mut sums = tree.leaf.map_or([EP::ZERO; POINTS], |leaf| line(low.1[leaf], high.1[leaf]));
    for (factor, quotient) in &tree.products {
        let (factor, quotient): ([M; POINTS], [EP; POINTS]) =
            (line(low.0[*factor], high.0[*factor]), cubic(quotient, low, high));
        for point in 0..POINTS {
            sums[point] = factor[point].scale_onto(sums[point], quotient[point]);
        }
    }
    sums
}

/// The polynomial that a table adds to one round, before the factor eq.
#[derive(Clone, Copy)]
pub struct Round(pub [EF; SUMS]);

impl Round {
    pub fn at(&self, x: EF) -> EF {
        const BINOMIALS: [u8; CUBIC] = [1, 7, 21, 35, 35, 21, 7, 1];
        let weighted = (self.0.iter().zip(BINOMIALS)).map(|(&sum, binomial)| sum * EF::from_u8(binomial));
        let sevenths = weighted.zip(x.powers()).fold(EF::ZERO, |sum, (term, power)| sum * (EF::ONE - x) + term * power);

        // Newton's form, on the points -1, 0, 1 and 2.
        let [.., zero, minus_one, two, one] = self.0;
        let (first, second) = (zero - minus_one, one - zero.double() + minus_one);
        let third = two - minus_one + (zero - one) * EF::from_u8(3);
        let sixth = conformance_air::F::new(6).inverse();
        sevenths + minus_one + (x + EF::ONE) * (first + x * (second.halve() + (x - EF::ONE) * third * sixth))
    }

    /// Fills in the cubic at 1, so that the whole polynomial has this value there.
    pub fn with_value_at_one(mut self, value: EF) -> Self {
        self.0[SUMS - 1] = value - self.0[CUBIC - 1];
        self
    }
}
