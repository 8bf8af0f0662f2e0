//! The `Conformance-Root:` line in a tag's message.

use std::fmt;

use conformance_manifest::{HashVersion, Root};

use crate::error::Cause;

const KEY: &str = "Conformance-Root";

/// A root as a tag states it. It displays as the line, which names the hash so that the signature
/// covers the choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trailer(pub Root);

/// Why a tag gives no root.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TrailerError {
    /// A line is malformed.
    #[error("cannot read its line `{line}`")]
    Unreadable {
        /// The line.
        line: String,
        /// What is wrong with it.
        #[source]
        cause: Cause,
    },
    /// Two lines differ.
    #[error("it has both `{0}` and `{1}`")]
    Conflict(Trailer, Trailer),
    /// What was signed has no such line.
    #[error("its signed message has no `{KEY}:` line")]
    Missing,
    /// The ref holds a tag object that bears this name instead.
    #[error("its ref holds a tag that was signed as {0}")]
    OtherName(String),
}

impl Trailer {
    /// The trailer of a tag object, on any line of its message.
    pub fn find(object: &str) -> Result<Option<Self>, TrailerError> {
        let message = object.split_once("\n\n").map_or("", |(_, message)| message);
        let mut found = None;
        for line in message.lines() {
            let Some((key, value)) = line.split_once(':') else { continue };
            if !key.trim_start_matches('\u{feff}').eq_ignore_ascii_case(KEY) {
                continue;
            }
            let trailer = Self::read(value)
                .map_err(|cause| TrailerError::Unreadable { line: line.into(), cause })?;
            if let Some(first) = found.replace(trailer).filter(|first| *first != trailer) {
                return Err(TrailerError::Conflict(first, trailer));
            }
        }
        Ok(found)
    }

    /// The trailer in the signed part of a tag object, provided that it was signed under this name.
    pub fn of_signed(signed: &str, name: &str) -> Result<Self, TrailerError> {
        let mut header = signed.lines().take_while(|line| !line.is_empty());
        let signed_name = header.find_map(|line| line.strip_prefix("tag ")).unwrap_or_default();
        if signed_name != name {
            return Err(TrailerError::OtherName(signed_name.into()));
        }
        Self::find(signed)?.ok_or(TrailerError::Missing)
    }

    /// Reads what follows the colon. A line with no hash means hemera 0.4, so nobody can choose a
    /// weaker one later.
    fn read(value: &str) -> Result<Self, Cause> {
        let (digest, hash) = match value.trim().split_once(char::is_whitespace) {
            Some((digest, hash)) => (digest, hash.trim().parse()?),
            None => (value.trim(), HashVersion::V0_4),
        };
        Ok(Self(Root { hash, digest: digest.parse()? }))
    }
}

impl fmt::Display for Trailer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{KEY}: {} {}", self.0.digest, self.0.hash)
    }
}
