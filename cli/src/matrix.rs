//! `matrix`: shows the checked-in corpus matrices.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use cargo_conformance::cargo::Selection;
use cargo_conformance::output::{Answer, Output, Text, counted};
use cargo_conformance::snapshots::name_unread;
use cargo_conformance::workspace::{Workspace, snapshot_folder};
use conformance_gate::corpus::{Disposition, MATRIX_FILE, Matrix, RefusalRecord, cell_key};
use conformance_manifest::{Escaped, Key};
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

/// Show each crate's corpus matrix as it is checked in, and who owns each refusal
#[derive(clap::Args)]
pub struct Args {
    /// Print Markdown, as for a CI summary
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// The workspace's Cargo.toml [default: that of the current folder]
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    #[command(flatten)]
    selection: Selection,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Answer> {
        let workspace = Workspace::find(self.manifest_path.as_deref())?;
        name_unread(&workspace, out)?;
        let mut matrices = Vec::new();
        for member in self.selection.members(&workspace)? {
            let matrix = Matrix::read(&snapshot_folder(member).join(MATRIX_FILE))?;
            matrices.extend(matrix.map(|matrix| (member.name.as_str(), matrix)));
        }
        let advice =
            "register a corpus with `#[conformance::corpus]`, then run `cargo conformance bless`";
        ensure!(
            !matrices.is_empty(),
            "no selected package has a conformance/{MATRIX_FILE}: {advice}"
        );
        let described = matrices
            .iter()
            .filter(|_| out.is_json())
            .map(|(package, matrix)| describe(package, matrix));
        let style = if self.markdown { Style::Markdown } else { Style::Terminal };
        out.report(&json!({ "matrices": described.collect::<Vec<_>>() }), |text| {
            for (index, (_, matrix)) in matrices.iter().enumerate() {
                if index > 0 {
                    text.line("");
                }
                style.show(matrix, text);
            }
        })?;
        Ok(Answer::Yes)
    }
}

fn describe(package: &str, matrix: &Matrix) -> Value {
    let record = |RefusalRecord { fingerprint: it, issue, by_design, .. }: &RefusalRecord| json!({ "code": it.code, "kind": it.kind, "artifact": it.artifact, "issue": issue, "byDesign": by_design });
    let cells = matrix.rows.iter().flat_map(|(vector, row)| {
        row.cells.iter().map(move |(surface, cell)| {
            json!({
                "vector": vector,
                "surface": surface,
                "key": cell_key(&matrix.corpus, vector, surface).as_ref().map(Key::text),
                "outcome": cell.outcome,
                "refusals": cell.refusals.iter().map(record).collect::<Vec<_>>(),
            })
        })
    });
    let cells: Vec<_> = cells.collect();
    json!({ "package": package, "corpus": matrix.corpus, "corpusVersion": matrix.corpus_version, "cells": cells })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Terminal,
    Markdown,
}

impl Style {
    /// A user's text. In Markdown it is a code span, inside which nothing is a link, a tag or a
    /// column's end.
    fn quote(self, text: &str) -> String {
        let text = Escaped(text.as_bytes()).to_string();
        if self == Self::Terminal || text.is_empty() {
            return text;
        }
        let ticks = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let (fence, pad) = ("`".repeat(ticks + 1), if ticks > 0 { " " } else { "" });
        format!("{fence}{pad}{}{pad}{fence}", text.replace('|', "\\|"))
    }

    fn show(self, matrix: &Matrix, text: &mut Text) {
        let mut named = BTreeSet::new();
        let surfaces = matrix.rows.values().flat_map(|row| &row.cells).map(|(surface, _)| surface);
        let surfaces: Vec<_> = surfaces.filter(|surface| named.insert(*surface)).collect();
        let mut cells = vec![
            ["vector".into()].into_iter().chain(surfaces.iter().map(|it| self.quote(it))).collect(),
        ];
        let mut refusals = vec![
            ["vector", "surface", "code", "kind", "artifact", "disposition"]
                .map(String::from)
                .into(),
        ];
        let mut untracked = 0;
        for (vector, row) in &matrix.rows {
            let outcome = |surface: &&String| {
                row.get(surface).map_or("missing".into(), |it| self.quote(&it.outcome.to_string()))
            };
            cells.push(
                [self.quote(vector)].into_iter().chain(surfaces.iter().map(outcome)).collect(),
            );
            for (surface, record) in row
                .cells
                .iter()
                .flat_map(|(name, cell)| cell.refusals.iter().map(move |it| (name, it)))
            {
                let disposition = match record.disposition() {
                    Disposition::Issue(issue) => format!("#{issue}"),
                    Disposition::ByDesign(reason) => format!("by design: {}", self.quote(reason)),
                    Disposition::Missing | Disposition::Conflicting => {
                        untracked += 1;
                        "untracked".into()
                    }
                };
                let it = &record.fingerprint;
                let names = [
                    vector,
                    surface,
                    &it.code,
                    it.kind.as_deref().unwrap_or_default(),
                    &it.artifact,
                ];
                refusals.push(
                    names.into_iter().map(|name| self.quote(name)).chain([disposition]).collect(),
                );
            }
        }
        text.line(format_args!(
            "{}{}, version {}: {}, {}, {untracked} untracked",
            if self == Self::Markdown { "### " } else { "" },
            self.quote(&matrix.corpus),
            self.quote(&matrix.corpus_version),
            counted(matrix.rows.len() as u64, "vector", "vectors"),
            counted(refusals.len() as u64 - 1, "refusal", "refusals"),
        ));
        for rows in [cells, refusals].iter().filter(|rows| rows.len() > 1) {
            text.line("");
            self.table(rows, text);
        }
    }

    /// A table whose first row is its header.
    fn table(self, rows: &[Vec<String>], text: &mut Text) {
        // One very long cell runs over, so that it does not widen every row.
        let width =
            |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0).min(60);
        let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
        let rule: Vec<_> = widths.iter().map(|&width| "-".repeat(width.max(1))).collect();
        for row in [&rows[0], &rule].into_iter().chain(&rows[1..]) {
            let padded = |(cell, width): (&String, &usize)| {
                cell.clone() + &" ".repeat(width.saturating_sub(cell.width()))
            };
            let cells: Vec<_> = row.iter().zip(&widths).map(padded).collect();
            match self {
                Self::Terminal => text.line(cells.join("  ").trim_end()),
                Self::Markdown => text.line(format_args!("| {} |", cells.join(" | "))),
            }
        }
    }
}
