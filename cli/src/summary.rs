//! A proof's statement as people read it.

use std::fmt::Display;

use conformance_manifest::{Kind, Scheme};
use conformance_verifier::{Overview, Stability, Summary};

use crate::output::{Text, counted};

/// Writes every part of a statement, for a client. Only two manifests establish a break.
pub fn write(summary: &Summary, text: &mut Text) {
    write_all(summary, is_from_manifest(summary), text);
}

/// Writes the statement of a proof made here, whose breaks come from the two manifests.
pub fn write_own(summary: &Summary, text: &mut Text) {
    write_all(summary, true, text);
}

fn is_from_manifest(summary: &Summary) -> bool {
    summary.verified && summary.security_bits.is_none()
}

fn write_all(summary: &Summary, breaks_are_established: bool, text: &mut Text) {
    let Summary {
        verified,
        manifest,
        security_bits,
        label,
        disclosed,
        stability,
        since,
        broken,
        ..
    } = summary;
    let Overview { root, entries, kinds, tiers, .. } = manifest;
    let of_kind = |kind: Kind| counted(kinds[&kind], kind.name(), &format!("{}s", kind.name()));
    text.field("root", root);
    text.field("scheme", scheme(manifest));
    text.field("entries", format_args!("{entries} ({})", list(Kind::ALL.map(of_kind))));
    text.field("tiers", list(tiers.iter().map(|(tier, count)| format!("{count} {tier}"))));
    if let Some(bits) = security_bits {
        text.field("security", format_args!("{bits} bits"));
    }
    if let Some(label) = label {
        text.field("label", label);
    }
    if is_from_manifest(summary) {
        text.field("disclosed", "every entry: the file is the manifest itself");
    } else {
        disclosed.iter().for_each(|entry| text.field("disclosed", entry));
    }

    let Some(since) = since else { return };
    if *verified && *stability == Stability::Unchecked {
        text.field(
            "stability",
            "NOT CHECKED; to check it, add --since-root with the earlier root that you trust",
        );
        return;
    }
    text.field("since", format_args!("{} ({})", since.root, scheme(since)));
    let enforced =
        since.tiers.iter().filter(|(tier, _)| tier.is_enforced()).map(|(_, count)| count).sum();
    let enforced = counted(enforced, "enforced entry", "enforced entries");
    match broken.as_deref().unwrap_or_default() {
        [] => text.field("stability", format_args!("nothing broken; {enforced} kept")),
        broken if breaks_are_established => {
            text.field("stability", format_args!("{} of {enforced} BROKEN", broken.len()));
            broken.iter().for_each(|entry| text.field("broken", entry));
        }
        listed => {
            // A chain may list entries that the first release did not have, so this is no share of
            // its count.
            let count = counted(listed.len() as u64, "enforced entry", "enforced entries");
            text.field("stability", format_args!("{count} NOT SHOWN TO BE KEPT"));
            listed.iter().for_each(|entry| text.field("listed", entry));
        }
    }
}

fn scheme(overview: &Overview) -> impl Display {
    Scheme { hash: overview.hash, layout: overview.layout }
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}
