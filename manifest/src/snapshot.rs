//! Snapshot files: `encoding.snap` and `mechanism.snap`, and the `manifest.snap` that records a
//! root.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::str::FromStr;

use conformance_hemera::{ParseDigestError, ParseHashError};

use crate::key::trim;
use crate::lines::numbered;
pub use crate::lines::to_utf8;
use crate::{Digest, Entry, HashVersion, Key, KeyError, Kind, ParseTierError};

/// The file that may record the root of the snapshots in and below its folder.
pub const RECORD_FILE_NAME: &str = "manifest.snap";

/// A line that git leaves in a file with a merge conflict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    /// `<<<<<<<`
    Ours,
    /// `|||||||`
    Base,
    /// `=======`
    Split,
    /// `>>>>>>>`
    Theirs,
}

impl Marker {
    fn of(line: &[u8]) -> Option<Self> {
        match line.first_chunk()? {
            b"<<<<<<<" => Some(Self::Ours),
            b"|||||||" => Some(Self::Base),
            b"=======" => Some(Self::Split),
            b">>>>>>>" => Some(Self::Theirs),
            _ => None,
        }
    }
}

/// A line of a snapshot file that is not blank.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Line<'a> {
    /// An entry of either kind.
    Entry(Entry),
    /// The text after `#`, trimmed.
    Comment(Cow<'a, str>),
    /// A merge conflict marker.
    Conflict(Marker),
}

/// What is wrong with a line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LineError {
    /// The line is not UTF-8, and the file is not UTF-16 with a byte order mark.
    #[error("the text is not UTF-8; save the file as UTF-8")]
    NotUtf8,
    /// The line holds this control byte, which is not a tab.
    #[error(
        "the line holds the control byte {0:#04x}, as terminal colour codes and unmarked UTF-16 do; save it as UTF-8"
    )]
    Control(u8),
    /// The line does not end in a tier and a fingerprint.
    #[error(
        "expected `NAME  tier=TIER  h<64 hex digits>`, with `:: \"SCENARIO\"` after the name of a mechanism"
    )]
    Shape,
    /// The key is not well formed.
    #[error(transparent)]
    Key(#[from] KeyError),
    /// The tier is unknown.
    #[error(transparent)]
    Tier(#[from] ParseTierError),
    /// A fingerprint or a recorded root is not a digest.
    #[error(transparent)]
    Digest(#[from] ParseDigestError),
    /// The `# hash:` header names no known hash.
    #[error(transparent)]
    Hash(#[from] ParseHashError),
    /// The line is a merge conflict marker.
    #[error("unresolved merge conflict; `cargo conformance bless` repairs a snapshot file")]
    Conflict,
    /// The entry is of this kind, and the file is for the other.
    #[error("{}", match .0 {
        Kind::Encoding => "a mechanism is written NAME :: \"SCENARIO\"; an entry with no scenario belongs in encoding.snap",
        Kind::Mechanism => "an entry with a scenario belongs in mechanism.snap",
    })]
    WrongFile(Kind),
    /// The line gives another hash or root than the earlier line with this number.
    #[error("this contradicts line {0}")]
    Contradiction(usize),
}

/// What is wrong with a file, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {error}")]
#[non_exhaustive]
pub struct SnapshotError {
    /// The line's number, from 1.
    pub line: usize,
    /// What is wrong with it.
    pub error: LineError,
}

/// Splits off the last field. Spaces and tabs separate fields.
fn last_field(text: &str) -> Option<(&str, &str)> {
    let text = trim(text);
    memchr::memrchr2(b' ', b'\t', text.as_bytes()).map(|at| (&text[..at], &text[at + 1..]))
}

fn strip_prefix_in_any_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.split_at_checked(prefix.len())
        .filter(|(head, _)| head.eq_ignore_ascii_case(prefix))
        .map(|(_, rest)| rest)
}

/// Reads a snapshot line. It goes from the right, since a scenario may hold anything.
impl FromStr for Entry {
    type Err = LineError;

    fn from_str(line: &str) -> Result<Self, Self::Err> {
        let (rest, fingerprint) = last_field(line.trim_ascii()).ok_or(LineError::Shape)?;
        let (key, tier) = last_field(rest).ok_or(LineError::Shape)?;
        let tier = strip_prefix_in_any_case(tier, "tier=").ok_or(LineError::Shape)?;
        Ok(Self {
            key: Key::from_text(key)?,
            tier: tier.parse()?,
            fingerprint: fingerprint.parse()?,
        })
    }
}

