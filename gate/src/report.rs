//! The result of `check` or `bless`, as data.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use conformance_manifest::Entry;
#[cfg(feature = "serde")]
use serde::Serialize;

use crate::bless::Blessed;
use crate::ceremony::Base;
use crate::error::GateError;
use crate::finding::{Code, Finding, Fix, Severity, Subcommand};
use crate::project::Project;
use crate::wire::summarise;

/// What the gate found. Paths start at the workspace's root.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(Serialize))]
#[non_exhaustive]
pub struct Report {
    /// Whether no finding is an error.
    pub passed: bool,
    /// How many entries the code gave.
    pub entries: usize,
    /// How many entries of dependencies are pinned.
    pub pins: usize,
    /// The packages that have entries.
    pub packages: Vec<String>,
    /// What ceremonies were judged against. There is none before the first commit.
    pub base: Option<Base>,
    /// The enforced entries that no build here could check. A proof would vouch for them all the
    /// same.
    pub unchecked: Vec<Entry>,
    /// Everything found, alpha drift included.
    pub findings: Vec<Finding>,
    /// What `bless` did.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub blessed: Option<Blessed>,
}

impl Report {
    pub(crate) fn new(project: &Project, base: Option<&Base>, mut findings: Vec<Finding>) -> Self {
        findings.iter_mut().for_each(|finding| shorten_path(&project.root, finding));
        let active = project.selected().filter(|(_, observed)| !observed.entries.is_empty());
        let unchecked = findings.iter().filter(|finding| finding.code == Code::Unchecked);
        Self {
            passed: findings.iter().all(|finding| finding.severity < Severity::Error),
            entries: project.selected().map(|(_, observed)| observed.entries.len()).sum(),
            pins: 0,
            packages: active.map(|(member, _)| member.name.clone()).collect(),
            base: base.cloned(),
            unchecked: unchecked.filter_map(|finding| enforced_entry(project, finding)).collect(),
            findings: summarise(findings, |name| project.wire_type(name)),
            blessed: None,
        }
    }

    /// Refuses to vouch for enforced entries that nothing checked, as a proof would.
    pub fn require_all_checked(&self) -> Result<(), GateError> {
        let is_enforced = |finding: &&Finding| {
            let mut keys = finding.key.iter().chain(&finding.vectors);
            keys.any(|key| self.unchecked.iter().any(|entry| entry.key == *key))
        };
        let unchecked =
            self.findings.iter().filter(|it| it.code == Code::Unchecked).filter(is_enforced);
        let reasons: Vec<_> = unchecked.map(|finding| finding.message.clone()).collect();
        if reasons.is_empty() { Ok(()) } else { Err(GateError::Unchecked(reasons)) }
    }

    /// Adds options to every offered command, so that it sees what this run saw.
    pub fn repeat_options(&mut self, options: &[String]) {
        for fix in self.findings.iter_mut().filter_map(|finding| finding.fix.as_mut()) {
            // `pin` builds nothing, so all that it needs is to find the workspace.
            let is_needed = |it: &&String| {
                fix.subcommand == Subcommand::Bless || it.starts_with("--manifest-path")
            };
            let missing: Vec<_> = options
                .iter()
                .filter(is_needed)
                .filter(|it| !fix.options.contains(it))
                .cloned()
                .collect();
            fix.options.extend(missing);
        }
    }

    /// One command for several findings, where each has one and they differ only in package, tier
    /// and key.
    pub fn fix_for_all(&self) -> Option<Fix> {
        let is_change =
            |finding: &&Finding| finding.severity > Severity::Note && finding.package.is_some();
        let changes: Vec<_> = self.findings.iter().filter(is_change).collect();
        let blesses_one_key = |fix: &&Fix| fix.subcommand == Subcommand::Bless && fix.key.is_some();
        let fixes: Option<Vec<_>> =
            changes.iter().map(|it| it.fix.as_ref().filter(blesses_one_key)).collect();
        let fixes = fixes.filter(|fixes| fixes.len() > 1)?;
        let tier = |it: &Finding| it.old.iter().chain(&it.new).map(|state| state.tier).max();
        let (_, strongest) = changes
            .iter()
            .zip(&fixes)
            .max_by_key(|(it, fix)| (tier(it), it.code != Code::Unrecorded, fix.options.len()))?;

        let packages: BTreeSet<_> = changes.iter().flat_map(|finding| &finding.package).collect();
        let mut options: Vec<_> =
            packages.into_iter().flat_map(|package| ["-p".into(), package.clone()]).collect();
        if changes.iter().all(|finding| finding.code == Code::Unrecorded) {
            options.push("--new".into());
        }
        // Each of these commands starts with its own `-p PACKAGE`.
        options
            .extend(strongest.options.iter().skip(2).filter(|option| *option != "--new").cloned());
        Some(Fix { subcommand: Subcommand::Bless, options, key: None })
    }
}

/// The recorded entry that a finding is about, if it is enforced.
fn enforced_entry(project: &Project, finding: &Finding) -> Option<Entry> {
    let key = finding.key.clone()?;
    let state = &project
        .members
        .iter()
        .find_map(|member| member.records.file(&key).entries.get(&key))?
        .state;
    state.tier.is_enforced().then_some(Entry {
        key,
        tier: state.tier,
        fingerprint: state.fingerprint,
    })
}

/// A path from the workspace's root, if it is below it.
pub(crate) fn within(root: &Path, path: &Path) -> PathBuf {
    path.strip_prefix(root).unwrap_or(path).into()
}

pub(crate) fn shorten_path(root: &Path, finding: &mut Finding) {
    finding.file = finding.file.take().map(|file| within(root, &file));
}
