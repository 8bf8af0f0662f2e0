//! Whether a client can move from one root to another.

use alloc::boxed::Box;

use crate::{Entry, Error, Root, Stability, Verified, proof};

/// Checks that the release at `root` kept every enforced entry of the release at `old_root`.
///
/// `Ok` means that nothing broke. A valid proof that lists a break is an error, so neither `?` nor `is_ok` can pass
/// over one.
pub fn verify_stability(
    old_root: impl Into<Root>,
    root: impl Into<Root>,
    proof: &[u8],
) -> Result<Verified, StabilityError> {
    let release = proof::verify(Some(old_root.into()), root.into(), proof)?;
    match release.stability() {
        Stability::Kept => Ok(release),
        _ => Err(StabilityError::Broken(Broken(Box::new(release)))),
    }
}

/// Why a client cannot simply move to the new root.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StabilityError {
    /// The proof holds, and lists entries that were not kept.
    #[error("the release broke {} of the earlier release's enforced entries", .0.entries().len())]
    Broken(Broken),
    /// The file shows nothing about these roots.
    #[error(transparent)]
    Unproved(#[from] Error),
}

/// A verified release that did not keep every enforced entry of the earlier one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Broken(Box<Verified>);

impl Broken {
    /// The entries listed as broken, as the earlier release had them. Every other enforced entry was kept.
    pub fn entries(&self) -> &[Entry] {
        self.0.earlier.as_ref().and_then(|earlier| earlier.broken.as_deref()).unwrap_or_default()
    }

    /// What the proof shows of the later release, for a client that has looked at the breaks.
    pub fn release(&self) -> &Verified {
        &self.0
    }
}
