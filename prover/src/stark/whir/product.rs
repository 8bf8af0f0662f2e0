//! WHIR's sumcheck, on the sum over the hypercube of `values(x) * weights(x)`.
//!
//! A round sends the quadratic h(X) that the sum becomes with its leading variable left free. With
//! `low` and `high` as the halves of each table,
//!
//! ```text
//! h(0)                = the sum of values_low * weights_low
//! leading coefficient = the sum of (values_high - values_low) * (weights_high - weights_low)
//! ```
//!
//! and the verifier derives h(1) from the claim. The messages are those of
//! `p3_sumcheck::strategy::SumcheckProver`.

use std::sync::Arc;

use conformance_air::F;
use conformance_circuits::engine::EF;

use p3_sumcheck::SumcheckData;
use p3_sumcheck::strategy::Basis;
use p3_sumcheck::transcript::{ProverTranscript, SumcheckShape};

use crate::field::{
    Ext, Scalar, SplitEq, Vector, dot, inlined, kernel, pack, parallel, tabulate, unpack,
};
use crate::stark::challenger::Challenger;

/// The vectors in one task.
const RUN: usize = 256;

/// A polynomial, and the weights that all claims so far put on its values.
pub struct Product<V> {
    /// A codeword shares these until it is opened.
    pub values: Arc<Vec<Ext<V>>>,
    pub weights: Vec<Ext<V>>,
}

/// A sumcheck's state, whose rounds are quadratic.
pub trait Quadratic {
    /// The next round's polynomial at zero, and its leading coefficient.
    fn round(&self) -> [EF; 2];

    /// Fixes the leading variable.
    fn bind(&mut self, challenge: EF);

    /// Runs some rounds, each after `pow_bits` of grinding. Returns their challenges too.
    fn fold(
        &mut self,
        rounds: usize,
        pow_bits: usize,
        challenger: &mut Challenger,
    ) -> (SumcheckData<F, EF>, Vec<EF>) {
        let shape = SumcheckShape::new(rounds, pow_bits, Basis::Evaluation);
        let mut transcript = ProverTranscript::<_, F, EF>::new(challenger, shape);
        let (mut messages, mut challenges) = (SumcheckData::default(), Vec::new());
        for _ in 0..rounds {
            let [at_zero, leading] = self.round();
            let challenge = messages.observe_and_sample(&mut transcript, at_zero, leading);
            self.bind(challenge);
            challenges.push(challenge);
        }
        transcript.finish();
        (messages, challenges)
    }
}

impl<V: Vector> Product<V> {
    /// The polynomial at a point.
    pub fn evaluate(&self, point: &[EF]) -> EF {
        let eq = SplitEq::<V>::new(point, RUN);
        let blocks = self.values.chunks_exact(eq.block_len());
        let [value] =
            eq.sum(blocks, || (), |(), block, out| out.as_flattened_mut().copy_from_slice(block));
        value
    }

    /// Adds `factor` times the weights of a claim about the value at a point.
    pub fn add_claim(&mut self, point: &[EF], factor: EF) {
        add_multiple(&mut self.weights, &SplitEq::<V>::new(point, RUN).table(), factor);
    }

    /// The same with one value to a vector, so that it can be folded down to one.
    pub fn to_scalars(&self) -> Product<Scalar> {
        Product {
            values: Arc::new(pack(&unpack(&self.values))),
            weights: pack(&unpack(&self.weights)),
        }
    }
}

impl<V: Vector> Quadratic for Product<V> {
    fn round(&self) -> [EF; 2] {
        let half = self.weights.len() / 2;
        let (values, weights) = (&self.values[..], &self.weights[..]);
        let add_run = |sums: &mut [Ext<V>; 2], first: usize| {
            let pair = inlined!(|table: &[Ext<V>], at: usize| [
                table[first + at],
                table[half + first + at]
            ]);
            let low = inlined!(|at: usize| (pair(values, at)[0], pair(weights, at)[0]));
            let step = inlined!(|at: usize| {
                let ([value, value_high], [weight, weight_high]) =
                    (pair(values, at), pair(weights, at));
                (value_high - value, weight_high - weight)
            });
            kernel!(
                V,
                *sums = [dot(sums[0], RUN.min(half), low), dot(sums[1], RUN.min(half), step)]
            );
        };
        let shares = parallel::fold((0..half).step_by(RUN), 1, || [Ext::zero(); 2], add_run);
        [0, 1].map(|which| shares.iter().map(|sums| sums[which].sum_lanes()).sum())
    }

    fn bind(&mut self, challenge: EF) {
        let bound = |table: &[Ext<V>]| {
            let (low, high) = table.split_at(table.len() / 2);
            tabulate::<V, _>(
                low.len(),
                inlined!(|at: usize| low[at].plus(high[at] - low[at], Ext::splat(challenge))),
            )
        };
        self.values = Arc::new(bound(&self.values));
        self.weights = bound(&self.weights);
    }
}

/// Adds `factor` times `values` to `sums`.
pub fn add_multiple<V: Vector>(sums: &mut [Ext<V>], values: &[Ext<V>], factor: EF) {
    parallel::for_each(sums.chunks_mut(RUN).zip(values.chunks(RUN)), 1, |(sums, values)| {
        kernel!(V, {
            let factor = Ext::splat(factor);
            for (sum, &value) in sums.iter_mut().zip(values) {
                *sum = sum.plus(value, factor);
            }
        });
    });
}
