//! The entries and faults of the types on the wire.

use std::collections::BTreeMap;

use conformance_manifest::{HashVersion, Key};

use super::{Fault, LoggedEntry, Observed, Seen, text};
use crate::finding::{Code, Finding, Severity};
use crate::wire::{Replay, WireType};

/// Whether a fault with this code says only how some code ended, and not which.
pub(super) fn is_codec_fault(code: Code) -> bool {
    matches!(code, Code::Panicked | Code::Crashed | Code::TimedOut | Code::TooLarge)
}

impl Observed {
    /// The registered type that has the name of `key`.
    pub fn wire_type_of(&self, key: &Key) -> Option<&WireType> {
        self.wire.get(str::from_utf8(key.name()).ok()?)
    }

    pub(super) fn add_wire_type(
        &mut self,
        replay: &Replay,
        location: &[u8],
        condition: &[u8],
        hash: HashVersion,
    ) {
        let Replay { name, tier, .. } = replay;
        let fault = |code: Code, message: String| Fault {
            code,
            key: None,
            location: text(location),
            message,
        };
        if let Err(error) = Key::encoding(name) {
            return self.fail(fault(Code::BadKey, format!("{name:?}: {error}")));
        }
        if let Some(first) = self.wire.get(name) {
            let message = format!("{name} is registered twice, here and at {}", first.location);
            return self.fail(fault(Code::DuplicateKey, message));
        }
        let wire = WireType::judge(replay, text(location));
        for part in wire.unreached.iter().filter(|part| !part.is_uncarried) {
            self.fail(fault(
                Code::Unreached,
                format!("{name} has no sample for `{}`: {}", part.path, part.reason),
            ));
        }
        for (label, vector) in &wire.vectors {
            let (name, scenario) = (name.as_bytes(), Some(label.as_bytes()));
            self.add(
                &LoggedEntry {
                    name,
                    scenario,
                    location,
                    condition,
                    tier: *tier,
                    output: &vector.bytes,
                },
                hash,
            );
        }
        self.wire.insert(name.clone(), wire);
    }

    /// Takes in the types of a later build, made with `options`, and reports each that the builds
    /// judge differently.
    ///
    /// A type has one file, so the first build that has it decides, and its later entries are
    /// dropped from `entries`.
    pub fn merge_wire_types(
        &mut self,
        later: BTreeMap<String, WireType>,
        entries: &mut BTreeMap<Key, Seen>,
        options: &str,
    ) -> Vec<Finding> {
        entries.retain(|key, _| self.wire_type_of(key).is_none() || self.entries.contains_key(key));
        let mut findings = Vec::new();
        for (name, wire) in later {
            let Some(first) = self.wire.get(&name) else {
                self.wire.insert(name, wire);
                continue;
            };
            let is_lost =
                |label: &String| !wire.vectors.contains_key(label) || wire.renamed.contains(label);
            let (severity, problem) =
                if first.vectors.keys().filter(|it| !first.renamed.contains(*it)).any(is_lost) {
                    (first.tier.into(), "reads or writes its vectors otherwise")
                } else if wire.vectors.keys().any(|label| !first.vectors.contains_key(label)) {
                    (
                        Severity::Warning.min(first.tier.into()),
                        "has further values, which are unguarded,",
                    )
                } else {
                    continue;
                };
            let help =
                "register the type once for each case, each with its own name and `cfg(...)`";
            findings.push(Finding {
                key: Key::encoding(&name).ok(),
                source: Some(wire.location),
                notes: wire.explanation,
                help: Some(help.into()),
                ..Finding::new(
                    Code::FeaturesDiffer,
                    severity,
                    format!("{name} {problem} with {options}"),
                )
            });
        }
        findings
    }
}
