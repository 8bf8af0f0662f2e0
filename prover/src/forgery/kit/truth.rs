//! Whether a statement is true, by the plain hash, decoder and comparison. Nothing here knows of
//! tables.

use conformance_circuits::{Claim, Listed, Statement};
use conformance_manifest::{Manifest, Root, Scheme, broken};

/// Whether `message` hashes to `root`. If it does not, nobody knows a message that does.
pub fn opens(root: Root, message: &[u8]) -> bool {
    Root::of(root.hash, message) == root
}

/// `messages` are the bytes that the forger hashed for each manifest.
///
/// # Panics
///
/// If that cannot be told: a root is not its message's hash, and the statement does not list all
/// its entries.
pub fn holds(statement: &Statement, messages: &[Vec<u8>]) -> bool {
    let sides = statement.sides().zip(messages);
    let manifests: Option<Vec<_>> =
        sides.map(|((_, claim, listed), message)| manifest(claim, listed, message)).collect();
    manifests.is_some_and(|manifests| {
        statement.since.as_ref().is_none_or(|since| {
            let is_listed =
                |position: &u32| since.broken.iter().any(|listed| listed.position == *position);
            broken(&manifests[1], &manifests[0]).iter().all(is_listed)
        })
    })
}

/// The manifest of which a claim is true, if there is one.
fn manifest(claim: &Claim, listed: &[Listed], message: &[u8]) -> Option<Manifest> {
    let scheme = Scheme { hash: claim.root.hash, layout: claim.layout };
    let manifest = if opens(claim.root, message) {
        Manifest::decode(scheme.hash, message).ok()?
    } else {
        assert_eq!(
            listed.len() as u64,
            claim.counts.total(),
            "neither the root nor the list fixes the manifest"
        );
        Manifest::new(scheme, listed.iter().map(|listed| listed.entry.clone()).collect()).ok()?
    };
    let is_there =
        |listed: &Listed| manifest.entries().get(listed.position as usize) == Some(&listed.entry);
    let is_claimed = (manifest.root(), manifest.scheme(), manifest.counts())
        == (claim.root, scheme, claim.counts);
    (is_claimed && listed.iter().all(is_there)).then_some(manifest)
}
