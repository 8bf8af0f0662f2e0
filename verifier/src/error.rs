//! Why a file was not accepted.

use alloc::boxed::Box;
use core::fmt;

use crate::{DecodeError, Digest, HashVersion, Measure, Mishap, Root};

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
    #[error("{}", match .0 {
        crate::FileError::Malformed(_) => "the proof is damaged or cut short; download it again".into(),
        crate::FileError::Statement(cause) => alloc::format!("the proof is damaged ({cause}); download it again"),
        other => alloc::format!("{other}"),
    })]
    File(#[from] crate::FileError),
    /// The proof system refused the proof.
    #[cfg(feature = "proofs")]
    #[error(
        "the proof does not hold: it was damaged or altered after it was made; download it again, and if it still \
         fails, do not rely on it"
    )]
    Invalid(#[from] crate::Rejected),
    /// The bytes are not an exported manifest.
    #[error("not an exported manifest, or a damaged one ({0}); download it again")]
    Manifest(#[from] DecodeError),
    /// The file is about another manifest. For the earlier root, this is a proof that holds but
    /// starts elsewhere.
    #[error("{}", match side {
        Side::Current => alloc::format!(
            "the file is for the root {found}, not {expected}; it belongs to another release or is damaged, so check \
             the root and download the file again"
        ),
        Side::Earlier => alloc::format!(
            "the proof starts from the earlier root {found}, not from {expected}; compare the two exported manifests, \
             or add the proofs of the releases between"
        ),
    })]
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
    /// Do not retry with `found`: a forger would name the weaker hash. Learn the hash where you
    /// learnt the root.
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
    #[error(
        "the file says nothing about stability; that takes a proof made with `prove --since`, or both releases' exported manifests"
    )]
    NoStabilityClaim,
    /// The file is over one of the client's own [`Limits`](crate::Limits).
    #[error(
        "the file has {found} {measure}, over this client's limit of {limit}; raise the limit to check it"
    )]
    OverLimit {
        /// What was counted.
        measure: Measure,
        /// How many the file has.
        found: usize,
        /// How many the client allows.
        limit: usize,
    },
    /// The file could not be read, for a reason that its bytes give away.
    #[error("{mishap}")]
    Mishap {
        /// What happened to it.
        mishap: Mishap,
        /// How reading it failed.
        cause: Box<Error>,
    },
    /// The error is about the earlier of two manifests.
    #[error("the earlier manifest: {0}")]
    EarlierManifest(Box<Error>),
    /// The error is about one proof of a chain.
    #[error("proof {} of the chain: {cause}", .index + 1)]
    InChain {
        /// Which proof, counted from 0.
        index: usize,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// A proof of a chain does not start where the one before it ends.
    #[error(
        "it starts from {start} ({}), but the one before it ends at {reached} ({}); give every release's proof, oldest \
         first, or compare the two exported manifests",
        .start.hash,
        .reached.hash
    )]
    Gap {
        /// Where the proof before it ends.
        reached: Root,
        /// Where it starts.
        start: Root,
    },
    /// A root inside a chain is made with a hash that the caller chose for neither of its own.
    #[error(
        "it starts from a root made with {0}, which you did not choose; compare the two exported manifests"
    )]
    UnchosenHash(HashVersion),
}

impl Error {
    /// Whether the file is wrong. If not, it may be right, and this call could not tell.
    pub fn is_refusal(&self) -> bool {
        match self {
            #[cfg(feature = "proofs")]
            Self::File(error) => !matches!(error, crate::FileError::NewerFormat { .. }),
            #[cfg(feature = "proofs")]
            Self::Invalid(_) => true,
            Self::Manifest(_) => true,
            Self::WrongRoot { side, .. } => *side == Side::Current,
            Self::Mishap { mishap, .. } => *mishap != Mishap::Proof,
            Self::EarlierManifest(cause) | Self::InChain { cause, .. } => cause.is_refusal(),
            Self::WrongHash { .. } | Self::NoStabilityClaim | Self::OverLimit { .. } => false,
            Self::Gap { .. } | Self::UnchosenHash(_) => false,
        }
    }

    /// The error without what says which file it is about, or what happened to that file.
    pub fn innermost(&self) -> &Self {
        match self {
            Self::EarlierManifest(cause)
            | Self::InChain { cause, .. }
            | Self::Mishap { cause, .. } => cause.innermost(),
            _ => self,
        }
    }
}

impl Side {
    pub(crate) fn same_digest(self, expected: Root, found: Root) -> Result<(), Error> {
        let (expected, found) = (expected.digest, found.digest);
        if expected == found {
            Ok(())
        } else {
            Err(Error::WrongRoot { side: self, expected, found })
        }
    }

    pub(crate) fn same_hash(self, expected: Root, found: Root) -> Result<(), Error> {
        let (expected, found) = (expected.hash, found.hash);
        if expected == found {
            Ok(())
        } else {
            Err(Error::WrongHash { side: self, expected, found })
        }
    }
}
