//! The choices that turn entries into a root: a hash and a layout.

use alloc::string::{String, ToString};
use core::fmt;
use core::str::FromStr;

#[cfg(feature = "serde")]
use serde::{Deserialize, Serialize};

use crate::{Digest, HashVersion};

/// How a manifest's entries are ordered and framed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Layout {
    /// The canonical encoding of the entries, sorted by name and scenario.
    #[default]
    Canonical,
    /// What soft3's own tool publishes: zero-terminated keys, with all encodings before all
    /// mechanisms.
    Soft3,
}

impl Layout {
    /// Both layouts.
    pub const ALL: [Self; 2] = [Self::Canonical, Self::Soft3];

    /// The name used in files and options.
    pub const fn name(self) -> &'static str {
        ["canonical", "soft3"][self as usize]
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Text that names no layout.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown layout {0:?}: expected canonical or soft3")]
pub struct ParseLayoutError(pub String);

impl FromStr for Layout {
    type Err = ParseLayoutError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let named = |layout: &Self| layout.name().eq_ignore_ascii_case(text);
        Self::ALL.into_iter().find(named).ok_or_else(|| ParseLayoutError(text.to_string()))
    }
}

/// A hash and a layout. The default is hemera 0.4 over the canonical layout.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize))]
pub struct Scheme {
    /// The hash of the encoded manifest.
    pub hash: HashVersion,
    /// The encoding.
    pub layout: Layout,
}

impl Scheme {
    /// All four schemes, the default first.
    pub const ALL: [Self; 4] = [
        Self { hash: HashVersion::V0_4, layout: Layout::Canonical },
        Self { hash: HashVersion::V0_4, layout: Layout::Soft3 },
        Self { hash: HashVersion::V0_3, layout: Layout::Canonical },
        Self { hash: HashVersion::V0_3, layout: Layout::Soft3 },
    ];
}

impl fmt::Display for Scheme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {} layout", self.hash, self.layout)
    }
}

/// A manifest's root with the hash that made it. A bare digest converts to a hemera 0.4 root.
///
/// It needs no layout, because no bytes are valid in both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize))]
pub struct Root {
    /// The hash.
    pub hash: HashVersion,
    /// Its output.
    pub digest: Digest,
}

impl Root {
    /// The root of an encoded manifest.
    pub fn of(hash: HashVersion, encoded: &[u8]) -> Self {
        Self { hash, digest: conformance_hemera::hash(hash, encoded) }
    }
}

impl From<Digest> for Root {
    fn from(digest: Digest) -> Self {
        Self { hash: HashVersion::default(), digest }
    }
}

impl From<[u8; 32]> for Root {
    fn from(bytes: [u8; 32]) -> Self {
        Digest(bytes).into()
    }
}

impl From<&[u8; 32]> for Root {
    fn from(bytes: &[u8; 32]) -> Self {
        Digest(*bytes).into()
    }
}

/// The digest alone: `h` and 64 hex digits.
impl fmt::Display for Root {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.digest.fmt(f)
    }
}
