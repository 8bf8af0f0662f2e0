//! WHIR's rounds after the first fold: the paper's main loop, in the order of `p3_whir`'s prover.
//!
//! A round commits to the folded polynomial, and answers out-of-domain samples of it. It then
//! opens rows of the codeword before, from which the verifier computes values of that polynomial.
//! The samples and the rows are new claims. They join the standing one with powers of a random
//! challenge, and a sumcheck on the result folds the polynomial again.

use std::sync::Arc;

use conformance_air::F;
use conformance_circuits::engine::{EF, Mmcs, Whir};
use p3_field::{BasedVectorSpace, PrimeCharacteristicRing, TwoAdicField};
use p3_multilinear_util::point::Point;
use p3_multilinear_util::poly::Poly;
use p3_sumcheck::SumcheckData;
use p3_whir::transcript::WhirProverTranscript;
use p3_whir::{QueryOpenings, SharedProofOpening, WhirProof, WhirRoundProof};

use super::codeword::{Codeword, Shape};
use super::product::{Product, Quadratic};
use super::queries;
use super::tree::Paths;
use crate::field::{Ext, Vector, Workspace, unpack};
use crate::stark::challenger::Challenger;

/// The coefficients of an extension field element. Each has a column of its own in a codeword.
const DEGREE: usize = <EF as BasedVectorSpace<F>>::DIMENSION;

/// The proof, without what comes before the first of these rounds.
pub fn prove<V: Vector>(
    whir: &Whir,
    mut codeword: Codeword<'_, V>,
    mut product: Product<V>,
    transcript: &mut WhirProverTranscript<'_, Challenger, F, EF>,
) -> WhirProof<F, EF, Mmcs> {
    let mut rounds = Vec::new();
    for (index, round) in whir.round_parameters().iter().enumerate() {
        let next = commit(shape(whir, index), product.values.clone());
        let commitment = next.commitment();
        transcript.commitment(commitment.clone());

        let (mut samples, mut ood_answers) = (Vec::new(), Vec::new());
        for _ in 0..round.ood_samples {
            let point = Point::expand_from_univariate(transcript.ood_point(), round.num_variables);
            let answer = product.evaluate(point.as_slice());
            transcript.ood_answer(answer);
            samples.push(point);
            ood_answers.push(answer);
        }

        let pow_witness = transcript.query_pow(index);
        let rows = transcript.query_indices(index);
        let openings = open(std::mem::replace(&mut codeword, next), &rows, index);

        // The standing claim has power 0, the samples the next powers, and the queries the rest.
        let mut powers = transcript.round_batching().powers().skip(1);
        for (point, power) in samples.iter().zip(&mut powers) {
            product.add_claim(point.as_slice(), power);
        }
        let generator = F::two_adic_generator(round.log_folded_domain_size);
        let points = rows.iter().map(|&row| generator.exp_u64(row as u64));
        queries::add_weights(&mut product.weights, &points.zip(powers).collect::<Vec<_>>());

        let variables = whir.round_folding_factor(index + 1);
        let fold = |challenger: &mut Challenger| {
            product.fold(variables, round.folding_pow_bits, challenger).0
        };
        let sumcheck = transcript.delegate_round_fold(fold);
        rounds.push(WhirRoundProof {
            commitment: Some(commitment),
            ood_answers,
            pow_witness,
            openings,
            sumcheck,
        });
    }

    // What is left is small enough to send whole.
    let (last, final_poly) = (rounds.len(), Poly::new(unpack(&product.values)));
    transcript.final_poly(final_poly.as_slice());
    let final_pow_witness = transcript.query_pow(last);
    let final_openings = open(codeword, &transcript.query_indices(last), last);
    let (variables, pow_bits) = (whir.final_sumcheck_rounds(), whir.final_folding_pow_bits());
    let fold =
        |challenger: &mut Challenger| product.to_scalars().fold(variables, pow_bits, challenger).0;
    WhirProof {
        initial_ood_answers: Vec::new(),
        initial_sumcheck: SumcheckData::default(),
        rounds,
        final_poly: Some(final_poly),
        final_pow_witness,
        final_openings,
        final_sumcheck: transcript.delegate_final_fold(fold),
    }
}

/// The codeword that a round commits to: a column for each coefficient of each part of its fold.
pub fn shape(whir: &Whir, index: usize) -> Shape {
    let round = &whir.round_parameters()[index];
    let fold = whir.round_folding_factor(index + 1);
    let (width, length) = (DEGREE << fold, 1 << (round.num_variables - fold));
    Shape { width, filled: width, length, height: length << round.log_inv_rate }
}

fn commit<'a, V: Vector>(shape: Shape, values: Arc<Vec<Ext<V>>>) -> Codeword<'a, V> {
    let read_column = move |column: usize, out: &mut [V]| {
        let part = &values[column / DEGREE * out.len()..];
        out.iter_mut().zip(part).for_each(|(out, value)| *out = value.0[column % DEGREE]);
    };
    Codeword::new(shape, Box::new(read_column), &mut Workspace::new(shape.workspace_bytes()))
}

/// The first round's codeword is of the cells, and the others' are of extension field elements.
fn open<V: Vector>(
    codeword: Codeword<'_, V>,
    rows: &[usize],
    round: usize,
) -> QueryOpenings<F, EF, Paths> {
    let (rows, proof) = codeword.open(rows);
    if round == 0 {
        return QueryOpenings::Base(SharedProofOpening { rows, proof });
    }
    let rows = rows.into_iter().map(EF::reconstitute_from_base).collect();
    QueryOpenings::Extension(SharedProofOpening { rows, proof })
}