fn classify(line: Cow<'_, [u8]>) -> Result<Line<'_>, LineError> {
    if line.starts_with(b"#") {
        return Ok(Line::Comment(match line {
            Cow::Borrowed(line) => String::from_utf8_lossy(line[1..].trim_ascii()),
            Cow::Owned(line) => String::from_utf8_lossy(line[1..].trim_ascii()).into_owned().into(),
        }));
    }
    let line = &*line;
    let entry = str::from_utf8(line).map_err(|_| LineError::NotUtf8).and_then(str::parse);
    entry.map(Line::Entry).or_else(|error| {
        match (Marker::of(line), line.iter().find(|&&it| it < 0x20 && it != b'\t')) {
            (Some(marker), _) => Ok(Line::Conflict(marker)),
            (None, Some(&byte)) if error != LineError::NotUtf8 => Err(LineError::Control(byte)),
            _ => Err(error),
        }
    })
}

/// Every line that is not blank, with its number from 1. A bad line does not stop the rest.
pub fn lines(file: &[u8]) -> impl Iterator<Item = (usize, Result<Line<'_>, LineError>)> {
    numbered(file).map(|(number, line)| (number, classify(line)))
}

/// The header line that names the hash of a file's fingerprints.
pub fn hash_header(hash: HashVersion) -> String {
    format!("# hash: {hash}")
}

/// The hash that a [`Line::Comment`] names, if it is a `# hash:` header.
pub fn read_hash_header(comment: &str) -> Option<Result<HashVersion, LineError>> {
    let name = strip_prefix_in_any_case(comment, "hash")?.trim_ascii().strip_prefix(':')?;
    Some(name.trim_ascii().parse().map_err(LineError::from))
}

/// Keeps the first value that a file gives, with its line, and refuses a different one.
fn settle<T: PartialEq>(
    known: &mut Option<(usize, T)>,
    line: usize,
    value: T,
) -> Result<(), LineError> {
    match known {
        Some((first, known)) if *known != value => return Err(LineError::Contradiction(*first)),
        Some(_) => {}
        None => *known = Some((line, value)),
    }
    Ok(())
}

/// A snapshot file in which every line is right.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Snapshot {
    /// The line and value of the `# hash:` header.
    pub hash: Option<(usize, HashVersion)>,
    /// The entries, in the file's order.
    pub entries: Vec<Entry>,
    /// The line of each entry.
    pub lines: Vec<usize>,
}

impl Snapshot {
    /// Reads the file for one kind. [`Manifest::new`](crate::Manifest::new) is what finds repeated
    /// keys.
    pub fn parse(file: &[u8], kind: Kind) -> Result<Self, SnapshotError> {
        let mut snapshot = Self::default();
        for (line, read) in lines(file) {
            read.and_then(|read| snapshot.add(line, read, kind))
                .map_err(|error| SnapshotError { line, error })?;
        }
        Ok(snapshot)
    }

    fn add(&mut self, number: usize, line: Line<'_>, kind: Kind) -> Result<(), LineError> {
        match line {
            Line::Entry(entry) if entry.key.kind() != kind => {
                return Err(LineError::WrongFile(entry.key.kind()));
            }
            Line::Entry(entry) => {
                self.entries.push(entry);
                self.lines.push(number);
            }
            Line::Comment(comment) => {
                if let Some(hash) = read_hash_header(&comment) {
                    settle(&mut self.hash, number, hash?)?;
                }
            }
            Line::Conflict(_) => return Err(LineError::Conflict),
        }
        Ok(())
    }
}

/// The line and value of the `root` that a `manifest.snap` records. The root implies its other
/// lines.
pub fn recorded_root(file: &[u8]) -> Result<Option<(usize, Digest)>, SnapshotError> {
    let mut root = None;
    for (line, text) in numbered(file).filter(|(_, text)| !text.starts_with(b"#")) {
        let read = match str::from_utf8(&text).map(|text| strip_prefix_in_any_case(text, "root")) {
            _ if Marker::of(&text).is_some() => Err(LineError::Conflict),
            Ok(Some(digest)) => trim(digest)
                .parse()
                .map_err(Into::into)
                .and_then(|new| settle(&mut root, line, new)),
            Ok(None) => Ok(()),
            Err(_) => Err(LineError::NotUtf8),
        };
        read.map_err(|error| SnapshotError { line, error })?;
    }
    Ok(root)
}
