//! Findings about types on the wire: those that no entry shows, and one in place of all those about
//! its vectors.

use std::collections::BTreeMap;

use conformance_manifest::{Key, Kind, Tier};

use super::{VectorFileError, WireType, file_name, folder, is_vector};
use crate::finding::{Code, Finding, Fix, Severity};
use crate::observe::Observed;
use crate::record::Records;

/// How many renames or new vectors a finding names.
const MAX_NAMED: usize = 6;

/// What is to be said about each type apart from its entries.
pub fn review(package: &str, records: &Records, observed: &Observed) -> Vec<Finding> {
    let snapshot = &records.0[Kind::Mechanism as usize];
    let mut entries: BTreeMap<&[u8], Vec<&Key>> = BTreeMap::new();
    snapshot
        .entries
        .keys()
        .filter(|key| is_vector(key))
        .for_each(|key| entries.entry(key.name()).or_default().push(key));

    let mut findings = Vec::new();
    for (name, wire) in &observed.wire {
        let key = Key::encoding(name).ok();
        let bless = |tier: Tier| Some(Fix::bless(Some(package), tier, false, key.as_ref()));
        let mut own = Vec::from_iter(unsound_file(
            name,
            wire,
            entries.get(name.as_bytes()).map_or(&[], Vec::as_slice),
        ));
        if !wire.renames.is_empty() {
            let message = format!(
                "{name} ({}) keeps its bytes, and a part of it has another name",
                wire.tier
            );
            own.push(Finding {
                notes: abridged(wire.renames.iter().cloned().collect()),
                help: Some(
                    "accept this only if each part means what it did; if not, it is a break".into(),
                ),
                fix: bless(Tier::Alpha),
                ..Finding::new(Code::Renamed, wire.tier.into(), message)
            });
        }
        let uncarried: Vec<_> = wire.unreached.iter().filter(|part| part.is_uncarried).collect();
        if !uncarried.is_empty() {
            let is_accepted =
                uncarried.iter().all(|part| wire.recorded.uncarried.contains(&part.path));
            let severity = Severity::from(wire.tier).min(if is_accepted {
                Severity::Warning
            } else {
                Severity::Error
            });
            let message = format!(
                "{name} has values that its codec cannot write and read back, so they are unguarded"
            );
            own.push(Finding {
                notes: abridged(
                    uncarried
                        .iter()
                        .map(|part| format!("`{}`: {}", part.path, part.reason))
                        .collect(),
                ),
                help: Some("sending such a value fails too: change the type or the codec".into()),
                fix: bless(wire.tier).filter(|_| !is_accepted && wire.was_recorded()),
                ..Finding::new(Code::Uncarried, severity, message)
            });
        }
        findings.extend(own.into_iter().map(|finding| Finding {
            key: key.clone(),
            file: snapshot.path.parent().map(|snapshots| folder(snapshots).join(file_name(name))),
            source: Some(wire.location.clone()),
            ..finding
        }));
    }
    findings
}

impl WireType {
    /// Whether the type has been blessed before.
    pub(crate) fn was_recorded(&self) -> bool {
        !self.recorded.name.is_empty()
    }
}

/// Fails a file that cannot be read, was edited, or lacks the vector of one of the type's
/// `entries`.
fn unsound_file(name: &str, wire: &WireType, entries: &[&Key]) -> Option<Finding> {
    let labels = entries.iter().filter_map(|key| str::from_utf8(key.scenario()?).ok());
    let missing = labels.filter(|label| !wire.recorded.vectors.contains_key(*label)).count();
    let (line, problem) = match (&wire.damage, wire.edited.first()) {
        (Some(VectorFileError::Line { line, problem }), _) => {
            (Some(*line), format!("cannot be read: {problem}"))
        }
        (Some(error), _) => (None, format!("cannot be read: {error}")),
        (None, Some(label)) => {
            (None, format!("were edited: \"{label}\" is not as it was recorded"))
        }
        (None, None) if missing > 0 => {
            (None, format!("lack {missing} of the {} that are recorded", entries.len()))
        }
        (None, None) => return None,
    };
    let help = "restore the file with git, or run `cargo conformance bless`: it writes again each vector that the code \
                still generates, and dropping any other takes the tier's ceremony";
    let finding =
        Finding::new(Code::BadVectors, Severity::Error, format!("the vectors of {name} {problem}"));
    Some(Finding { line, help: Some(help.into()), ..finding })
}

