//! What the lookups' sumchecks and the zerocheck share: a table of values, halved in each round.
//!
//! Both show the sum over the hypercube of eq(point, x) f(row x), where f is a polynomial in the
//! values of a row. A round binds the leading variable, which pairs row x of the first half with
//! row x of the second. With t as the point's leading coordinate, its polynomial is
//!
//! ```text
//! eq(t, X) q(X),  where q(X) = the sum over x of eq(rest, x) f(low[x] + X (high[x] - low[x]))
//! ```
//!
//! So only q is computed, which has one degree less, and q(1) follows from the round's claim. See
//! Gruen, "Some improvements for the PIOP for ZeroCheck", <https://eprint.iacr.org/2024/108>.

use conformance_circuits::engine::EF;
use p3_field::Field;

use crate::field::{Ext, SplitEq, Vector, kernel, unpack};

/// The bytes of rows that are folded and then summed while they are in cache.
const BLOCK_BYTES: usize = 24 << 10;

/// A power of two of rows, end to end.
pub struct Rows<'a, V> {
    storage: Storage<'a, V>,
    /// The values in a row.
    width: usize,
}

enum Storage<'a, V> {
    /// The lanes of a vector are consecutive rows.
    Packed(&'a mut [Ext<V>]),
    /// Too few rows are left to pair whole vectors, so each lane is a copy of one row.
    Copies(Vec<Ext<V>>),
}

/// The same rows of each half of a table.
pub struct Block<'a, V> {
    /// The first of them, counted in vectors from the start of a half.
    pub first: usize,
    pub low: &'a mut [Ext<V>],
    pub high: &'a mut [Ext<V>],
}

impl<'a, V: Vector> Rows<'a, V> {
    /// Rows whose lanes are consecutive.
    pub fn packed(values: &'a mut [Ext<V>], width: usize) -> Self {
        Self { storage: Storage::Packed(values), width }
    }

    /// Rows that each have a vector to themselves.
    pub fn copies(values: &[EF], width: usize) -> Self {
        let copies = values.iter().map(|&value| Ext::splat(value)).collect();
        Self { storage: Storage::Copies(copies), width }
    }

    pub fn values(&mut self) -> &mut [Ext<V>] {
        match &mut self.storage {
            Storage::Packed(values) => values,
            Storage::Copies(values) => values,
        }
    }

    /// Gives each lane a row of its own, if there are fewer than `least` vectors of rows.
    fn spread_below(&mut self, least: usize) {
        let Storage::Packed(values) = &self.storage else { return };
        if values.len() < least * self.width {
            let mut spread = Vec::new();
            for row in values.chunks_exact(self.width).map(unpack) {
                spread.extend((0..V::LANES).flat_map(|lane| row[lane..].iter().step_by(V::LANES)));
            }
            *self = Self::copies(&spread, self.width);
        }
    }

    fn eq(&self, rest: &[EF], block: usize) -> SplitEq<V> {
        match self.storage {
            Storage::Packed(_) => SplitEq::new(rest, block),
            Storage::Copies(_) => SplitEq::for_copies(rest),
        }
    }

    /// The vectors of rows in a block that suits the cache.
    pub fn cached_block(&self) -> usize {
        (BLOCK_BYTES / size_of::<Ext<V>>() / self.width).max(1)
    }

    /// The sums over the pairs of rows, weighted by eq with the coordinates after the leading one.
    ///
    /// `pairs` gets blocks of at most `block` vectors of rows, which it may fill or change, and
    /// writes `N` values for each pair.
    pub fn sum<S: Send, const N: usize>(
        &mut self,
        rest: &[EF],
        block: usize,
        scratch: impl Fn() -> S + Send + Sync,
        pairs: impl Fn(&mut S, Block<'_, V>, &mut [[Ext<V>; N]]) + Send + Sync,
    ) -> [EF; N] {
        self.spread_below(2);
        let (eq, width) = (self.eq(rest, block), self.width);
        let [low, high] = halves(self.values()).map(|half| half.chunks_mut(eq.block_len() * width));
        let block = |(index, (low, high))| Block { first: index * eq.block_len(), low, high };
        eq.sum(low.zip(high).enumerate().map(block), scratch, pairs)
    }

    /// Binds the leading variable, and then is [`sum`](Self::sum), in one pass over memory.
    pub fn bind_and_sum<S: Send, const N: usize>(
        &mut self,
        challenge: EF,
        rest: &[EF],
        scratch: impl Fn() -> S + Send + Sync,
        pairs: impl Fn(&mut S, Block<'_, V>, &mut [[Ext<V>; N]]) + Send + Sync,
    ) -> [EF; N] {
        self.spread_below(4);
        let (block, width) = (self.cached_block(), self.width);
        let dropped_copies;
        let dropped: &[Ext<V>] = match &mut self.storage {
            Storage::Packed(values) => {
                let [kept, dropped] = halves(std::mem::take(values));
                *values = kept;
                dropped
            }
            Storage::Copies(values) => {
                dropped_copies = values.split_off(values.len() / 2);
                &dropped_copies
            }
        };
        let (above_low, above_high) = dropped.split_at(dropped.len() / 2);
        self.sum(rest, block, scratch, |scratch, block, out| {
            bind(block.low, &above_low[block.first * width..], challenge);
            bind(block.high, &above_high[block.first * width..], challenge);
            pairs(scratch, block, out);
        })
    }

    /// Binds the last variable, and returns the one row that is left.
    pub fn bind_last(mut self, challenge: EF) -> Vec<EF> {
        self.spread_below(4);
        let [low, high] = halves(self.values());
        bind(low, high, challenge);
        low.iter().map(|value| value.lane(0)).collect()
    }
}

fn halves<T>(values: &mut [T]) -> [&mut [T]; 2] {
    values.split_at_mut(values.len() / 2).into()
}

/// Moves each of `low` to `challenge`, along the line to its partner in `high`.
fn bind<V: Vector>(low: &mut [Ext<V>], high: &[Ext<V>], challenge: EF) {
    kernel!(V, {
        let challenge = Ext::splat(challenge);
        for (low, &high) in low.iter_mut().zip(high) {
            *low = low.plus(high - *low, challenge);
        }
    });
}

/// q(1), from q(0) and the claim that (1 - t) q(0) + t q(1) has this value.
pub fn at_one(claim: EF, at_zero: EF, t: EF) -> EF {
    at_zero + (claim - at_zero) * t.inverse()
}
