//! Compares an observed table with the matrix.

use std::collections::BTreeSet;
use std::path::Path;

use conformance_manifest::{Key, Tier};

use super::differences;
use crate::corpus::{Cell, CorpusResults, Matrix, MatrixCell, Row, Status, cell_key, scenario};
use crate::finding::{Code, Finding, Fix, Severity};
use crate::observe::Observed;
use crate::record::Records;

/// The findings about one package's matrix, which is or would be at `path`. Each is an error,
/// whatever the tier.
pub fn review(
    package: &str,
    path: &Path,
    matrix: Option<&Matrix>,
    records: &Records,
    observed: &Observed,
) -> Vec<Finding> {
    let findings = match (&observed.table, matrix) {
        (Some(table), _) => {
            let mut review = MatrixComparison { package, table, findings: Vec::new() };
            match matrix {
                Some(matrix) => review.matrix(matrix),
                None => review.change(
                    Code::MissingMatrix,
                    None,
                    None,
                    format!("{} has no matrix", table.name),
                ),
            }
            review.findings
        }
        (None, Some(matrix))
            if observed.faults.is_empty() && !is_compiled_out(matrix, records, observed) =>
        {
            let message =
                format!("{package} has a matrix but no corpus: register one, or delete the file");
            vec![Finding::new(Code::StaleMatrix, Severity::Error, message)]
        }
        (None, _) => Vec::new(),
    };
    findings
        .into_iter()
        .map(|it| Finding { package: Some(package.into()), file: Some(path.into()), ..it })
        .collect()
}

fn is_compiled_out(matrix: &Matrix, records: &Records, observed: &Observed) -> bool {
    differences(records, observed)
        .iter()
        .any(|it| it.code == Code::Unchecked && it.key.name() == matrix.corpus.as_bytes())
}

struct MatrixComparison<'a> {
    package: &'a str,
    table: &'a CorpusResults,
    findings: Vec<Finding>,
}

/// A vector and a surface.
type At<'a> = (&'a str, &'a str);

impl MatrixComparison<'_> {
    /// Something that only a person can put right.
    fn fail(
        &mut self,
        code: Code,
        at: Option<At<'_>>,
        line: Option<usize>,
        message: String,
    ) -> &mut Finding {
        let key = at.and_then(|(vector, surface)| cell_key(&self.table.name, vector, surface));
        let place =
            at.map(|(vector, surface)| scenario(vector, surface) + ": ").unwrap_or_default();
        self.findings.push(Finding {
            key,
            line,
            ..Finding::new(code, Severity::Error, place + &message)
        });
        self.findings.last_mut().expect("one was just pushed")
    }

    /// Something that `bless` puts right.
    fn change(&mut self, code: Code, at: Option<At<'_>>, line: Option<usize>, message: String) {
        let (package, CorpusResults { name, tier, .. }) = (self.package, self.table);
        let finding = self.fail(code, at, line, message);
        let filter = finding
            .key
            .clone()
            .filter(|_| code != Code::StaleColumn)
            .or_else(|| Key::encoding(name).ok());
        let adds = matches!(
            code,
            Code::MissingMatrix | Code::MissingRow | Code::MissingColumn | Code::CorpusVersion
        );
        finding.fix = Some(Fix::bless(
            Some(package),
            *tier,
            *tier == Tier::Epsilon && !adds,
            filter.as_ref(),
        ));
    }

    fn matrix(&mut self, matrix: &Matrix) {
        let CorpusResults { name, version, rows, .. } = self.table;
        let Matrix { corpus, corpus_version, minimum_vector_count: minimum, .. } = matrix;
        if (corpus, corpus_version) != (name, version) {
            let message = format!(
                "the corpus is {name} version {version}, not {corpus} version {corpus_version}"
            );
            self.change(Code::CorpusVersion, None, None, message);
        }
        if rows.len() < *minimum {
            let message =
                format!("{name} must have at least {minimum} vectors, and has {}", rows.len());
            self.fail(Code::TooFewVectors, None, None, message).help =
                Some("if vectors were removed on purpose, lower `minimumVectorCount`".into());
        }
        for vector in rows.keys().filter(|vector| !matrix.rows.contains_key(*vector)) {
            self.change(Code::MissingRow, None, None, format!("the vector {vector} has no row"));
        }
        for (vector, row) in &matrix.rows {
            match rows.contains_key(vector) {
                true => self.row(vector, row),
                false => self.change(
                    Code::StaleRow,
                    None,
                    row.line,
                    format!("the row {vector} has no vector"),
                ),
            }
        }
    }

    fn row(&mut self, vector: &str, row: &Row) {
        let table = self.table;
        for (surface, cell) in
            row.cells.iter().filter(|(surface, _)| !table.surfaces.contains(surface))
        {
            self.change(
                Code::StaleColumn,
                Some((vector, surface)),
                cell.line,
                "there is no such surface".into(),
            );
        }
        for (surface, seen) in table.cells(vector) {
            match row.get(surface) {
                Some(cell) => self.cell((vector, surface), cell, seen),
                None => self.change(
                    Code::MissingColumn,
                    Some((vector, surface)),
                    row.line,
                    "the cell is missing".into(),
                ),
            }
        }
    }

    fn cell(&mut self, at: At<'_>, cell: &MatrixCell, seen: &Cell) {
        let MatrixCell { line, outcome, refusals } = cell;
        if *outcome != seen.status {
            let code =
                if matches!(outcome, Status::Gap(_)) { Code::Gap } else { Code::ChangedCell };
            self.change(
                code,
                Some(at),
                *line,
                format!("the matrix has {outcome}, and the code gives {}", seen.status),
            );
        }
        let mut records = &refusals[..];
        if *outcome != Status::Refused && !records.is_empty() {
            self.change(
                Code::RecordsOnUnrefusedCell,
                Some(at),
                *line,
                format!("the cell is {outcome} but has records"),
            );
            records = &[];
        }
        let observed: BTreeSet<_> =
            seen.refusals.iter().map(|refusal| &refusal.fingerprint).collect();
        let mut recorded = BTreeSet::new();
        for record in records {
            let (fingerprint, line) = (&record.fingerprint, record.line);
            let is_seen = observed.contains(fingerprint);
            // A star is a wildcard unless the refused artifact itself has it.
            if !is_seen && (!fingerprint.names_an_artifact() || fingerprint.artifact.contains('*'))
            {
                self.change(
                    Code::CodeOnlyRecord,
                    Some(at),
                    line,
                    format!("{fingerprint} must name one whole artifact"),
                );
            } else if !recorded.insert(fingerprint) {
                self.fail(
                    Code::DuplicateRecord,
                    Some(at),
                    line,
                    format!("{fingerprint} is recorded twice: keep one"),
                );
            } else if !is_seen {
                self.change(
                    Code::StaleRecord,
                    Some(at),
                    line,
                    format!("{fingerprint} is recorded but does not occur"),
                );
            } else if let Some((code, objection)) = self.table.policy.objection(at.0, at.1, record)
            {
                self.fail(code, Some(at), line, format!("{fingerprint} {objection}"));
            }
        }
        for refusal in
            seen.refusals.iter().filter(|refusal| !recorded.contains(&refusal.fingerprint))
        {
            let detail =
                refusal.details.first().map(|detail| format!(": {detail}")).unwrap_or_default();
            self.change(
                Code::UnrecordedRefusal,
                Some(at),
                *line,
                format!("{} has no record{detail}", refusal.fingerprint),
            );
        }
    }
}
