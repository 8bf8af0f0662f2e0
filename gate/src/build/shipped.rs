//! Judging the features that a member's test build has and its shipped build lacks.
//!
//! Cargo cannot build unit tests without the dev-dependencies, so the entries run with such
//! features on. Most only add items, as `tokio/full` does. The gate refuses those that there is
//! reason to doubt, until the project declares them neutral.

use std::collections::BTreeSet;

use conformance_manifest::Tier;

use super::features::{Feature, Resolved};
use crate::finding::{Code, Finding};

/// The key in `Cargo.toml` that lists the features which change no bytes.
pub const NEUTRAL_KEY: &str = "neutral-features";

/// The file, beside a member's snapshots, that lists the features which its direct dependencies
/// ship with.
pub const SHIPPED_FILE: &str = "shipped-features";

const HEADER: &str = "# Features that this crate's dependencies ship with. `cargo conformance bless` writes this file.\n";

/// Features of published crates whose purpose is to change what is written or read.
const CHANGE_BYTES: [(&str, &[&str]); 8] = [
    ("flate2", &["zlib", "zlib-ng", "zlib-ng-compat", "zlib-rs", "cloudflare_zlib"]),
    (
        "rkyv",
        &[
            "big_endian",
            "unaligned",
            "pointer_width_16",
            "pointer_width_64",
            "archive_be",
            "size_16",
            "size_64",
        ],
    ),
    ("ron", &["indexmap"]),
    ("rust_decimal", &["serde-float", "serde-str", "serde-arbitrary-precision"]),
    ("schemars", &["preserve_order"]),
    ("serde_json", &["preserve_order", "arbitrary_precision", "float_roundtrip"]),
    ("time", &["serde-human-readable", "large-dates"]),
    ("toml", &["preserve_order"]),
];

/// The features that a [`SHIPPED_FILE`] lists.
pub fn parse(file: &str) -> BTreeSet<String> {
    let lines = file.trim_start_matches('\u{feff}').lines().map(str::trim);
    lines.filter(|line| line.contains('/') && !line.starts_with('#')).map(String::from).collect()
}

/// What is known about one member's features.
#[derive(Clone, Debug, Default)]
pub struct FeatureAudit {
    /// What its default build ships with.
    pub shipped: Resolved,
    /// What a test build had and the matching shipped build did not.
    pub test_only: BTreeSet<Feature>,
    /// What its [`SHIPPED_FILE`] lists.
    pub recorded: BTreeSet<String>,
    /// What the project declares to change no bytes.
    pub neutral: BTreeSet<String>,
}

impl FeatureAudit {
    /// A finding for each test-only feature that may hide the shipped bytes. `tier` is the member's
    /// highest.
    pub fn findings(&self, member: &str, tier: Tier) -> Vec<Finding> {
        let lost = self.lost();
        let undeclared =
            self.test_only.iter().filter(|feature| !self.neutral.contains(&feature.to_string()));
        let doubtful: Vec<_> =
            undeclared.filter_map(|feature| Some((feature, doubt(feature, &lost)?))).collect();
        // Each finding gives the whole list, since a table can hold the key only once.
        let mut list = self.neutral.clone();
        list.extend(doubtful.iter().map(|(feature, _)| feature.to_string()));
        let help = format!(
            "a dev-dependency turns it on, so the entries may not give the shipped bytes: turn it on in \
             [dependencies] too, or off in [dev-dependencies]; if no entry's bytes depend on these, put \
             `{NEUTRAL_KEY} = {:?}` under [package.metadata.conformance] in {member}'s Cargo.toml",
            Vec::from_iter(list),
        );
        let describe = |(feature, reason)| {
            let message =
                format!("{member} is tested with `{feature}` and ships without it, and {reason}");
            Finding {
                help: Some(help.clone()),
                ..Finding::new(Code::TestOnlyFeature, tier.into(), message)
            }
        };
        doubtful.into_iter().map(describe).collect()
    }

    /// What `bless` leaves in the [`SHIPPED_FILE`], or none if there is nothing to list.
    ///
    /// A feature that stopped shipping stays listed while the tests still have it, so blessing
    /// never clears its finding. So does that of a `declared` dependency which this platform does
    /// not build.
    pub fn file(&self, declared: &BTreeSet<&str>) -> Option<String> {
        let is_built_elsewhere = |line: &&String| {
            let package = line.split('/').next().unwrap_or_default();
            declared.contains(package) && !self.shipped.has(package)
        };
        let mut lines = &self.shipped_now() | &self.lost();
        lines.extend(self.recorded.iter().filter(is_built_elsewhere).cloned());
        (!lines.is_empty())
            .then(|| lines.iter().fold(HEADER.to_string(), |file, line| file + line + "\n"))
    }

    fn shipped_now(&self) -> BTreeSet<String> {
        self.shipped.of_direct_dependencies().map(|feature| feature.to_string()).collect()
    }

    /// The features that shipped when the member was blessed, and that only its tests have now.
    fn lost(&self) -> BTreeSet<String> {
        let test_only = self.test_only.iter().map(Feature::to_string).collect();
        &(&self.recorded - &self.shipped_now()) & &test_only
    }
}

/// Why a test-only feature may change bytes, if there is a reason to think so.
fn doubt(feature: &Feature, lost: &BTreeSet<String>) -> Option<&'static str> {
    let Feature { package, name } = feature;
    let is_listed =
        |(listed, all): &(&str, &[&str])| *listed == package.name && all.contains(&name.as_str());
    if lost.contains(&feature.to_string()) {
        Some("it used to ship with it")
    } else if package.folder.is_some() {
        Some("it can replace the project's own code")
    } else {
        CHANGE_BYTES.iter().any(is_listed).then_some("it is known to change bytes")
    }
}
