//! A file's statement as plain data, for reports.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use serde::Serialize;

use crate::{Counts, Digest, Entry, HashVersion, Kind, Layout, Root, Tier};

/// What is known of stability since an earlier release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stability {
    /// The file is about one manifest.
    Unclaimed,
    /// The file is a stability proof, but no trusted earlier root was given. `verify_stability`
    /// takes one.
    Unchecked,
    /// Every enforced entry of the earlier release was kept.
    Kept,
    /// Some were not, or a proof does not show that they were.
    Broken,
}

/// The kind of file that an answer comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Source {
    /// A proof, or a chain of them.
    Proof,
    /// An exported manifest, or two.
    Manifest,
}

/// One manifest's root, scheme and counts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Overview {
    /// The root.
    pub root: Digest,
    /// The hash that made it.
    pub hash: HashVersion,
    /// The layout.
    pub layout: Layout,
    /// How many entries there are.
    pub entries: u64,
    /// How many there are of each kind.
    pub kinds: BTreeMap<Kind, u64>,
    /// How many there are at each tier.
    pub tiers: BTreeMap<Tier, u64>,
}

impl Overview {
    pub(crate) fn new(root: Root, layout: Layout, counts: &Counts) -> Self {
        Self {
            root: root.digest,
            hash: root.hash,
            layout,
            entries: counts.total(),
            kinds: Kind::ALL.map(|kind| (kind, counts.kind(kind))).into(),
            tiers: Tier::ALL.map(|tier| (tier, counts.tier(tier))).into(),
        }
    }
}

/// What a file states. It serialises to the JSON that `cargo conformance verify` prints.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// Whether the file held against the caller's root. If not, the rest is only what it claims.
    pub verified: bool,
    /// The release.
    #[serde(flatten)]
    pub manifest: Overview,
    /// The provable soundness of a proof that was verified.
    pub security_bits: Option<u32>,
    /// The label.
    pub label: Option<String>,
    /// The disclosed entries.
    pub disclosed: Vec<Entry>,
    /// What is known of stability.
    pub stability: Stability,
    /// The earlier release that a stability proof names. Nothing vouches for it while stability is
    /// unchecked.
    pub since: Option<Overview>,
    /// The earlier entries listed as broken. A verified summary has the list only if stability was
    /// checked.
    pub broken: Option<Vec<Entry>>,
}
