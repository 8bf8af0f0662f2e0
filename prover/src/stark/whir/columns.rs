//! The claims that the zerocheck leaves: each column's multilinear extension at one point.
//!
//! A table of 2^k rows is opened at the point's last k coordinates, so a column's value is its dot
//! product with eq(point, row). A column that constraints read in the next row is opened once more,
//! with each row's weight moved to the row after it. Tables of one height share these weightings.

use std::collections::BTreeMap;

use conformance_air::Table;
use conformance_circuits::engine::EF;
use p3_sumcheck::OpeningBatch;

use super::claims::Weighting;
use super::stack::{Placed, Stack};
use crate::field::{Ext, SplitEq, Vector, inlined, parallel, tabulate};

/// What tells one weighting from another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Kind {
    log_height: usize,
    is_next_row: bool,
}

/// A claim about one column.
struct Claim {
    table: usize,
    kind: Kind,
    slot: usize,
}

pub struct ColumnClaims<V> {
    tables: usize,
    /// In the stack's order, which is the order in which the verifier combines them.
    claims: Vec<Claim>,
    weightings: BTreeMap<Kind, Weighting<V>>,
}

impl<V: Vector> ColumnClaims<V> {
    pub fn new(tables: &[Table], stack: &Stack<'_>, point: &[EF]) -> Self {
        let mut claims = Vec::new();
        for &Placed { index: table, offset, trace } in &stack.placed {
            let (air, log_height) = (&tables[table].air, trace.log_height);
            let claim = |column: usize, is_next_row: bool| {
                let slot = (offset >> log_height) + column;
                Claim { table, kind: Kind { log_height, is_next_row }, slot }
            };
            claims.extend((0..air.columns.len()).map(|column| claim(column, false)));
            claims.extend(air.next_columns().into_iter().map(|column| claim(column, true)));
        }

        let mut slots = BTreeMap::<Kind, Vec<usize>>::new();
        claims.iter().for_each(|claim| slots.entry(claim.kind).or_default().push(claim.slot));
        let weighting = |(kind, slots): (Kind, Vec<usize>)| {
            let eq = SplitEq::new(&point[point.len() - kind.log_height..], 64).table();
            let weights = if kind.is_next_row { moved_to_next_row(&eq) } else { eq };
            (kind, Weighting::new(stack, weights, slots.into_iter()))
        };
        let weightings = parallel::map(slots.into_iter(), 1, weighting).into_iter().collect();
        Self { tables: tables.len(), claims, weightings }
    }

    /// The claimed values of each table, in the circuit's order.
    pub fn values(&self) -> Vec<OpeningBatch<EF>> {
        let mut values = vec![[Vec::new(), Vec::new()]; self.tables];
        for &Claim { table, kind, slot } in &self.claims {
            values[table][usize::from(kind.is_next_row)].push(self.weightings[&kind].dot(slot));
        }
        values
            .into_iter()
            .map(|[this_row, next_row]| OpeningBatch::new(this_row, next_row))
            .collect()
    }

    /// Gives each claim the next of `factors`.
    pub fn combine(mut self, factors: impl Iterator<Item = EF>) -> Vec<Weighting<V>> {
        for (Claim { kind, slot, .. }, factor) in self.claims.into_iter().zip(factors) {
            self.weightings.entry(kind).and_modify(|weighting| weighting.claim(slot, factor));
        }
        self.weightings.into_values().collect()
    }
}

/// Moves each row's weight to the next row. The last row is its own next, and so keeps its own too.
fn moved_to_next_row<V: Vector>(weights: &[Ext<V>]) -> Vec<Ext<V>> {
    let moved = inlined!(|index: usize| {
        let before = index.checked_sub(1).map_or(Ext::zero(), |before| weights[before]);
        let mut moved = weights[index];
        for (moved, before) in moved.0.iter_mut().zip(before.0) {
            moved.lanes_mut().copy_within(..V::LANES - 1, 1);
            moved.lanes_mut()[0] = before.lanes()[V::LANES - 1];
        }
        moved
    });
    let mut moved: Vec<Ext<V>> = tabulate::<V, _>(weights.len(), moved);
    let last = weights.len() - 1;
    for (moved, own) in moved[last].0.iter_mut().zip(weights[last].0) {
        moved.lanes_mut()[V::LANES - 1] += own.lanes()[V::LANES - 1];
    }
    moved
}
