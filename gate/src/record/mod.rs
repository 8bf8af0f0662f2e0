//! What a crate's `conformance/` folder records.

mod cfg;
mod file;
mod sidecar;
mod signature;
mod state;

use std::path::{Path, PathBuf};
use std::{fs, io};

use conformance_manifest::snapshot::LineError;
use conformance_manifest::{HashVersion, Key, Kind};

pub use self::cfg::{Cfg, CfgExpr};
pub use self::file::{Header, RecordFile, Recorded};
pub use self::sidecar::{Kept, MAX_KEPT_BYTES, Sidecar};
pub use self::signature::{Amendment, Chain, NAMESPACE, Signature, SignatureError};
pub use self::state::{Condition, ConditionError, State, approval, ceremony};

/// The folder, in a crate, that holds its snapshots.
pub const FOLDER: &str = "conformance";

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
pub enum RecordProblem {
    /// The file cannot be read.
    #[error("{0}")]
    Unreadable(io::ErrorKind),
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
    #[error("{0}")]
    Matrix(String),
    /// A key has two lines.
    #[error("{key} occurs twice, here and at {other}")]
    Twice {
        /// The key.
        key: Key,
        /// The file and line of its first occurrence.
        other: String,
    },
    /// A key has two conditions.
    #[error("{0} has two conditions")]
    TwoConditions(Key),
    /// `# hash:` headers disagree.
    #[error("the `# hash:` headers disagree")]
    TwoHashes,
}

impl RecordFile {
    /// Reads and parses a file. One that does not exist is empty.
    pub fn read(path: PathBuf, kind: Option<Kind>) -> Result<Self, RecordError> {
        match fs::read(&path) {
            Ok(file) => Self::parse(path, &file, kind),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Self::parse(path, &[], kind),
            Err(error) => Err(RecordError { path, line: None, problem: RecordProblem::Unreadable(error.kind()) }),
        }
    }
}

/// A crate's two snapshot files, indexed by [`Kind`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Records(pub [RecordFile; 2]);

impl Records {
    /// Reads the snapshots of the crate in `folder`.
    pub fn read(folder: &Path) -> Result<Self, RecordError> {
        let [encodings, mechanisms] =
            Kind::ALL.map(|kind| RecordFile::read(folder.join(FOLDER).join(kind.file_name()), Some(kind)));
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
