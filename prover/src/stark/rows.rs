//! The state of a sumcheck that is weighted by eq: rows of extension field values, halved in each round.

use std::array::from_fn;

use conformance_circuits::engine::EF;
use p3_field::{Field, PrimeCharacteristicRing};
use rayon::prelude::*;

use super::field::{EP, Factor, LANES, LOG_LANES, eq_table, lane, packed_eq_table, sum_lanes};

/// eq(point, x) as a product of two small tables: one for the block that x is in, and one for its place there.
pub struct Weights {
    outer: Vec<EF>,
    inner: Vec<EP>,
}

impl Weights {
    /// For blocks of at most `block` vectors. Unless `packed`, a vector holds one x in all its lanes.
    pub fn new(point: &[EF], packed: bool, block: usize) -> Self {
        let inner = block.ilog2() as usize + if packed { LOG_LANES } else { 0 };
        let (outer, inner) = point.split_at(point.len().saturating_sub(inner));
        let share = |weight: EF| weight.div_2exp_u64(LOG_LANES as u64).into();
        let inner = if packed { packed_eq_table(inner) } else { eq_table(inner).into_iter().map(share).collect() };
        Self { outer: eq_table(outer), inner }
    }

    /// The vectors in a block.
    pub fn block(&self) -> usize {
        self.inner.len()
    }

    /// The number of blocks.
    pub fn blocks(&self) -> usize {
        self.outer.len()
    }

    /// The weighted sum over all blocks. `each` writes the values of a block's vectors, in order.
    pub fn sum<B, S, const N: usize>(
        &self,
        blocks: impl IndexedParallelIterator<Item = B>,
        scratch: impl Fn() -> S + Send + Sync,
        each: impl Fn(&mut S, B, &mut [[EP; N]]) + Send + Sync,
    ) -> [EF; N] {
        let block = |(scratch, values): &mut (S, Vec<[EP; N]>), (block, &outer): (B, &EF)| -> [EF; N] {
            each(scratch, block, values);
            from_fn(|index| outer * sum_lanes(EP::dot(values.len(), |at| (self.inner[at], values[at][index]))))
        };
        let sums = blocks.zip(&self.outer).map_init(|| (scratch(), vec![[EP::ZERO; N]; self.block()]), block);
        sums.reduce(|| [EF::ZERO; N], |a, b| from_fn(|index| a[index] + b[index]))
    }
}

/// A power of two of rows. Each round binds the leading variable, which pairs the first half with the second.
pub struct Rows {
    /// The rows, end to end.
    pub values: Vec<EP>,
    /// The values in a row.
    pub width: usize,
    /// Whether a vector's lanes are consecutive rows. In the last rounds they are copies of one row.
    pub packed: bool,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.values.len() / self.width
    }

    /// Gives each lane a row of its own, once there are too few vectors to fold and then pair.
    pub fn spread_if_short(&mut self) {
        if self.packed && self.len() < 4 {
            let spread = |row: &[EP]| -> Vec<EP> {
                (0..LANES).flat_map(|index| row.iter().map(move |value| lane(value, index).into())).collect()
            };
            (self.values, self.packed) = (self.values.chunks_exact(self.width).flat_map(spread).collect(), false);
        }
    }

    fn weights(&self, point: &[EF]) -> Weights {
        Weights::new(point, self.packed, (512 / self.width).max(1))
    }

    /// The sum of `pair` over the pairs of rows, weighted by eq with the coordinates after the leading one.
    pub fn sum<const N: usize>(
        &mut self,
        point: &[EF],
        pair: impl Fn(&mut [EP], &mut [EP]) -> [EP; N] + Send + Sync,
    ) -> [EF; N] {
        self.spread_if_short();
        let (weights, width, half) = (self.weights(point), self.width, self.values.len() / 2);
        let (low, high) = self.values.split_at_mut(half);
        let blocks = low.par_chunks_mut(weights.block() * width).zip(high.par_chunks_mut(weights.block() * width));
        weights.sum(blocks, || (), |_, (low, high), out| pairs(low, high, width, out, &pair))
    }

    /// Binds the leading variable, and then is [`sum`](Self::sum), in one pass over memory.
    pub fn fold_and_sum<const N: usize>(
        &mut self,
        challenge: EF,
        point: &[EF],
        pair: impl Fn(&mut [EP], &mut [EP]) -> [EP; N] + Send + Sync,
    ) -> [EF; N] {
        self.spread_if_short();
        let (weights, width, half) = (self.weights(point), self.width, self.values.len() / 2);
        let block = weights.block() * width;
        let (kept, dropped) = self.values.split_at_mut(half);
        let ((low, high), (above_low, above_high)) = (kept.split_at_mut(half / 2), dropped.split_at(half / 2));
        let low = low.par_chunks_mut(block).zip(above_low.par_chunks(block));
        let high = high.par_chunks_mut(block).zip(above_high.par_chunks(block));
        let sums = weights.sum(
            low.zip(high),
            || (),
            |_, ((low, above_low), (high, above_high)), out| {
                fold(low, above_low, challenge);
                fold(high, above_high, challenge);
                pairs(low, high, width, out, &pair);
            },
        );
        self.values.truncate(half);
        sums
    }

    /// The one row that is left after binding the last variable, or that there was to begin with.
    pub fn last(&self, challenge: Option<EF>) -> Vec<EF> {
        let at = |index: usize| lane(&self.values[index], 0);
        let value = |column| challenge.map_or(at(column), |r| at(column) + r * (at(self.width + column) - at(column)));
        (0..self.width).map(value).collect()
    }
}

#[inline(always)]
fn pairs<T>(low: &mut [EP], high: &mut [EP], width: usize, out: &mut [T], pair: impl Fn(&mut [EP], &mut [EP]) -> T) {
    for ((low, high), out) in low.chunks_exact_mut(width).zip(high.chunks_exact_mut(width)).zip(out) {
        *out = pair(low, high);
    }
}

fn fold(low: &mut [EP], high: &[EP], challenge: EF) {
    let challenge = EP::from(challenge);
    low.iter_mut().zip(high).for_each(|(low, &high)| *low = (high - *low).scale_onto(*low, challenge));
}

/// q(1), from q(0) and the claim that (1 - t) q(0) + t q(1) has this value.
pub fn at_one(claim: EF, at_zero: EF, t: EF) -> EF {
    at_zero + (claim - at_zero) * t.inverse()
}
