//! `refs/conformance/TAG`: a parentless commit that holds one file, the proof.
//!
//! Each tag has its own ref, so jobs for different tags never write the same one. The objects are written first and
//! the ref last, by compare-and-swap, so a crash or a second writer leaves one whole proof or none.

use anyhow::{Context, Result, ensure};
use conformance_verifier::MAX_PROOF_BYTES;

use super::{TagName, read_ref};
use crate::git::Git;

const FILE_NAME: &str = "conformance.proof";
/// With a fixed identity and date, equal proofs are equal commits, whoever attaches them and when.
const IDENTITY: &str = "conformance <conformance@invalid> 946684800 +0000";
/// Git does not flush loose objects or refs unless it is asked to.
const DURABLE: [&str; 2] = ["-c", "core.fsync=loose-object,reference"];

/// A commit that should hold a proof.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stored(pub(super) String);

impl Stored {
    /// The commit's id.
    pub fn id(&self) -> &str {
        &self.0
    }
}

/// The place for one tag's proof.
#[derive(Clone, Debug)]
pub struct ProofRef<'a> {
    pub(super) git: &'a Git,
    pub(super) tag: &'a TagName,
}

impl<'a> ProofRef<'a> {
    /// The place for a tag's proof in a repository.
    pub fn new(git: &'a Git, tag: &'a TagName) -> Self {
        Self { git, tag }
    }

    /// The ref's full name.
    pub fn name(&self) -> String {
        format!("refs/conformance/{}", self.tag)
    }

    /// What the ref holds in this clone.
    pub fn current(&self) -> Result<Option<Stored>> {
        Ok(read_ref(self.git, &self.name())?.map(Stored))
    }

    /// The proof in a commit. One over the limit is refused by its size, unread.
    pub fn read(&self, stored: &Stored) -> Result<Vec<u8>> {
        let file = format!("{}:{FILE_NAME}", stored.0);
        let read = || {
            let size: u64 = self.git.text(["cat-file", "-s", &file])?.parse()?;
            ensure!(size <= MAX_PROOF_BYTES as u64, "it has {size} bytes, and a proof has at most {MAX_PROOF_BYTES}");
            self.git.run(["cat-file", "blob", &file], &[])
        };
        read().with_context(|| format!("cannot read {}:{FILE_NAME}", self.name()))
    }

    /// Writes the objects for a proof, byte for byte and whatever git's settings are. It leaves the ref alone.
    pub fn write(&self, proof: &[u8]) -> Result<Stored> {
        let write = |args: &[&str], input: &[u8]| {
            let id = self.git.run(DURABLE.iter().chain(args), input).context("cannot store the proof")?;
            anyhow::Ok(String::from_utf8(id)?.trim_end().to_string())
        };
        let blob = write(&["hash-object", "-w", "--no-filters", "--stdin"], proof)?;
        let tree = write(&["mktree"], format!("100644 blob {blob}\t{FILE_NAME}\n").as_bytes())?;
        let commit = format!("tree {tree}\nauthor {IDENTITY}\ncommitter {IDENTITY}\n\nProof for {}\n", self.tag);
        write(&["hash-object", "-w", "-t", "commit", "--stdin"], commit.as_bytes()).map(Stored)
    }

    /// Points the ref at `new`, provided that it still holds `old`. Losing a race to an equal proof is a success.
    pub fn set(&self, new: &Stored, old: Option<&Stored>) -> Result<()> {
        let update = ["update-ref", "--no-deref", &self.name(), new.id(), old.map_or("", Stored::id)];
        match self.git.run(DURABLE.iter().chain(&update), &[]) {
            Err(error) if self.current()?.as_ref() != Some(new) => {
                Err(error.context(format!("cannot update {}", self.name())))
            }
            _ => Ok(()),
        }
    }
}
