//! The hash-only path: the whole encoded manifest in place of a proof.

use conformance_manifest::Manifest;

use crate::{Error, HashVersion, Root, Side, Verified};

/// Checks that `bytes`, as `manifest --export` wrote them, are a well-formed manifest with this root.
///
/// The result leaves nothing undisclosed. Time and memory grow with the manifest, up to
/// [`MAX_ENCODED_BYTES`](crate::MAX_ENCODED_BYTES).
pub fn verify_manifest(root: impl Into<Root>, bytes: &[u8]) -> Result<Verified, Error> {
    let root = root.into();
    let manifest = Manifest::decode(root.hash, bytes)?;
    let hashed = Root::of(root.hash, bytes);
    if hashed != root {
        let others = HashVersion::ALL.into_iter().filter(|&hash| hash != root.hash);
        let found = others.map(|hash| Root::of(hash, bytes)).find(|other| other.digest == root.digest);
        Side::Current.same_hash(root, found.unwrap_or(hashed))?;
    }
    Side::Current.same_digest(root, hashed)?;
    Ok(Verified { root, excerpt: manifest.into(), label: None, security_bits: None, earlier: None })
}
