//! A type whose encoding is recorded in a snapshot.

use alloc::vec::Vec;

use conformance_hemera::{Digest, HashVersion, hash};

use crate::Tier;

/// A type with one canonical encoding, a name and a tier.
///
/// Derive it, or implement it under `#[register]` to wrap an existing wire format.
pub trait Conformant {
    /// The name of its line in `encoding.snap`, by convention ending in `@vN`.
    const NAME: &'static str;

    /// What it takes to change the encoding.
    const TIER: Tier;

    /// The one byte sequence that stands for this value.
    fn canonical_encoding(&self) -> Vec<u8>;

    /// The hemera 0.4 hash of the canonical encoding.
    fn fingerprint(&self) -> Digest {
        self.fingerprint_with(HashVersion::default())
    }

    /// The fingerprint under a chosen version of hemera.
    fn fingerprint_with(&self, version: HashVersion) -> Digest {
        hash(version, &self.canonical_encoding())
    }

    /// The value whose fingerprint `encoding.snap` records.
    fn snapshot_instance() -> Self
    where
        Self: Sized;

    /// Further named values. Each is a mechanism entry under [`NAME`](Self::NAME).
    fn samples() -> Vec<(&'static str, Self)>
    where
        Self: Sized,
    {
        Vec::new()
    }
}
