//! Merging what a member gave in several builds.

use super::plan::FeatureChoice;
use crate::finding::{Code, Finding};
use crate::observe::{Observed, Seen};
use crate::record::Records;

/// Adds to `merged` what the build with `choice` gave, and reports each entry whose bytes differ
/// between the two.
///
/// A key has one fingerprint, so one of two differing results would otherwise go unguarded.
pub fn merge(
    merged: &mut Observed,
    later: Observed,
    choice: &FeatureChoice,
    records: &Records,
) -> Vec<Finding> {
    let Observed {
        mut entries,
        wire,
        table,
        faults,
        nested_spots,
        cfgs,
        later_cfgs,
        gate_condition,
    } = later;
    let mut findings = merged.merge_wire_types(wire, &mut entries, &choice.options().join(" "));
    for (key, seen) in entries {
        let recorded = records.file(&key).entries.get(&key).map(|recorded| &recorded.state);
        let is_recorded =
            |seen: &Seen| recorded.is_some_and(|state| state.condition == seen.state.condition);
        let earlier = merged.entries.get(&key);
        if let Some(earlier) =
            earlier.filter(|earlier| earlier.state.fingerprint != seen.state.fingerprint)
        {
            let tier = recorded.map_or(seen.state.tier, |state| state.tier).max(earlier.state.tier);
            let message = format!(
                "{} ({tier}) gives other bytes with {}",
                key.text(),
                choice.options().join(" ")
            );
            let help = "one name has one fingerprint: make the bytes agree, or register the entry once for each \
                        case, each with its own name and `cfg(...)`";
            findings.push(Finding {
                key: Some(key.clone()),
                source: Some(seen.location.clone()),
                help: Some(help.into()),
                ..Finding::new(Code::FeaturesDiffer, tier.into(), message)
            });
        }
        if earlier.is_none_or(|earlier| is_recorded(&seen) && !is_recorded(earlier)) {
            merged.entries.insert(key, seen);
        }
    }
    faults.into_iter().for_each(|fault| merged.fail(fault));
    for key in merged.faults.iter().filter_map(|fault| fault.key.as_ref()) {
        merged.entries.remove(key);
    }
    merged.table = merged.table.take().or(table);
    merged.gate_condition = merged.gate_condition.take().or(gate_condition);
    merged.nested_spots.extend(nested_spots);
    merged.later_cfgs.extend(cfgs.into_iter().chain(later_cfgs));
    findings
}
