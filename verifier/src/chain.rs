//! Following stability proofs across several releases.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use conformance_circuits::Statement;

use crate::proof::{release, since};
use crate::{Error, HashVersion, Limits, Root, Side, StabilityError, Verified, stability};

/// Checks that the release at `root` kept every enforced entry of the one at `old_root`, by way of
/// those between.
///
/// `proofs` are stability proofs, oldest first, each since the root of the one before. The roots
/// between need no trust, but each must be made with hemera 0.4 or with a hash that the caller
/// chose for one of its own two roots. Lookups and the label are those of the last proof.
///
/// [`Broken`](crate::Broken) lists what any of the proofs lists. Such an entry may have been added
/// after the first release, or restored before the last;
/// [`compare_manifests`](crate::compare_manifests) settles that.
pub fn verify_chain(
    old_root: impl Into<Root>,
    root: impl Into<Root>,
    proofs: &[&[u8]],
) -> Result<Verified, StabilityError> {
    Limits::default().verify_chain(old_root, root, proofs)
}

impl Limits {
    /// [`verify_chain`] within these limits, which apply to each proof.
    pub fn verify_chain(
        &self,
        old_root: impl Into<Root>,
        root: impl Into<Root>,
        proofs: &[&[u8]],
    ) -> Result<Verified, StabilityError> {
        match proofs {
            [proof] => self.verify_stability(old_root, root, proof),
            _ => stability::require_no_break(self.follow(old_root.into(), root.into(), proofs)?),
        }
    }

    fn follow(&self, old_root: Root, root: Root, proofs: &[&[u8]]) -> Result<Verified, Error> {
        // Every proof is verified before any link is judged, so that damage never passes for a gap.
        let verify = |(index, proof): (usize, &&[u8])| {
            self.statement(proof).map_err(|error| at(index, error))
        };
        let steps: Vec<Statement> =
            proofs.iter().enumerate().map(verify).collect::<Result<_, _>>()?;
        let (first, last) = steps.first().zip(steps.last()).ok_or(Error::NoStabilityClaim)?;
        let accepted = [HashVersion::default(), old_root.hash, root.hash];

        // An enforced entry of the first release that no step lists is kept by each step, and so
        // stays enforced.
        let mut listed = BTreeMap::new();
        let mut reached: Option<Root> = None;
        for (index, step) in steps.iter().enumerate() {
            let since = since(step).map_err(|error| at(index, error))?;
            if let Some(reached) = reached {
                link(reached, since.manifest.root, &accepted).map_err(|error| at(index, error))?;
            }
            for entry in since.broken.iter().map(|it| &it.entry) {
                listed.entry(&entry.key).or_insert(entry);
            }
            reached = Some(step.manifest.root);
        }

        let start = &since(first)?.manifest;
        Side::Current.same_digest(root, last.manifest.root)?;
        Side::Current.same_hash(root, last.manifest.root)?;
        Side::Earlier.same_digest(old_root, start.root)?;
        Side::Earlier.same_hash(old_root, start.root)?;
        Ok(release(last, Some(start), Some(listed.into_values().cloned().collect())))
    }

    /// What a proof states, if it holds.
    fn statement(&self, proof: &[u8]) -> Result<Statement, Error> {
        Ok(self.decode(proof)?.into_verified()?)
    }
}

/// Requires that a step starts where the one before it ended, under a hash that the caller accepts.
///
/// With a weak hash, a forger could give one root in the middle two manifests: one that keeps the
/// old entries, and one that has none to keep.
fn link(reached: Root, start: Root, accepted: &[HashVersion]) -> Result<(), Error> {
    if reached != start {
        Err(Error::Gap { reached, start })
    } else if !accepted.contains(&start.hash) {
        Err(Error::UnchosenHash(start.hash))
    } else {
        Ok(())
    }
}

fn at(index: usize, error: Error) -> Error {
    Error::InChain { index, cause: Box::new(error) }
}
