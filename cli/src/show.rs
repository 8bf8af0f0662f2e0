//! `show`: the entries under a name.

use std::collections::BTreeSet;

use anyhow::Result;
use cargo_conformance::output::{Answer, Output, tell};
use cargo_conformance::snapshots::{FileLine, SourceArgs};
use conformance_manifest::{
    Entry, Key, KeyError, MAX_NAME_BYTES, MAX_SCENARIO_BYTES, Manifest, Query,
};
use serde::Serialize;

const MAX_SUGGESTIONS: usize = 5;

/// Print the tier and fingerprint of the entries with a name
#[derive(clap::Args)]
pub struct Args {
    /// NAME, 'NAME :: "SCENARIO"' or 'PREFIX*'
    name: String,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(Serialize)]
struct Report {
    entries: Vec<Found>,
    suggestions: Vec<String>,
}

#[derive(Serialize)]
struct Found {
    #[serde(flatten)]
    entry: Entry,
    #[serde(flatten)]
    place: FileLine,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Answer> {
        let snapshots = self.source.origin()?.read()?.noted(out);
        let manifest = snapshots.unhashed()?;
        let found = match self.name.parse::<Query>() {
            Ok(query) => snapshots.find(&query),
            // A recorded key is shown however odd it looks.
            Err(typo @ KeyError::Mistyped(_)) => {
                let found = Key::from_text(&self.name).map(|key| snapshots.find(&key.into()));
                found.ok().filter(|found| !found.is_empty()).ok_or(typo)?
            }
            // Other text that is not a key names no entry, but may be near one.
            Err(_) => Vec::new(),
        };
        let mut entries: Vec<_> =
            found.into_iter().map(|(entry, place)| Found { entry, place }).collect();
        entries.sort_by(|a, b| a.entry.cmp(&b.entry));
        let suggestions = if entries.is_empty() { near(&self.name, &manifest) } else { Vec::new() };
        let report = Report { entries, suggestions };
        out.report(&report, |text| {
            report.entries.iter().for_each(|found| text.line(&found.entry))
        })?;
        if report.entries.is_empty() && !out.is_json() {
            let lead = if report.suggestions.is_empty() { "" } else { "; did you mean:\n" };
            tell(
                "not found",
                format_args!(
                    "no entry matches `{}`{lead}{}",
                    self.name,
                    report.suggestions.join("\n")
                ),
            );
        }
        Ok(Answer::from(!report.entries.is_empty()))
    }
}

/// The names most like `typed`, or the whole keys if it has a scenario. Those that hold it come
/// first.
pub fn near(typed: &str, manifest: &Manifest) -> Vec<String> {
    let typed = typed.trim().trim_end_matches('*').to_lowercase();
    if typed.len() > 2 * (MAX_NAME_BYTES + MAX_SCENARIO_BYTES) {
        return Vec::new();
    }
    let spell = |Entry { key, .. }: &Entry| {
        if typed.contains('"') {
            key.text()
        } else {
            String::from_utf8_lossy(key.name()).into_owned()
        }
    };
    let mut candidates: Vec<_> = manifest.entries().iter().map(spell).collect();
    candidates.dedup();
    let slack = typed.len().div_ceil(4);
    let rank = |candidate: String| {
        let lower = candidate.to_lowercase();
        if lower.contains(&typed) {
            return Some((0, candidate.len(), candidate));
        }
        // People often leave off the version, and the path before the last word.
        let unversioned = lower.rsplit_once('@').map_or(lower.as_str(), |(name, _)| name);
        let forms = [&lower, unversioned, unversioned.rsplit("::").next().unwrap_or_default()];
        let comparable = forms.into_iter().filter(|form| form.len().abs_diff(typed.len()) <= slack);
        let distance = comparable.map(|form| strsim::osa_distance(form, &typed)).min()?;
        (distance <= slack).then_some((distance, candidate.len(), candidate))
    };
    let ranked: BTreeSet<_> = candidates.into_iter().filter_map(rank).collect();
    ranked.into_iter().take(MAX_SUGGESTIONS).map(|(_, _, candidate)| candidate).collect()
}
