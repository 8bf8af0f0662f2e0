//! The GKR circuit that sums fractions. A gate adds fraction i of a layer to fraction i of its second half.

use conformance_air::F;
use conformance_circuits::engine::EF;
use p3_field::{Field, PrimeCharacteristicRing};
use p3_multi_stark::fractional_gkr::transcript::FractionGkrProverTranscript;
use p3_multi_stark::fractional_gkr::{
    FractionGkrLayerProof, FractionGkrOutput, FractionGkrProof, FractionGkrShape, SplitFraction,
};
use p3_multilinear_util::point::Point;
use rayon::prelude::*;

use crate::ProveError;
use crate::stark::Challenger;
use crate::stark::field::{EP, Factor, LANES, P, eq, eq_table, lane};
use crate::stark::rows::{Rows, Weights, at_one};

/// A row of a layer is a gate's inputs: a numerator and denominator, and another.
const GATE: usize = 4;
/// The gates in one task.
const RUN: usize = 128;

/// The fractions. Those after the last are 0/1, and are not stored.
pub struct Leaves {
    pub numerators: Vec<P>,
    pub denominators: Vec<EP>,
    variables: usize,
}

impl Leaves {
    pub fn new(variables: usize, vectors: usize) -> Self {
        Self { numerators: P::zero_vec(vectors), denominators: EP::zero_vec(vectors), variables }
    }

    fn gates(&self) -> usize {
        (1 << self.variables) / LANES / 2
    }

    #[inline(always)]
    fn left(&self, gate: usize) -> (P, EP) {
        (self.numerators[gate], self.denominators[gate])
    }

    #[inline(always)]
    fn right(&self, gate: usize) -> Option<(P, EP)> {
        let index = self.gates() + gate;
        self.numerators.get(index).map(|&numerator| (numerator, self.denominators[index]))
    }
}

#[inline(always)]
fn add<N: Factor>((n0, d0): (N, EP), (n1, d1): (N, EP)) -> [EP; 2] {
    [N::dot(2, |term| [(d1, n0), (d0, n1)][term]), d0.times(d1)]
}

/// The layer above `gates` gates whose outputs are given.
fn layer(gates: usize, packed: bool, output: impl Fn(usize) -> [EP; 2] + Sync) -> Rows {
    let inputs = (0..gates / 2).into_par_iter().with_min_len(RUN).map(|gate| [output(gate), output(gates / 2 + gate)]);
    let mut rows = Rows { values: inputs.collect::<Vec<_>>().into_flattened().into_flattened(), width: GATE, packed };
    rows.spread_if_short();
    rows
}

fn output(rows: &Rows, gate: usize) -> [EP; 2] {
    let row = &rows.values[GATE * gate..][..GATE];
    add((row[0], row[1]), (row[2], row[3]))
}

/// A round's quadratic at zero, and its leading coefficient. Each row has lambda * d0 added to its n0.
#[inline(always)]
fn quadratic(low: &mut [EP], high: &mut [EP]) -> [EP; 2] {
    let gate = |[n0, d0, n1, d1]: [EP; GATE]| EP::dot(2, |term| [(d1, n0), (d0, n1)][term]);
    [
        gate([low[0], low[1], low[2], low[3]]),
        gate([high[0] - low[0], high[1] - low[1], high[2] - low[2], high[3] - low[3]]),
    ]
}

pub fn prove(
    leaves: Leaves,
    challenger: &mut Challenger,
) -> Result<(FractionGkrProof<EF>, FractionGkrOutput<EF>), ProveError> {
    let mut top = layer(leaves.gates(), true, |gate| {
        let (n0, d0) = leaves.left(gate);
        leaves.right(gate).map_or([n0.into(), d0], |right| add((n0, d0), right))
    });
    let mut layers = Vec::new();
    while top.len() > 1 {
        let above = layer(top.len(), top.packed, |gate| output(&top, gate));
        layers.push(std::mem::replace(&mut top, above));
    }
    let [numerator, denominator] = output(&top, 0).map(|value| lane(&value, 0));
    // The forgery tests go on, so that it is the verifier that refuses them.
    if !numerator.is_zero() && !cfg!(test) {
        return Err(ProveError::Unbalanced);
    }
    layers.push(top);

    let shape = FractionGkrShape { num_variables: leaves.variables };
    let mut descent = Descent {
        transcript: FractionGkrProverTranscript::new(challenger, shape, denominator),
        proof: FractionGkrProof { root_denominator: denominator, layers: Vec::new() },
        claim: FractionGkrOutput { point: Point::new(Vec::new()), numerator, denominator },
    };
    layers.into_iter().rev().for_each(|rows| descent.inner_layer(rows));
    descent.leaf_layer(&leaves);
    descent.transcript.finish();
    Ok((descent.proof, descent.claim))
}

