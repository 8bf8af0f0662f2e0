//! A sorted set of entries under a scheme.

use alloc::vec::Vec;

use conformance_encoding::Encoder;

use crate::{Counts, DecodeError, Entry, HashVersion, Key, Query, Root, Scheme, layout};

/// The longest encoded manifest: 2^18 sponge blocks, less the padding byte.
pub const MAX_ENCODED_BYTES: usize = (14 << 20) - 1;

/// Why some entries are not a manifest.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ManifestError {
    /// There are no entries.
    #[error("a manifest needs at least one entry")]
    Empty,
    /// Two entries have this key.
    #[error("the key {0} occurs twice")]
    Duplicate(Key),
    /// The encoding would be over [`MAX_ENCODED_BYTES`].
    #[error(
        "{entries} entries encode to {bytes} bytes, and a manifest must stay under 14 MiB ({MAX_ENCODED_BYTES})"
    )]
    TooLarge {
        /// How many entries there are.
        entries: usize,
        /// The length of their encoding.
        bytes: usize,
    },
}

/// One or more entries with distinct keys, in the order of a scheme's layout. A position indexes
/// that order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Manifest {
    scheme: Scheme,
    entries: Vec<Entry>,
    counts: Counts,
    encoded_len: usize,
}

impl Manifest {
    /// Sorts and checks entries. It hashes nothing.
    pub fn new(scheme: Scheme, mut entries: Vec<Entry>) -> Result<Self, ManifestError> {
        let layout = scheme.layout;
        let encoded_len = layout.header_len(entries.len())
            + entries.iter().map(|entry| layout.entry_len(&entry.key)).sum::<usize>();
        if entries.is_empty() {
            return Err(ManifestError::Empty);
        }
        if encoded_len > MAX_ENCODED_BYTES {
            return Err(ManifestError::TooLarge { entries: entries.len(), bytes: encoded_len });
        }
        // The stable sort merges runs, and each snapshot file is one.
        entries.sort_by(|a, b| layout.order(&a.key, &b.key));
        if let Some([entry, _]) = entries.windows(2).find(|pair| pair[0].key == pair[1].key) {
            return Err(ManifestError::Duplicate(entry.key.clone()));
        }
        Ok(Self { scheme, counts: Counts::of(&entries), entries, encoded_len })
    }

    /// Reads what [`encode`](Self::encode) writes, in either layout, and nothing else.
    pub fn decode(hash: HashVersion, bytes: &[u8]) -> Result<Self, DecodeError> {
        let (layout, entries) = layout::read(bytes)?;
        Ok(Self {
            scheme: Scheme { hash, layout },
            counts: Counts::of(&entries),
            entries,
            encoded_len: bytes.len(),
        })
    }

    /// The hash and the layout.
    pub fn scheme(&self) -> Scheme {
        self.scheme
    }

    /// The entries, in the layout's order.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Gives up the entries, in the layout's order.
    pub fn into_entries(self) -> Vec<Entry> {
        self.entries
    }

    /// How many entries there are of each kind and tier.
    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// The length of [`encode`](Self::encode)'s result.
    pub fn encoded_len(&self) -> usize {
        self.encoded_len
    }

    /// The bytes that the root is the hash of.
    pub fn encode(&self) -> Vec<u8> {
        let mut out = Encoder::with_capacity(self.encoded_len);
        self.scheme.layout.write(&self.entries, &mut out);
        out.finish()
    }

    /// Encodes and hashes the manifest, anew on each call.
    pub fn root(&self) -> Root {
        Root::of(self.scheme.hash, &self.encode())
    }

    /// The entry with this key.
    pub fn get(&self, key: &Key) -> Option<&Entry> {
        let found =
            self.entries.binary_search_by(|entry| self.scheme.layout.order(&entry.key, key));
        found.ok().map(|position| &self.entries[position])
    }

    /// The positions, ascending, that an [`Excerpt`](crate::Excerpt) needs to answer every query.
    ///
    /// They are the matches and the neighbour on each side, in each section that could hold a
    /// match. An exact key that is present needs no neighbours.
    pub fn disclosure(&self, queries: &[Query]) -> Vec<u32> {
        let mut runs = Vec::new();
        for section in self.scheme.layout.sections(&self.counts) {
            let start = section.positions.start as usize;
            let entries = &self.entries[start..section.positions.end as usize];
            for query in queries.iter().filter(|query| query.reaches(&section)) {
                let found = query.matches_in(entries);
                let margin = usize::from(!query.is_settled_by(&found));
                runs.push((
                    start + found.start.saturating_sub(margin),
                    start + entries.len().min(found.end + margin),
                ));
            }
        }
        runs.sort_unstable();
        let mut positions: Vec<u32> = Vec::new();
        for (start, end) in runs {
            let next = positions.last().map_or(0, |last| last + 1);
            positions.extend(next.max(start as u32)..end as u32);
        }
        positions
    }
}
