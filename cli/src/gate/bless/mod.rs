//! `bless`: brings the snapshots up to the code, as far as the given ceremony allows.

mod draft;
mod matrix;
mod write;

use std::fs::{self, File};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use conformance_gate::finding::{Code, Finding, Severity};
use conformance_manifest::{Key, Query, Tier};
use serde::Serialize;

use self::draft::Draft;
use super::ceremony::{Base, DELTA_MARKER};
use super::report::within;
use super::{GateArgs, Report, read_project, require_entries};
use crate::output::counted;
use crate::workspace::Workspace;

/// What `bless` may change.
#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
pub struct BlessArgs {
    /// Only these entries: NAME, 'NAME :: "SCENARIO"' or 'PREFIX*'
    #[arg(value_name = "FILTER")]
    pub filters: Vec<Query>,
    /// Allow changes up to this tier
    #[arg(long, default_value = "beta")]
    pub tier: Tier,
    /// The SSH key that signs epsilon changes: a private key, or a public key whose other half is in the agent
    #[arg(long, value_name = "FILE")]
    pub key: Option<PathBuf>,
    /// Remove entries that this build cannot see: those of a crate with no registrations, or with FILTER unchecked ones
    #[arg(long)]
    pub prune: bool,
    /// Say what would change, and write and sign nothing
    #[arg(long)]
    pub dry_run: bool,
}

impl BlessArgs {
    /// Whether the filters take in a key, or with none something that is not an entry.
    fn covers(&self, key: Option<&Key>) -> bool {
        self.filters.is_empty() || key.is_some_and(|key| self.filters.iter().any(|filter| filter.matches(key)))
    }

    /// An entry that is not compiled here may be alive elsewhere, so it goes only when it is named.
    fn prunes_unchecked(&self) -> bool {
        self.prune && !self.filters.is_empty()
    }

    fn allows(&self, key: Option<&Key>, tier: Tier, needs_signature: bool) -> bool {
        self.covers(key) && tier <= self.tier && (!needs_signature || self.key.is_some() || self.dry_run)
    }
}

/// What `bless` did, or in a dry run would do.
#[derive(Debug, Serialize)]
pub struct Blessed {
    dry_run: bool,
    /// The findings that it settled.
    blessed: Vec<Finding>,
    /// The files that it wrote or removed.
    files: Vec<PathBuf>,
    /// How many findings the filters left out.
    filtered_out: usize,
}

impl Blessed {
    pub(super) fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for Finding { code, key, old, new, message, .. } in &self.blessed {
            let verb = match code {
                Code::Unrecorded => "added",
                Code::Stale | Code::Unchecked => "removed",
                Code::Conflict => "repaired",
                Code::Unapproved => "approved",
                Code::MissingSignature => "signed",
                Code::DroppedSignature => "restored",
                _ => "changed",
            };
            let mut tiers: Vec<_> = old.iter().chain(new).map(|state| state.tier.name()).collect();
            tiers.dedup();
            lines.push(match key.as_ref().filter(|_| !tiers.is_empty()) {
                Some(key) => format!("{verb:>8}  {} ({})", key.text(), tiers.join(" to ")),
                None => format!("{verb:>8}  {message}"),
            });
        }
        let verb = if self.dry_run { "to write" } else { "wrote" };
        lines.extend(self.files.iter().map(|file| format!("{verb:>8}  {}", file.display())));
        let ceremony = |it: &Finding| conformance_gate::record::ceremony(it.old.as_ref(), it.new.as_ref());
        let changed = |tier| self.blessed.iter().any(|finding| ceremony(finding) == Some(tier));
        lines.extend(changed(Tier::Beta).then(|| "note the beta change in the commit message".into()));
        lines.extend(changed(Tier::Delta).then(|| format!("put {DELTA_MARKER} in the commit message")));
        lines
    }

    pub(super) fn summary(&self) -> String {
        let done = if self.dry_run { "would be blessed (dry run)" } else { "blessed" };
        let mut summary = format!("{} {done}", counted(self.blessed.len() as u64, "change", "changes"));
        if self.filtered_out > 0 {
            summary += &format!(", {} more outside the filter", self.filtered_out);
        }
        summary
    }
}

/// Makes a second `bless` of the workspace wait, so that it starts from what the first wrote.
fn lock(workspace: &Workspace) -> Result<File> {
    let folder = &workspace.metadata.target_directory;
    let take = || {
        fs::create_dir_all(folder)?;
        let file = File::create(folder.join("conformance.lock"))?;
        file.lock().map(|()| file)
    };
    take().with_context(|| format!("cannot take a lock in {folder}"))
}

/// Rewrites the snapshots that differ from the code. The report's findings are what is left.
pub fn bless(workspace: &Workspace, gate: &GateArgs, args: &BlessArgs) -> Result<Report> {
    let _lock = lock(workspace)?;
    let mut survey = read_project(workspace, gate)?;
    let base = match &gate.against {
        Some(revision) => Some(Base::read(workspace, revision)?),
        // A workspace can be blessed before it is in any commit.
        None => Base::read(workspace, "HEAD").ok(),
    };
    crate::cargo::observe(workspace, &gate.selection, &gate.build, &mut survey)?;
    if base.as_ref().is_none_or(|base| base.ledger.entries.is_empty()) {
        require_entries(&survey)?;
    }
    let recorded = survey.selected().flat_map(|(member, _)| member.records.entries().map(|(key, _)| key));
    let seen = survey.selected().flat_map(|(_, observed)| observed.entries.keys());
    let known: Vec<_> = recorded.chain(seen).chain(base.iter().flat_map(|base| base.ledger.entries.keys())).collect();
    for filter in &args.filters {
        let faulty = survey.selected().any(|(_, observed)| !observed.faults.is_empty());
        ensure!(faulty || known.iter().any(|key| filter.matches(key)), "no entry matches `{filter}`");
    }

    let mut draft = Draft::new(workspace, &survey, base.as_ref(), args)?;
    let findings = survey.findings();
    let notes = survey.build_findings.clone();
    let (mut blessed, mut left) = draft.follow_code(findings)?;
    if let Some(base) = &base {
        let (settled, owed) = draft.settle(base, gate.selection.is_everything())?;
        blessed.extend(settled);
        left.extend(owed);
    }
    let mut writes = write::plan(workspace, &survey, &draft)?;
    left.extend(matrix::plan(&survey, &draft, args, &mut writes)?);
    writes.extend(survey.build_files.iter().cloned().map(|(path, text)| write::Write { path, text }));
    if !args.dry_run {
        write::sweep(&draft);
        writes.iter().try_for_each(write::Write::apply)?;
    }

    // A fault stops its whole crate, so it matters whatever the filter.
    let in_scope = |it: &Finding| (it.old.is_none() && it.new.is_none()) || args.covers(it.key.as_ref());
    let (mut left, outside): (Vec<_>, Vec<_>) = left.into_iter().partition(in_scope);
    left.extend(notes);
    for finding in &mut blessed {
        (finding.fix, finding.severity) = (None, Severity::Note);
        finding.file = finding.file.take().map(|file| within(workspace.root(), &file));
    }
    let files = writes.iter().map(|write| within(workspace.root(), &write.path)).collect();
    let mut report = Report::new(workspace, gate, &survey, left);
    report.blessed = Some(Blessed { dry_run: args.dry_run, blessed, files, filtered_out: outside.len() });
    Ok(report)
}
