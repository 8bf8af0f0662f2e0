//! The file that holds one type's vectors: blocks of `field = text` lines.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use conformance_manifest::{HashVersion, Key};

use super::Meaning;
use crate::json::{Json, Value};

/// How the name of a file of vectors ends.
pub const EXTENSION: &str = "vectors";

/// The most that one type's file may hold.
pub const MAX_FILE_BYTES: usize = 32 << 20;

const FORMAT: &str = "1";
const HEADER: &str =
    "# generated; do not edit by hand. Each block is one value on the wire, and what it means.";

/// A label ends with this mark and a seal: that many bytes of a hash, in hex.
const SEAL_MARK: &str = " #";
const SEAL_BYTES: usize = 10;

/// The folder of vectors, given the folder that holds the crate's snapshots.
pub fn folder(snapshots: &Path) -> PathBuf {
    snapshots.join("wire")
}

/// The name of a type's file. The hash keeps apart names that differ only in case or punctuation.
pub fn file_name(name: &str) -> String {
    let words = name
        .split(|c: char| !(c.is_ascii_alphanumeric() || c == '_'))
        .filter(|word| !word.is_empty());
    let readable = words.collect::<Vec<_>>().join("-");
    format!("{readable:.80}-{}.{EXTENSION}", short_hash(name.as_bytes(), 4))
}

fn short_hash(bytes: &[u8], length: usize) -> String {
    hex::encode(&conformance_hemera::hash(HashVersion::V0_4, bytes).0[..length])
}

/// Whether a key is that of a vector.
pub fn is_vector(key: &Key) -> bool {
    let label = key.scenario().and_then(|label| str::from_utf8(label).ok());
    let seal = label.and_then(|label| label.rsplit_once(SEAL_MARK)).map(|(_, seal)| seal);
    seal.is_some_and(|seal| {
        seal.len() == 2 * SEAL_BYTES && seal.bytes().all(|byte| byte.is_ascii_hexdigit())
    })
}

/// Some bytes that were once written, and what they meant.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Vector {
    /// The scenario of its entry: the sample's title, and the seal.
    pub label: String,
    /// What is on the wire.
    pub bytes: Vec<u8>,
    /// Whether the file shows the bytes as text.
    pub is_text: bool,
    /// The meaning in today's names, as last blessed.
    pub meaning: Meaning,
    /// The meaning as first recorded, if that is not `meaning`.
    pub first_meaning: Option<Meaning>,
}

impl Vector {
    pub(super) fn new(title: &str, bytes: &[u8], is_text: bool, meaning: Meaning) -> Self {
        let label = format!("{title}{SEAL_MARK}{}", seal(bytes, &meaning));
        let is_text = is_text && str::from_utf8(bytes).is_ok();
        Self { label, bytes: bytes.into(), is_text, meaning, first_meaning: None }
    }

    /// The label without its seal.
    pub fn title(&self) -> &str {
        self.label.rsplit_once(SEAL_MARK).map_or(&self.label, |(title, _)| title)
    }

    /// The meaning that the seal covers.
    pub(super) fn sealed_meaning(&self) -> &Meaning {
        self.first_meaning.as_ref().unwrap_or(&self.meaning)
    }

    /// Whether the bytes and the first meaning are those that the label was made for.
    pub(super) fn is_intact(&self) -> bool {
        let found = self.label.rsplit_once(SEAL_MARK);
        found.is_some_and(|(_, found)| found == seal(&self.bytes, self.sealed_meaning()))
    }

    /// The same vector in today's names.
    pub(super) fn restated(&self, meaning: &Meaning) -> Self {
        let first_meaning = Some(self.sealed_meaning().clone()).filter(|first| first != meaning);
        Self { meaning: meaning.clone(), first_meaning, ..self.clone() }
    }

    fn set(&mut self, field: &str, text: &str) -> Result<(), String> {
        match field {
            "hex" => self.bytes = hex::decode(text).map_err(|error| format!("bad hex: {error}"))?,
            "text" => (self.bytes, self.is_text) = (text.into(), true),
            "quoted" => (self.bytes, self.is_text) = (unquote(text)?.into(), true),
            "value" => self.meaning.value = text.into(),
            "debug" => self.meaning.debug = text.into(),
            "first-value" => self.first_meaning.get_or_insert_default().value = text.into(),
            "first-debug" => self.first_meaning.get_or_insert_default().debug = text.into(),
            _ => return Err(format!("unknown field `{field}`")),
        }
        Ok(())
    }

