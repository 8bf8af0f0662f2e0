//! Tests of snapshot lines, layouts, lookups and comparison.

mod compare;
mod keys;
mod layouts;
mod lookups;
mod snapshots;
mod typed;

use conformance_manifest::{Digest, Entry, Layout, Manifest, Scheme, Tier};

fn entry(key: &str, tier: Tier, byte: u8) -> Entry {
    Entry { key: key.parse().unwrap(), tier, fingerprint: Digest([byte; 32]) }
}

fn manifest(layout: Layout, entries: &[Entry]) -> Manifest {
    Manifest::new(Scheme { layout, ..Scheme::default() }, entries.to_vec()).unwrap()
}
