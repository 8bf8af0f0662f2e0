//! Writing an observed table as a matrix.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use conformance_manifest::Key;

use super::matrix::FORMAT;
use super::{Cell, CorpusResults, Matrix, MatrixCell, Occurrences, RefusalRecord, Row, cell_key};
use crate::json::Value;

impl Matrix {
    /// The matrix that `bless` leaves. A cell follows the table where `is_blessed` says so of its
    /// key, and so do the name and version where it says so of the bare name. The minimum stays, or
    /// starts at today's count.
    pub fn updated(
        old: Option<&Self>,
        table: &CorpusResults,
        is_blessed: impl Fn(&Key) -> bool,
    ) -> Self {
        let mut matrix = old.cloned().unwrap_or_else(|| Self {
            corpus: table.name.clone(),
            corpus_version: table.version.clone(),
            minimum_vector_count: table.rows.len(),
            rows: BTreeMap::new(),
        });
        if Key::encoding(&table.name).is_ok_and(|name| is_blessed(&name)) {
            (matrix.corpus, matrix.corpus_version) = (table.name.clone(), table.version.clone());
        }
        for vector in BTreeSet::from_iter(matrix.rows.keys().chain(table.rows.keys()).cloned()) {
            let follows = |surface: &str| {
                cell_key(&table.name, &vector, surface).is_none_or(|key| is_blessed(&key))
            };
            let before = matrix.rows.remove(&vector).unwrap_or_default();
            let mut cells = Vec::new();
            for (surface, cell) in table.cells(&vector) {
                let old = before.get(surface);
                let cell = if follows(surface) {
                    Some(MatrixCell::observed(cell, old))
                } else {
                    old.cloned()
                };
                cells.extend(cell.map(|cell| (surface.clone(), cell)));
            }
            let is_gone = |surface: &String| {
                !table.rows.contains_key(&vector) || !table.surfaces.contains(surface)
            };
            cells.extend(
                before
                    .cells
                    .into_iter()
                    .filter(|(surface, _)| is_gone(surface) && !follows(surface)),
            );
            if !cells.is_empty() {
                matrix.rows.insert(vector, Row { line: None, cells });
            }
        }
        matrix
    }

    /// The file's text, with a line for each cell and each record.
    pub fn render(&self) -> String {
        let row = |(vector, row): (&String, &Row)| {
            let cells = row
                .cells
                .iter()
                .map(|(surface, cell)| format!("{}: {}", quoted(surface), cell.render()));
            format!("{}: {{{}}}", quoted(vector), indented(3, cells))
        };
        let fields = [
            format!("\"format\": {FORMAT}"),
            format!("\"corpus\": {}", quoted(&self.corpus)),
            format!("\"corpusVersion\": {}", quoted(&self.corpus_version)),
            format!("\"minimumVectorCount\": {}", self.minimum_vector_count),
            format!("\"vectors\": {{{}}}", indented(2, self.rows.iter().map(row))),
        ];
        format!("{{{}}}\n", indented(1, fields.into_iter()))
    }
}

impl MatrixCell {
    /// A disposition carries over only from exactly one identical record of the same cell.
    fn observed(cell: &Cell, old: Option<&Self>) -> Self {
        let mut known = BTreeMap::new();
        for record in old.iter().flat_map(|old| &old.refusals) {
            known
                .entry(&record.fingerprint)
                .and_modify(|only| *only = None)
                .or_insert(Some(record));
        }
        let record = |Occurrences { fingerprint, .. }: &Occurrences| match known.get(fingerprint) {
            Some(&Some(record)) => record.clone(),
            _ => RefusalRecord {
                line: None,
                fingerprint: fingerprint.clone(),
                issue: None,
                by_design: None,
            },
        };
        Self {
            line: None,
            outcome: cell.status.clone(),
            refusals: cell.refusals.iter().map(record).collect(),
        }
    }

    fn render(&self) -> String {
        let outcome = quoted(&self.outcome);
        match self.refusals.is_empty() {
            true => format!("{{ \"outcome\": {outcome} }}"),
            false => {
                let records = indented(4, self.refusals.iter().map(RefusalRecord::render));
                format!("{{ \"outcome\": {outcome}, \"refusals\": [{records}] }}")
            }
        }
    }
}

impl RefusalRecord {
    fn render(&self) -> String {
        let Self { fingerprint, issue, by_design, .. } = self;
        let fields = [
            ("code", Some(quoted(&fingerprint.code))),
            ("kind", fingerprint.kind.as_ref().map(quoted)),
            ("artifact", Some(quoted(&fingerprint.artifact))),
            (
                "issue",
                (issue.is_some() || by_design.is_none())
                    .then(|| issue.map_or("null".into(), |it| it.to_string())),
            ),
            ("byDesign", by_design.as_ref().map(quoted)),
        ];
        let fields =
            fields.into_iter().filter_map(|(name, value)| Some(format!("\"{name}\": {}", value?)));
        format!("{{ {} }}", fields.collect::<Vec<_>>().join(", "))
    }
}

fn quoted(text: impl Display) -> String {
    Value::string(text).to_string()
}

/// The inside of an object or array, with each item on a line at this depth.
fn indented(depth: usize, items: impl Iterator<Item = String>) -> String {
    let items: Vec<_> = items.map(|item| format!("\n{}{item}", "  ".repeat(depth))).collect();
    format!("{}\n{}", items.join(","), "  ".repeat(depth - 1))
}