    fn render(&self, out: &mut String) {
        out.push('\n');
        line(out, "label", &Value::string(&self.label).to_string());
        match str::from_utf8(&self.bytes).ok().filter(|_| self.is_text) {
            Some(text) if text.trim() == text && !text.contains(char::is_control) => {
                line(out, "text", text)
            }
            Some(text) => line(out, "quoted", &Value::string(text).to_string()),
            None => line(out, "hex", &hex::encode(&self.bytes)),
        }
        for (field, text) in [("value", &self.meaning.value), ("debug", &self.meaning.debug)] {
            if !text.is_empty() {
                line(out, field, text);
            }
        }
        if let Some(first) = &self.first_meaning {
            line(out, "first-value", &first.value);
            line(out, "first-debug", &first.debug);
        }
    }
}

/// Neither part of a meaning holds a line break, so no two vectors give the same input.
fn seal(bytes: &[u8], meaning: &Meaning) -> String {
    short_hash(
        &[meaning.value.as_bytes(), meaning.debug.as_bytes(), bytes].join(&b'\n'),
        SEAL_BYTES,
    )
}

fn line(out: &mut String, field: &str, text: &str) {
    out.extend([field, if text.is_empty() { " =" } else { " = " }, text, "\n"]);
}

fn unquote(text: &str) -> Result<String, String> {
    Json::parse(text).and_then(Json::string).map_err(|error| error.message)
}

/// Why a file of vectors cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum VectorFileError {
    /// A later release wrote it, so it must not be replaced.
    #[error("the file has format {0}, which this release cannot read: update `conformance`")]
    LaterFormat(u32),
    /// A line is malformed.
    #[error("{problem}")]
    Line {
        /// The line, from 1.
        line: usize,
        /// What is wrong there.
        problem: String,
    },
}

/// One type's vectors.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct VectorFile {
    /// The name of the type's entries.
    pub name: String,
    /// The parts of the type that its codec is known not to carry.
    pub uncarried: BTreeSet<String>,
    /// The vectors, by label.
    pub vectors: BTreeMap<String, Vector>,
}

impl VectorFile {
    /// Reads a file. An empty one has no vectors.
    pub fn parse(file: &[u8]) -> Result<Self, VectorFileError> {
        let text = str::from_utf8(file).map_err(|error| VectorFileError::Line {
            line: 1 + file[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count(),
            problem: "the file is not UTF-8".into(),
        })?;
        let (mut read, mut vectors, mut has_format) =
            (Self::default(), Vec::<Vector>::new(), false);
        for (index, line) in
            text.trim_start_matches('\u{feff}').lines().map(str::trim_ascii).enumerate()
        {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let bad = |problem: String| VectorFileError::Line { line: index + 1, problem };
            if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker)) {
                return Err(bad("a merge left a conflict here".into()));
            }
            let (field, text) =
                line.split_once('=').ok_or_else(|| bad("expected `field = text`".into()))?;
            match (field.trim_ascii(), text.trim_ascii(), vectors.last_mut()) {
                ("format", FORMAT, None) => has_format = true,
                ("format", other, None) => {
                    return Err(other
                        .parse()
                        .map_or_else(|_| bad("bad format".into()), VectorFileError::LaterFormat));
                }
                _ if !has_format => return Err(bad(format!("expected `format = {FORMAT}`"))),
                ("type", name, None) => read.name = unquote(name).map_err(bad)?,
                ("uncarried", path, None) => _ = read.uncarried.insert(unquote(path).map_err(bad)?),
                ("label", label, _) => {
                    vectors
                        .push(Vector { label: unquote(label).map_err(bad)?, ..Vector::default() });
                }
                (field, text, Some(vector)) => vector.set(field, text).map_err(bad)?,
                (_, _, None) => return Err(bad("expected `label`".into())),
            }
        }
        read.vectors = vectors.into_iter().map(|vector| (vector.label.clone(), vector)).collect();
        Ok(read)
    }

    /// The file's text.
    pub fn render(&self) -> String {
        let mut out = format!("{HEADER}\nformat = {FORMAT}\n");
        line(&mut out, "type", &Value::string(&self.name).to_string());
        self.uncarried
            .iter()
            .for_each(|path| line(&mut out, "uncarried", &Value::string(path).to_string()));
        self.vectors.values().for_each(|vector| vector.render(&mut out));
        out
    }
}
