//! What a client asks of a manifest: one key, one name or a name prefix.

use alloc::string::String;
use alloc::vec::Vec;
use core::borrow::Borrow;
use core::cmp::Ordering;
use core::fmt;
use core::ops::Range;

use crate::layout::Section;
use crate::typed::typo_in;
use crate::{Entry, Escaped, Key};

/// A set of keys. `str::parse` reads `NAME :: "SCENARIO"`, a bare `NAME` and `PREFIX*`.
///
/// Parsing refuses a likely [`Typo`](crate::Typo). For a name or prefix that looks like one, write
/// `exact:"NAME"`.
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

    /// The matches among entries that are sorted by key. If there are none, the range is empty
    /// where they would be.
    pub fn matches_in<E: Borrow<Entry>>(&self, entries: &[E]) -> Range<usize> {
        let start = entries.partition_point(|entry| self.place(&entry.borrow().key).is_lt());
        start..start + entries[start..].partition_point(|entry| self.matches(&entry.borrow().key))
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

/// As it is typed, with [`Escaped`] characters.
impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, scenario) = match self {
            Self::Key(key) => (key.name(), key.scenario()),
            Self::Name(name) | Self::Prefix(name) => (&name[..], None),
        };
        let scenario_text = scenario.map(String::from_utf8_lossy);
        match typo_in(&String::from_utf8_lossy(name), scenario_text.as_deref()) {
            Some(_) => write!(f, "exact:\"{}\"", Escaped(name)),
            None => Escaped(name).fmt(f),
        }?;
        match self {
            Self::Key(_) => {
                scenario.map_or(Ok(()), |scenario| write!(f, " :: \"{}\"", Escaped(scenario)))
            }
            Self::Name(_) => Ok(()),
            Self::Prefix(_) => f.write_str("*"),
        }
    }
}
