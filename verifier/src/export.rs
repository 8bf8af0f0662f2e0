//! The hash-only path: whole encoded manifests in place of a proof.

use alloc::boxed::Box;

use conformance_manifest::{Manifest, broken};

use crate::mishap::explain;
use crate::verified::Earlier;
use crate::{
    Error, HashVersion, Limits, Measure, Overview, Root, Side, StabilityError, Verified, stability,
};

/// Checks that `bytes`, as `manifest --export` wrote them, are a well-formed manifest with this
/// root.
///
/// The result leaves nothing undisclosed. Time and memory grow with the manifest, up to
/// [`MAX_ENCODED_BYTES`](crate::MAX_ENCODED_BYTES).
pub fn verify_manifest(root: impl Into<Root>, bytes: &[u8]) -> Result<Verified, Error> {
    Limits::default().verify_manifest(root, bytes)
}

/// Checks two exported manifests against their roots, and that the later kept every enforced entry
/// of the earlier.
///
/// The releases may be any distance apart, and their schemes may differ. A break is an error, so
/// neither `?` nor `is_ok` can pass over one.
pub fn compare_manifests(
    old_root: impl Into<Root>,
    old: &[u8],
    root: impl Into<Root>,
    new: &[u8],
) -> Result<Verified, StabilityError> {
    Limits::default().compare_manifests(old_root, old, root, new)
}

/// Decodes an exported manifest, to prove it. It checks no root, so nothing vouches for the result.
pub fn read_manifest(hash: HashVersion, bytes: &[u8]) -> Result<Manifest, Error> {
    Manifest::decode(hash, bytes).map_err(|error| explain(error.into(), bytes))
}

impl Limits {
    /// [`verify_manifest`] within these limits.
    pub fn verify_manifest(&self, root: impl Into<Root>, bytes: &[u8]) -> Result<Verified, Error> {
        let root = root.into();
        self.admit(Measure::Bytes, bytes.len())?;
        Ok(whole(root, open(Side::Current, root, bytes)?))
    }

    /// [`compare_manifests`] within these limits.
    pub fn compare_manifests(
        &self,
        old_root: impl Into<Root>,
        old: &[u8],
        root: impl Into<Root>,
        new: &[u8],
    ) -> Result<Verified, StabilityError> {
        let (old_root, root) = (old_root.into(), root.into());
        self.admit(Measure::Bytes, new.len())?;
        self.admit(Measure::Bytes, old.len()).map_err(in_earlier)?;
        let new = open(Side::Current, root, new)?;
        let old = open(Side::Earlier, old_root, old).map_err(in_earlier)?;

        let breaks =
            broken(&old, &new).into_iter().map(|position| old.entries()[position as usize].clone());
        let earlier = Earlier {
            overview: Overview::new(old_root, old.scheme().layout, &old.counts()),
            counts: old.counts(),
            broken: Some(breaks.collect()),
            whole: Some(old.into()),
        };
        stability::require_no_break(Verified { earlier: Some(earlier), ..whole(root, new) })
    }
}

fn whole(root: Root, manifest: Manifest) -> Verified {
    Verified { root, excerpt: manifest.into(), label: None, security_bits: None, earlier: None }
}

/// Decodes a manifest that has this root.
fn open(side: Side, root: Root, bytes: &[u8]) -> Result<Manifest, Error> {
    let manifest = read_manifest(root.hash, bytes)?;
    let hashed = Root::of(root.hash, bytes);
    if hashed != root {
        let others = HashVersion::ALL.into_iter().filter(|&hash| hash != root.hash);
        let found =
            others.map(|hash| Root::of(hash, bytes)).find(|other| other.digest == root.digest);
        side.same_hash(root, found.unwrap_or(hashed))?;
    }
    // Whichever release it is given for, an export is about one root: its own.
    Side::Current.same_digest(root, hashed)?;
    Ok(manifest)
}

/// Says which of the two files an error is about, unless it does so itself.
fn in_earlier(error: Error) -> Error {
    match error {
        Error::WrongHash { .. } => error,
        _ => Error::EarlierManifest(Box::new(error)),
    }
}