/// Turns a claim about each layer into one about the layer below.
struct Descent<'a> {
    transcript: FractionGkrProverTranscript<'a, Challenger, F, EF>,
    proof: FractionGkrProof<EF>,
    claim: FractionGkrOutput<EF>,
}

/// One layer's sumcheck so far.
struct Sumcheck {
    lambda: EF,
    point: Vec<EF>,
    /// What is left to show, without the factor for the bound variables.
    claim: EF,
    bound: EF,
    challenges: Vec<EF>,
    messages: Vec<[EF; 3]>,
}

impl Sumcheck {
    /// The coordinates after the one that the next round binds.
    fn rest(&self) -> &[EF] {
        &self.point[self.challenges.len() + 1..]
    }
}

impl Descent<'_> {
    fn begin(&mut self) -> Sumcheck {
        let lambda = self.transcript.begin_layer();
        let (point, claim) =
            (self.claim.point.as_slice().to_vec(), self.claim.numerator + lambda * self.claim.denominator);
        Sumcheck { lambda, point, claim, bound: EF::ONE, challenges: Vec::new(), messages: Vec::new() }
    }

    fn round(&mut self, sumcheck: &mut Sumcheck, [at_zero, leading]: [EF; 2]) -> EF {
        let t = sumcheck.point[sumcheck.challenges.len()];
        let slope = at_one(sumcheck.claim, at_zero, t) - at_zero - leading;
        let at = |x: EF| at_zero + x * (slope + x * leading);
        let message = [0, 2, 3].map(EF::from_u8).map(|x| sumcheck.bound * eq(t, x) * at(x));
        let challenge = self.transcript.round(&message);
        (sumcheck.claim, sumcheck.bound) = (at(challenge), sumcheck.bound * eq(t, challenge));
        sumcheck.challenges.push(challenge);
        sumcheck.messages.push(message);
        challenge
    }

    /// Runs the rounds that are left, given the sums for the first of them.
    fn finish(&mut self, mut sumcheck: Sumcheck, rows: &mut Rows, first: Option<[EF; 2]>) {
        let mut challenge = first.map(|sums| self.round(&mut sumcheck, sums));
        while let Some(last) = challenge.filter(|_| sumcheck.challenges.len() < sumcheck.point.len()) {
            let sums = rows.fold_and_sum(last, sumcheck.rest(), quadratic);
            challenge = Some(self.round(&mut sumcheck, sums));
        }
        let row = rows.last(challenge);
        let mixed = if first.is_some() { sumcheck.lambda * row[1] } else { EF::ZERO };
        let claims = SplitFraction { n0: row[0] - mixed, d0: row[1], n1: row[2], d1: row[3] };
        let branch = self.transcript.end_layer(&claims);
        self.claim = FractionGkrOutput {
            point: Point::new([vec![branch], sumcheck.challenges].concat()),
            numerator: claims.n0 + branch * (claims.n1 - claims.n0),
            denominator: claims.d0 + branch * (claims.d1 - claims.d0),
        };
        self.proof.layers.push(FractionGkrLayerProof { round_polys: sumcheck.messages, claims });
    }

    fn inner_layer(&mut self, mut rows: Rows) {
        let sumcheck = self.begin();
        let lambda = EP::from(sumcheck.lambda);
        let first = (rows.len() > 1).then(|| {
            rows.sum(sumcheck.rest(), |low, high| {
                low[0] = low[1].scale_onto(low[0], lambda);
                high[0] = high[1].scale_onto(high[0], lambda);
                quadratic(low, high)
            })
        });
        self.finish(sumcheck, &mut rows, first);
    }

    /// The first rounds read the leaves as they are: with base field numerators, and often no right input.
    fn leaf_layer(&mut self, leaves: &Leaves) {
        let mut sumcheck = self.begin();
        let block = (leaves.numerators.len() - leaves.gates()).max(leaves.gates() / 16).next_power_of_two();
        let gates = match leaves.gates() / block {
            ..=2 => self.first_round(&mut sumcheck, leaves),
            _ => self.block_rounds(&mut sumcheck, leaves, block),
        };
        let mut rows = Rows { values: gates.into_flattened(), width: GATE, packed: true };
        let sums = rows.sum(sumcheck.rest(), quadratic);
        self.finish(sumcheck, &mut rows, Some(sums));
    }

    /// Runs one round, and returns the folded gates.
    fn first_round(&mut self, sumcheck: &mut Sumcheck, leaves: &Leaves) -> Vec<[EP; GATE]> {
        let (lambda, half) = (EP::from(sumcheck.lambda), leaves.gates() / 2);
        let right = |gate: usize| leaves.right(gate).unwrap_or((P::ZERO, EP::ONE));
        let gate = |(n0, d0): (P, EP), (n1, d1): (P, EP)| n1.scale_onto(d1.times(d0.scale_onto(n0.into(), lambda)), d0);
        let step = |low: (P, EP), high: (P, EP)| (high.0 - low.0, high.1 - low.1);

        let weights = Weights::new(sumcheck.rest(), true, RUN);
        let sums = weights.sum(
            (0..weights.blocks()).into_par_iter(),
            || (),
            |_, block, out| {
                for (index, out) in (block * weights.block()..).zip(out) {
                    let left = leaves.left(index);
                    *out = leaves.right(index).map_or([left.1.scale_onto(left.0.into(), lambda), EP::ZERO], |low| {
                        [gate(left, low), gate(step(left, leaves.left(half + index)), step(low, right(half + index)))]
                    });
                }
            },
        );
        let challenge = EP::from(self.round(sumcheck, sums));

        let fold = |low: (P, EP), high: (P, EP)| {
            let (n, d) = step(low, high);
            [n.scale_onto(low.0.into(), challenge), d.scale_onto(low.1, challenge)]
        };
        let gates = (0..half).into_par_iter().with_min_len(RUN).map(|index| {
            let [n0, d0] = fold(leaves.left(index), leaves.left(half + index));
            let [n1, d1] = leaves.right(index).map_or([EP::ZERO, EP::ONE], |low| fold(low, right(half + index)));
            [d0.scale_onto(n0, lambda), d0, n1, d1]
        });
        gates.collect()
    }

    /// Runs the rounds over whole blocks, when only the first block has right inputs. Returns the folded gates.
    ///
    /// A gate is `a + (d1 - 1) a + d0 n1`, with `a = n0 + lambda d0`. So these rounds need two sums for each block:
    /// of `a`, and of the rest with the first block's right inputs, which counts only as far as that block is chosen.
    fn block_rounds(&mut self, sumcheck: &mut Sumcheck, leaves: &Leaves, block: usize) -> Vec<[EP; GATE]> {
        let (lambda, blocks) = (EP::from(sumcheck.lambda), leaves.gates() / block);
        let (point, rounds) = (sumcheck.point.clone(), blocks.ilog2() as usize);
        let weights = Weights::new(&point[rounds..], true, RUN);
        let summary = |index: usize| -> [EP; GATE] {
            let [plain, rest] = weights.sum(
                (0..weights.blocks()).into_par_iter(),
                || (),
                |_, run, out| {
                    for (gate, out) in (run * weights.block()..).zip(out) {
                        let (n0, d0) = leaves.left(index * block + gate);
                        let a = d0.scale_onto(n0.into(), lambda);
                        *out = [
                            a,
                            leaves.right(gate).map_or(EP::ZERO, |(n1, d1)| n1.scale_onto(a.times(d1 - EP::ONE), d0)),
                        ];
                    }
                },
            );
            [plain.into(), EP::from_bool(index == 0), rest.into(), EP::ONE]
        };
        let summaries: Vec<[EP; GATE]> = (0..blocks).into_par_iter().map(summary).collect();
        let mut rows = Rows { values: summaries.into_flattened(), width: GATE, packed: false };
        let mut challenge = self.round(sumcheck, rows.sum(&point[1..rounds], quadratic));
        for round in 1..rounds {
            challenge = self.round(sumcheck, rows.fold_and_sum(challenge, &point[round + 1..rounds], quadratic));
        }

        let factors: Vec<EP> = eq_table(&sumcheck.challenges).into_iter().map(EP::from).collect();
        let gates = (0..block).into_par_iter().with_min_len(RUN.div_ceil(blocks)).map(|gate| {
            let n0 = P::dot(blocks, |index| (factors[index], leaves.numerators[index * block + gate]));
            let d0 = EP::dot(blocks, |index| (factors[index], leaves.denominators[index * block + gate]));
            let (n1, d1) = leaves.right(gate).unwrap_or((P::ZERO, EP::ONE));
            [d0.scale_onto(n0, lambda), d0, n1.scale(factors[0]), (d1 - EP::ONE).scale_onto(EP::ONE, factors[0])]
        });
        gates.collect()
    }
}
