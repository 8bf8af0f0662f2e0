//! Pins: the enforced entries of a dependency that a crate relies on, so that it notices when an
//! update moves one.
//!
//! They are taken from the snapshots that the dependency's package ships, and are no part of the
//! crate's own root.

mod file;

use std::collections::BTreeMap;

use conformance_manifest::{Entry, Key, Query};

pub use self::file::{Pin, PinFile};
use crate::finding::{Code, Finding, Fix, Severity, Subcommand};
use crate::record::{Records, State};
use crate::wire::is_vector;

/// One version of a dependency, with the snapshots that its package ships.
#[derive(Clone, Debug)]
pub struct Dependency {
    /// The version, and for a git dependency the commit.
    pub version: String,
    /// Its snapshots.
    pub records: Records,
}

impl Dependency {
    fn entry(&self, key: &Key) -> Option<Entry> {
        let State { tier, fingerprint, .. } = self.records.file(key).entries.get(key)?.state;
        Some(Entry { key: key.clone(), tier, fingerprint })
    }

    fn has_entries(&self) -> bool {
        self.records.entries().next().is_some()
    }
}

/// Why nothing was pinned.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PinError {
    /// The dependency's package has no snapshots.
    #[error("its package ships no conformance/*.snap; ask its authors to include that folder")]
    NoSnapshots,
    /// Nothing that was asked for is enforced.
    #[error(
        "no enforced entry matches `{0}`; an alpha or beta entry promises nothing, and cannot be pinned"
    )]
    NothingEnforced(String),
    /// Nothing that was to be removed is pinned.
    #[error("no pin matches `{0}`")]
    NothingPinned(String),
}

/// How many pins a command added, changed and removed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct PinChanges {
    /// Entries that were not pinned before.
    pub added: usize,
    /// Pins that the dependency had not kept, and that now follow it.
    pub changed: usize,
    /// Pins that are gone.
    pub removed: usize,
}

/// The filters, where none means everything.
fn or_everything(filters: &[Query]) -> Vec<Query> {
    if filters.is_empty() { vec![Query::Prefix(Vec::new())] } else { filters.to_vec() }
}

impl PinFile {
    /// Makes the pins that `filters` match those enforced entries of `dependency` that they match.
    pub fn pin(
        &mut self,
        dependency: &Dependency,
        filters: &[Query],
    ) -> Result<PinChanges, PinError> {
        if !dependency.has_entries() {
            return Err(PinError::NoSnapshots);
        }
        let filters = or_everything(filters);
        let is_chosen = |key: &Key| filters.iter().any(|filter| filter.matches(key));
        let chosen = dependency
            .records
            .entries()
            .filter(|(key, it)| it.state.tier.is_enforced() && is_chosen(key));
        let chosen: Vec<_> = chosen.filter_map(|(key, _)| dependency.entry(key)).collect();
        let known = || chosen.iter().map(|entry| &entry.key).chain(self.pins.keys());
        if let Some(filter) = filters.iter().find(|filter| !known().any(|key| filter.matches(key)))
        {
            return Err(PinError::NothingEnforced(filter.to_string()));
        }

        let mut before: BTreeMap<_, _>;
        (before, self.pins) =
            std::mem::take(&mut self.pins).into_iter().partition(|(key, _)| is_chosen(key));
        let mut changes = PinChanges::default();
        for entry in chosen {
            match before.remove(&entry.key) {
                None => changes.added += 1,
                Some(pin) => changes.changed += usize::from(!entry.keeps(&pin.entry)),
            }
            self.pins.insert(
                entry.key.clone(),
                Pin { entry, version: dependency.version.clone(), line: 0 },
            );
        }
        changes.removed = before.len();
        Ok(changes)
    }

