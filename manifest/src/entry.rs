//! One entry, and the counts of many.

use alloc::format;
use alloc::string::String;
use core::fmt;

#[cfg(feature = "serde")]
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Digest, Key, Kind, Tier};

/// A fingerprint, recorded under a key at a tier. `str::parse` reads one from a snapshot line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entry {
    /// What is fingerprinted.
    pub key: Key,
    /// How stable it promises to be.
    pub tier: Tier,
    /// The fingerprint. A manifest treats it as opaque bytes.
    pub fingerprint: Digest,
}

impl Entry {
    /// Whether this keeps what `earlier` promised: the same key and fingerprint, at no lower tier.
    pub fn keeps(&self, earlier: &Self) -> bool {
        self.key == earlier.key
            && self.fingerprint == earlier.fingerprint
            && self.tier >= earlier.tier
    }

    /// The entry's line in a snapshot file, with no line ending. Show people the `Display` form.
    pub fn line(&self) -> String {
        self.spell(self.key.text())
    }

    fn spell(&self, key: impl fmt::Display) -> String {
        format!("{key}  tier={}  {}", self.tier, self.fingerprint)
    }
}

/// The snapshot line, with the key escaped.
impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.spell(&self.key))
    }
}

/// An entry in formats that people read.
#[cfg(feature = "serde")]
#[derive(Serialize, Deserialize)]
struct ReadableEntry<K> {
    #[cfg_attr(feature = "serde", serde(flatten))]
    key: K,
    tier: Tier,
    fingerprint: Digest,
}

/// `{name, scenario, tier, fingerprint}` in formats that people read, and the three fields in the
/// others.
#[cfg(feature = "serde")]
impl Serialize for Entry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (key, tier, fingerprint) = (&self.key, self.tier, self.fingerprint);
        if serializer.is_human_readable() {
            ReadableEntry { key, tier, fingerprint }.serialize(serializer)
        } else {
            (key, tier, fingerprint).serialize(serializer)
        }
    }
}

#[cfg(feature = "serde")]
impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            ReadableEntry::deserialize(deserializer)
                .map(|ReadableEntry { key, tier, fingerprint }| Self { key, tier, fingerprint })
        } else {
            Deserialize::deserialize(deserializer).map(|(key, tier, fingerprint)| Self {
                key,
                tier,
                fingerprint,
            })
        }
    }
}

/// How many entries there are, indexed by kind and then by tier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize))]
pub struct Counts(pub [[u32; 5]; 2]);

impl Counts {
    /// Counts some entries.
    pub fn of<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Self {
        let mut counts = Self::default();
        for entry in entries {
            counts.0[entry.key.kind() as usize][entry.tier as usize] += 1;
        }
        counts
    }

    /// The entries of one kind.
    pub fn kind(&self, kind: Kind) -> u64 {
        self.0[kind as usize].into_iter().map(u64::from).sum()
    }

    /// The entries at one tier.
    pub fn tier(&self, tier: Tier) -> u64 {
        self.0.iter().map(|tiers| u64::from(tiers[tier as usize])).sum()
    }

    /// The entries at the enforced tiers.
    pub fn enforced(&self) -> u64 {
        Tier::ALL.into_iter().filter(|tier| tier.is_enforced()).map(|tier| self.tier(tier)).sum()
    }

    /// All entries.
    pub fn total(&self) -> u64 {
        Kind::ALL.into_iter().map(|kind| self.kind(kind)).sum()
    }
}
