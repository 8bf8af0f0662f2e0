//! Compares what a crate's code gives with what its snapshots record.

mod matrix;

use std::cell::OnceCell;

use conformance_manifest::{Key, Tier};

pub use self::matrix::review;
use crate::finding::{ByteDiff, Code, Finding, Fix, Severity};
use crate::observe::{Fault, Observed, Seen};
use crate::record::{Recorded, Records, Sidecar, State, ceremony};
use crate::wire;

/// A key on which the code and the snapshot do not simply agree.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Difference<'a> {
    /// How they differ.
    pub code: Code,
    /// The key.
    pub key: &'a Key,
    /// Its line.
    pub recorded: Option<&'a Recorded>,
    /// What the code gives.
    pub seen: Option<&'a Seen>,
}

impl<'a> Difference<'a> {
    /// The recorded state. Of a merge's sides at the highest tier, it is the one that the code
    /// agrees with, if any.
    pub fn old(&self) -> Option<&'a State> {
        let Recorded { state, rivals, .. } = self.recorded?;
        Some(
            rivals
                .iter()
                .find(|rival| rival.tier == state.tier && Some(*rival) == self.now())
                .unwrap_or(state),
        )
    }

    /// The state that the code gives.
    pub fn now(&self) -> Option<&'a State> {
        self.seen.map(|seen| &seen.state)
    }

    /// The higher of the two tiers, which `bless --tier` must reach.
    pub fn tier(&self) -> Tier {
        self.old()
            .into_iter()
            .chain(self.now())
            .map(|state| state.tier)
            .max()
            .unwrap_or(Tier::Alpha)
    }

    /// Whether blessing it takes a signature.
    pub fn needs_signature(&self) -> bool {
        ceremony(self.old(), self.now()) == Some(Tier::Epsilon)
    }
}

/// Every difference, by key. After a fault, an entry that is missing may only have been cut off,
/// and is left out.
pub fn differences<'a>(records: &'a Records, observed: &'a Observed) -> Vec<Difference<'a>> {
    let recorded = records.entries().filter_map(|(key, recorded)| {
        let (old, seen) = (&recorded.state, observed.entries.get(key));
        let code = match seen.map(|seen| &seen.state) {
            None if observed.compiles_out(old.condition.as_ref()) => Code::Unchecked,
            None if observed.faults.is_empty() || observed.wire_type_of(key).is_some() => {
                Code::Stale
            }
            None => return None,
            Some(_) if !recorded.rivals.is_empty() => Code::Conflict,
            Some(new) if new.fingerprint != old.fingerprint => Code::Drift,
            Some(new) if new.condition != old.condition => Code::ConditionChanged,
            Some(new) if new.tier != old.tier => Code::TierChanged,
            Some(_) => return None,
        };
        Some(Difference { code, key, recorded: Some(recorded), seen })
    });
    let unrecorded =
        observed.entries.iter().filter(|(key, _)| !records.file(key).entries.contains_key(key));
    let unrecorded = unrecorded.map(|(key, seen)| Difference {
        code: Code::Unrecorded,
        key,
        recorded: None,
        seen: Some(seen),
    });
    let mut all: Vec<_> = recorded.chain(unrecorded).collect();
    all.sort_by_key(|difference| difference.key);
    all
}

/// The gate's findings for one package. Plain `cargo test`, `check` and `bless` all judge by this.
pub fn compare(package: &str, records: &Records, observed: &Observed) -> Vec<Finding> {
    let mut findings: Vec<_> =
        observed.faults.iter().map(|fault| describe_fault(fault, records)).collect();
    let differences = differences(records, observed);
    let stale = differences.iter().filter(|difference| difference.code == Code::Stale).count();
    let is_empty = observed.entries.is_empty() && observed.wire.is_empty();
    if is_empty && stale > 0 {
        findings.push(nothing_registered(package, records, observed, stale));
    }
    let sidecars = [OnceCell::new(), OnceCell::new()];
    for difference in differences {
        let file = records.file(difference.key);
        let mut finding = describe(package, &difference, observed);
        if let Some((old, seen)) =
            difference.old().zip(difference.seen).filter(|_| difference.code == Code::Drift)
        {
            let sidecar =
                sidecars[difference.key.kind() as usize].get_or_init(|| Sidecar::read(&file.path));
            match sidecar.get(&old.fingerprint) {
                Some(kept) if kept.len == seen.bytes.len() && kept.start == seen.bytes => {
                    finding.help = Some(
                        "the bytes are the same, so the hash version or the line has changed"
                            .into(),
                    );
                }
                kept => finding.bytes = kept.map(|kept| ByteDiff::new(kept, &seen.bytes)),
            }
        }
        // The per-entry command would delete nothing while nothing is registered.
        let fix = finding.fix.take().filter(|_| !is_empty && observed.faults.is_empty());
        findings.push(Finding { file: Some(file.path.clone()), fix, ..finding });
    }
    findings.extend(wire::review(package, records, observed));
    findings
        .into_iter()
        .map(|finding| Finding { package: Some(package.into()), ..finding })
        .collect()
}

