//! `diff`: what a stability proof would say, and every other change, with no proof and no build.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use cargo_conformance::git::Git;
use cargo_conformance::output::{Answer, Output, Text, counted};
use cargo_conformance::snapshots::{Snapshots, SourceArgs};
use conformance_manifest::{Change, ChangeKind, Entry, Key, Manifest, changes, counterparts};
use serde::Serialize;

/// Compare two sets of snapshots; exit 1 if an enforced entry was removed, changed or demoted
#[derive(clap::Args)]
pub struct Args {
    /// The earlier snapshots: a git revision or a folder
    old: String,
    /// The later snapshots: a git revision or a folder [default: the files on disk]
    new: Option<String>,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(Serialize)]
struct Report<'a> {
    stable: bool,
    changes: Vec<Row<'a>>,
    broken: Vec<&'a Entry>,
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    key: &'a Key,
    change: ChangeKind,
    breaks: bool,
    old: Option<&'a Entry>,
    new: Option<&'a Entry>,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Answer> {
        let old = self.read(&self.old)?.noted(out);
        // A workspace may be newer than the revision. An empty folder is more likely the wrong one.
        let is_new =
            old.is_empty() && self.source.snapshots.is_none() && !Path::new(&self.old).is_dir();
        let old = if is_new { None } else { Some(old.unhashed()?) };
        let new = self
            .new
            .as_deref()
            .map_or_else(|| self.source.origin()?.read(), |new| self.read(new))?;
        let new = new.noted(out).unhashed()?;
        let changes = match &old {
            Some(old) => changes(old, &new),
            None => new
                .entries()
                .iter()
                .filter_map(|entry| Change::between(None, Some(entry)))
                .collect(),
        };
        let enforced = old.as_ref().map_or(0, |old| old.counts().enforced());
        let broken: Vec<_> = changes
            .iter()
            .filter(|change| change.is_break())
            .filter_map(|change| change.old)
            .collect();
        let report = Report {
            stable: broken.is_empty(),
            changes: changes.iter().map(Row::from).collect(),
            broken,
        };
        out.report(&report, |text| {
            report.changes.iter().for_each(|row| row.write(text));
            text.line(format_args!(
                "{}; {} of {} broken",
                counted(changes.len() as u64, "change", "changes"),
                report.broken.len(),
                counted(enforced, "enforced entry", "enforced entries"),
            ));
            if old.as_ref().is_some_and(|old| all_moved(old, &new, &changes)) {
                text.line("Every fingerprint moved, as happens when a project changes its hash.");
            }
        })?;
        Ok(Answer::from(report.stable))
    }

    fn read(&self, side: &str) -> Result<Snapshots> {
        if !Path::new(side).is_dir() {
            let committed = self.source.origin().and_then(|origin| origin.read_revision(side));
            return committed.with_context(|| {
                format!("`{side}` is not a folder, and cannot be read as a revision")
            });
        }
        let commit = Git::containing(Path::new(".")).ok().and_then(|git| git.find_commit(side));
        ensure!(
            commit.is_none(),
            "`{side}` is both a folder and a revision; write ./{side} or {side}~0"
        );
        Snapshots::in_folder(Path::new(side))
    }
}

/// Whether several keys are on both sides and none kept its fingerprint.
fn all_moved(old: &Manifest, new: &Manifest, changes: &[Change<'_>]) -> bool {
    let moved = changes.iter().filter(|change| change.kind() == ChangeKind::Changed).count();
    moved > 2 && moved == counterparts(old, new).flatten().count()
}

impl<'a> From<&Change<'a>> for Row<'a> {
    fn from(change: &Change<'a>) -> Self {
        Self {
            key: change.key(),
            change: change.kind(),
            breaks: change.is_break(),
            old: change.old,
            new: change.new,
        }
    }
}

impl Row<'_> {
    fn write(&self, text: &mut Text) {
        let mut tiers: Vec<_> =
            self.old.into_iter().chain(self.new).map(|entry| entry.tier.name()).collect();
        tiers.dedup();
        let mark = if self.breaks { "BROKEN" } else { "" };
        text.line(format_args!(
            "{mark:<6}  {:<8}  {}  ({})",
            self.change.name(),
            self.key,
            tiers.join(" -> ")
        ));
    }
}
