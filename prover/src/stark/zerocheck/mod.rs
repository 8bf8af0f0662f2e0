//! The zerocheck: one sumcheck shows that every constraint is zero in every row, and that the lookups' claim holds.

mod batch;
mod round;
mod table;

use batch::Batch;
use conformance_air::{F, Table};
use conformance_circuits::engine::EF;
use p3_field::PrimeCharacteristicRing;
use p3_multi_stark::rounds::AirDegrees;
use p3_multi_stark::zerocheck::transcript::{ZerocheckChallenges, ZerocheckProverTranscript, ZerocheckShape};
use p3_sumcheck::generic_degree::{GenericDegreeProof, GenericDegreeShape, ProverTranscript};
use rayon::prelude::*;
use table::Part;

use super::Challenger;
use super::field::eq;
use super::lookups::Link;
use crate::trace::Trace;

/// Returns the proof, and the point at whose last coordinates each table must be opened.
pub fn prove(
    tables: &[&Table],
    traces: &[Trace],
    link: Option<&Link>,
    challenger: &mut Challenger,
) -> (GenericDegreeProof<F, EF>, Vec<EF>) {
    let degrees = |table: &&Table| AirDegrees {
        constraints: table.air.constraint_degree(),
        interactions: table.air.lookup_degree(),
    };
    let degrees: Vec<AirDegrees> = tables.iter().map(degrees).collect();
    let degree = 1 + degrees.iter().map(|degrees| degrees.constraints.max(degrees.interactions)).max().unwrap_or(0);
    let lookup_point = link.map_or(&[][..], |link| &link.point);
    let rounds = tables.iter().map(|table| table.log_height).fold(lookup_point.len(), usize::max);

    let shape = ZerocheckShape::new(&degrees, rounds, lookup_point.len(), 0);
    let mut transcript = ZerocheckProverTranscript::<_, F, EF>::new(challenger, shape);
    let challenges = transcript.challenges(lookup_point);
    let part =
        |(index, (table, trace))| Part::new(table, trace, batch(index, table, link, &challenges), &challenges.tau);
    let mut parts: Vec<Part<'_>> = tables.par_iter().copied().zip(traces).enumerate().map(part).collect();

    let claimed_sum = link.map_or(EF::ZERO, |link| challenges.eta * link.claim);
    let mut proof = GenericDegreeProof { claimed_sum, round_polys: Vec::new(), pow_witnesses: Vec::new() };
    let mut point = Vec::new();
    transcript.constraint_sumcheck(|challenger| {
        let mut sumcheck =
            ProverTranscript::<_, F, EF>::new(challenger, GenericDegreeShape::new(rounds, degree, 0), claimed_sum);
        let mut bound = EF::ONE;
        for (variables, &t) in (1..=rounds).rev().zip(&challenges.tau) {
            let at = |x: EF| bound * eq(t, x) * parts.iter().map(|part| part.at(variables, x)).sum::<EF>();
            // The verifier derives the value at 1.
            let message: Vec<EF> = (0..=degree).filter(|&x| x != 1).map(EF::from_usize).map(at).collect();
            let (challenge, _) = sumcheck.round(&message);
            parts.par_iter_mut().for_each(|part| part.bind(variables, challenge));
            bound *= eq(t, challenge);
            proof.round_polys.push(message);
            point.push(challenge);
        }
        sumcheck.finish();
    });
    transcript.finish();
    (proof, point)
}

/// Weighs a table's constraints and lookups as the verifier will.
fn batch(index: usize, table: &Table, link: Option<&Link>, challenges: &ZerocheckChallenges<EF>) -> Batch {
    let (mut constant, mut weights) = (EF::ZERO, EF::zero_vec(table.air.nodes.len()));
    let powers = challenges.alpha.shifted_powers(challenges.beta.exp_u64(index as u64));
    table.air.constraints.iter().rev().zip(powers).for_each(|(constraint, power)| weights[constraint.value] += power);
    if let Some(link) = link {
        for (lookup, share) in table.air.lookups.iter().zip(&link.shares[index]) {
            let weight = challenges.eta * share.weight;
            constant += weight * share.offset;
            weights[lookup.count] += weight;
            lookup
                .fields
                .iter()
                .zip(&link.field_factors)
                .for_each(|(&field, &factor)| weights[field] += weight * factor);
        }
    }
    Batch::new(table, constant, weights)
}
