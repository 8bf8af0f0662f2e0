//! How much a client is willing to spend on one file.

use core::fmt;

use crate::Error;

/// A client's own limits on a file. Each verify function is also a method of this type.
///
/// The default adds nothing to the limits of the formats. A file over a client's own limit may be
/// right, so the error is not a refusal. It comes before any hashing or proof checking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    max_bytes: usize,
    max_listed: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_bytes: usize::MAX, max_listed: usize::MAX }
    }
}

impl Limits {
    /// Limits the size of each proof or exported manifest.
    #[must_use]
    pub const fn with_max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes, ..self }
    }

    /// Limits the entries that each proof lists, disclosed and broken together. A manifest has only
    /// the size limit.
    #[must_use]
    pub const fn with_max_listed(self, max_listed: usize) -> Self {
        Self { max_listed, ..self }
    }

    pub(crate) fn admit(&self, measure: Measure, found: usize) -> Result<(), Error> {
        let limit = match measure {
            Measure::Bytes => self.max_bytes,
            Measure::Listed => self.max_listed,
        };
        if found <= limit { Ok(()) } else { Err(Error::OverLimit { measure, found, limit }) }
    }
}

/// What a limit counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Measure {
    /// The bytes of a file.
    Bytes,
    /// The entries that a proof lists.
    Listed,
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["bytes", "listed entries"][*self as usize])
    }
}