fn describe(package: &str, difference: &Difference<'_>, observed: &Observed) -> Finding {
    let Difference { code, key, recorded, seen } = *difference;
    let (tier, old) = (difference.tier(), difference.old());
    let what = match code {
        Code::Drift => "has drifted".into(),
        Code::TierChanged => "has another tier than its snapshot".into(),
        Code::ConditionChanged => "has another condition than its snapshot".into(),
        Code::Unrecorded => "is not recorded".into(),
        Code::Stale => "is recorded but missing from the code".into(),
        Code::Conflict => "has two lines after a merge".into(),
        _ => {
            let conditions =
                observed.gate_condition.iter().chain(old.and_then(|old| old.condition.as_ref()));
            let conditions: Vec<_> = conditions.map(ToString::to_string).collect();
            format!("is unchecked: {} is false in this build", conditions.join(" with "))
        }
    };
    let checked = code != Code::Unchecked;
    let severity = if checked { tier.into() } else { Severity::Note };
    let help = match ceremony(old, difference.now()).filter(|_| checked) {
        Some(Tier::Delta) => {
            Some("a delta change also needs `[conformance:delta]` in its commit message".into())
        }
        _ if !checked => {
            Some("run `cargo conformance check` where that holds, or give it `--target`".into())
        }
        _ => None,
    };
    let mut fix = Fix::bless(Some(package), tier, difference.needs_signature(), Some(key));
    // A name takes in the entries that are recorded under it too, and this command must not break
    // those.
    fix.options.extend((code == Code::Unrecorded).then(|| "--new".into()));
    Finding {
        key: Some(key.clone()),
        line: recorded.map(|recorded| recorded.line),
        source: seen.map(|seen| seen.location.clone()),
        old: old.filter(|_| checked).cloned(),
        new: difference.now().cloned(),
        help,
        fix: checked.then_some(fix),
        ..Finding::new(code, severity, format!("{} ({tier}) {what}", key.text()))
    }
}

fn describe_fault(fault: &Fault, records: &Records) -> Finding {
    let Fault { code, key, location, message } = fault;
    let message = match key {
        Some(key) => format!("{} {message}", key.text()),
        None if matches!(code, Code::Panicked | Code::Crashed | Code::TimedOut) => {
            format!("a registration {message}")
        }
        None => message.clone(),
    };
    let line = key
        .as_ref()
        .and_then(|key| records.file(key).entries.get(key))
        .map(|recorded| recorded.line);
    let help = match code {
        Code::WeakSample => {
            Some("add to `samples = [(\"name\", value)]`, or accept the blind spot with `partial`")
        }
        Code::Unreached => {
            Some("give a value that has it: `\"NAME\" => Type, examples = [VALUE];`")
        }
        _ => None,
    };
    Finding {
        key: key.clone(),
        file: key.as_ref().filter(|_| line.is_some()).map(|key| records.file(key).path.clone()),
        line,
        source: Some(location.clone()).filter(|location| !location.is_empty()),
        help: help.map(String::from),
        ..Finding::new(*code, Severity::Error, message)
    }
}

fn nothing_registered(
    package: &str,
    records: &Records,
    observed: &Observed,
    stale: usize,
) -> Finding {
    let tier =
        records.entries().map(|(_, recorded)| recorded.state.tier).max().unwrap_or(Tier::Alpha);
    let mut fix = Fix::bless(Some(package), tier, tier == Tier::Epsilon, None);
    fix.options.push("--prune".into());
    let help = match observed.cfgs {
        None => "the crate has no gate; `cargo conformance init` adds one",
        Some(_) => {
            "registrations are compiled only into the crate's own unit tests, and the linker must keep them"
        }
    };
    Finding {
        file: records.0.iter().find(|file| !file.entries.is_empty()).map(|file| file.path.clone()),
        help: Some(help.into()),
        fix: Some(fix),
        ..Finding::new(
            Code::NothingRegistered,
            Severity::Error,
            format!("{package}: {stale} recorded, none found"),
        )
    }
}
