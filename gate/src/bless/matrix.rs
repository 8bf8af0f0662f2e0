//! Brings each corpus matrix up to the cells whose entries are blessed.

use std::fs;

use conformance_manifest::{Key, Kind};

use super::Permission;
use super::draft::Draft;
use super::files::FileChange;
use crate::corpus::{DETAILS_FILE, Matrix};
use crate::error::GateError;
use crate::finding::Finding;
use crate::project::Project;

/// Adds the matrices and sidecars that change to `changes`, and returns what is wrong with the
/// matrices after that.
pub fn plan(
    project: &Project,
    draft: &Draft<'_>,
    permission: &Permission,
    changes: &mut Vec<FileChange>,
) -> Result<Vec<Finding>, GateError> {
    let mut left = Vec::new();
    for (member, observed) in project.selected() {
        let (path, snapshot) =
            (member.matrix_path(), &member.records.0[Kind::Mechanism as usize].path);
        let mut written = None;
        if let Some(table) = observed.table.as_ref().filter(|_| draft.writable.contains(snapshot)) {
            // A cell moves with its entry, so the matrix is no way round a tier.
            let is_blessed = |key: &Key| {
                let recorded =
                    draft.files[snapshot].entries.get(key).map(|it| it.state.fingerprint);
                permission.covers(Some(key))
                    && recorded == observed.entries.get(key).map(|it| it.state.fingerprint)
            };
            let matrix = Matrix::updated(member.matrix.as_ref(), table, is_blessed);
            let text = matrix.render();
            let is_changed = !matrix.rows.is_empty()
                && member.matrix.as_ref().is_none_or(|old| old.render() != text);
            if is_changed {
                // Read back, its findings have the lines of the new file.
                written = Some(Matrix::parse(text.as_bytes())?);
                changes.push(FileChange { path: path.clone(), text: Some(text) });
            }
            let (sidecar, details) = (path.with_file_name(DETAILS_FILE), table.details());
            let is_current =
                fs::read_to_string(&sidecar).is_ok_and(|old| old.lines().eq(details.lines()));
            let mut cells =
                observed.entries.keys().filter(|key| key.name() == table.name.as_bytes());
            if !is_current && (is_changed || cells.all(is_blessed)) {
                changes.push(FileChange { path: sidecar, text: Some(details) });
            }
        }
        left.extend(member.review(written.as_ref().or(member.matrix.as_ref()), observed));
    }
    Ok(left)
}
