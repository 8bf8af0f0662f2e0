//! The WHIR commitment to the cells, and its opening.

mod claims;
mod codeword;
mod ntt;
mod queries;
mod rounds;
mod stack;

use claims::{Claims, Combined};
pub use codeword::Commitment;
use codeword::{Codeword, Shape};
use conformance_air::F;
use conformance_circuits::Circuit;
use conformance_circuits::engine::{EF, Mmcs, STACKING, Whir};
use ntt::Twiddles;
use p3_field::{PrimeCharacteristicRing, dot_product};
use p3_multilinear_util::point::Point;
use p3_multilinear_util::poly::Poly;
use p3_sumcheck::constraints::Statements;
use p3_sumcheck::layout::Verifier;
use p3_sumcheck::product_polynomial::ProductPolynomial;
use p3_sumcheck::strategy::{Basis, SumcheckProver, VariableOrder};
use p3_sumcheck::transcript::{ProverTranscript, SumcheckShape};
use p3_sumcheck::{OpeningBatch, SumcheckData};
use p3_whir::PcsProof;
use p3_whir::transcript::{WhirProverTranscript, WhirShape};
use rounds::Folded;
use stack::{Placed, Stack};

use super::Challenger;
use super::field::{eq_table, pack, packed_eq_table};
use crate::trace::Trace;

/// The cells, committed.
pub struct Committed<'a> {
    circuit: &'a Circuit,
    whir: Whir,
    stack: Stack<'a>,
    /// The cells in each part of the first fold, which is a column of the codeword.
    part: usize,
    twiddles: Twiddles,
    codeword: Codeword,
}

impl<'a> Committed<'a> {
    pub fn new(circuit: &'a Circuit, traces: &'a [Trace]) -> Self {
        let (whir, stack) = (circuit.whir(), Stack::new(traces));
        let width = 1 << whir.round_folding_factor(0);
        let part = (1 << whir.num_variables()) / width;
        let heights = whir.round_parameters().iter().map(|round| round.log_folded_domain_size);
        let twiddles = Twiddles::new(heights.fold(whir.final_round_config().log_folded_domain_size, usize::max));
        let shape = Shape {
            width,
            filled: circuit.row_width(&whir),
            length: part,
            height: whir.starting_domain_size() / width,
        };
        let codeword = Codeword::new(shape, &twiddles, |column, start, out| stack.read(column * part + start, out));
        Self { circuit, whir, stack, part, twiddles, codeword }
    }

    pub fn commitment(&self) -> Commitment {
        self.codeword.commitment.clone()
    }

    /// Opens every column at the last coordinates of `point`, and in the next row where constraints read it.
    pub fn open(self, point: &[EF], challenger: &mut Challenger) -> PcsProof<F, EF, Mmcs> {
        // The claims enter the transcript as the verifier will enter them.
        let mut layout = Verifier::<F, EF>::new(&self.stack.shapes, STACKING);
        let (samples, answers): (Vec<_>, Vec<EF>) =
            (0..self.whir.commitment_ood_samples()).map(|_| self.sample(&mut layout, challenger)).unzip();

        let columns: Vec<Vec<Claims>> = self.stack.placed.iter().map(|placed| self.columns(placed, point)).collect();
        let mut evals = vec![None; columns.len()];
        for (placed, claims) in self.stack.placed.iter().zip(&columns) {
            evals[placed.index] =
                Some(OpeningBatch::new(claims[0].values(), claims.get(1).map_or(Vec::new(), Claims::values)));
        }
        let evals: Vec<OpeningBatch<EF>> = evals.into_iter().flatten().collect();
        for (index, (table, evals)) in self.circuit.tables.iter().zip(&evals).enumerate() {
            let request = OpeningBatch::new((0..table.air.columns.len()).collect(), table.air.next_columns());
            let point = Point::new(point[point.len() - table.log_height..].to_vec());
            layout.add_claim_at(index, &request, &point, evals, challenger).expect("there is a value for each column");
        }

        let mut transcript = WhirProverTranscript::<_, F, EF>::new(challenger, WhirShape::new(&self.whir, evals.len()));
        let (folded, first_sumcheck) = transcript.delegate_initial_fold(|challenger| {
            let mut powers = layout.batching_challenge(challenger).powers();
            let mut combined = Combined(Vec::new());
            for claims in columns.into_iter().flatten() {
                let weights = claims.values().iter().zip(&mut powers).map(|(_, power)| power).collect();
                combined.0.push((claims, weights));
            }
            for ((claims, factors), power) in samples.into_iter().zip(powers) {
                combined.0.push((claims, factors.into_iter().map(|factor: EF| factor * power).collect()));
            }
            self.first_fold(&combined, challenger)
        });
        let whir = rounds::prove(&self.whir, &self.twiddles, self.codeword, folded, &mut transcript);
        transcript.finish();
        PcsProof {
            whir: p3_whir::WhirProof { initial_ood_answers: answers, initial_sumcheck: first_sumcheck, ..whir },
            evals,
        }
    }

