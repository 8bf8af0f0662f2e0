//! Each layout's order and bytes, written and strictly read.

use alloc::vec::Vec;
use core::cmp::Ordering;
use core::ops::Range;

use conformance_encoding::Encoder;
use conformance_encoding::varint::{self, VarintError};

use crate::{
    Counts, Digest, Entry, Key, KeyError, Kind, Layout, MAX_ENCODED_BYTES, MIN_NAME_BYTES, Tier,
};

/// The tier and the fingerprint.
const VALUE_BYTES: usize = 1 + 32;

/// Why some bytes are not an encoded manifest. Entries are numbered from 0.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// There are more bytes than any manifest has.
    #[error("{0} bytes is over the limit of {MAX_ENCODED_BYTES} for an encoded manifest")]
    TooLarge(usize),
    /// There are no entries.
    #[error("the manifest has no entries")]
    Empty,
    /// The bytes end inside an entry.
    #[error("the bytes end inside an entry")]
    Truncated,
    /// A count or a length is not a varint.
    #[error(transparent)]
    Varint(#[from] VarintError),
    /// The leading count is not the number of entries.
    #[error("the manifest declares {declared} entries but holds {found}")]
    Count {
        /// The leading count.
        declared: u64,
        /// The entries after it.
        found: usize,
    },
    /// A kind byte is neither 0 nor 1.
    #[error("entry {0} has an unknown kind")]
    Kind(usize),
    /// A tier byte is over 4.
    #[error("entry {0} has an unknown tier")]
    Tier(usize),
    /// A key is not well formed.
    #[error("entry {0}: {1}")]
    Key(usize, KeyError),
    /// A key does not sort after the one before it.
    #[error("entry {0} does not sort after the one before it")]
    Order(usize),
}

/// A run of positions within which keys are sorted by their bytes alone.
pub(crate) struct Section {
    /// The one kind that it holds, if the layout sorts kinds apart.
    pub kind: Option<Kind>,
    pub positions: Range<u64>,
}

impl Layout {
    /// Which of two keys comes first.
    #[inline]
    pub fn order(self, a: &Key, b: &Key) -> Ordering {
        match self {
            Self::Canonical => a.cmp(b),
            Self::Soft3 => (a.kind(), a).cmp(&(b.kind(), b)),
        }
    }

    /// The bytes that the entry with this key takes.
    #[inline]
    pub fn entry_len(self, key: &Key) -> usize {
        let prefixed = |text: &[u8]| varint::len(text.len() as u64) + text.len();
        match self {
            Self::Canonical => {
                1 + prefixed(key.name()) + key.scenario().map_or(0, prefixed) + VALUE_BYTES
            }
            Self::Soft3 => key.joined().len() + 1 + VALUE_BYTES,
        }
    }

    /// The bytes before the first of `count` entries.
    pub const fn header_len(self, count: usize) -> usize {
        match self {
            Self::Canonical => varint::len(count as u64),
            Self::Soft3 => 0,
        }
    }

    pub(crate) fn sections(self, counts: &Counts) -> Vec<Section> {
        let (encodings, total) = (counts.kind(Kind::Encoding), counts.total());
        let section = |kind, positions| Section { kind, positions };
        match self {
            Self::Canonical => [section(None, 0..total)].into(),
            Self::Soft3 => [
                section(Some(Kind::Encoding), 0..encodings),
                section(Some(Kind::Mechanism), encodings..total),
            ]
            .into(),
        }
    }

    pub(crate) fn write(self, entries: &[Entry], out: &mut Encoder) {
        if self == Self::Canonical {
            out.varint(entries.len() as u64);
        }
        for Entry { key, tier, fingerprint } in entries {
            match self {
                Self::Canonical => {
                    out.u8(key.kind() as u8);
                    out.bytes(key.name());
                    key.scenario().inspect(|scenario| out.bytes(scenario));
                }
                Self::Soft3 => {
                    out.raw(key.joined());
                    out.u8(0);
                }
            }
            out.u8(*tier as u8);
            out.raw(&fingerprint.0);
        }
    }
}

/// Reads the one layout in which `bytes` can be valid.
pub(crate) fn read(bytes: &[u8]) -> Result<(Layout, Vec<Entry>), DecodeError> {
    if bytes.len() > MAX_ENCODED_BYTES {
        return Err(DecodeError::TooLarge(bytes.len()));
    }
    let starts_with_name = bytes.iter().take(MIN_NAME_BYTES).all(|&byte| byte >= 0x20);
    let layout = if starts_with_name { Layout::Soft3 } else { Layout::Canonical };
    let mut reader = Reader(bytes);
    let declared = (layout == Layout::Canonical).then(|| reader.varint()).transpose()?;
    let mut entries: Vec<Entry> = Vec::new();
    while !reader.0.is_empty() {
        let entry = reader.entry(layout, entries.len())?;
        if entries.last().is_some_and(|last| layout.order(&last.key, &entry.key).is_ge()) {
            return Err(DecodeError::Order(entries.len()));
        }
        entries.push(entry);
    }
    match declared {
        Some(declared) if declared != entries.len() as u64 => {
            Err(DecodeError::Count { declared, found: entries.len() })
        }
        _ if entries.is_empty() => Err(DecodeError::Empty),
        _ => Ok((layout, entries)),
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn entry(&mut self, layout: Layout, index: usize) -> Result<Entry, DecodeError> {
        let (name, scenario) = match layout {
            Layout::Canonical => match self.array()? {
                [0] => (self.prefixed()?, None),
                [1] => (self.prefixed()?, Some(self.prefixed()?)),
                _ => return Err(DecodeError::Kind(index)),
            },
            Layout::Soft3 => {
                let name = self.terminated()?;
                // A scenario starts at 0x20 or above, and a tier is below.
                let has_scenario = self.0.first().is_some_and(|&byte| byte >= 0x20);
                (name, has_scenario.then(|| self.terminated()).transpose()?)
            }
        };
        let key =
            Key::from_bytes(name, scenario).map_err(|error| DecodeError::Key(index, error))?;
        let [tier] = self.array()?;
        let tier = Tier::from_byte(tier).ok_or(DecodeError::Tier(index))?;
        Ok(Entry { key, tier, fingerprint: Digest(self.array()?) })
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], DecodeError> {
        let (array, rest) = self.0.split_first_chunk().ok_or(DecodeError::Truncated)?;
        self.0 = rest;
        Ok(*array)
    }

    fn varint(&mut self) -> Result<u64, DecodeError> {
        let (value, rest) = varint::decode(self.0)?;
        self.0 = rest;
        Ok(value)
    }

    fn prefixed(&mut self) -> Result<&'a [u8], DecodeError> {
        let len = usize::try_from(self.varint()?).ok();
        len.and_then(|len| self.0.split_off(..len)).ok_or(DecodeError::Truncated)
    }

    fn terminated(&mut self) -> Result<&'a [u8], DecodeError> {
        let len = memchr::memchr(0, self.0).ok_or(DecodeError::Truncated)?;
        let text = &self.0[..len];
        self.0 = &self.0[len + 1..];
        Ok(text)
    }
}
