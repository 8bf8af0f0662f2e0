//! What forgeries are made with. A forger edits a [`Draft`], and an [`Attempt`] works out all that
//! follows from it.

mod attempt;
pub mod cheat;
pub mod check;
mod cut;
mod draft;
mod sheet;
mod sponge;
mod truth;

pub use attempt::Attempt;
use conformance_air::bus::WhichManifest;
use conformance_manifest::Scheme;
pub use cut::{Cut, PINNED, Part};
pub use draft::{Draft, beta, entry, gamma, limb};
pub use sponge::{Block, CHAINED, FULL_ROUND, PARTIAL_ROUND};

use crate::ProofFormat;

/// The formats have the same tables and constraints, so forgeries use the one that is quicker to
/// prove.
pub const FORMAT: ProofFormat = ProofFormat::Fast;

/// Where a forgery is tried.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    /// The scheme of the manifest that it lies about.
    pub scheme: Scheme,
    /// Which manifest that is. With none, only its bare sponge is proved.
    pub side: Option<WhichManifest>,
}

impl Setting {
    /// Every scheme of every statement.
    pub fn all() -> impl Iterator<Item = Self> {
        let sides = [Some(WhichManifest::Later), Some(WhichManifest::Earlier), None];
        sides.into_iter().flat_map(|side| Scheme::ALL.map(|scheme| Self { scheme, side }))
    }

    /// A scheme with the other hash and the other layout, for the later manifest of a stability
    /// proof.
    pub fn other_scheme(self) -> Scheme {
        let differs =
            |other: &Scheme| other.hash != self.scheme.hash && other.layout != self.scheme.layout;
        Scheme::ALL.into_iter().find(differs).unwrap()
    }
}
