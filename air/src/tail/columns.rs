//! The columns of the tail table.

use alloc::vec::Vec;

use conformance_hemera::sponge::WORD_BYTES;

use crate::builder::Names;
use crate::bus::WhichManifest;
use crate::{BytePosition, Column};

/// The columns. A row is what follows one entry's key, and a spare row is all zeros.
#[derive(Clone, Debug)]
pub struct Columns {
    /// The name of each column.
    pub names: Vec<&'static str>,
    /// 1 unless the row is spare.
    pub active: Column,
    /// The entries before this one.
    pub entry: Column,
    /// The chunks of its key.
    pub depth: Column,
    /// Its kind.
    pub kind: Column,
    /// Where the tier stands.
    pub place: BytePosition,
    /// Its tier.
    pub tier: Column,
    /// Its fingerprint.
    pub fingerprint: [Column; 32],
    /// One less than the key's gap to the key before, as big-endian bytes.
    pub gap: [Column; WORD_BYTES],
    /// How often the tail is looked up.
    pub used: Column,
    /// In the earlier manifest, what became of the entry.
    pub fate: Option<Fate>,
}

/// The columns that say what became of an earlier entry.
#[derive(Clone, Copy, Debug)]
pub struct Fate {
    /// 1 if its tier is enforced.
    pub enforced: Column,
    /// 1 if it is enforced and kept.
    pub kept: Column,
    /// Its position in the later manifest.
    pub target: Column,
    /// By how many tiers it was promoted.
    pub raise: Column,
}

impl Columns {
    /// The columns for one manifest.
    pub fn new(side: WhichManifest) -> Self {
        let mut names = Names::default();
        Self {
            active: names.one("active"),
            entry: names.one("entry"),
            depth: names.one("depth"),
            kind: names.one("kind"),
            place: BytePosition::new(&mut names),
            tier: names.one("tier"),
            fingerprint: names.array("fingerprint"),
            gap: names.array("gap"),
            used: names.one("used"),
            fate: (side == WhichManifest::Earlier).then(|| Fate {
                enforced: names.one("enforced"),
                kept: names.one("kept"),
                target: names.one("target"),
                raise: names.one("raise"),
            }),
            names: names.0,
        }
    }
}
