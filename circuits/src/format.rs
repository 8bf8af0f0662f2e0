//! The two proof formats.

use core::fmt;
use core::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::FileError;

/// The newest format that this release reads.
pub const FORMAT_VERSION: u32 = ProofFormat::Small.version();

/// What a proof is tuned for. The formats have the same tables, verifier and security, and differ
/// in the parameters of the commitment. Each is stored as its [version](Self::version).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "u32", try_from = "u32")]
#[non_exhaustive]
pub enum ProofFormat {
    /// Format 2, which is smaller and quicker to verify.
    #[default]
    Small,
    /// Format 1, which is quicker to make. Verifiers of release 0.1 read no other.
    Fast,
}

impl ProofFormat {
    /// Every format, the default first.
    pub const ALL: [Self; 2] = [Self::Small, Self::Fast];

    /// The number in the proof file and in the transcript.
    pub const fn version(self) -> u32 {
        match self {
            Self::Fast => 1,
            Self::Small => 2,
        }
    }

    /// The name used in options.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Small => "small",
            Self::Fast => "fast",
        }
    }
}

impl From<ProofFormat> for u32 {
    fn from(format: ProofFormat) -> Self {
        format.version()
    }
}

impl TryFrom<u32> for ProofFormat {
    type Error = FileError;

    fn try_from(version: u32) -> Result<Self, FileError> {
        match Self::ALL.into_iter().find(|format| format.version() == version) {
            Some(format) => Ok(format),
            None if version == 0 => Err(FileError::Malformed("there is no format 0".into())),
            None => Err(FileError::NewerFormat(version)),
        }
    }
}

impl fmt::Display for ProofFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Text that names no proof format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected small or fast")]
pub struct ParseFormatError;

impl FromStr for ProofFormat {
    type Err = ParseFormatError;

    fn from_str(text: &str) -> Result<Self, ParseFormatError> {
        Self::ALL
            .into_iter()
            .find(|format| format.name().eq_ignore_ascii_case(text))
            .ok_or(ParseFormatError)
    }
}
