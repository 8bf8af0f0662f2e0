//! Where a release's files are kept in git. These names are frozen.

use conformance_manifest::Digest;

/// A file of a release. Each has a ref of its own, so that a client fetches only what it needs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReleaseFile {
    /// The proof of the tag with this name.
    Proof(String),
    /// The exported manifest with this root.
    ///
    /// It is kept under its root, so a client that knows only a root can find it, and no two jobs
    /// can disagree on it.
    Manifest(Digest),
}

impl ReleaseFile {
    /// What the ref of every manifest starts with. It is outside `refs/conformance/`, where any
    /// name may be a tag's.
    pub const MANIFEST_REFS: &str = "refs/conformance-manifests/";
    /// The name of a proof, in its commit and as an asset.
    pub const PROOF_NAME: &str = "conformance.proof";
    /// The name of a manifest, in its commit and as an asset.
    pub const MANIFEST_NAME: &str = "conformance.manifest";

    /// The ref, which holds a parentless commit with this one file.
    pub fn reference(&self) -> String {
        match self {
            Self::Proof(tag) => format!("refs/conformance/{tag}"),
            Self::Manifest(root) => format!("{}{root}", Self::MANIFEST_REFS),
        }
    }

    /// The file's name in that commit.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Proof(_) => Self::PROOF_NAME,
            Self::Manifest(_) => Self::MANIFEST_NAME,
        }
    }

    /// The message of that commit.
    pub fn message(&self) -> String {
        match self {
            Self::Proof(tag) => format!("Proof for {tag}\n"),
            Self::Manifest(root) => format!("Manifest {root}\n"),
        }
    }

    /// `proof` or `manifest`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Proof(_) => "proof",
            Self::Manifest(_) => "manifest",
        }
    }
}
