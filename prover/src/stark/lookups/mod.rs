//! The lookup argument: each message of each row is a fraction, and a GKR circuit shows that they sum to zero.

mod gkr;

use conformance_air::{F, Table};
use conformance_circuits::engine::EF;
use gkr::Leaves;
use p3_field::PrimeCharacteristicRing;
use p3_lookup::Challenges;
use p3_multi_stark::fractional_gkr::FractionGkrProof;
use p3_multi_stark::lookup::LookupPlan;
use p3_multi_stark::lookup::transcript::{LookupInstanceShape, LookupProverTranscript, LookupShape};
use rayon::prelude::*;

use super::Challenger;
use super::field::{EP, Factor, LANES, P, eq};
use super::tile::{Plan, TILE, constants};
use crate::ProveError;
use crate::trace::{Trace, pieces};

/// What the zerocheck must still show: that the fractions are the ones that the cells give.
pub struct Link {
    /// The point at which the GKR circuit's leaves are claimed.
    pub point: Vec<EF>,
    /// The claim.
    pub claim: EF,
    /// For each table, each lookup's share of it.
    pub shares: Vec<Vec<Share>>,
    /// What a lookup's fields are multiplied by, beside its weight.
    pub field_factors: Vec<EF>,
}

/// A lookup adds `weight * (count + offset + the sum of its fields times their factors)` to the claim.
#[derive(Clone, Copy)]
pub struct Share {
    pub weight: EF,
    pub offset: EF,
}

/// `None` if no table has a lookup.
pub fn prove(
    tables: &[&Table],
    traces: &[Trace],
    challenger: &mut Challenger,
) -> Result<Option<(FractionGkrProof<EF>, Link)>, ProveError> {
    if tables.iter().all(|table| table.air.lookups.is_empty()) {
        return Ok(None);
    }
    let log_heights: Vec<usize> = tables.iter().map(|table| table.log_height).collect();
    let plan = LookupPlan::build::<EF, _>(tables, &log_heights).ok().flatten();
    let shape = LookupShape::new(&plan.expect("there are lookups, and far fewer than the field has elements"));
    let mut transcript = LookupProverTranscript::<_, F, EF>::new(challenger, &shape);
    let (alpha, beta) = transcript.fingerprint_challenges();
    let prefixes = Challenges::new(alpha, beta, shape.max_width, shape.num_buses).bus_prefix;
    let factors: Vec<EF> = beta.powers().take(shape.max_width).map(|power| -power).collect();

    let vectors = |instance: &LookupInstanceShape| (instance.bus_ids.len() << instance.num_variables) / LANES;
    let mut leaves = Leaves::new(shape.num_variables, shape.instances.iter().map(vectors).sum());
    for instance in &shape.instances {
        let range = instance.base_offset / LANES..instance.base_offset / LANES + vectors(instance);
        let prefixes: Vec<EF> = instance.bus_ids.iter().map(|&bus| prefixes[bus]).collect();
        let out = (&mut leaves.numerators[range.clone()], &mut leaves.denominators[range]);
        fractions(tables[instance.air_index], &traces[instance.air_index], &prefixes, &factors, out);
    }
    let reduced = transcript.reduction(|challenger| gkr::prove(leaves, challenger));
    let theta = transcript.link_challenge();
    transcript.finish();
    let (proof, output) = reduced?;

    let point = output.point.as_slice().to_vec();
    let mut shares = vec![Vec::new(); tables.len()];
    for LookupInstanceShape { air_index, num_variables, base_offset, bus_ids } in &shape.instances {
        let leading = &point[..point.len() - num_variables];
        let share = |(block, &bus): (usize, &usize)| Share {
            weight: leading.iter().rev().enumerate().map(|(bit, &x)| eq(x, EF::from_usize(block >> bit & 1))).product(),
            offset: theta * (prefixes[bus] - EF::ONE),
        };
        shares[*air_index] = (base_offset >> num_variables..).zip(bus_ids).map(share).collect();
    }
    let claim = output.numerator + theta * (output.denominator - EF::ONE);
    let field_factors = factors.into_iter().map(|factor| theta * factor).collect();
    Ok(Some((proof, Link { point, claim, shares, field_factors })))
}

/// Writes one table's fractions, a lookup after a lookup.
fn fractions(table: &Table, trace: &Trace, prefixes: &[EF], factors: &[EF], out: (&mut [P], &mut [EP])) {
    /// The vectors of rows in one task.
    const RUN: usize = 16 * TILE;
    let (air, constants) = (&table.air, constants(table));
    let plan = Plan::new(table, trace, air.lookup_nodes());
    let denominator = |(fields, &prefix): (&Vec<usize>, &EF)| -> (EP, Vec<(EP, usize)>) {
        let (fixed, varying): (Vec<_>, Vec<_>) = fields.iter().zip(factors).partition(|&(&id, _)| air.degrees[id] == 0);
        let fixed: EF = fixed.into_iter().map(|(&id, &factor)| factor * constants[id]).sum();
        ((prefix + fixed).into(), varying.into_iter().map(|(&id, &factor)| (factor.into(), plan.slot(id))).collect())
    };
    let forms: Vec<_> = air.lookups.iter().map(|lookup| &lookup.fields).zip(prefixes).map(denominator).collect();

    let height = (1 << table.log_height) / LANES;
    let runs = pieces(out.0, height, RUN).into_par_iter().zip(pieces(out.1, height, RUN)).enumerate();
    runs.for_each_init(
        || plan.values(),
        |values, (run, (mut numerators, mut denominators))| {
            let length = RUN.min(height);
            for start in (0..length).step_by(TILE) {
                plan.run(RUN * run + start, values);
                for (index, (lookup, (fixed, terms))) in air.lookups.iter().zip(&forms).enumerate() {
                    for at in 0..TILE.min(length) {
                        numerators[index][start + at] = values[plan.slot(lookup.count)][at];
                        denominators[index][start + at] =
                            P::dot_onto(*fixed, terms.len(), |term| (terms[term].0, values[terms[term].1][at]));
                    }
                }
            }
        },
    );
}
