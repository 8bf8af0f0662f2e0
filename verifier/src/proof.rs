//! Checking a proof against the caller's roots.

use alloc::vec::Vec;

use conformance_circuits::{Claim, Listed, ProofFile, Since, Statement};
use conformance_manifest::Excerpt;

use crate::mishap::explain;
use crate::verified::Earlier;
use crate::{
    Entry, Error, FileError, Limits, Measure, Overview, Root, SECURITY_BITS, Side, Stability,
    StabilityError, Summary, Verified, stability,
};

/// Checks that `root` is the hash of a well-formed, strictly sorted manifest, and gives what the
/// proof shows of it.
///
/// A stability proof is accepted for its later root, and the result then says
/// [`Stability::Unchecked`].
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
    Limits::default().verify_conformance(root, proof)
}

/// Checks that the release at `root` kept every enforced entry of the release at `old_root`.
///
/// `Ok` means that nothing broke. A valid proof that lists a break is an error, so neither `?` nor
/// `is_ok` can pass over one.
pub fn verify_stability(
    old_root: impl Into<Root>,
    root: impl Into<Root>,
    proof: &[u8],
) -> Result<Verified, StabilityError> {
    Limits::default().verify_stability(old_root, root, proof)
}

/// [`verify_conformance`] for a proof, and [`verify_manifest`](crate::verify_manifest) for an
/// exported manifest.
pub fn verify_any(root: impl Into<Root>, file: &[u8]) -> Result<Verified, Error> {
    Limits::default().verify_any(root, file)
}

/// Reads what a proof claims, and checks none of it.
pub fn inspect(proof: &[u8]) -> Result<Summary, Error> {
    let file = Limits::default().decode(proof)?;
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

impl Limits {
    /// [`verify_conformance`] within these limits.
    pub fn verify_conformance(
        &self,
        root: impl Into<Root>,
        proof: &[u8],
    ) -> Result<Verified, Error> {
        let statement = self.statement_about(root.into(), proof)?;
        Ok(release(&statement, statement.since.as_ref().map(|since| &since.manifest), None))
    }

    /// [`verify_stability`] within these limits.
    pub fn verify_stability(
        &self,
        old_root: impl Into<Root>,
        root: impl Into<Root>,
        proof: &[u8],
    ) -> Result<Verified, StabilityError> {
        let old_root = old_root.into();
        let statement = self.statement_about(root.into(), proof)?;
        let Since { manifest: start, broken } = since(&statement)?;
        Side::Earlier.same_digest(old_root, start.root)?;
        Side::Earlier.same_hash(old_root, start.root)?;
        stability::require_no_break(release(&statement, Some(start), Some(entries(broken))))
    }

    /// [`verify_any`] within these limits.
    pub fn verify_any(&self, root: impl Into<Root>, file: &[u8]) -> Result<Verified, Error> {
        let root = root.into();
        match self.verify_conformance(root, file) {
            Err(error) if *error.innermost() == Error::File(FileError::NotAProof) => {
                self.verify_manifest(root, file)
            }
            checked => checked,
        }
    }

    /// Reads a proof that is within the limits. It checks nothing that the proof claims.
    pub(crate) fn decode(&self, proof: &[u8]) -> Result<ProofFile, Error> {
        self.admit(Measure::Bytes, proof.len())?;
        let file = ProofFile::decode(proof).map_err(|error| match error {
            FileError::NotAProof => explain(error.into(), proof),
            _ => error.into(),
        })?;
        self.admit(
            Measure::Listed,
            file.statement.sides().map(|(_, _, listed)| listed.len()).sum(),
        )?;
        Ok(file)
    }

    /// What a proof states, if it holds and is about this root.
    fn statement_about(&self, root: Root, proof: &[u8]) -> Result<Statement, Error> {
        let file = self.decode(proof)?;
        Side::Current.same_digest(root, file.statement.manifest.root)?;
        let statement = file.into_verified()?;
        // What is not a refusal comes after the proof, so that damage never passes for it.
        Side::Current.same_hash(root, statement.manifest.root)?;
        Ok(statement)
    }
}

/// What a statement says of stability.
pub(crate) fn since(statement: &Statement) -> Result<&Since, Error> {
    statement.since.as_ref().ok_or(Error::NoStabilityClaim)
}

/// The release of a statement that held. `broken` is given only if `start` is the caller's earlier
/// root.
pub(crate) fn release(
    statement: &Statement,
    start: Option<&Claim>,
    broken: Option<Vec<Entry>>,
) -> Verified {
    let Statement { manifest, disclosed, label, .. } = statement;
    let disclosed = disclosed.iter().map(|listed| (listed.position, listed.entry.clone()));
    Verified {
        root: manifest.root,
        excerpt: Excerpt::new(manifest.layout, manifest.counts, disclosed),
        label: label.clone(),
        security_bits: Some(SECURITY_BITS),
        earlier: start.map(|start| Earlier {
            overview: overview(start),
            counts: start.counts,
            whole: None,
            broken,
        }),
    }
}

fn overview(claim: &Claim) -> Overview {
    Overview::new(claim.root, claim.layout, &claim.counts)
}

fn entries(list: &[Listed]) -> Vec<Entry> {
    list.iter().map(|listed| listed.entry.clone()).collect()
}
