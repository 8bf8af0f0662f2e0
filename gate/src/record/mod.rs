//! What a crate's `conformance/` folder records.

mod blocks;
mod cfg;
mod file;
mod read_error;
mod sidecar;
mod signature;
mod state;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use conformance_manifest::snapshot::LineError;
use conformance_manifest::{HashVersion, Key, Kind};

pub use self::cfg::{Cfg, CfgExpr};
pub use self::file::{Confirmation, RecordFile, Recorded};
pub use self::read_error::ReadError;
pub use self::sidecar::{MAX_KEPT_BYTES, MAX_SIDECAR_BYTES, Sidecar, StoredBytes};
pub use self::signature::{Amendment, NAMESPACE, Signature, SignatureChain, SignatureError};
pub use self::state::{Condition, ConditionError, State, approval, ceremony};
use crate::corpus::MatrixError;

/// The folder, in a crate, that holds its snapshots.
pub const FOLDER: &str = "conformance";

/// The most that one snapshot or approvals file may hold.
pub const MAX_FILE_BYTES: usize = 128 << 20;

/// The lines of a `.gitattributes` that let git merge two branches which added entries at the same
/// place.
pub const MERGE_ATTRIBUTES: &str = "\
# Two branches may add entries at one place. `cargo conformance check` refuses a key that a merge leaves twice.
/*.snap merge=union
/*.bytes merge=union
/approvals merge=union
/shipped-features merge=union
";

/// The start of a new `.gitattributes` in that folder. `bless` adds the [`MERGE_ATTRIBUTES`].
pub const ATTRIBUTES: &str =
    "# Scenario files are fingerprinted byte for byte, so git must not convert them.\n* -text\n";

/// What is wrong with a snapshot file, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{}: {problem}", path.display(), line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct RecordError {
    /// The file.
    pub path: PathBuf,
    /// The line, from 1.
    pub line: Option<usize>,
    /// What is wrong there.
    pub problem: RecordProblem,
}

/// What is wrong with a snapshot file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RecordProblem {
    /// The file cannot be read.
    #[error(transparent)]
    Unreadable(ReadError),
    /// The file is over its limit, in bytes.
    #[error("the file is over its limit of {} MiB, so `bless` did not write it; restore it with git", .0 >> 20)]
    TooLarge(usize),
    /// A line is malformed.
    #[error(transparent)]
    Line(#[from] LineError),
    /// A `# cfg(...)` line is malformed.
    #[error(transparent)]
    Condition(#[from] ConditionError),
    /// A `# signed:` line is malformed.
    #[error(transparent)]
    Signature(#[from] SignatureError),
    /// The corpus matrix is malformed.
    #[error(transparent)]
    Matrix(#[from] MatrixError),
    /// A key has two lines.
    #[error(
        "{key} occurs twice, here and at {other}; if a merge left it so, run `cargo conformance bless`"
    )]
    Twice {
        /// The key.
        key: Key,
        /// The file and line of its first occurrence.
        other: String,
    },
    /// A file of pins has a key twice.
    #[error("{key} is pinned twice, here and on line {first_line}; delete one of the two")]
    PinnedTwice {
        /// The key.
        key: Key,
        /// The line of its first pin.
        first_line: usize,
    },
    /// A file of pins has a merge conflict.
    #[error(
        "unresolved merge conflict; keep either side, and `cargo conformance check` says what to pin again"
    )]
    ConflictInPins,
    /// A key has two conditions.
    #[error("{0} has two conditions")]
    TwoConditions(Key),
    /// `# hash:` headers disagree.
    #[error("the `# hash:` headers disagree")]
    TwoHashes,
}

/// Refuses a file that is over `limit`, without reading it.
fn require_within(path: &Path, limit: usize) -> Result<(), RecordError> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.len() > limit as u64 => Err(RecordError {
            path: path.into(),
            line: None,
            problem: RecordProblem::TooLarge(limit),
        }),
        _ => Ok(()),
    }
}

/// Reads a file of at most `limit` bytes. One that does not exist is empty.
pub fn read_file(path: &Path, limit: usize) -> Result<Vec<u8>, RecordError> {
    require_within(path, limit)?;
    let mut bytes = Vec::new();
    // A link to a device or a pipe has no size to check beforehand.
    let problem = match File::open(path)
        .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
    {
        Ok(length) if length > limit => RecordProblem::TooLarge(limit),
        Ok(_) => return Ok(bytes),
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(bytes),
        Err(error) => RecordProblem::Unreadable(error.into()),
    };
    Err(RecordError { path: path.into(), line: None, problem })
}

impl RecordFile {
    /// Reads and parses a file. One that does not exist is empty.
    pub fn read(path: PathBuf, kind: Option<Kind>) -> Result<Self, RecordError> {
        require_within(&Sidecar::path(&path), MAX_SIDECAR_BYTES)?;
        let file = read_file(&path, MAX_FILE_BYTES)?;
        Self::parse(path, &file, kind)
    }
}

/// A crate's two snapshot files, indexed by [`Kind`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Records(pub [RecordFile; 2]);

impl Records {
    /// Reads the snapshots of the crate in `folder`.
    pub fn read(folder: &Path) -> Result<Self, RecordError> {
        let [encodings, mechanisms] = Kind::ALL
            .map(|kind| RecordFile::read(folder.join(FOLDER).join(kind.file_name()), Some(kind)));
        Ok(Self([encodings?, mechanisms?]))
    }

    /// The file that holds or would hold `key`.
    pub fn file(&self, key: &Key) -> &RecordFile {
        &self.0[key.kind() as usize]
    }

    /// Every entry.
    pub fn entries(&self) -> impl Iterator<Item = (&Key, &Recorded)> {
        self.0.iter().flat_map(|file| &file.entries)
    }

    /// The hash that the headers name.
    pub fn hash(&self) -> Option<HashVersion> {
        self.0.iter().find_map(|file| file.hash)
    }

    /// Fails on what a merge left behind.
    pub fn require_sound(&self) -> Result<(), RecordError> {
        self.0.iter().find_map(|file| file.damage.clone()).map_or(Ok(()), Err)
    }
}
