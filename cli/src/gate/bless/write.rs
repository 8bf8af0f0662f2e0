//! Turns a draft into file contents, all of them before the first is written.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Context, Result};
use conformance_gate::observe::Observed;
use conformance_gate::record::{Header, RecordFile, Sidecar};

use super::draft::Draft;
use crate::files::{folder_of, write_atomically};
use crate::git::Git;
use crate::workspace::Workspace;
use conformance_gate::project::Project;

/// A file's new text, or none to remove it.
pub struct Write {
    pub path: PathBuf,
    pub text: Option<String>,
}

impl Write {
    pub fn apply(&self) -> Result<()> {
        let failed = || format!("cannot write {}", self.path.display());
        let Some(text) = &self.text else { return fs::remove_file(&self.path).with_context(failed) };
        fs::create_dir_all(folder_of(&self.path)).with_context(failed)?;
        write_atomically(&self.path, text.as_bytes())
    }
}

/// Removes the half-written temporary files of a `bless` that was killed, so that nobody commits one.
pub fn sweep(draft: &Draft<'_>) {
    let folders: BTreeSet<_> = draft.open.iter().map(|path| folder_of(path)).collect();
    for file in folders.into_iter().flat_map(fs::read_dir).flatten().flatten() {
        let name = file.file_name();
        if name.to_str().and_then(|name| name.strip_prefix(".conformance")).is_some_and(is_random_suffix) {
            // One that stays does no harm.
            let _ = fs::remove_file(file.path());
        }
    }
}

fn is_random_suffix(suffix: &str) -> bool {
    suffix.len() == 6 && suffix.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// The date, and the commit that the blessed work tree is based on.
fn stamp(workspace: &Workspace) -> String {
    let date = format!("{:.10}", humantime::format_rfc3339(SystemTime::now()).to_string());
    let commit = Git::containing(workspace.root()).ok().and_then(|git| git.find_commit("HEAD"));
    commit.map_or(date.clone(), |commit| format!("{date} commit {commit:.12}"))
}

/// Every file to write. A snapshot comes before its sidecar, which the next `bless` mends if this one is cut short.
pub fn plan(workspace: &Workspace, survey: &Project, draft: &Draft<'_>) -> Result<Vec<Write>> {
    draft.ledger()?;
    let (blessed, mut pending, mut writes) = (stamp(workspace), draft.changed.clone(), Vec::new());
    for (member, observed) in survey.selected() {
        let package = member.name.clone();
        for path in member.records.0.iter().map(|file| &file.path).filter(|&path| draft.open.contains(path)) {
            let (file, changed) = (&draft.files[path], pending.remove(path));
            if changed {
                let file = RecordFile { hash: Some(survey.hash), ..file.clone() };
                let text = file.render(Some(Header { package: &package, blessed: &blessed }));
                writes.push(Write { path: path.clone(), text: Some(text).filter(|_| !file.is_empty()) });
            }
            writes.extend(sidecar(file, observed, changed));
        }
    }
    writes.extend(pending.into_iter().map(|path| Write { text: Some(draft.files[&path].render(None)), path }));
    writes.retain(|write| write.text.is_some() || write.path.exists());
    Ok(writes)
}

/// The sidecar, if it would change and its snapshot did, or if it lacks bytes or holds a merge conflict.
fn sidecar(file: &RecordFile, observed: &Observed, snapshot_changed: bool) -> Option<Write> {
    let path = Sidecar::path(&file.path);
    let before = String::from_utf8_lossy(&fs::read(&path).unwrap_or_default()).into_owned();
    let mut sidecar = Sidecar::parse(before.as_bytes());
    let mut due = snapshot_changed || before.lines().any(|line| line.starts_with("<<<<<<< "));
    let fingerprints = || file.entries.iter().map(|(key, recorded)| (key, &recorded.state.fingerprint));
    for (key, fingerprint) in fingerprints() {
        if let Some(seen) = observed.entries.get(key).filter(|seen| seen.state.fingerprint == *fingerprint) {
            due |= sidecar.insert(fingerprint, &seen.bytes);
        }
    }
    let text = (due && !file.entries.is_empty()).then(|| sidecar.render(fingerprints()));
    (due && text.as_ref() != Some(&before)).then_some(Write { path, text })
}
