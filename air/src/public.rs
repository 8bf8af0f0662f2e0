//! Tables of messages that the verifier knows: the statement's own, and the alphabet.
//!
//! They are how the statement enters the [lookup sum](crate::bus). Each cell is pinned by
//! `cell - known = 0`, where the verifier evaluates the known column itself, as a periodic column
//! of `p3-air` whose period is the table's height. Only the alphabet's counts are the prover's.

use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;

use p3_field::PrimeCharacteristicRing;

use crate::builder::Builder;
use crate::bus::{Bus, Class, Letter, Message, WhichManifest};
use crate::{Air, F, Input, Lookup, MIN_LOG_HEIGHT, Role, Table};

/// A table that puts each message on its bus with the given count.
///
/// # Panics
///
/// If there is no message.
pub fn table<M: Message<F>>(
    side: WhichManifest,
    messages: impl IntoIterator<Item = (M, F)>,
) -> Table {
    pin(
        M::bus(side),
        messages.into_iter().map(|(message, count)| [message.fields(), vec![count]].concat()),
        true,
    )
}

/// The letters of the alphabet, in the order of its rows.
pub fn letters() -> impl Iterator<Item = (Class, u8)> {
    Class::ALL.into_iter().flat_map(|class| class.range().map(move |value| (class, value)))
}

/// The table that answers each [`Letter`] as often as its last column says. Its spare rows repeat
/// the blank.
pub fn alphabet() -> Table {
    let row = |(class, value)| {
        Letter { class: F::from_u8(class as u8), value: F::from_u8(value) }.fields()
    };
    pin(Bus::Alphabet, letters().map(row), false)
}

fn pin(bus: Bus, rows: impl Iterator<Item = Vec<F>>, counted: bool) -> Table {
    let mut known: Vec<Vec<F>> = Vec::new();
    for row in rows {
        known.resize(row.len(), Vec::new());
        known.iter_mut().zip(row).for_each(|(column, value)| column.push(value));
    }
    let height = known[0].len().next_power_of_two().max(1 << MIN_LOG_HEIGHT);
    known.iter_mut().for_each(|column| column.resize(height, F::ZERO));
    let air = air(bus, known.len() - usize::from(counted), known.len());
    Table { known, ..Table::new(Role::Public(bus), Arc::new(air), height.ilog2() as usize) }
}

/// The engine's lookups cannot read known columns, so cells repeat them.
fn air(bus: Bus, fields: usize, known: usize) -> Air {
    let b = Builder::new([vec!["field"; fields], vec!["count"]].concat());
    for column in 0..known {
        // Stops the prover from writing a statement, or an alphabet, of its own.
        b.assert_zero(
            "a public row is the verifier's",
            b.cell(column) - b.input(Input::Known(column)),
        );
    }
    let cell = |column| b.cell(column).id();
    let name = "a public row is on its bus";
    b.push_lookup(Lookup {
        name,
        bus,
        fields: (0..fields).map(cell).collect(),
        count: cell(fields),
        bounded: false,
    });
    b.finish()
}
