//! `conformance-matrix.json`: the outcomes that a crate has accepted, and who owns each refusal.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::marker::PhantomData;
use std::path::Path;

use serde::de::{Error as _, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::{Fingerprint, Status};
use crate::record::{RecordError, RecordProblem};

/// The version of the file's schema.
pub(super) const FORMAT: u64 = 1;

/// The largest matrix read.
pub const MAX_MATRIX_BYTES: usize = 64 << 20;

/// A checked-in table.
#[derive(Clone, Debug, PartialEq, Eq)]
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
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a cell such as {\"outcome\": \"supported\"}")]
pub struct MatrixCell {
    /// Where it starts.
    #[serde(skip)]
    pub line: Option<usize>,
    /// The outcome.
    pub outcome: Status,
    /// A record for each refusal.
    #[serde(default)]
    pub refusals: Vec<Record>,
}

/// One refusal and its disposition, as written.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "RecordFields")]
pub struct Record {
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

impl Record {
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
pub enum MatrixError {
    /// The file is over [`MAX_MATRIX_BYTES`].
    #[error("a matrix may hold {} MiB", MAX_MATRIX_BYTES >> 20)]
    TooLarge,
    /// The file is not UTF-8.
    #[error("the text is not UTF-8; save the file as UTF-8")]
    NotUtf8,
    /// The file has a later format.
    #[error("the matrix has format {0}, so a newer release made it; this one reads format {FORMAT}")]
    NewerFormat(u64),
    /// The file has a merge conflict at this line.
    #[error("unresolved merge conflict; keep either side with the dispositions that you want, then run `bless`")]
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

impl From<serde_json::Error> for MatrixError {
    fn from(error: serde_json::Error) -> Self {
        let message = error.to_string();
        let place = format!(" at line {} column {}", error.line(), error.column());
        Self::Schema { line: error.line(), message: message.trim_end_matches(&place).into() }
    }
}

#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct Versioned {
    format: std::num::NonZeroU64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct MatrixFields {
    #[serde(rename = "format")]
    _format: u64,
    corpus: String,
    corpus_version: String,
    minimum_vector_count: usize,
    vectors: Members<Members<MatrixCell>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "a record with `code` and `artifact`")]
struct RecordFields {
    code: String,
    kind: Option<String>,
    artifact: Option<String>,
    issue: Option<i64>,
    by_design: Option<String>,
}

impl From<RecordFields> for Record {
    fn from(RecordFields { code, kind, artifact, issue, by_design }: RecordFields) -> Self {
        let fingerprint = Fingerprint { code, kind, artifact: artifact.unwrap_or_default() };
        Self { line: None, fingerprint, issue, by_design }
    }
}

/// An object's members in order. Unlike a map, it refuses a name that is given twice.
struct Members<T>(Vec<(String, T)>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Members<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Distinct<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Distinct<T> {
            type Value = Members<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Members<T>, A::Error> {
                let (mut members, mut names) = (Vec::new(), BTreeSet::new());
                while let Some(name) = map.next_key::<String>()? {
                    if !names.insert(name.clone()) {
                        return Err(A::Error::custom(format!("duplicate field `{name}`")));
                    }
                    members.push((name, map.next_value()?));
                }
                Ok(Members(members))
            }
        }

        deserializer.deserialize_map(Distinct(PhantomData))
    }
}

/// The text of the member with this name, in the text of an object.
fn member<'a>(object: &'a str, name: &str) -> serde_json::Result<Option<&'a str>> {
    Ok(serde_json::from_str::<BTreeMap<String, &RawValue>>(object)?.get(name).map(|value| value.get()))
}

/// The text of each member, in the text of an object.
fn members(object: &str) -> serde_json::Result<impl Iterator<Item = &str>> {
    Ok(serde_json::from_str::<Members<&RawValue>>(object)?.0.into_iter().map(|(_, value)| value.get()))
}

impl Matrix {
    /// Parses a file. Any bytes give a matrix or an error.
    pub fn parse(file: &[u8]) -> Result<Self, MatrixError> {
        if file.len() > MAX_MATRIX_BYTES {
            return Err(MatrixError::TooLarge);
        }
        let text = str::from_utf8(file).map_err(|_| MatrixError::NotUtf8)?.trim_start_matches('\u{feff}');
        if let Some(index) = text.lines().position(|line| line.starts_with("<<<<<<<")) {
            return Err(MatrixError::Conflict(index + 1));
        }
        match serde_json::from_str::<Versioned>(text)?.format.get() {
            FORMAT => {}
            newer => return Err(MatrixError::NewerFormat(newer)),
        }
        let MatrixFields { corpus, corpus_version, minimum_vector_count, vectors, .. } = serde_json::from_str(text)?;

        // A second reading borrows each value's text, whose place in the file gives its line.
        let breaks: Vec<usize> = text.match_indices('\n').map(|(at, _)| text.as_ptr().addr() + at).collect();
        let line = |part: &str| Some(breaks.partition_point(|&at| at < part.as_ptr().addr()) + 1);
        let mut rows = BTreeMap::new();
        for ((vector, mut cells), row) in vectors.0.into_iter().zip(members(member(text, "vectors")?.unwrap_or("{}"))?)
        {
            for ((_, cell), part) in cells.0.iter_mut().zip(members(row)?) {
                cell.line = line(part);
                let records = member(part, "refusals").and_then(|list| serde_json::from_str(list.unwrap_or("[]")));
                let records: Vec<&RawValue> = records.map_err(|_| MatrixError::Schema {
                    line: cell.line.unwrap_or(1),
                    message: "a cell is an object".into(),
                })?;
                cell.refusals.iter_mut().zip(records).for_each(|(record, part)| record.line = line(part.get()));
            }
            rows.insert(vector, Row { line: line(row), cells: cells.0 });
        }
        Ok(Self { corpus, corpus_version, minimum_vector_count, rows })
    }

    /// Reads and parses a file, if there is one.
    pub fn read(path: &Path) -> Result<Option<Self>, RecordError> {
        let error = |line, problem| RecordError { path: path.into(), line, problem };
        let mut file = Vec::new();
        match File::open(path).and_then(|it| it.take(MAX_MATRIX_BYTES as u64 + 1).read_to_end(&mut file)) {
            Err(failure) if failure.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(failure) => Err(error(None, RecordProblem::Unreadable(failure.kind()))),
            Ok(_) => Self::parse(&file).map(Some).map_err(|problem| match problem {
                MatrixError::Conflict(line) | MatrixError::Schema { line, .. } => {
                    error(Some(line), RecordProblem::Matrix(problem.to_string()))
                }
                _ => error(None, RecordProblem::Matrix(problem.to_string())),
            }),
        }
    }
}
