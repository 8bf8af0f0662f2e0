//! Turns a draft into the contents of files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::draft::Draft;
use crate::error::GateError;
use crate::observe::Observed;
use crate::project::Project;
use crate::record::{
    MAX_FILE_BYTES, MAX_SIDECAR_BYTES, MERGE_ATTRIBUTES, RecordFile, Sidecar, read_file,
};

/// A file to write or to remove.
#[derive(Clone, Debug)]
pub struct FileChange {
    /// The file.
    pub path: PathBuf,
    /// Its new text, or none to remove it.
    pub text: Option<String>,
}

/// Every file to write. A snapshot comes before its sidecar, which the next `bless` mends if this
/// one is cut short.
pub fn plan(project: &Project, draft: &Draft<'_>) -> Result<Vec<FileChange>, GateError> {
    let (mut pending, mut changes) = (draft.changed.clone(), Vec::new());
    for (member, observed) in project.selected() {
        for path in member
            .records
            .0
            .iter()
            .map(|file| &file.path)
            .filter(|&path| draft.writable.contains(path))
        {
            let (file, is_changed) = (&draft.files[path], pending.remove(path));
            if is_changed {
                let file = RecordFile { hash: Some(project.hash), ..file.clone() };
                let text = (!file.is_empty()).then(|| file.render(Some(&member.name)));
                changes.push(FileChange { path: path.clone(), text });
            }
            changes.extend(sidecar(file, observed, is_changed)?);
        }
    }
    changes.extend(
        pending
            .into_iter()
            .map(|path| FileChange { text: Some(draft.files[&path].render(None)), path }),
    );
    changes.retain(|change| change.text.is_some() || change.path.exists());

    let written = changes
        .iter()
        .filter(|change| change.text.is_some() && draft.changed.contains(&change.path));
    let folders: BTreeSet<PathBuf> =
        written.filter_map(|change| Some(change.path.parent()?.into())).collect();
    for folder in folders {
        changes.extend(merge_attributes(&folder)?);
    }
    Ok(changes)
}

/// The sidecar, if it would change and its snapshot did, or if it lacks bytes or holds a merge
/// conflict.
fn sidecar(
    file: &RecordFile,
    observed: &Observed,
    snapshot_changed: bool,
) -> Result<Option<FileChange>, GateError> {
    let path = Sidecar::path(&file.path);
    let before = String::from_utf8_lossy(&read_file(&path, MAX_SIDECAR_BYTES)?).into_owned();
    let mut sidecar = Sidecar::parse(before.as_bytes());
    let mut is_due = snapshot_changed || before.lines().any(|line| line.starts_with("<<<<<<< "));
    let fingerprints =
        || file.entries.iter().map(|(key, recorded)| (key, &recorded.state.fingerprint));
    for (key, fingerprint) in fingerprints() {
        if let Some(seen) =
            observed.entries.get(key).filter(|seen| seen.state.fingerprint == *fingerprint)
        {
            is_due |= sidecar.insert(fingerprint, &seen.bytes);
        }
    }
    let text = (is_due && !file.entries.is_empty()).then(|| sidecar.render(fingerprints()));
    Ok((is_due && text.as_ref() != Some(&before)).then_some(FileChange { path, text }))
}

/// The folder's `.gitattributes` with the rules for merging, unless it already has a rule of its
/// own for that.
fn merge_attributes(folder: &Path) -> Result<Option<FileChange>, GateError> {
    let path = folder.join(".gitattributes");
    let Ok(mut text) = String::from_utf8(read_file(&path, MAX_FILE_BYTES)?) else {
        return Ok(None);
    };
    if text.lines().any(|line| !line.starts_with('#') && line.contains("merge")) {
        return Ok(None);
    }
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    Ok(Some(FileChange { path, text: Some(text + MERGE_ATTRIBUTES) }))
}
