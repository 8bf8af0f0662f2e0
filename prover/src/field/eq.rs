//! The polynomial eq(a, b), which on the hypercube is 1 where a = b and 0 elsewhere.
//!
//! The sum over the hypercube of eq(point, x) f(x) is the multilinear extension of f at `point`.
//! Throughout the prover, a point's first coordinate is the leading bit of an index.

use conformance_circuits::engine::EF;
use p3_field::PrimeCharacteristicRing;

use super::{Ext, Vector, dot, inlined, kernel, pack, parallel, tabulate};

/// eq for one coordinate.
pub fn eq(a: EF, b: EF) -> EF {
    (a * b).double() + EF::ONE - a - b
}

/// eq(`point`, x) for every x of the hypercube.
pub fn eq_table(point: &[EF]) -> Vec<EF> {
    let mut table = EF::zero_vec(1 << point.len());
    table[0] = EF::ONE;
    for (bit, &coordinate) in point.iter().rev().enumerate() {
        let (at_zero, at_one) = table.split_at_mut(1 << bit);
        for (at_zero, at_one) in at_zero.iter_mut().zip(at_one) {
            *at_one = *at_zero * coordinate;
            *at_zero -= *at_one;
        }
    }
    table
}

/// eq(point, x) as a product of two small tables: one for the block of vectors that x is in, and
/// one for its place in that block. See Dao and Thaler, <https://eprint.iacr.org/2024/1210>.
pub struct SplitEq<V> {
    /// The leading coordinates, which choose a block, in two tables of about the same size.
    outer: [Vec<EF>; 2],
    inner: Vec<Ext<V>>,
}

impl<V: Vector> SplitEq<V> {
    /// For vectors whose lanes are consecutive x, in blocks of at most `block` vectors.
    pub fn new(point: &[EF], block: usize) -> Self {
        let inner_variables = (block * V::LANES).ilog2() as usize;
        let (outer, inner) = point.split_at(point.len().saturating_sub(inner_variables));
        let (of_vector, of_lane) = inner.split_at(inner.len() - V::LANES.ilog2() as usize);
        let lanes = pack::<V>(&eq_table(of_lane))[0];
        let scaled = |weight: EF| kernel!(V, lanes * Ext::splat(weight));
        Self::with_inner(outer, eq_table(of_vector).into_iter().map(scaled).collect())
    }

    /// For vectors that each hold one x in all their lanes, as a single block.
    pub fn for_copies(point: &[EF]) -> Self {
        let share = |weight: EF| Ext::splat(weight.div_2exp_u64(V::LANES.ilog2().into()));
        Self::with_inner(&[], eq_table(point).into_iter().map(share).collect())
    }

    fn with_inner(outer: &[EF], inner: Vec<Ext<V>>) -> Self {
        let (first, second) = outer.split_at(outer.len() / 2);
        Self { outer: [eq_table(first), eq_table(second)], inner }
    }

    /// The vectors in a block.
    pub fn block_len(&self) -> usize {
        self.inner.len()
    }

    /// The number of blocks.
    pub fn blocks(&self) -> usize {
        self.outer[0].len() * self.outer[1].len()
    }

    fn block_weight(&self, block: usize) -> EF {
        let [first, second] = &self.outer;
        first[block / second.len()] * second[block % second.len()]
    }

    /// eq(point, x) for every x.
    pub fn table(&self) -> Vec<Ext<V>> {
        let outer: Vec<EF> = parallel::map(0..self.blocks(), 256, |block| self.block_weight(block));
        let shift = self.block_len().ilog2();
        let place = self.block_len() - 1;
        let weight =
            inlined!(|index: usize| self.inner[index & place] * Ext::splat(outer[index >> shift]));
        tabulate::<V, _>(self.blocks() << shift, weight)
    }

    /// The sum over x of eq(point, x) times each of `N` values.
    ///
    /// `fill` gets one of `blocks` and its thread's scratch, and writes the values of each vector.
    pub fn sum<B, S: Send, const N: usize>(
        &self,
        blocks: impl ExactSizeIterator<Item = B> + Send,
        scratch: impl Fn() -> S + Send + Sync,
        fill: impl Fn(&mut S, B, &mut [[Ext<V>; N]]) + Send + Sync,
    ) -> [EF; N] {
        let start = || (scratch(), vec![[Ext::zero(); N]; self.block_len()], [Ext::zero(); N]);
        let states = parallel::fold(
            blocks.enumerate(),
            1,
            start,
            |(scratch, values, sums), (index, block)| {
                fill(scratch, block, values);
                self.add_block(index, values.as_flattened(), sums);
            },
        );
        std::array::from_fn(|index| states.iter().map(|(_, _, sums)| sums[index].sum_lanes()).sum())
    }

    /// Adds a block's weighted values to `sums`. Each vector has a value for each sum.
    fn add_block(&self, block: usize, values: &[Ext<V>], sums: &mut [Ext<V>]) {
        let (weight, inner, width) = (self.block_weight(block), &self.inner[..], sums.len());
        kernel!(V, {
            for (column, sum) in sums.iter_mut().enumerate() {
                let term = inlined!(|at: usize| (values[at * width + column], inner[at]));
                *sum = sum.plus(dot(Ext::zero(), inner.len(), term), Ext::splat(weight));
            }
        });
    }
}
