//! WHIR's rounds after the first fold. Each commits to the folded polynomial and ties it to the codeword before.

use conformance_air::F;
use conformance_circuits::engine::{EF, Mmcs, Whir};
use p3_field::{BasedVectorSpace, PrimeCharacteristicRing, TwoAdicField, dot_product};
use p3_multilinear_util::point::Point;
use p3_sumcheck::SumcheckData;
use p3_sumcheck::constraints::statement::EqStatement;
use p3_sumcheck::constraints::{Constraint, Statements};
use p3_sumcheck::strategy::SumcheckProver;
use p3_whir::transcript::WhirProverTranscript;
use p3_whir::{QueryOpenings, SharedProofOpening, WhirProof, WhirRoundProof};

use super::codeword::{Codeword, Paths, Shape};
use super::ntt::Twiddles;
use super::queries;
use crate::stark::Challenger;
use crate::stark::field::eq_table;

/// The coordinates of an extension field element. Each is a column of a codeword.
const DEGREE: usize = <EF as BasedVectorSpace<F>>::DIMENSION;

/// A polynomial after a fold.
pub struct Folded {
    pub sumcheck: SumcheckProver<F, EF>,
    /// What each part was multiplied by.
    pub factors: Vec<EF>,
}

/// The proof, without what comes before the first of these rounds.
pub fn prove(
    whir: &Whir,
    twiddles: &Twiddles,
    mut codeword: Codeword,
    Folded { mut sumcheck, mut factors }: Folded,
    transcript: &mut WhirProverTranscript<'_, Challenger, F, EF>,
) -> WhirProof<F, EF, Mmcs> {
    let mut rounds = Vec::new();
    for (index, round) in whir.round_parameters().iter().enumerate() {
        let (variables, fold) = (round.num_variables, whir.round_folding_factor(index + 1));
        let next = commit(sumcheck.evals().as_slice(), fold, round.log_inv_rate, twiddles);
        let commitment = next.commitment.clone();
        transcript.commitment(commitment.clone());

        let (mut samples, mut ood_answers) = (EqStatement::initialize(variables), Vec::new());
        for _ in 0..round.ood_samples {
            let point = Point::expand_from_univariate(transcript.ood_point(), variables);
            let answer = sumcheck.eval(&point);
            transcript.ood_answer(answer);
            samples.add_evaluated_constraint(point, answer);
            ood_answers.push(answer);
        }

        let (pow_witness, rows) = (transcript.query_pow(index), transcript.query_indices(index));
        let openings = open(&std::mem::replace(&mut codeword, next), &rows, index);
        let folded = |at: usize| -> EF {
            match &openings {
                QueryOpenings::Base(opening) => dot_product(factors.iter().copied(), opening.rows[at].iter().copied()),
                QueryOpenings::Extension(opening) => {
                    dot_product(factors.iter().copied(), opening.rows[at].iter().copied())
                }
            }
        };

        // The standing claim has power 0 of the batching challenge, the samples the next powers, and the queries the rest.
        let (gamma, generator) = (transcript.round_batching(), F::two_adic_generator(round.log_folded_domain_size));
        let points = rows.iter().map(|&row| generator.exp_u64(row as u64));
        let queries: Vec<(F, EF)> = points.zip(gamma.powers().skip(1 + round.ood_samples)).collect();
        let sum = queries.iter().enumerate().map(|(at, &(_, power))| power * folded(at)).sum();
        sumcheck.accumulate_claim(&queries::weights(&queries, 1 << variables), sum);
        let constraint = Constraint::new_with_existing_claim(gamma, variables, vec![Statements::Eq(samples)]);
        let mut data = SumcheckData::default();
        let challenges = transcript.delegate_round_fold(|challenger| {
            sumcheck.compute_sumcheck_polynomials(&mut data, challenger, fold, round.folding_pow_bits, Some(constraint))
        });
        factors = eq_table(challenges.as_slice());
        rounds.push(WhirRoundProof {
            commitment: Some(commitment),
            ood_answers,
            pow_witness,
            openings,
            sumcheck: data,
        });
    }

    let (last, final_poly) = (rounds.len(), sumcheck.evals());
    transcript.final_poly(final_poly.as_slice());
    let final_pow_witness = transcript.query_pow(last);
    let final_openings = open(&codeword, &transcript.query_indices(last), last);
    let final_sumcheck = transcript.delegate_final_fold(|challenger| {
        let (mut data, rounds, pow_bits) =
            (SumcheckData::default(), whir.final_sumcheck_rounds(), whir.final_folding_pow_bits());
        let _ = sumcheck.compute_sumcheck_polynomials(&mut data, challenger, rounds, pow_bits, None);
        data
    });
    WhirProof {
        initial_ood_answers: Vec::new(),
        initial_sumcheck: SumcheckData::default(),
        rounds,
        final_poly: Some(final_poly),
        final_pow_witness,
        final_openings,
        final_sumcheck,
    }
}

fn commit(values: &[EF], fold: usize, log_inv_rate: usize, twiddles: &Twiddles) -> Codeword {
    let (width, length) = (DEGREE << fold, values.len() >> fold);
    Codeword::new(
        Shape { width, filled: width, length, height: length << log_inv_rate },
        twiddles,
        |column, start, out| {
            let values = &values[column / DEGREE * length + start..];
            out.iter_mut()
                .zip(values)
                .for_each(|(out, value)| *out = value.as_basis_coefficients_slice()[column % DEGREE]);
        },
    )
}

/// The first round's codeword is of the cells, and the others' are of extension field elements.
fn open(codeword: &Codeword, rows: &[usize], round: usize) -> QueryOpenings<F, EF, Paths> {
    let (rows, proof) = codeword.open(rows);
    if round == 0 {
        return QueryOpenings::Base(SharedProofOpening { rows, proof });
    }
    QueryOpenings::Extension(SharedProofOpening {
        rows: rows.into_iter().map(EF::reconstitute_from_base).collect(),
        proof,
    })
}
