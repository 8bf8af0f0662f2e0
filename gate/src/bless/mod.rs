//! `bless`: brings the snapshots up to the code, as far as the given ceremony allows.
//!
//! Nothing here writes a file. [`plan`] gives every file's new text, so that an error leaves all as
//! it was.

mod draft;
mod files;
mod matrix;
mod signer;
mod wire;

use std::path::PathBuf;

use conformance_manifest::{Key, Query, Tier};
#[cfg(feature = "serde")]
use serde::Serialize;

use self::draft::Draft;
pub use self::files::FileChange;
use crate::ceremony::Ceremonies;
use crate::check::require_entries;
use crate::error::GateError;
use crate::finding::{Code, Finding, Severity};
use crate::ledger::SharedRecords;
use crate::project::Project;
use crate::record::ceremony;
use crate::report::{Report, shorten_path, within};
use crate::signers::Signing;
use crate::wire::summarise;

/// What `bless` may change.
#[derive(Clone, Debug)]
pub struct Permission {
    /// Only these entries. With none, all.
    pub filters: Vec<Query>,
    /// Changes up to this tier.
    pub tier: Tier,
    /// Only entries that are not recorded yet.
    pub only_new: bool,
    /// Also entries that this build cannot see.
    pub prune: bool,
    /// Whether there is a key to sign with.
    pub can_sign: bool,
    /// Whether every member is selected, so that what belongs to no crate may change too.
    pub whole_workspace: bool,
    /// Whether to sign nothing, because nothing will be written.
    pub dry_run: bool,
}

impl Permission {
    /// Whether the filters take in a key, or with none something that is not an entry.
    fn covers(&self, key: Option<&Key>) -> bool {
        self.filters.is_empty()
            || key.is_some_and(|key| self.filters.iter().any(|filter| filter.matches(key)))
    }

    /// Whether a finding with this code may be settled at all.
    fn admits(&self, code: Code) -> bool {
        match code {
            Code::Unrecorded => true,
            _ if self.only_new => false,
            // An entry that is not compiled here may be alive elsewhere, so it goes only when it is
            // named.
            Code::Unchecked => self.prune && !self.filters.is_empty(),
            _ => true,
        }
    }

    fn allows(&self, code: Code, key: Option<&Key>, tier: Tier, needs_signature: bool) -> bool {
        let has_key = !needs_signature || self.can_sign || self.dry_run;
        self.admits(code) && self.covers(key) && tier <= self.tier && has_key
    }

    /// Whether a difference that is left is one that the user did not ask about.
    fn leaves_out(&self, finding: &Finding) -> bool {
        if finding.code == Code::Renamed {
            return self.only_new || !self.covers(finding.key.as_ref());
        }
        // A fault has neither state. It stops its whole crate, so it matters whatever the filter.
        let is_difference = finding.old.is_some() || finding.new.is_some();
        let is_recorded_in_a_crate = finding.package.is_some() && finding.old.is_some();
        is_difference
            && (!self.covers(finding.key.as_ref()) || (self.only_new && is_recorded_in_a_crate))
    }
}

/// What `bless` did, or in a dry run would do.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(Serialize))]
#[non_exhaustive]
pub struct Blessed {
    /// Whether nothing was written.
    pub dry_run: bool,
    /// The findings that it settled.
    pub blessed: Vec<Finding>,
    /// How many enforced entries it changed, removed or demoted: those that a stability proof would
    /// list.
    pub broken: usize,
    /// The files that it wrote or removed.
    pub files: Vec<PathBuf>,
    /// How many findings the filters left out.
    pub filtered_out: usize,
}

impl Blessed {
    /// Whether a change that it settled takes this tier's ceremony.
    pub fn has_change_at(&self, tier: Tier) -> bool {
        self.blessed.iter().any(|it| ceremony(it.old.as_ref(), it.new.as_ref()) == Some(tier))
    }
}

/// The findings that a step settled, and those that it left.
#[derive(Default)]
struct Settled {
    done: Vec<Finding>,
    left: Vec<Finding>,
}

/// The files to write, in order, and the report that holds once they are. Its findings are what is
/// left.
pub fn plan(
    project: &Project,
    shared: &SharedRecords,
    ceremonies: Option<&Ceremonies<'_>>,
    signing: &dyn Signing,
    permission: &Permission,
) -> Result<(Vec<FileChange>, Report), GateError> {
    if ceremonies.is_none_or(|ceremonies| ceremonies.ledger.entries.is_empty()) {
        require_entries(project)?;
    }
    require_matches(project, ceremonies, &permission.filters)?;

    let mut draft = Draft::new(project, shared, ceremonies, signing, permission);
    let mut settled = draft.follow_code()?;
    let supplied = draft.supply_ceremonies()?;
    settled.done.extend(supplied.done);
    settled.left.extend(supplied.left);
    draft.ledger()?.require_provable(project.hash, shared.layout)?;

    // Vectors go first. If the run is cut short, the entries that they replace are still there to
    // be accounted for.
    let mut changes = wire::plan(project, &draft, permission, &mut settled)?;
    changes.extend(files::plan(project, &draft)?);
    let Settled { done, mut left } = settled;
    left.extend(matrix::plan(project, &draft, permission, &mut changes)?);
    changes
        .extend(project.build_files.iter().cloned().map(|(path, text)| FileChange { path, text }));
    let (left_out, mut left): (Vec<_>, Vec<_>) =
        left.into_iter().partition(|it| permission.leaves_out(it));
    left.extend(project.build_findings.iter().cloned());
    let mut done = summarise(done, |name| project.wire_type(name));
    for finding in &mut done {
        (finding.fix, finding.severity) = (None, Severity::Note);
        shorten_path(&project.root, finding);
    }
    let mut report = Report::new(project, ceremonies.map(|ceremonies| &ceremonies.base), left);
    report.blessed = Some(Blessed {
        dry_run: permission.dry_run,
        blessed: done,
        broken: draft.broken,
        files: changes.iter().map(|change| within(&project.root, &change.path)).collect(),
        filtered_out: summarise(left_out, |name| project.wire_type(name)).len(),
    });
    Ok((changes, report))
}

/// Refuses a filter that matches nothing, which is most likely mistyped.
fn require_matches(
    project: &Project,
    ceremonies: Option<&Ceremonies<'_>>,
    filters: &[Query],
) -> Result<(), GateError> {
    // After a fault, the entry may only have been cut off.
    if project.selected().any(|(_, observed)| !observed.faults.is_empty()) {
        return Ok(());
    }
    let recorded =
        project.selected().flat_map(|(member, _)| member.records.entries().map(|(key, _)| key));
    let seen = project.selected().flat_map(|(_, observed)| observed.entries.keys());
    let mut known: Vec<Key> = recorded.chain(seen).cloned().collect();
    if let Some(Ceremonies { ledger, .. }) = ceremonies {
        known.extend(ledger.entries.keys().cloned());
        known.extend(ledger.chains.keys().filter_map(|key| Key::from_text(key).ok()));
    }
    match filters.iter().find(|filter| !known.iter().any(|key| filter.matches(key))) {
        Some(filter) => Err(GateError::NoMatch(filter.to_string())),
        None => Ok(()),
    }
}
