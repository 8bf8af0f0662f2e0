//! The first and last steps of the protocol: committing to the cells, and opening the commitment.
//!
//! This is WHIR (Arnon, Chiesa, Fenzi and Yogev, <https://eprint.iacr.org/2024/1586>), with the
//! messages of `p3_whir`. All cells form one multilinear polynomial, the [`stack`], whose parts
//! are committed as the columns of a [`codeword`].
//!
//! The zerocheck ends in claims about each column at one point. Those and a few out-of-domain
//! samples are [combined](claims) into one claim, that the sum over the hypercube of
//! `stack(x) * W(x)` has some value. A sumcheck binds the variables that choose a part, which is
//! the first fold, and the later [`rounds`] fold until the polynomial is small enough to send.

mod claims;
mod codeword;
mod columns;
mod coset;
mod ntt;
mod product;
mod queries;
mod rounds;
mod rows;
mod stack;
mod tree;

use std::sync::Arc;

use claims::{PartProducts, Weighting};
use codeword::{Codeword, Shape};
use columns::ColumnClaims;
use conformance_air::F;
use conformance_circuits::Circuit;
use conformance_circuits::engine::{EF, Mmcs, STACKING, Whir};
use p3_field::PrimeCharacteristicRing;
use p3_multilinear_util::point::Point;
use p3_sumcheck::OpeningBatch;
use p3_sumcheck::constraints::Statements;
use p3_sumcheck::layout::Verifier;
use p3_whir::transcript::{WhirProverTranscript, WhirShape};
use p3_whir::{PcsProof, WhirProof};
use product::{Product, Quadratic};
use stack::Stack;
pub use tree::Commitment;
use tree::Tree;

use super::challenger::Challenger;
use crate::field::{SplitEq, Trace, Vector, Workspace, eq_table};

/// The cells, committed.
pub struct Committed<'a, V> {
    circuit: &'a Circuit,
    whir: Whir,
    stack: Stack<'a>,
    codeword: Codeword<'a, V>,
}

/// An out-of-domain sample of the stack.
struct Sample<V> {
    /// eq with the coordinates that choose a cell of a part.
    weighting: Weighting<V>,
    /// eq with the coordinates that choose a part.
    part_factors: Vec<EF>,
    answer: EF,
}

impl<'a, V: Vector> Committed<'a, V> {
    pub fn new(circuit: &'a Circuit, traces: &'a [Trace], workspace: &mut Workspace) -> Self {
        let whir = circuit.whir();
        let shape = first_shape(circuit, &whir);
        let stack = Stack::new(traces, shape.length);
        let parts = stack.clone();
        let read_column =
            move |column: usize, out: &mut [V]| parts.read(column * parts.part_len, out);
        let codeword = Codeword::new(shape, Box::new(read_column), workspace);
        Self { circuit, whir, stack, codeword }
    }

    pub fn commitment(&self) -> Commitment {
        self.codeword.commitment()
    }

    /// Opens each column at the last coordinates of `point`, and its next row where that is read.
    pub fn open(self, point: &[EF], challenger: &mut Challenger) -> PcsProof<F, EF, Mmcs> {
        // The claims enter the transcript through the verifier's own type.
        let mut layout = Verifier::<F, EF>::new(&self.stack.shapes, STACKING);
        let sample_count = self.whir.commitment_ood_samples();
        let samples: Vec<Sample<V>> =
            (0..sample_count).map(|_| self.sample(&mut layout, challenger)).collect();
        let initial_ood_answers = samples.iter().map(|sample| sample.answer).collect();

        let columns = ColumnClaims::<V>::new(&self.circuit.tables, &self.stack, point);
        let evals = columns.values();
        for (index, (table, evals)) in self.circuit.tables.iter().zip(&evals).enumerate() {
            let request =
                OpeningBatch::new((0..table.air.columns.len()).collect(), table.air.next_columns());
            let point = Point::new(point[point.len() - table.log_height..].to_vec());
            let added = layout.add_claim_at(index, &request, &point, evals, challenger);
            added.expect("there is a value for each column");
        }

        let shape = WhirShape::new(&self.whir, evals.len());
        let mut transcript = WhirProverTranscript::<_, F, EF>::new(challenger, shape);
        let (weightings, (initial_sumcheck, challenges)) =
            transcript.delegate_initial_fold(|challenger| {
                let weightings = combine(columns, samples, layout.batching_challenge(challenger));
                let (variables, pow_bits) =
                    (self.whir.round_folding_factor(0), self.whir.starting_folding_pow_bits());
                let fold = PartProducts::new(&weightings, 1 << variables)
                    .fold(variables, pow_bits, challenger);
                (weightings, fold)
            });
        let factors = eq_table(&challenges);
        let weights = claims::fold_weights(weightings, &factors, self.stack.part_len);
        let values = Arc::new(claims::fold_cells(&self.stack, &factors));

        let later =
            rounds::prove(&self.whir, self.codeword, Product { values, weights }, &mut transcript);
        transcript.finish();
        PcsProof { whir: WhirProof { initial_ood_answers, initial_sumcheck, ..later }, evals }
    }

