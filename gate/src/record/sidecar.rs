//! The bytes behind each fingerprint, kept beside a snapshot file so that a report can show what
//! changed.
//!
//! A sidecar is outside the root and decides nothing, so a line that cannot be read is skipped.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use conformance_manifest::{Digest, Key};

use super::blocks::Blocks;
use super::read_file;

/// The most that a sidecar may hold. Entries past it get no line, and their reports show no bytes.
pub const MAX_SIDECAR_BYTES: usize = 256 << 20;

/// How many bytes of one entry are kept.
pub const MAX_KEPT_BYTES: usize = 16 << 10;

/// An entry's bytes, or the start of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredBytes {
    /// The full length.
    pub len: usize,
    /// At most [`MAX_KEPT_BYTES`].
    pub start: Vec<u8>,
}

impl StoredBytes {
    /// What is kept of `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        Self { len: bytes.len(), start: bytes[..bytes.len().min(MAX_KEPT_BYTES)].to_vec() }
    }
}

/// Kept bytes, by the first eight bytes of their fingerprint.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sidecar(BTreeMap<[u8; 8], StoredBytes>);

fn short(fingerprint: &Digest) -> [u8; 8] {
    std::array::from_fn(|index| fingerprint.0[index])
}

impl Sidecar {
    /// The sidecar of a snapshot file.
    pub fn path(snapshot: &Path) -> PathBuf {
        snapshot.with_extension("bytes")
    }

    /// Reads the sidecar of a snapshot file, if it has one.
    pub fn read(snapshot: &Path) -> Self {
        Self::parse(&read_file(&Self::path(snapshot), MAX_SIDECAR_BYTES).unwrap_or_default())
    }

    /// Reads lines of `KEY  FINGERPRINT  LENGTH:HEX`.
    pub fn parse(file: &[u8]) -> Self {
        let line = |line: &str| {
            let mut fields = line.split_ascii_whitespace().rev();
            let (len, start) = fields.next()?.split_once(':')?;
            let kept = StoredBytes { len: len.parse().ok()?, start: hex::decode(start).ok()? };
            let id = hex::decode(fields.next()?.strip_prefix('h')?).ok()?.try_into().ok()?;
            (kept.start.len() == kept.len.min(MAX_KEPT_BYTES)).then_some((id, kept))
        };
        Self(String::from_utf8_lossy(file).lines().filter_map(line).collect())
    }

    /// The bytes with this fingerprint.
    pub fn get(&self, fingerprint: &Digest) -> Option<&StoredBytes> {
        self.0.get(&short(fingerprint))
    }

    /// Keeps the bytes with this fingerprint, and says whether they are news.
    pub fn insert(&mut self, fingerprint: &Digest, bytes: &[u8]) -> bool {
        let kept = StoredBytes::of(bytes);
        self.0.insert(short(fingerprint), kept.clone()) != Some(kept)
    }

    /// The file, with a line for each of `entries` whose bytes are known.
    pub fn render<'a>(&self, entries: impl Iterator<Item = (&'a Key, &'a Digest)>) -> String {
        // A block's other lines take less than this, and so does the header.
        const FRAME_BYTES: usize = 100;
        let (mut blocks, mut size) = (Blocks::default(), FRAME_BYTES);
        for (key, fingerprint) in entries {
            let Some(StoredBytes { len, start }) = self.get(fingerprint) else { continue };
            let (id, start) = (hex::encode(short(fingerprint)), hex::encode(start));
            let line = format!("{}  h{id}  {len}:{start}", key.text());
            size += line.len() + FRAME_BYTES;
            if size > MAX_SIDECAR_BYTES {
                break;
            }
            blocks.push(Some(key), line);
        }
        blocks.render(&["# generated; the bytes behind each fingerprint, for reports only".into()])
    }
}
