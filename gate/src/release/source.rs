//! Which file answers a client: the proof where it settles the question, and otherwise the
//! manifests.

use std::fmt;

use conformance_manifest::Digest;

/// What a tag's proof, which has held against its root, shows a client.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProofShows {
    /// The root that it proves stability from, if any.
    pub since: Option<Digest>,
    /// Whether it lists any entry of that root as not kept.
    pub lists_breaks: bool,
    /// Whether it discloses enough for every lookup that the client asks for.
    pub answers_lookups: bool,
}

/// Why a proof does not settle a question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unsettled {
    /// Stability was asked for, and the proof is about one manifest.
    NoStability,
    /// The proof starts from this root, and the client from another.
    OtherStart(Digest),
    /// The proof lists breaks. A prover can list an entry that was kept, so only two manifests
    /// establish one.
    ListsBreaks,
    /// The proof does not disclose a key that was asked about.
    Undisclosed,
}

impl ProofShows {
    /// What the proof leaves open for a client, which may ask for stability `since` a root.
    pub fn gap(&self, since: Option<Digest>) -> Option<Unsettled> {
        match (since, self.since) {
            (Some(_), None) => Some(Unsettled::NoStability),
            (Some(asked), Some(proved)) if asked != proved => Some(Unsettled::OtherStart(proved)),
            (Some(_), Some(_)) if self.lists_breaks => Some(Unsettled::ListsBreaks),
            _ => (!self.answers_lookups).then_some(Unsettled::Undisclosed),
        }
    }
}

impl Unsettled {
    /// Whether the proof's own verdict may be given when the manifests cannot be found.
    ///
    /// If not, the proof is about another question, and its passing would mislead.
    pub fn leaves_a_verdict(self) -> bool {
        matches!(self, Self::ListsBreaks | Self::Undisclosed)
    }
}

impl fmt::Display for Unsettled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoStability => f.write_str("the proof says nothing about stability"),
            Self::OtherStart(root) => {
                write!(f, "the proof starts from another release, with the root {root}")
            }
            Self::ListsBreaks => {
                f.write_str("the proof lists breaks, which only the manifests can establish")
            }
            Self::Undisclosed => f.write_str("the proof does not disclose all that was asked"),
        }
    }
}
