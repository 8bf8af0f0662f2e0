//! Why a file was not accepted, and why an accepted one does not give what a client requires.

use alloc::boxed::Box;
use alloc::string::String;
use core::fmt;

use conformance_manifest::Escaped;

use crate::{DecodeError, Digest, Entry, HashVersion, Root};

/// Which of the caller's roots an error is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The root of the release.
    Current,
    /// The root that stability is checked from.
    Earlier,
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["root", "earlier root"][*self as usize])
    }
}

/// Why a file shows nothing about the caller's roots.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes are not a proof that this release can read.
    #[cfg(feature = "proofs")]
    #[error(transparent)]
    File(#[from] crate::FileError),
    /// The proof system refused the proof.
    #[cfg(feature = "proofs")]
    #[error("the proof does not hold: {0}")]
    Invalid(#[from] crate::Rejected),
    /// The bytes are not an exported manifest.
    #[error("not an exported manifest: {0}")]
    Manifest(#[from] DecodeError),
    /// The file is about another manifest.
    #[error("the file is for the {side} {found}, not {expected}")]
    WrongRoot {
        /// Which root differs.
        side: Side,
        /// The caller's root.
        expected: Digest,
        /// The file's, which nothing vouches for.
        found: Digest,
    },
    /// The file holds for the caller's digest, but under a hash that the caller did not choose.
    ///
    /// Do not retry with `found`: a forger would name the weaker hash. Learn the hash where you learnt the root.
    #[error("the file treats the {side} as {found}, and {expected} was asked for")]
    WrongHash {
        /// Which root's hash differs.
        side: Side,
        /// The caller's hash.
        expected: HashVersion,
        /// The file's.
        found: HashVersion,
    },
    /// Stability was asked of a file that is about one manifest.
    #[error("the file says nothing about stability; that takes a proof made with `prove --since`")]
    NoStabilityClaim,
}

impl Error {
    /// Whether the file is wrong. If not, it may be right, and this call could not tell.
    pub fn is_refusal(&self) -> bool {
        match self {
            #[cfg(feature = "proofs")]
            Self::File(error) => !matches!(error, crate::FileError::NewerFormat { .. }),
            #[cfg(feature = "proofs")]
            Self::Invalid(_) => true,
            Self::Manifest(_) | Self::WrongRoot { .. } => true,
            Self::WrongHash { .. } | Self::NoStabilityClaim => false,
        }
    }
}

impl Side {
    pub(crate) fn same_digest(self, expected: Root, found: Root) -> Result<(), Error> {
        let (expected, found) = (expected.digest, found.digest);
        if expected == found { Ok(()) } else { Err(Error::WrongRoot { side: self, expected, found }) }
    }

    pub(crate) fn same_hash(self, expected: Root, found: Root) -> Result<(), Error> {
        let (expected, found) = (expected.hash, found.hash);
        if expected == found { Ok(()) } else { Err(Error::WrongHash { side: self, expected, found }) }
    }
}

/// Why a verified release does not give what was required of it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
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
    #[error("the proof does not say; that takes one made with `prove --disclose`")]
    Undisclosed,
}

impl Unmet {
    /// Whether the requirement is known to fail. If not, the proof does not say.
    pub fn is_refusal(&self) -> bool {
        *self != Self::Undisclosed
    }
}
