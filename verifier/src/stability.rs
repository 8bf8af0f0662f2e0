//! Whether a client can move from one root to another.

use alloc::boxed::Box;
use core::fmt;

use crate::{Entry, Error, Stability, Verified};

/// Turns a release that lists breaks into an error.
pub(crate) fn require_no_break(release: Verified) -> Result<Verified, StabilityError> {
    match release.stability() {
        Stability::Kept => Ok(release),
        _ => Err(StabilityError::Broken(Broken(Box::new(release)))),
    }
}

/// Why a client cannot simply move to the new root.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StabilityError {
    /// The files hold, and some entries broke or are not shown to be kept.
    #[error("{0}")]
    Broken(Broken),
    /// The file shows nothing about these roots.
    #[error(transparent)]
    Unproved(#[from] Error),
}

/// A verified release that is not known to keep every enforced entry of the earlier one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Broken(Box<Verified>);

impl Broken {
    /// The entries listed as broken, as they were before. Every other enforced entry was kept.
    pub fn entries(&self) -> &[Entry] {
        self.0.earlier.as_ref().and_then(|earlier| earlier.broken.as_deref()).unwrap_or_default()
    }

    /// Whether each listed entry is known to be broken, which takes two manifests.
    ///
    /// A proof shows that no break is missing from its list, but its maker could also list an entry
    /// that was kept.
    pub fn is_established(&self) -> bool {
        self.0.compared_manifests()
    }

    /// What is known of the later release, for a client that has looked at the breaks.
    pub fn release(&self) -> &Verified {
        &self.0
    }
}

impl fmt::Display for Broken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.entries().len() {
            count if self.is_established() => {
                write!(f, "the release broke {count} of the earlier release's enforced entries")
            }
            1 => f.write_str("1 enforced entry is not shown to be kept"),
            count => write!(f, "{count} enforced entries are not shown to be kept"),
        }
    }
}
