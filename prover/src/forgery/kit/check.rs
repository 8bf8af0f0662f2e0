//! Judging traces: directly, which says what is wrong, and through the engine, which is what
//! counts.

use std::collections::{BTreeMap, BTreeSet};

use conformance_air::bus::Bus;
use conformance_air::{F, Input, Table};
use conformance_circuits::Circuit;
use p3_field::PrimeCharacteristicRing;

use super::cheat::{prove_hiding_lookups, prove_regardless};
use crate::trace::Trace;

/// A bus and some fields.
pub type Message = (Bus, Vec<F>);

/// Whether the verifier accepts a proof of the traces. The prover's own checks play no part.
pub fn is_accepted(circuit: &Circuit, traces: &[Trace]) -> bool {
    let Err(refusal) = circuit.verify(prove_regardless(circuit, traces)) else { return true };
    if !refusal.to_string().starts_with("lookup:") {
        return false;
    }
    // The verifier saw that the buses do not balance, so a forger would hide that and try again.
    let Err(refusal) = circuit.verify(prove_hiding_lookups(circuit, traces)) else { return true };
    assert!(
        refusal.to_string().starts_with("zerocheck:"),
        "the forger slipped before the last check: {refusal}"
    );
    false
}

/// One row, evaluated.
pub struct Row<'a> {
    table: &'a Table,
    values: Vec<F>,
}

impl<'a> Row<'a> {
    pub fn new(table: &'a Table, trace: &Trace, row: usize) -> Self {
        let last = (1 << table.log_height) - 1;
        let values = table.air.evaluate(|input| match input {
            Input::Constant(value) => value,
            Input::Public(index) => table.public[index],
            Input::Cell(column) => trace.column(column)[row],
            Input::Next(column) => trace.column(column)[last.min(row + 1)],
            Input::Known(column) => table.known[column][row],
            Input::First => F::from_bool(row == 0),
            Input::Last => F::from_bool(row == last),
        });
        Self { table, values }
    }

    /// The constraints that it breaks.
    pub fn broken(self) -> impl Iterator<Item = &'static str> {
        let constraints = self.table.air.constraints.iter();
        constraints
            .filter(move |constraint| self.values[constraint.value] != F::ZERO)
            .map(|constraint| constraint.name)
    }

    /// Each lookup's name, message and count.
    pub fn lookups(self) -> impl Iterator<Item = (&'static str, Message, F)> {
        self.table.air.lookups.iter().map(move |lookup| {
            let fields = lookup.fields.iter().map(|&id| self.values[id]).collect();
            (lookup.name, (lookup.bus, fields), self.values[lookup.count])
        })
    }
}

fn rows<'a>(circuit: &'a Circuit, traces: &'a [Trace]) -> impl Iterator<Item = Row<'a>> {
    let tables = circuit.tables.iter().zip(traces);
    tables.flat_map(|(table, trace)| {
        (0..1 << table.log_height).map(|row| Row::new(table, trace, row))
    })
}

/// The total count of each message, where that is not zero.
pub fn net(counts: impl IntoIterator<Item = (Message, F)>) -> BTreeMap<Message, F> {
    let mut totals: BTreeMap<Message, F> = BTreeMap::new();
    for (message, count) in counts {
        *totals.entry(message).or_default() += count;
    }
    totals.retain(|_, total| *total != F::ZERO);
    totals
}

/// What the traces leave on the buses.
pub fn leftovers(circuit: &Circuit, traces: &[Trace]) -> BTreeMap<Message, F> {
    net(rows(circuit, traces).flat_map(Row::lookups).map(|(_, message, count)| (message, count)))
}

/// The constraints that the traces break, and the buses that they leave unbalanced.
pub fn faults(circuit: &Circuit, traces: &[Trace]) -> BTreeSet<&'static str> {
    let buses = leftovers(circuit, traces).into_keys().map(|(bus, _)| bus.name());
    rows(circuit, traces).flat_map(Row::broken).chain(buses).collect()
}
