//! One layer's sumcheck, which turns a claim about the gates' outputs into one about their inputs.
//!
//! The claim gives the outputs' numerator and denominator at a point. With a random lambda,
//!
//! ```text
//! numerator + lambda denominator = the sum over the gates x of eq(point, x) (a d1 + d0 n1),
//! where a = n0 + lambda d0.
//! ```
//!
//! Since a is linear in the inputs, it takes the place of n0 in each gate before the first round.
//! The messages are those of `p3_multi_stark::fractional_gkr`.

use conformance_air::F;
use conformance_circuits::engine::EF;
use p3_field::PrimeCharacteristicRing;
use p3_multi_stark::fractional_gkr::transcript::FractionGkrProverTranscript;
use p3_multi_stark::fractional_gkr::{FractionGkrLayerProof, FractionGkrOutput, SplitFraction};
use p3_multilinear_util::point::Point;

use super::layers::{GATE_WIDTH, Gate, as_gates};
use crate::field::{Ext, Sum, Vector, eq, kernel};
use crate::stark::challenger::Challenger;
use crate::stark::rows::{Block, Rows, at_one};

pub type Transcript<'a> = FractionGkrProverTranscript<'a, Challenger, F, EF>;

/// A layer's proof, and the claim that it leaves about the layer below.
pub type Reduced = (FractionGkrLayerProof<EF>, FractionGkrOutput<EF>);

/// A sumcheck in progress.
pub struct Sumcheck<'t, 'c> {
    transcript: &'t mut Transcript<'c>,
    pub lambda: EF,
    pub point: Vec<EF>,
    /// What is left to show, without the factor eq of the bound variables.
    claim: EF,
    /// That factor.
    bound_eq: EF,
    pub challenges: Vec<EF>,
    messages: Vec<[EF; 3]>,
}

impl<'t, 'c> Sumcheck<'t, 'c> {
    pub fn begin(transcript: &'t mut Transcript<'c>, outputs: &FractionGkrOutput<EF>) -> Self {
        let lambda = transcript.begin_layer();
        Self {
            transcript,
            lambda,
            point: outputs.point.as_slice().to_vec(),
            claim: outputs.numerator + lambda * outputs.denominator,
            bound_eq: EF::ONE,
            challenges: Vec::new(),
            messages: Vec::new(),
        }
    }

    /// Sends one round, given its quadratic q at zero and q's leading coefficient.
    pub fn round(&mut self, [at_zero, leading]: [EF; 2]) {
        let t = self.point[self.challenges.len()];
        let linear = at_one(self.claim, at_zero, t) - at_zero - leading;
        let q = |x: EF| at_zero + x * (linear + x * leading);
        let message = [0, 2, 3].map(EF::from_u8).map(|x| self.bound_eq * eq(t, x) * q(x));
        let challenge = self.transcript.round(&message);
        self.claim = q(challenge);
        self.bound_eq *= eq(t, challenge);
        self.challenges.push(challenge);
        self.messages.push(message);
    }

    fn last_challenge(&self) -> EF {
        self.challenges[self.challenges.len() - 1]
    }

    /// The coordinates after the one that the next round binds, up to `end`.
    fn rest(&self, end: usize) -> &[EF] {
        &self.point[self.challenges.len() + 1..end]
    }

    /// Runs rounds on `rows` until `end` variables have a challenge.
    ///
    /// `prepare` makes a run of gates ready for the first of those rounds, given its position.
    pub fn rounds<V: Vector, S: Send>(
        &mut self,
        rows: &mut Rows<'_, V>,
        end: usize,
        scratch: impl Fn() -> S + Send + Sync,
        prepare: impl Fn(&mut S, usize, &mut [Gate<V>]) + Send + Sync,
    ) {
        let rest = self.rest(end);
        let half = (1 << rest.len()) / V::LANES;
        let sums = rows.sum(rest, rows.cached_block(), scratch, |scratch, block, out| {
            prepare(scratch, block.first, as_gates(block.low));
            prepare(scratch, half + block.first, as_gates(block.high));
            quadratics(block, out);
        });
        self.round(sums);
        while self.challenges.len() < end {
            let (challenge, rest) = (self.last_challenge(), self.rest(end));
            self.round(rows.bind_and_sum(
                challenge,
                rest,
                || (),
                |(), block, out| quadratics(block, out),
            ));
        }
    }

    /// Runs all the rounds that are left, with `prepare` as in [`rounds`](Self::rounds).
    pub fn finish<V: Vector, S: Send>(
        mut self,
        mut rows: Rows<'_, V>,
        scratch: impl Fn() -> S + Send + Sync,
        prepare: impl Fn(&mut S, usize, &mut [Gate<V>]) + Send + Sync,
    ) -> Reduced {
        self.rounds(&mut rows, self.point.len(), scratch, prepare);
        let gate = rows.bind_last(self.last_challenge());
        let n0 = gate[0] - self.lambda * gate[1];
        self.end([n0, gate[1], gate[2], gate[3]])
    }

    /// Runs all the rounds on gates that are already computed.
    pub fn finish_stored<V: Vector>(self, rows: Rows<'_, V>) -> Reduced {
        let lambda = self.lambda;
        self.finish(rows, || (), |(), _, gates| mix(gates, lambda))
    }

    /// Sends the inputs at the challenges. A random line through both inputs makes one claim.
    pub fn end(self, [n0, d0, n1, d1]: [EF; GATE_WIDTH]) -> Reduced {
        let claims = SplitFraction { n0, d0, n1, d1 };
        let branch = self.transcript.end_layer(&claims);
        let below = FractionGkrOutput {
            point: Point::new([vec![branch], self.challenges].concat()),
            numerator: n0 + branch * (n1 - n0),
            denominator: d0 + branch * (d1 - d0),
        };
        (FractionGkrLayerProof { round_polys: self.messages, claims }, below)
    }
}

/// Puts a = n0 + lambda d0 in the place of each gate's n0.
pub fn mix<V: Vector>(gates: &mut [Gate<V>], lambda: EF) {
    kernel!(V, {
        let lambda = Ext::splat(lambda);
        for [n0, d0, ..] in gates {
            *n0 = n0.plus(*d0, lambda);
        }
    });
}

/// For each pair of gates, a d1 + d0 n1 along their line: at zero, and its leading coefficient.
fn quadratics<V: Vector>(block: Block<'_, V>, out: &mut [[Ext<V>; 2]]) {
    #[inline(always)]
    fn value<V: Vector>([a, d0, n1, d1]: Gate<V>) -> Ext<V> {
        Sum::zero().plus(a, d1).plus(d0, n1).reduce()
    }
    kernel!(V, {
        let pairs = as_gates(block.low).iter().zip(&*as_gates(block.high));
        for ((low, high), out) in pairs.zip(out) {
            out[0] = value(*low);
            out[1] =
                value([high[0] - low[0], high[1] - low[1], high[2] - low[2], high[3] - low[3]]);
        }
    });
}