    /// Draws an out-of-domain sample, and answers it.
    fn sample(&self, layout: &mut Verifier<F, EF>, challenger: &mut Challenger) -> Sample<V> {
        // The layout draws the point and absorbs the answer in one call, so a copy goes first.
        let mut copy = layout.clone();
        copy.add_virtual_eval(EF::ZERO, &mut challenger.clone());
        let constraint = copy.constraint(EF::ONE);
        let [Statements::Eq(samples)] = constraint.statements() else {
            unreachable!("the samples come first")
        };
        let (point, _) = samples.iter().last().expect("a sample was just drawn");
        let (of_part, of_cell) = point.as_slice().split_at(self.whir.round_folding_factor(0));

        let part_factors = eq_table(of_part);
        let weights = SplitEq::new(of_cell, 64).table();
        let weighting = Weighting::new(&self.stack, weights, 0..part_factors.len());
        let answer =
            (0..).zip(&part_factors).map(|(part, &factor)| factor * weighting.dot(part)).sum();
        layout.add_virtual_eval(answer, challenger);
        Sample { weighting, part_factors, answer }
    }
}

/// Gives each claim a power of `challenge`: first the columns' and then the samples'.
fn combine<V: Vector>(
    columns: ColumnClaims<V>,
    samples: Vec<Sample<V>>,
    challenge: EF,
) -> Vec<Weighting<V>> {
    let mut powers = challenge.powers();
    let mut weightings = columns.combine(&mut powers);
    for (Sample { mut weighting, part_factors, .. }, power) in samples.into_iter().zip(powers) {
        (0..).zip(part_factors).for_each(|(part, factor)| weighting.claim(part, factor * power));
        weightings.push(weighting);
    }
    weightings
}

/// The first codeword: a column for each part of the stack.
fn first_shape(circuit: &Circuit, whir: &Whir) -> Shape {
    let width = 1 << whir.round_folding_factor(0);
    let length = (1 << whir.num_variables()) / width;
    Shape {
        width,
        filled: circuit.row_width(whir),
        length,
        height: whir.starting_domain_size() / width,
    }
}

/// The bytes that the commitment takes, beside the cells.
pub struct Memory {
    /// Of the workspace, while committing.
    pub workspace: usize,
    /// At the peak of the opening, the first tree included.
    pub opening: usize,
}

impl Memory {
    pub fn of(circuit: &Circuit) -> Self {
        let whir = circuit.whir();
        let first = first_shape(circuit, &whir);
        let later = (0..whir.round_parameters().len()).map(|round| rounds::shape(&whir, round));
        let trees: Vec<usize> =
            [first].into_iter().chain(later).map(|shape| Tree::memory(shape.height)).collect();
        // A round holds its own tree and the one before.
        let two_trees = trees.windows(2).map(|pair| pair[0] + pair[1]).fold(trees[0], usize::max);
        // The folded values and weights, and one more such table that is being made from them.
        let tables = (3 + whir.commitment_ood_samples()) * first.length * size_of::<EF>();
        let columns_at_once = rayon::current_num_threads().min(first.filled);
        let opening = two_trees + tables + columns_at_once * first.length * size_of::<F>();
        Self { workspace: first.workspace_bytes(), opening }
    }
}
