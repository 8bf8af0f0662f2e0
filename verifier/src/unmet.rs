//! Why an accepted file does not give what a client requires.

use alloc::boxed::Box;
use alloc::string::String;

use conformance_manifest::Escaped;

use crate::{Entry, Query};

/// Why a verified release does not give what was required of it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unmet {
    /// The key is not in the release.
    #[error("it is not in the release")]
    Absent,
    /// The key is there with another fingerprint.
    #[error("its fingerprint is {}", .0.fingerprint)]
    Changed(Box<Entry>),
    /// The key is there with that fingerprint, at a lower tier.
    #[error("its tier is only {}", .0.tier)]
    LowerTier(Box<Entry>),
    /// This entry matches what should be absent.
    #[error("the release has {}", .0.key)]
    Present(Box<Entry>),
    /// The proof has this label, or none, instead.
    #[error("{}", match .0 {
        Some(label) => alloc::format!("the label is `{}`", Escaped(label.as_bytes())),
        None => "the file has no label".into(),
    })]
    Label(Option<String>),
    /// The proof does not say.
    #[error(
        "the proof does not say; that takes the exported manifest, or a proof made with `prove --disclose`"
    )]
    Undisclosed,
    /// Two manifests show that this entry of the earlier release was removed, changed or demoted.
    #[error("the release broke {}", .0.key)]
    Broken(Box<Entry>),
    /// A proof lists this entry among its breaks.
    #[error("{} is not shown to be kept; the two exported manifests tell whether it broke", .0.key)]
    NotShownKept(Box<Entry>),
    /// The earlier release has no enforced entry that matches, so it promised nothing.
    #[error("the earlier release has no enforced entry that matches {0}")]
    NotEnforced(Query),
    /// A proof lists no match as broken, but does not show that the earlier release enforced one.
    #[error(
        "the proof does not show that the earlier release enforced {0}; the two exported manifests tell"
    )]
    NotShownEnforced(Query),
    /// The release was not checked against an earlier root.
    #[error("stability was not checked; that takes the earlier root")]
    StabilityUnchecked,
}

impl Unmet {
    /// Whether the requirement is known to fail. If not, the proof does not say.
    pub fn is_refusal(&self) -> bool {
        !matches!(
            self,
            Self::Undisclosed
                | Self::NotShownKept(_)
                | Self::NotShownEnforced(_)
                | Self::StabilityUnchecked
        )
    }
}
