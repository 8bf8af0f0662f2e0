//! Taking one name out of a circuit, for prover and verifier alike.

use std::sync::Arc;

use conformance_air::bus::{Bus, WhichManifest};
use conformance_air::{Role, Table};
use conformance_circuits::Circuit;

use super::Setting;

/// The one constraint of a public table.
pub const PINNED: &str = "a public row is the verifier's";

/// A table, whatever the setting.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Sponge,
    Text,
    Tail,
    Steps,
    Words,
    Tallies,
    Pieces,
    Alphabet,
}

impl Part {
    pub fn role(self, Setting { scheme, side: bare_or_side }: Setting) -> Role {
        let side = bare_or_side.unwrap_or(WhichManifest::Later);
        match self {
            Self::Sponge => Role::Sponge(scheme.hash, bare_or_side),
            Self::Text => Role::Text(scheme.layout, side),
            Self::Tail => Role::Tail(side),
            Self::Steps => Role::Public(Bus::Step(side)),
            Self::Words => Role::Public(Bus::Word(side)),
            Self::Tallies => Role::Public(Bus::Tally(side)),
            Self::Pieces => Role::Public(Bus::Piece(side)),
            Self::Alphabet => Role::Public(Bus::Alphabet),
        }
    }
}

/// The removal of all constraints or lookups with one name from one table.
#[derive(Clone, Copy, Debug)]
pub struct Cut {
    pub part: Part,
    pub name: &'static str,
    /// Whether the prover may send what it likes in the lookup's place. Merely removing one side of
    /// an exchange leaves the other unanswered, which refuses true statements and false ones alike.
    pub frees: bool,
}

impl Cut {
    /// Makes the cut. A freed lookup becomes a last table on its bus, with no constraints.
    pub fn apply(self, setting: Setting, circuit: &mut Circuit) {
        let table = find(circuit, self.part.role(setting));
        let air = Arc::make_mut(&mut circuit.tables[table].air);
        let bus =
            air.lookups.iter().find(|lookup| lookup.name == self.name).map(|lookup| lookup.bus);
        let stand_in = bus
            .filter(|_| self.frees)
            .map(|bus| circuit.tables[find(circuit, Role::Public(bus))].clone());

        let air = Arc::make_mut(&mut circuit.tables[table].air);
        let before = air.constraints.len() + air.lookups.len();
        air.constraints.retain(|constraint| constraint.name != self.name);
        air.lookups.retain(|lookup| lookup.name != self.name);
        assert!(
            air.constraints.len() + air.lookups.len() < before,
            "{self:?} names nothing in {setting:?}"
        );

        if let Some(mut table) = stand_in {
            Arc::make_mut(&mut table.air).constraints.clear();
            table.known.iter_mut().for_each(|column| column.fill(Default::default()));
            circuit.tables.push(table);
        }
    }

    /// Whether a forger who relies on this cut writes rows of its own into a table.
    pub fn opens(self, setting: Setting, table: &Table) -> bool {
        (self.name == PINNED && table.role == self.part.role(setting))
            || table.air.constraints.is_empty()
    }
}

fn find(circuit: &Circuit, role: Role) -> usize {
    circuit.tables.iter().position(|table| table.role == role).expect("the circuit has the table")
}
