//! Brings each corpus matrix up to the cells whose entries are blessed.

use std::fs;

use anyhow::Result;
use conformance_gate::corpus::{DETAILS_FILE, Matrix};
use conformance_gate::finding::Finding;
use conformance_manifest::{Key, Kind};

use super::BlessArgs;
use super::draft::Draft;
use super::write::Write;
use conformance_gate::project::Project;

/// Adds the matrices and sidecars that change to `writes`, and returns what is wrong with the matrices after that.
pub fn plan(survey: &Project, draft: &Draft<'_>, args: &BlessArgs, writes: &mut Vec<Write>) -> Result<Vec<Finding>> {
    let mut left = Vec::new();
    for (member, observed) in survey.selected() {
        let (path, snapshot) = (member.matrix_path(), &member.records.0[Kind::Mechanism as usize].path);
        let mut written = None;
        if let Some(table) = observed.table.as_ref().filter(|_| draft.open.contains(snapshot)) {
            // A cell moves with its entry, so the matrix is no way round a tier.
            let is_blessed = |key: &Key| {
                let recorded = draft.files[snapshot].entries.get(key).map(|it| it.state.fingerprint);
                args.covers(Some(key)) && recorded == observed.entries.get(key).map(|it| it.state.fingerprint)
            };
            let matrix = Matrix::updated(member.matrix.as_ref(), table, is_blessed);
            let text = matrix.render();
            let changed = !matrix.rows.is_empty() && member.matrix.as_ref().is_none_or(|old| old.render() != text);
            if changed {
                // Read back, its findings have the lines of the new file.
                written = Some(Matrix::parse(text.as_bytes())?);
                writes.push(Write { path: path.clone(), text: Some(text) });
            }
            let (sidecar, details) = (path.with_file_name(DETAILS_FILE), table.details());
            let is_current = fs::read_to_string(&sidecar).is_ok_and(|old| old.lines().eq(details.lines()));
            let all_blessed =
                || observed.entries.keys().filter(|key| key.name() == table.name.as_bytes()).all(is_blessed);
            if !is_current && (changed || all_blessed()) {
                writes.push(Write { path: sidecar, text: Some(details) });
            }
        }
        left.extend(member.review(written.as_ref().or(member.matrix.as_ref()), observed));
    }
    Ok(left)
}