    /// Removes the pins that `filters` match.
    pub fn unpin(&mut self, filters: &[Query]) -> Result<PinChanges, PinError> {
        let (filters, before) = (or_everything(filters), self.pins.len());
        if let Some(filter) =
            filters.iter().find(|filter| !self.pins.keys().any(|key| filter.matches(key)))
        {
            return Err(PinError::NothingPinned(filter.to_string()));
        }
        self.pins.retain(|key, _| !filters.iter().any(|filter| filter.matches(key)));
        Ok(PinChanges { removed: before - self.pins.len(), ..PinChanges::default() })
    }

    /// A finding for each name whose pins the versions that `package` now resolves do not keep.
    pub fn review(&self, package: &str, resolved: &[Dependency]) -> Vec<Finding> {
        let name = &self.dependency;
        let unpin = |message: String| Finding {
            fix: Some(self.fix(package, &["--remove"], None)),
            ..self.finding(Code::StalePin, package, message)
        };
        if resolved.is_empty() {
            return vec![unpin(format!(
                "{package} has pins on {name}, and no longer depends on it"
            ))];
        }
        let mut findings = Vec::new();
        for dependency in resolved {
            if !dependency.has_entries() {
                findings.push(unpin(format!(
                    "{name} {} ships no snapshots, so it keeps no pin",
                    dependency.version
                )));
                continue;
            }
            let is_kept = |pin: &Pin| {
                dependency.entry(&pin.entry.key).is_some_and(|entry| entry.keeps(&pin.entry))
            };
            let broken: Vec<_> = self.pins.values().filter(|pin| !is_kept(pin)).collect();
            // A wire type has many entries, and one edit moves them together.
            let by_name =
                broken.chunk_by(|one, other| one.entry.key.name() == other.entry.key.name());
            findings.extend(by_name.map(|pins| self.describe_break(package, dependency, pins)));
        }
        findings
    }

    /// Describes some broken pins, of which there is at least one, that share a name.
    fn describe_break(&self, package: &str, dependency: &Dependency, pins: &[&Pin]) -> Finding {
        let (Pin { entry: pinned, version, line }, others) = (pins[0], pins.len() - 1);
        let now = dependency.entry(&pinned.key);
        let what = match &now {
            None => "removed",
            Some(now) if now.fingerprint == pinned.fingerprint => "demoted",
            Some(_) => "changed",
        };
        let (name, key, tier) = (&self.dependency, pinned.key.text(), pinned.tier);
        let more = if others > 0 {
            format!(", and broke {others} more of that name")
        } else {
            String::new()
        };
        let message = format!(
            "{name} {} {what} {key} ({tier}), which was pinned at {version}{more}",
            dependency.version
        );
        // A vector that breaks is replaced by others of its name, which must be pinned in its
        // place.
        let takes_whole_name = others > 0 || is_vector(&pinned.key);
        let whole_name = Key::from_bytes(pinned.key.name(), None).ok().filter(|_| takes_whole_name);
        let state = |entry: &Entry| State {
            tier: entry.tier,
            fingerprint: entry.fingerprint,
            condition: None,
        };
        Finding {
            key: Some(pinned.key.clone()),
            line: Some(*line),
            old: Some(state(pinned)),
            new: now.as_ref().map(state),
            help: Some(format!(
                "go back to {name} {version}, or make sure that you can do with the change"
            )),
            fix: Some(self.fix(
                package,
                &[],
                Some(whole_name.unwrap_or_else(|| pinned.key.clone())),
            )),
            ..self.finding(Code::BrokenPin, package, message)
        }
    }

    fn finding(&self, code: Code, package: &str, message: String) -> Finding {
        let finding = Finding::new(code, Severity::Error, message);
        Finding { package: Some(package.into()), file: Some(self.path.clone()), ..finding }
    }

    fn fix(&self, package: &str, options: &[&str], key: Option<Key>) -> Fix {
        let words = ["-p", package]
            .into_iter()
            .chain(options.iter().copied())
            .chain([self.dependency.as_str()]);
        Fix { subcommand: Subcommand::Pin, options: words.map(String::from).collect(), key }
    }
}