    /// Answers one out-of-domain sample. Returns the claims on the parts with each one's factor, and the answer.
    fn sample(&self, layout: &mut Verifier<F, EF>, challenger: &mut Challenger) -> ((Claims, Vec<EF>), EF) {
        // The layout draws the point and absorbs the answer in one call, so a copy finds the point first.
        let mut copy = layout.clone();
        copy.add_virtual_eval(EF::ZERO, &mut challenger.clone());
        let constraint = copy.constraint(EF::ONE);
        let [Statements::Eq(samples)] = constraint.statements() else { unreachable!("the samples come first") };
        let (point, _) = samples.iter().last().expect("a sample was just drawn");
        let (leading, rest) = point.as_slice().split_at(self.whir.round_folding_factor(0));

        let claims = Claims::new(&self.stack, self.part, packed_eq_table(rest), (0..1 << leading.len()).collect());
        let factors = eq_table(leading);
        let answer = dot_product(claims.values().into_iter(), factors.iter().copied());
        layout.add_virtual_eval(answer, challenger);
        ((claims, factors), answer)
    }

    /// The claims on one table's columns: in this row, and in the next if it reads any there.
    fn columns(&self, &Placed { index, offset, trace }: &Placed<'_>, point: &[EF]) -> Vec<Claims> {
        let (air, point) = (&self.circuit.tables[index].air, &point[point.len() - trace.log_height..]);
        let claims = |vector, columns: Vec<usize>| {
            let slots = columns.into_iter().map(|column| (offset >> trace.log_height) + column).collect();
            Claims::new(&self.stack, self.part, vector, slots)
        };
        let next = Some(air.next_columns()).filter(|columns| !columns.is_empty()).map(|columns| {
            // Each row's weight moves to the next row, and the last row keeps its own too.
            let mut weights = eq_table(point);
            weights.rotate_right(1);
            let (last, own) = (weights.len() - 1, std::mem::take(&mut weights[0]));
            weights[last] += own;
            claims(pack(&weights), columns)
        });
        [claims(packed_eq_table(point), (0..air.columns.len()).collect())].into_iter().chain(next).collect()
    }

    fn first_fold(&self, combined: &Combined, challenger: &mut Challenger) -> (Folded, SumcheckData<F, EF>) {
        let rounds = self.whir.round_folding_factor(0);
        let shape = SumcheckShape::new(rounds, self.whir.starting_folding_pow_bits(), Basis::Evaluation);
        let mut transcript = ProverTranscript::<_, F, EF>::new(challenger, shape);
        let (mut data, mut matrix, mut challenges) =
            (SumcheckData::default(), combined.matrix(1 << rounds), Vec::new());
        for _ in 0..rounds {
            let (at_zero, leading) = claims::round(&matrix);
            let challenge = data.observe_and_sample(&mut transcript, at_zero, leading);
            matrix = claims::bind(&matrix, challenge);
            challenges.push(challenge);
        }
        transcript.finish();

        let factors = eq_table(&challenges);
        let (cells, weights) =
            (claims::fold_cells(&self.stack, &factors, self.part), combined.fold(&factors, self.part));
        let product = ProductPolynomial::new_packed(VariableOrder::Prefix, Poly::new(cells), Poly::new(weights));
        (Folded { sumcheck: SumcheckProver::new(product, matrix[0][0]), factors }, data)
    }
}
