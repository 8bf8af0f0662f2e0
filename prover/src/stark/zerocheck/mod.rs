//! The third step of the protocol: showing that every constraint is zero in every row.
//!
//! Random weights sum each table's constraints into one [`polynomial`] of a row. If that is not
//! zero in some row then, for a random point tau and but for a negligible chance, neither is
//!
//! ```text
//! the sum over the tables and their rows x of eq(tau, x) * polynomial(row x)
//! ```
//!
//! This is HyperPlonk's zerocheck (Chen et al., <https://eprint.iacr.org/2022/1355>),
//! with the messages of `p3_multi_stark::zerocheck`. The lookups' claim about their leaves is also
//! a sum of this form, at a point that tau ends in. So their counts and fields join the polynomial,
//! and one sumcheck shows both. It leaves a claim about each column at one point.

mod cells;
mod polynomial;
mod round;
mod sevenths;
mod table;

use conformance_air::{F, Table};
use conformance_circuits::engine::EF;
use p3_field::PrimeCharacteristicRing;
use p3_multi_stark::rounds::AirDegrees;
use p3_multi_stark::zerocheck::transcript::{
    ZerocheckChallenges, ZerocheckProverTranscript, ZerocheckShape,
};
use p3_sumcheck::generic_degree::{GenericDegreeProof, GenericDegreeShape, ProverTranscript};
use polynomial::Polynomial;
use table::{Term, stored_values};

use super::challenger::Challenger;
use super::lookups::LeafClaim;
use crate::field::{Ext, Trace, Vector, Workspace, eq, parallel};

/// Returns the proof, and the point at whose last coordinates each table must be opened.
pub fn prove<V: Vector>(
    tables: &[Table],
    traces: &[Trace],
    leaves: Option<&LeafClaim>,
    workspace: &mut Workspace,
    challenger: &mut Challenger,
) -> (GenericDegreeProof<F, EF>, Vec<EF>) {
    let degrees = |table: &Table| AirDegrees {
        constraints: table.air.constraint_degree(),
        interactions: table.air.lookup_degree(),
    };
    let degrees: Vec<AirDegrees> = tables.iter().map(degrees).collect();
    let highest = degrees.iter().map(|degrees| degrees.constraints.max(degrees.interactions)).max();
    // The factor eq adds one.
    let degree = 1 + highest.unwrap_or(0);
    let leaf_point = leaves.map_or(&[][..], |leaves| &leaves.point);
    let rounds = tables.iter().map(|table| table.log_height).fold(leaf_point.len(), usize::max);

    let shape = ZerocheckShape::new(&degrees, rounds, leaf_point.len(), 0);
    let mut transcript = ZerocheckProverTranscript::<_, F, EF>::new(challenger, shape);
    let challenges = transcript.challenges(leaf_point);
    let mut terms = terms::<V>(tables, traces, leaves, &challenges, workspace);

    let claimed_sum = leaves.map_or(EF::ZERO, |leaves| challenges.eta * leaves.value);
    let mut proof =
        GenericDegreeProof { claimed_sum, round_polys: Vec::new(), pow_witnesses: Vec::new() };
    let mut point = Vec::new();
    transcript.constraint_sumcheck(|challenger| {
        let shape = GenericDegreeShape::new(rounds, degree, 0);
        let mut sumcheck = ProverTranscript::<_, F, EF>::new(challenger, shape, claimed_sum);
        let mut bound_eq = EF::ONE;
        for (variables, &t) in (1..=rounds).rev().zip(&challenges.tau) {
            let q = |x: EF| terms.iter().map(|term| term.at(variables, x)).sum::<EF>();
            // The verifier derives the value at 1.
            let xs = (0..=degree).filter(|&x| x != 1).map(EF::from_usize);
            let message: Vec<EF> = xs.map(|x| bound_eq * eq(t, x) * q(x)).collect();
            let (challenge, _) = sumcheck.round(&message);
            parallel::for_each(terms.iter_mut(), 1, |term| term.bind(variables, challenge));
            bound_eq *= eq(t, challenge);
            proof.round_polys.push(message);
            point.push(challenge);
        }
        sumcheck.finish();
    });
    transcript.finish();
    (proof, point)
}

/// Each table's term, ready for its first round.
fn terms<'a, V: Vector>(
    tables: &'a [Table],
    traces: &'a [Trace],
    leaves: Option<&LeafClaim>,
    challenges: &'a ZerocheckChallenges<EF>,
    workspace: &'a mut Workspace,
) -> Vec<Term<'a, V>> {
    let weigh = |(index, table)| weigh(index, table, leaves, challenges);
    let polynomials: Vec<Polynomial> = parallel::map(tables.iter().enumerate(), 1, weigh);

    let size = |(table, polynomial): (&Table, &Polynomial)| {
        stored_values(polynomial, table.log_height) / V::LANES
    };
    let sizes: Vec<usize> = tables.iter().zip(&polynomials).map(size).collect();
    let mut room = workspace.take::<Ext<V>>(sizes.iter().sum());
    let rooms =
        sizes.into_iter().map(|size| room.split_off_mut(..size).expect("the room is counted"));

    let term = |((table, trace), (polynomial, room))| {
        Term::new(table, trace, polynomial, &challenges.tau, room)
    };
    parallel::map(tables.iter().zip(traces).zip(polynomials.into_iter().zip(rooms)), 1, term)
}

/// Weighs a table's constraints and lookups as the verifier will.
fn weigh(
    index: usize,
    table: &Table,
    leaves: Option<&LeafClaim>,
    challenges: &ZerocheckChallenges<EF>,
) -> Polynomial {
    let (mut constant, mut weights) = (EF::ZERO, EF::zero_vec(table.air.nodes.len()));
    let powers = challenges.alpha.shifted_powers(challenges.beta.exp_u64(index as u64));
    for (constraint, power) in table.air.constraints.iter().rev().zip(powers) {
        weights[constraint.value] += power;
    }
    if let Some(leaves) = leaves {
        for (lookup, share) in table.air.lookups.iter().zip(&leaves.shares[index]) {
            let weight = challenges.eta * share.weight;
            constant += weight * share.offset;
            weights[lookup.count] += weight;
            for (&field, &factor) in lookup.fields.iter().zip(&leaves.field_factors) {
                weights[field] += weight * factor;
            }
        }
    }
    Polynomial::new(table, constant, weights)
}

/// The bytes of workspace that it takes.
pub fn workspace_bytes(tables: &[Table]) -> usize {
    let values = |table: &Table| {
        // Weights that do not cancel give the polynomial the terms that random ones will.
        let mut weights = EF::zero_vec(table.air.nodes.len());
        let constraints = table.air.constraints.iter().map(|constraint| constraint.value);
        let arbitrary = EF::from_u64(0x9e37_79b9_7f4a_7c15).powers();
        constraints
            .chain(table.air.lookup_nodes())
            .zip(arbitrary)
            .for_each(|(id, weight)| weights[id] += weight);
        stored_values(&Polynomial::new(table, EF::ONE, weights), table.log_height)
    };
    size_of::<EF>() * parallel::map(tables.iter(), 1, values).into_iter().sum::<usize>()
}
