//! The second step of the protocol: showing that the buses balance.
//!
//! This is LogUp with GKR (Papini and Haböck, <https://eprint.iacr.org/2023/1284>), with the
//! messages of `p3_multi_stark::lookup`. The counts of equal messages sum to zero just when, for
//! random challenges and but for a negligible chance,
//!
//! ```text
//! the sum over all rows and lookups of count / fingerprint(bus, message) = 0
//! ```
//!
//! Those fractions are the [`leaves`] of a circuit whose [`layers`] add them in pairs. [`gkr`]
//! reduces its output to a claim about the leaves, which the zerocheck then ties to the cells.

mod bottom;
mod gkr;
mod layers;
mod leaves;
mod sumcheck;

use conformance_air::{F, Table};
use conformance_circuits::engine::EF;
use layers::GATE_WIDTH;
use leaves::{Leaves, LookupTable, derived_cells};
use p3_field::PrimeCharacteristicRing;
use p3_lookup::Challenges;
use p3_multi_stark::fractional_gkr::FractionGkrProof;
use p3_multi_stark::lookup::LookupPlan;
use p3_multi_stark::lookup::transcript::{
    LookupInstanceShape, LookupProverTranscript, LookupShape,
};

use super::challenger::Challenger;
use crate::field::{Ext, Trace, Vector, Workspace, eq, parallel};

/// The fractions do not sum to zero, so the tables contradict each other.
#[derive(Clone, Copy, Debug)]
pub struct Unbalanced;

/// What the zerocheck must still show: that the leaves are the ones that the cells give.
pub struct LeafClaim {
    /// The point at which the leaves are claimed.
    pub point: Vec<EF>,
    /// Their numerator + theta (denominator - 1) there, to which the padding adds nothing.
    pub value: EF,
    /// For each table, each lookup's share of that value.
    pub shares: Vec<Vec<Share>>,
    /// What a lookup's fields are multiplied by, beside its weight.
    pub field_factors: Vec<EF>,
}

/// A lookup adds `weight * (count + offset + the sum of its fields times their factors)`.
#[derive(Clone, Copy)]
pub struct Share {
    pub weight: EF,
    pub offset: EF,
}

/// Where the engine puts each table's leaves, or `None` if no table has a lookup.
pub fn shape(tables: &[&Table], log_heights: &[usize]) -> Option<LookupShape> {
    if tables.iter().all(|table| table.air.lookups.is_empty()) {
        return None;
    }
    let plan = LookupPlan::build::<EF, _>(tables, log_heights).ok().flatten();
    Some(LookupShape::new(
        &plan.expect("there are lookups, and far fewer than the field has elements"),
    ))
}

/// The bytes of workspace that it takes: the derived columns, and a value for each leaf.
pub fn workspace_bytes(tables: &[Table]) -> usize {
    let leaves: usize =
        tables.iter().map(|table| table.air.lookups.len() << table.log_height).sum();
    let derived: usize = tables.iter().map(derived_cells).sum();
    size_of::<F>() * derived + size_of::<EF>() * leaves.next_power_of_two()
}

pub fn prove<V: Vector>(
    tables: &[Table],
    traces: &[Trace],
    shape: &LookupShape,
    workspace: &mut Workspace,
    challenger: &mut Challenger,
) -> Result<(FractionGkrProof<EF>, LeafClaim), Unbalanced> {
    let mut transcript = LookupProverTranscript::<_, F, EF>::new(challenger, shape);
    let (alpha, beta) = transcript.fingerprint_challenges();
    let prefixes = Challenges::new(alpha, beta, shape.max_width, shape.num_buses).bus_prefix;
    let factors: Vec<EF> = beta.powers().take(shape.max_width).map(|power| -power).collect();

    let mut room = workspace.take::<V>(workspace_bytes(tables) / size_of::<V>());
    let mut take = |table: &Table| room.split_off_mut(..derived_cells(table) / V::LANES);
    let rooms: Vec<&mut [V]> =
        tables.iter().map(|table| take(table).expect("the room is counted")).collect();
    let derive = |((table, trace), room)| LookupTable::new(table, trace, room);
    let lookup_tables = parallel::map(tables.iter().zip(traces).zip(rooms), 1, derive);

    let mut leaves = Leaves::default();
    for &LookupInstanceShape { air_index, ref bus_ids, .. } in &shape.instances {
        for (lookup, &bus) in tables[air_index].air.lookups.iter().zip(bus_ids) {
            leaves.push(&lookup_tables[air_index], lookup, prefixes[bus], &factors);
        }
    }
    let gates = bytemuck::cast_slice_mut::<V, [Ext<V>; GATE_WIDTH]>(room);
    let reduced = transcript
        .reduction(|challenger| gkr::prove(&leaves, shape.num_variables, gates, challenger));
    let theta = transcript.link_challenge();
    transcript.finish();
    let (proof, output) = reduced?;

    let point = output.point.as_slice().to_vec();
    let mut shares = vec![Vec::new(); tables.len()];
    for LookupInstanceShape { air_index, num_variables, base_offset, bus_ids } in &shape.instances {
        // The leading coordinates choose a lookup, and the others a row.
        let leading = &point[..point.len() - num_variables];
        let share = |(index, &bus): (usize, &usize)| Share {
            weight: eq_with_index(leading, index),
            offset: theta * (prefixes[bus] - EF::ONE),
        };
        shares[*air_index] = (base_offset >> num_variables..).zip(bus_ids).map(share).collect();
    }
    let value = output.numerator + theta * (output.denominator - EF::ONE);
    let field_factors = factors.into_iter().map(|factor| theta * factor).collect();
    Ok((proof, LeafClaim { point, value, shares, field_factors }))
}

/// eq between a point and the bits of an index.
fn eq_with_index(point: &[EF], index: usize) -> EF {
    let factor =
        |(bit, &coordinate): (usize, &EF)| eq(coordinate, EF::from_usize(index >> bit & 1));
    point.iter().rev().enumerate().map(factor).product()
}