fn abridged(mut lines: Vec<String>) -> Vec<String> {
    if lines.len() > MAX_NAMED {
        let rest = lines.split_off(MAX_NAMED - 1);
        lines.push(format!("and {} more", rest.len()));
    }
    lines
}

/// Replaces the findings about a type's vectors with one for each kind. A break takes in the
/// vectors that it adds.
///
/// `wire_type` gives the type with a name, if it is registered.
pub fn summarise<'a>(
    findings: Vec<Finding>,
    wire_type: impl Fn(&str) -> Option<&'a WireType>,
) -> Vec<Finding> {
    let mut groups: Vec<Vec<Finding>> = Vec::new();
    let mut places = BTreeMap::new();
    for finding in findings {
        let Some(key) = finding.key.as_ref().filter(|key| is_vector(key)) else {
            groups.push(vec![finding]);
            continue;
        };
        let code = if finding.code == Code::Unrecorded { Code::Stale } else { finding.code };
        let place = *places
            .entry((key.name().to_vec(), finding.package.clone(), code))
            .or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(finding);
    }
    groups.into_iter().filter_map(|group| merge(group, &wire_type)).collect()
}

fn merge<'a>(
    group: Vec<Finding>,
    wire_type: impl Fn(&str) -> Option<&'a WireType>,
) -> Option<Finding> {
    let tier =
        |finding: &Finding| finding.old.iter().chain(&finding.new).map(|state| state.tier).max();
    // The one that takes the most ceremony speaks for all.
    let weight = |it: &&Finding| (it.code != Code::Unrecorded, it.severity, tier(it));
    let mut merged = group.iter().rev().max_by_key(weight)?.clone();
    let Some(key) = merged.key.clone().filter(is_vector) else { return Some(merged) };
    let name = String::from_utf8_lossy(key.name()).into_owned();
    let wire = wire_type(&name);

    let (added, others): (Vec<_>, Vec<_>) =
        group.iter().partition(|finding| finding.code == Code::Unrecorded);
    let subject =
        format!("{name} ({})", tier(&merged).or(wire.map(|wire| wire.tier)).unwrap_or(Tier::Alpha));
    merged.message = match (merged.code, wire) {
        (Code::Stale, Some(wire)) if !wire.explanation.is_empty() => {
            (merged.code, merged.notes) = (Code::Drift, wire.explanation.clone());
            let recorded = wire.recorded.vectors.len();
            format!(
                "{subject} has changed on the wire, and breaks {} of its {}",
                others.len(),
                vectors(recorded)
            )
        }
        (Code::Stale, Some(_)) => {
            format!("{subject} has entries for {} that its file lacks", vectors(others.len()))
        }
        (Code::Unrecorded, Some(wire)) if wire.was_recorded() => {
            let labels =
                added.iter().filter_map(|it| str::from_utf8(it.key.as_ref()?.scenario()?).ok());
            let titles = labels
                .filter_map(|label| Some(format!("new: {}", wire.vectors.get(label)?.title())));
            merged.notes = abridged(titles.collect());
            format!("{subject} has new values, and {} to record", vectors(added.len()))
        }
        _ => {
            let count = if others.is_empty() { added.len() } else { others.len() };
            format!("{} ({})", merged.message.replace(&key.text(), &name), vectors(count))
        }
    };
    merged.source = merged.source.or(wire.map(|wire| wire.location.clone()));
    merged.severity = group.iter().map(|finding| finding.severity).max()?;
    merged.vectors = group.iter().filter_map(|finding| finding.key.clone()).collect();
    merged.key = Key::encoding(&name).ok();
    if let Some(fix) = &mut merged.fix {
        fix.key = merged.key.clone();
    }
    Some(merged)
}

fn vectors(count: usize) -> String {
    format!("{count} vector{}", if count == 1 { "" } else { "s" })
}
