//! All that follows from a draft: the hashed words, the sponge, the root, and the counts that
//! answer lookups.

use std::collections::BTreeMap;
use std::iter::once;

use conformance_air::bus::{Bus, WhichManifest};
use conformance_air::{F, Role, Table};
use conformance_circuits::{Circuit, Since, SpongeStates, Statement};
use conformance_hemera::sponge::digest;
use p3_field::PrimeCharacteristicRing;

use super::check::{Message, Row, leftovers};
use super::sponge::Sponge;
use super::{Cut, Draft, FORMAT, Setting, sheet, truth};
use crate::trace::Trace;

/// A statement and its witness.
pub struct Attempt {
    setting: Setting,
    /// The cut that the forger hopes for.
    cut: Option<Cut>,
    /// The manifests, the later first.
    drafts: Vec<Draft>,
    chains: Vec<SpongeStates>,
    sponges: Vec<Trace>,
    /// The bytes that each sponge absorbed.
    messages: Vec<Vec<u8>>,
}

impl Attempt {
    /// Hashes the words that the draft's tables put on the bus once `cut` is made.
    pub fn new(draft: &Draft, cut: Option<Cut>) -> Self {
        let (setting, mut drafts) = (draft.setting, vec![draft.clone()]);
        if setting.side == Some(WhichManifest::Earlier) {
            drafts.insert(
                0,
                Draft::new(
                    Setting { scheme: setting.other_scheme(), side: Some(WhichManifest::Later) },
                    0,
                ),
            );
            drafts[0].spell(&draft.successor);
        }
        let chains =
            drafts.iter().map(|draft| SpongeStates::blank(draft.claim.length as usize)).collect();
        let mut attempt =
            Self { setting, cut, drafts, chains, sponges: Vec::new(), messages: Vec::new() };

        let mut circuit = Circuit::new(FORMAT, &attempt.statement(), &attempt.chains).unwrap();
        cut.filter(|cut| !cut.frees && setting.side.is_some())
            .inspect(|cut| cut.apply(setting, &mut circuit));
        let unhashed = leftovers(&circuit, &attempt.unsettled(&circuit));
        let sponges = circuit.tables.iter().filter(|table| matches!(table.role, Role::Sponge(..)));
        for ((draft, chain), table) in
            attempt.drafts.iter_mut().zip(&mut attempt.chains).zip(sponges)
        {
            let word = |index| {
                unhashed.get(&(Bus::Word(draft.side()), vec![F::from_usize(index)])).copied()
            };
            let length = draft.claim.length as usize;
            let mut sponge =
                Sponge::new(length, 1 << table.log_height, |index| word(index).unwrap_or_default());
            (draft.hashing)(&mut sponge);
            attempt.messages.push(sponge.message());
            if setting.side.is_none() {
                sponge.repeat_padding();
            }
            let trace;
            (trace, *chain) = sponge.run(draft.claim.root.hash);
            draft.claim.root.digest = digest(&chain.ends[0]);
            attempt.sponges.push(trace);
        }
        attempt
    }

    fn statement(&self) -> Statement {
        let since = self
            .drafts
            .get(1)
            .map(|draft| Since { manifest: draft.claim, broken: draft.listed.clone() });
        Statement {
            manifest: self.drafts[0].claim,
            disclosed: self.drafts[0].listed.clone(),
            since,
            label: None,
        }
    }

    /// Whether the statement is true, judged without the circuit.
    pub fn is_true(&self) -> bool {
        match self.setting.side {
            Some(_) => truth::holds(&self.statement(), &self.messages),
            None => truth::opens(self.drafts[0].claim.root, &self.messages[0]),
        }
    }

    /// The circuit, whole or with a cut, and the forger's best traces for it.
    pub fn against(&self, cut: Option<Cut>) -> (Circuit, Vec<Trace>) {
        let claim = self.drafts[0].claim;
        let mut circuit = match self.setting.side {
            Some(_) => Circuit::new(FORMAT, &self.statement(), &self.chains).unwrap(),
            None => {
                Circuit::sponge(FORMAT, claim.root, claim.length as usize, &self.chains[0]).unwrap()
            }
        };
        cut.inspect(|cut| cut.apply(self.setting, &mut circuit));
        let mut traces = self.unsettled(&circuit);
        let mut left = leftovers(&circuit, &traces);
        circuit
            .tables
            .iter()
            .zip(&mut traces)
            .for_each(|(table, trace)| answer(table, trace, &mut left));
        for (table, trace) in circuit.tables.iter().zip(&mut traces) {
            if self.cut.is_some_and(|cut| cut.opens(self.setting, table)) {
                take_back(table, trace, &left);
            }
        }
        (circuit, traces)
    }

    /// The traces, with no active row answering any lookup, and zeros for a sponge that has yet to
    /// run.
    fn unsettled(&self, circuit: &Circuit) -> Vec<Trace> {
        let trace = |table: &Table| {
            let padded = |mut cells: Vec<F>| {
                cells.resize(table.cells(), F::ZERO);
                Trace { log_height: table.log_height, cells }
            };
            let idle = |mut sheet: sheet::Sheet| {
                (0..sheet.rows.len()).for_each(|entry| _ = sheet.set_entry(entry, "used", &[0]));
                sheet::trace(&sheet.rows)
            };
            match table.role {
                Role::Sponge(_, side) => {
                    let sponge = self.sponges.get(side.map_or(0, |side| side as usize));
                    sponge.cloned().unwrap_or_else(|| padded(Vec::new()))
                }
                Role::Text(_, side) => idle(self.drafts[side as usize].text.clone()),
                Role::Tail(side) => idle(self.drafts[side as usize].tail.clone()),
                Role::Public(_) => padded(table.known.concat()),
            }
        };
        circuit.tables.iter().map(trace).collect()
    }
}

/// Makes each active row, and each letter of the alphabet, answer what is asked of it.
fn answer(table: &Table, trace: &mut Trace, left: &mut BTreeMap<Message, F>) {
    let column = |name| table.air.columns.iter().position(|&known| known == name);
    let (count, sign, lookup) = match table.role {
        Role::Text(..) => ("used", F::ONE, "a chunk answers lookups"),
        Role::Tail(_) => ("used", F::ONE, "a tail answers lookups"),
        Role::Public(Bus::Alphabet) => ("count", F::NEG_ONE, "a public row is on its bus"),
        _ => return,
    };
    for row in 0..1 << table.log_height {
        let active = column("active").is_none_or(|active| trace.column(active)[row] == F::ONE);
        let offer =
            Row::new(table, trace, row).lookups().find(|(name, ..)| active && *name == lookup);
        if let Some(asked) = offer.and_then(|(_, message, _)| left.remove(&message)) {
            trace.cells[(column(count).unwrap() << table.log_height) + row] = sign * asked;
        }
    }
}

/// Writes into a public table's last rows whatever balances its bus.
fn take_back(table: &Table, trace: &mut Trace, left: &BTreeMap<Message, F>) {
    let on_bus = left.iter().filter(|((bus, _), _)| table.role == Role::Public(*bus));
    for (row, ((_, fields), &count)) in (0..1 << table.log_height).rev().zip(on_bus) {
        let cells = trace.cells[row..].iter_mut().step_by(1 << table.log_height);
        cells
            .zip(fields.iter().copied().chain(once(-count)))
            .for_each(|(cell, value)| *cell = value);
    }
}
