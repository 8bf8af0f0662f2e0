//! `conformance-matrix.json`: the outcomes that a crate has accepted, and who owns each refusal.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::transfer::read_fingerprint;
use super::{Fingerprint, Status};
use crate::json::{Json, JsonError};
use crate::record::{RecordError, RecordProblem};

/// The version of the file's schema.
pub(super) const FORMAT: u64 = 1;

/// The largest matrix read.
pub const MAX_MATRIX_BYTES: usize = 64 << 20;

/// A checked-in table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Matrix {
    /// The name of its cells' entries.
    pub corpus: String,
    /// The version of the corpus that it describes.
    pub corpus_version: String,
    /// The corpus fails with fewer vectors.
    pub minimum_vector_count: usize,
    /// By vector.
    pub rows: BTreeMap<String, Row>,
}

/// One vector's cells.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Row {
    /// Where it starts, from 1. A matrix that was not read from a file has no lines, here or below.
    pub line: Option<usize>,
    /// With their surfaces, in the file's order.
    pub cells: Vec<(String, MatrixCell)>,
}

impl Row {
    /// The cell of a surface.
    pub fn get(&self, surface: &str) -> Option<&MatrixCell> {
        self.cells.iter().find_map(|(name, cell)| (name == surface).then_some(cell))
    }
}

/// An accepted outcome.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MatrixCell {
    /// Where it starts.
    pub line: Option<usize>,
    /// The outcome.
    pub outcome: Status,
    /// A record for each refusal.
    pub refusals: Vec<RefusalRecord>,
}

/// One refusal and its disposition, as written.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RefusalRecord {
    /// Where it starts.
    pub line: Option<usize>,
    /// The refusal.
    pub fingerprint: Fingerprint,
    /// The issue that tracks it.
    pub issue: Option<i64>,
    /// Why it is right.
    pub by_design: Option<String>,
}

/// Who owns a refusal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disposition<'a> {
    /// This issue tracks it.
    Issue(u64),
    /// It is right, for this reason.
    ByDesign(&'a str),
    /// Nobody.
    Missing,
    /// The record has both an issue and a reason.
    Conflicting,
}

impl RefusalRecord {
    /// What `issue` and `by_design` come to.
    pub fn disposition(&self) -> Disposition<'_> {
        match (self.issue, self.by_design.as_deref()) {
            (Some(_), Some(_)) => Disposition::Conflicting,
            (Some(issue @ 1..), None) => Disposition::Issue(issue.unsigned_abs()),
            (None, Some(reason)) if !reason.trim().is_empty() => Disposition::ByDesign(reason),
            _ => Disposition::Missing,
        }
    }
}

/// Why some bytes are not a matrix.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MatrixError {
    /// The file is over [`MAX_MATRIX_BYTES`].
    #[error("a matrix may hold {} MiB", MAX_MATRIX_BYTES >> 20)]
    TooLarge,
    /// The file is not UTF-8.
    #[error("the text is not UTF-8; save the file as UTF-8")]
    NotUtf8,
    /// The file has a later format.
    #[error(
        "the matrix has format {0}, so a newer release made it; this one reads format {FORMAT}"
    )]
    NewerFormat(u64),
    /// The file has a merge conflict at this line.
    #[error(
        "unresolved merge conflict; keep either side with the dispositions that you want, then run `bless`"
    )]
    Conflict(usize),
    /// The file is not JSON, or has an unknown, repeated, missing or mistyped field.
    #[error("schema error: {message}")]
    Schema {
        /// The line, from 1.
        line: usize,
        /// What is wrong there.
        message: String,
    },
}

impl MatrixError {
    /// The line that is wrong, from 1, unless the whole file is.
    pub fn line(&self) -> Option<usize> {
        match self {
            Self::Conflict(line) | Self::Schema { line, .. } => Some(*line),
            Self::TooLarge | Self::NotUtf8 | Self::NewerFormat(_) => None,
        }
    }
}

impl From<JsonError> for MatrixError {
    fn from(JsonError { line, message }: JsonError) -> Self {
        Self::Schema { line, message }
    }
}

fn read_row(row: Json<'_>) -> Result<Row, JsonError> {
    Ok(Row { line: Some(row.line()), cells: row.members(read_cell)? })
}

fn read_cell(cell: Json<'_>) -> Result<MatrixCell, JsonError> {
    let fields = cell.fields().map_err(|error| match cell.string() {
        Ok(_) => cell.error(r#"expected a cell such as {"outcome": "supported"}"#),
        Err(_) => error,
    })?;
    let fields = fields.only(&["outcome", "refusals"])?;
    Ok(MatrixCell {
        line: Some(cell.line()),
        outcome: fields.required("outcome")?.parsed()?,
        refusals: fields
            .optional("refusals", |records| records.items(read_record))?
            .unwrap_or_default(),
    })
}

fn read_record(record: Json<'_>) -> Result<RefusalRecord, JsonError> {
    let fields = record.fields()?.only(&["code", "kind", "artifact", "issue", "byDesign"])?;
    Ok(RefusalRecord {
        line: Some(record.line()),
        fingerprint: read_fingerprint(&fields)?,
        issue: fields.optional("issue", Json::integer)?,
        by_design: fields.optional("byDesign", Json::string)?,
    })
}

impl Matrix {
    /// Parses a file. Any bytes give a matrix or an error.
    pub fn parse(file: &[u8]) -> Result<Self, MatrixError> {
        if file.len() > MAX_MATRIX_BYTES {
            return Err(MatrixError::TooLarge);
        }
        let text =
            str::from_utf8(file).map_err(|_| MatrixError::NotUtf8)?.trim_start_matches('\u{feff}');
        if let Some(index) = text.lines().position(|line| line.starts_with("<<<<<<<")) {
            return Err(MatrixError::Conflict(index + 1));
        }
        let fields = Json::parse(text)?.fields()?;
        let format = fields.required("format")?;
        match format.integer()? {
            0 => return Err(format.error("formats start at 1").into()),
            FORMAT => {}
            newer => return Err(MatrixError::NewerFormat(newer)),
        }
        let fields =
            fields.only(&["format", "corpus", "corpusVersion", "minimumVectorCount", "vectors"])?;
        Ok(Self {
            corpus: fields.required("corpus")?.string()?,
            corpus_version: fields.required("corpusVersion")?.string()?,
            minimum_vector_count: fields.required("minimumVectorCount")?.integer()?,
            rows: fields.required("vectors")?.members(read_row)?,
        })
    }

    /// Reads and parses a file, if there is one.
    pub fn read(path: &Path) -> Result<Option<Self>, RecordError> {
        let error = |line, problem| RecordError { path: path.into(), line, problem };
        let mut file = Vec::new();
        match File::open(path)
            .and_then(|it| it.take(MAX_MATRIX_BYTES as u64 + 1).read_to_end(&mut file))
        {
            Err(failure) if failure.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(failure) => Err(error(None, RecordProblem::Unreadable(failure.into()))),
            Ok(_) => Self::parse(&file)
                .map(Some)
                .map_err(|problem| error(problem.line(), problem.into())),
        }
    }
}
