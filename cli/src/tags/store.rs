//! The ref of one release file: a parentless commit that holds that file alone.
//!
//! The objects are written first and the ref last, by compare-and-swap, so a crash or a second
//! writer leaves one whole file or none.

use anyhow::{Context, Result, ensure};
use conformance_gate::release::ReleaseFile;
use conformance_verifier::{MAX_ENCODED_BYTES, MAX_PROOF_BYTES};

use super::read_ref;
use crate::git::Git;
use crate::output::tell;

/// With a fixed identity and date, equal files are equal commits, whoever attaches them and when.
const IDENTITY: &str = "conformance <conformance@invalid> 946684800 +0000";
/// Git does not flush loose objects or refs unless it is asked to.
const DURABLE: [&str; 2] = ["-c", "core.fsync=loose-object,reference"];

/// A commit that should hold a release file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stored(pub(super) String);

impl Stored {
    /// The commit's id.
    pub fn id(&self) -> &str {
        &self.0
    }
}

/// The place for one release file in a repository.
#[derive(Clone, Debug)]
pub struct FileRef<'a> {
    git: &'a Git,
    /// Which file it is for.
    pub file: ReleaseFile,
}

impl<'a> FileRef<'a> {
    /// The place for a file.
    pub fn new(git: &'a Git, file: ReleaseFile) -> Self {
        Self { git, file }
    }

    /// The ref's full name.
    pub fn name(&self) -> String {
        self.file.reference()
    }

    /// What the ref holds in this clone.
    pub fn current(&self) -> Result<Option<Stored>> {
        Ok(read_ref(self.git, &self.name())?.map(Stored))
    }

    /// The file in a commit. One over the limit is refused by its size, unread.
    pub fn read(&self, stored: &Stored) -> Result<Vec<u8>> {
        let (path, kind) = (self.path_in(stored), self.file.kind());
        let limit = match self.file {
            ReleaseFile::Proof(_) => MAX_PROOF_BYTES,
            ReleaseFile::Manifest(_) => MAX_ENCODED_BYTES,
        };
        let read = || {
            let size: u64 = self.git.text(["cat-file", "-s", &path])?.parse()?;
            ensure!(size <= limit as u64, "it has {size} bytes, and a {kind} has at most {limit}");
            self.git.run(["cat-file", "blob", &path], &[])
        };
        read().with_context(|| format!("cannot read {}:{}", self.name(), self.file.name()))
    }

    /// Whether two commits hold the same file. Signed commits differ even then.
    pub fn is_same_file(&self, one: &Stored, other: &Stored) -> bool {
        let blob = |stored| {
            self.git.text(["rev-parse", "--verify", "--quiet", &self.path_in(stored)]).ok()
        };
        one == other || blob(one).is_some_and(|id| Some(id) == blob(other))
    }

    /// Writes the objects for a file, byte for byte and whatever git's filters are. It leaves the
    /// ref alone.
    ///
    /// With `commit.gpgSign` the commit is signed, and is the user's own, since hosts match a key
    /// to its committer.
    pub fn write(&self, bytes: &[u8]) -> Result<Stored> {
        let blob = self.write_object(&["hash-object", "-w", "--no-filters", "--stdin"], bytes)?;
        let tree = self.write_object(
            &["mktree"],
            format!("100644 blob {blob}\t{}\n", self.file.name()).as_bytes(),
        )?;
        let message = self.file.message();
        if self
            .git
            .text(["config", "--type=bool", "--get", "commit.gpgSign"])
            .is_ok_and(|signs| signs == "true")
        {
            match self.write_object(&["commit-tree", "-S", &tree], message.as_bytes()) {
                Ok(commit) => return Ok(Stored(commit)),
                // No client relies on this signature, and a remote that requires it will refuse the
                // push.
                Err(error) => tell(
                    "warning",
                    format_args!("{} is left unsigned: {}", self.name(), error.root_cause()),
                ),
            }
        }
        let commit = format!("tree {tree}\nauthor {IDENTITY}\ncommitter {IDENTITY}\n\n{message}");
        self.write_object(&["hash-object", "-w", "-t", "commit", "--stdin"], commit.as_bytes())
            .map(Stored)
    }

    /// Points the ref at `new`, provided that it still holds `old`. Losing a race to an equal file
    /// is a success.
    pub fn set(&self, new: &Stored, old: Option<&Stored>) -> Result<()> {
        let update =
            ["update-ref", "--no-deref", &self.name(), new.id(), old.map_or("", Stored::id)];
        match self.git.run(DURABLE.iter().chain(&update), &[]) {
            Err(error)
                if !self.current()?.is_some_and(|current| self.is_same_file(&current, new)) =>
            {
                Err(error.context(format!("cannot update {}", self.name())))
            }
            _ => Ok(()),
        }
    }

    fn write_object(&self, args: &[&str], input: &[u8]) -> Result<String> {
        let id = self.git.run(DURABLE.iter().chain(args), input);
        let id = id.with_context(|| format!("cannot store the {}", self.file.kind()))?;
        Ok(String::from_utf8(id)?.trim_end().to_string())
    }

    fn path_in(&self, stored: &Stored) -> String {
        format!("{}:{}", stored.0, self.file.name())
    }
}
