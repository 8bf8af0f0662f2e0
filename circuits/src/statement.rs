//! What a proof states, and the limits on it.

use alloc::string::String;
use alloc::vec::Vec;

use conformance_air::bus::WhichManifest;
use conformance_air::tail::TAIL_BYTES;
use conformance_air::text::{CHUNK_BYTES, chunks};
use conformance_manifest::{
    Counts, Digest, Entry, Key, Layout, MAX_ENCODED_BYTES, MIN_NAME_BYTES, Manifest, Root,
};
use serde::{Deserialize, Serialize};

/// The most entries that one proof may list, disclosed and broken together.
pub const MAX_LISTED: usize = 16_384;
/// The most bytes in a label.
pub const MAX_LABEL_BYTES: usize = 1024;

/// "This root is the hash of a well-formed, strictly sorted list of entries with these counts."
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    /// The root and its hash.
    pub root: Root,
    /// How the list is encoded and sorted.
    pub layout: Layout,
    /// The entries of each kind and tier.
    pub counts: Counts,
    /// The bytes in the encoding.
    pub length: u32,
    /// The rows that the text tables have room for. It sizes them, and says nothing of the
    /// manifest.
    pub key_rows: u32,
}

/// "This entry stands at this position."
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listed {
    /// The entries before it, in the layout's order.
    pub position: u32,
    /// The entry.
    pub entry: Entry,
}

/// "Every enforced entry of this earlier manifest is kept, except these."
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Since {
    /// The earlier manifest.
    pub manifest: Claim,
    /// Its enforced entries that are not shown to be kept, by ascending position.
    pub broken: Vec<Listed>,
}

/// All that a proof states.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statement {
    /// The manifest.
    pub manifest: Claim,
    /// Some of its entries, by ascending position.
    pub disclosed: Vec<Listed>,
    /// Its stability since an earlier manifest.
    pub since: Option<Since>,
    /// Text that the proof is bound to.
    pub label: Option<String>,
}

/// Why no proof has a statement.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StatementError {
    /// The sizes are over the limit, or contradict each other.
    #[error("no manifest has {entries} entries in {length} bytes and {key_rows} chunks")]
    Size {
        /// The sum of the counts.
        entries: u64,
        /// The bytes.
        length: u32,
        /// The chunks.
        key_rows: u32,
    },
    /// Too many entries are listed.
    #[error("{0} entries are disclosed or broken, and a proof lists at most {MAX_LISTED}")]
    TooManyListed(usize),
    /// A listed position is past the manifest's end, or not after the one before it.
    #[error("listed position {0} is out of order or past the end of the manifest")]
    Position(u32),
    /// The label is too long.
    #[error("a label has at most {MAX_LABEL_BYTES} bytes, but this one has {0}")]
    LabelTooLong(usize),
}

/// The chunks of a key's name, and then of its scenario.
pub fn key_chunks(key: &Key) -> impl Iterator<Item = &[u8]> {
    [key.name()].into_iter().chain(key.scenario()).flat_map(chunks)
}

impl Claim {
    /// The claim about a manifest whose root is `digest`.
    pub fn new(manifest: &Manifest, digest: Digest) -> Self {
        let key_rows: usize =
            manifest.entries().iter().map(|entry| key_chunks(&entry.key).count()).sum();
        Self {
            root: Root { hash: manifest.scheme().hash, digest },
            layout: manifest.scheme().layout,
            counts: manifest.counts(),
            length: manifest.encoded_len() as u32,
            key_rows: key_rows as u32,
        }
    }

    fn check(&self, listed: &[Listed]) -> Result<(), StatementError> {
        let Self { length, key_rows, .. } = *self;
        let entries = self.counts.total();
        // A key has at most two chunks that are not full, and each has at least one byte of
        // framing.
        let key_bytes = u64::from(length).saturating_sub(entries * TAIL_BYTES as u64);
        let least_key_bytes = entries * (MIN_NAME_BYTES as u64 + 1);
        let rows = entries..=2 * entries + key_bytes / CHUNK_BYTES as u64;
        let sized =
            entries > 0 && length as usize <= MAX_ENCODED_BYTES && key_bytes >= least_key_bytes;
        if !sized || !rows.contains(&key_rows.into()) {
            return Err(StatementError::Size { entries, length, key_rows });
        }
        let mut free = 0;
        for &Listed { position, .. } in listed {
            if !(free..entries).contains(&position.into()) {
                return Err(StatementError::Position(position));
            }
            free = u64::from(position) + 1;
        }
        Ok(())
    }
}

impl Statement {
    /// Checks the limits, which bound the size of every table.
    pub fn check(&self) -> Result<(), StatementError> {
        let listed = self.sides().map(|(_, _, listed)| listed.len()).sum();
        if listed > MAX_LISTED {
            return Err(StatementError::TooManyListed(listed));
        }
        if let Some(label) = self.label.as_ref().filter(|label| label.len() > MAX_LABEL_BYTES) {
            return Err(StatementError::LabelTooLong(label.len()));
        }
        self.sides().try_for_each(|(_, claim, listed)| claim.check(listed))
    }

    /// Each manifest, the later first, with the entries that are listed of it.
    pub fn sides(&self) -> impl Iterator<Item = (WhichManifest, &Claim, &[Listed])> {
        let earlier = self
            .since
            .as_ref()
            .map(|since| (WhichManifest::Earlier, &since.manifest, &since.broken[..]));
        [(WhichManifest::Later, &self.manifest, &self.disclosed[..])].into_iter().chain(earlier)
    }
}
