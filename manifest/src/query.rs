//! What a client asks of a manifest: one key, one name or a name prefix.

use alloc::vec::Vec;
use core::cmp::Ordering;
use core::fmt;
use core::ops::Range;
use core::str::FromStr;

use crate::key::{no_control_byte, trim};
use crate::layout::Section;
use crate::{Entry, Escaped, Key, KeyError, Kind, MAX_NAME_BYTES};

/// A set of keys. `str::parse` reads `NAME :: "SCENARIO"`, a bare `NAME` and `PREFIX*`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Query {
    /// Exactly this key.
    Key(Key),
    /// Every key of either kind with this name.
    Name(Vec<u8>),
    /// Every key whose name starts with these bytes.
    Prefix(Vec<u8>),
}

impl Query {
    /// Whether `key` is in the set.
    pub fn matches(&self, key: &Key) -> bool {
        self.place(key).is_eq()
    }

    /// Whether `key` sorts before, within or after the set, which is one run in each section.
    fn place(&self, key: &Key) -> Ordering {
        match self {
            Self::Key(wanted) => key.cmp(wanted),
            Self::Name(name) => key.name().cmp(name),
            Self::Prefix(prefix) if key.name().starts_with(prefix) => Ordering::Equal,
            Self::Prefix(prefix) => key.name().cmp(prefix),
        }
    }

    /// The matches among some entries of one section. If there are none, the range is empty where they would be.
    pub(crate) fn matches_in(&self, entries: &[Entry]) -> Range<usize> {
        let start = entries.partition_point(|entry| self.place(&entry.key).is_lt());
        start..start + entries[start..].partition_point(|entry| self.matches(&entry.key))
    }

    /// Whether a section could hold a match.
    pub(crate) fn reaches(&self, section: &Section) -> bool {
        match (self, section.kind) {
            (Self::Key(key), Some(kind)) => key.kind() == kind,
            _ => true,
        }
    }

    /// Whether these matches are all there can be, whatever their neighbours are.
    pub(crate) fn is_settled_by(&self, found: &Range<usize>) -> bool {
        matches!(self, Self::Key(_)) && !found.is_empty()
    }
}

impl From<Key> for Query {
    fn from(key: Key) -> Self {
        Self::Key(key)
    }
}

impl FromStr for Query {
    type Err = KeyError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match trim(text).strip_suffix('*') {
            Some(prefix) if prefix.contains('"') => Err(KeyError::Quote),
            Some(prefix) if prefix.len() > MAX_NAME_BYTES => Err(KeyError::NameLength(prefix.len())),
            Some(prefix) => no_control_byte(prefix.as_bytes()).map(|()| Self::Prefix(prefix.into())),
            None => text.parse().map(|key: Key| match key.kind() {
                Kind::Encoding => Self::Name(key.name().into()),
                Kind::Mechanism => Self::Key(key),
            }),
        }
    }
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(key) => key.fmt(f),
            Self::Name(name) => Escaped(name).fmt(f),
            Self::Prefix(prefix) => write!(f, "{}*", Escaped(prefix)),
        }
    }
}
