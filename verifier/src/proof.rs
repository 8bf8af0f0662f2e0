//! Checking a proof against the caller's roots.

use alloc::vec::Vec;

use conformance_circuits::{Claim, Listed, ProofFile, Statement};
use conformance_manifest::Excerpt;

use crate::verified::Earlier;
use crate::{Entry, Error, FileError, Overview, Root, SECURITY_BITS, Side, Stability, Summary, Verified};

/// Checks that `root` is the hash of a well-formed, strictly sorted manifest, and gives what the proof shows of it.
///
/// A stability proof is accepted for its later root, and the result then says [`Stability::Unchecked`].
///
/// ```
/// use conformance_verifier::{Digest, Entry, verify_conformance};
///
/// /// Whether the release with this root still has the entry that we compiled against.
/// fn is_compatible(root: Digest, proof: &[u8], pinned: &Entry) -> bool {
///     verify_conformance(root, proof).is_ok_and(|release| release.require(pinned).is_ok())
/// }
/// ```
pub fn verify_conformance(root: impl Into<Root>, proof: &[u8]) -> Result<Verified, Error> {
    verify(None, root.into(), proof)
}

/// [`verify_conformance`] for a proof, and [`verify_manifest`](crate::verify_manifest) for an exported manifest.
pub fn verify_any(root: impl Into<Root>, file: &[u8]) -> Result<Verified, Error> {
    let root = root.into();
    match verify_conformance(root, file) {
        Err(Error::File(FileError::NotAProof)) => crate::verify_manifest(root, file),
        checked => checked,
    }
}

/// Reads what a proof claims, and checks none of it.
pub fn inspect(proof: &[u8]) -> Result<Summary, Error> {
    let file = ProofFile::decode(proof)?;
    let Statement { manifest, disclosed, since, label } = &file.statement;
    Ok(Summary {
        verified: false,
        manifest: overview(manifest),
        security_bits: None,
        label: label.clone(),
        disclosed: entries(disclosed),
        stability: if since.is_some() { Stability::Unchecked } else { Stability::Unclaimed },
        since: since.as_ref().map(|since| overview(&since.manifest)),
        broken: since.as_ref().map(|since| entries(&since.broken)),
    })
}

pub(crate) fn verify(old_root: Option<Root>, root: Root, proof: &[u8]) -> Result<Verified, Error> {
    let file = ProofFile::decode(proof)?;
    let Statement { manifest, since, .. } = &file.statement;
    let earlier = old_root.zip(since.as_ref()).map(|(old_root, since)| (Side::Earlier, old_root, since.manifest.root));
    let roots = [Some((Side::Current, root, manifest.root)), earlier].into_iter().flatten();

    roots.clone().try_for_each(|(side, expected, found)| side.same_digest(expected, found))?;
    let Statement { manifest, disclosed, since, label } = &file.into_verified()?;
    // What is not a refusal comes last, so that damage never passes for it.
    roots.clone().try_for_each(|(side, expected, found)| side.same_hash(expected, found))?;
    if old_root.is_some() && since.is_none() {
        return Err(Error::NoStabilityClaim);
    }

    let disclosed = disclosed.iter().map(|listed| (listed.position, listed.entry.clone()));
    Ok(Verified {
        root,
        excerpt: Excerpt::new(manifest.layout, manifest.counts, disclosed),
        label: label.clone(),
        security_bits: Some(SECURITY_BITS),
        earlier: since.as_ref().map(|since| Earlier {
            overview: overview(&since.manifest),
            broken: old_root.map(|_| entries(&since.broken)),
        }),
    })
}

fn overview(claim: &Claim) -> Overview {
    Overview::new(claim.root, claim.layout, &claim.counts)
}

fn entries(list: &[Listed]) -> Vec<Entry> {
    list.iter().map(|listed| listed.entry.clone()).collect()
}
