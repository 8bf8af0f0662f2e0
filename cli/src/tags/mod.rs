//! Releases on git tags: the tag, the root that its signed message names, and the refs that hold
//! its files.

mod checkout;
mod client;
mod publish;
mod question;
mod remote;
mod signed;
mod store;
mod verify;

use anyhow::{Context, Result, ensure};
use conformance_gate::release::{Label, ReleaseFile};

pub use self::checkout::require_checkout;
pub use self::publish::{Copies, Publication, Published};
pub use self::remote::{Remote, without_credentials};
pub use self::signed::Signed;
pub use self::store::{FileRef, Stored};
pub use self::verify::{Downloads, TagArgs};
use crate::git::{CommitId, Git, Tree};
use crate::output::quote;

/// The name of a tag, without `refs/tags/`. It holds no space, control byte or revision syntax.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TagName(String);

impl TagName {
    /// Reads `NAME` or `refs/tags/NAME`.
    pub fn new(git: &Git, text: &str) -> Result<Self> {
        let name = Self(text.strip_prefix("refs/tags/").unwrap_or(text).to_string());
        let is_valid =
            !name.0.starts_with('-') && git.text(["check-ref-format", &name.reference()]).is_ok();
        ensure!(is_valid, "`{text}` is not the name of a tag");
        Ok(name)
    }

    /// The name.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// `refs/tags/NAME`, which no branch of the same name can shadow.
    pub fn reference(&self) -> String {
        format!("refs/tags/{}", self.0)
    }

    /// The command that brings the tag from a remote, over whatever this clone has under its name.
    fn fetch_command(&self, remote: &str) -> String {
        format!(
            "git fetch --no-tags {} {}",
            quote(remote),
            quote(&format!("+{0}:{0}", self.reference()))
        )
    }
}

impl std::fmt::Display for TagName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&self.0)
    }
}

/// A tag in this clone, resolved once, so that every later step sees the same objects.
#[derive(Clone, Debug)]
pub struct Tag {
    /// Its name.
    pub name: TagName,
    /// The commit that it names.
    pub commit: CommitId,
    /// What its ref holds: a tag object, or for a lightweight tag the commit.
    object: String,
}

impl Tag {
    /// The tag, if this clone has it.
    pub fn find(git: &Git, name: &TagName) -> Result<Option<Self>> {
        let Some(object) = read_ref(git, &name.reference())? else { return Ok(None) };
        let commit = git
            .find_commit(&object)
            .with_context(|| format!("the tag {name} does not name a commit"))?;
        Ok(Some(Self { name: name.clone(), commit, object }))
    }

    /// The tag. If this clone lacks it, the error gives the command that fetches it.
    pub fn require(git: &Git, name: &TagName) -> Result<Self> {
        Self::find(git, name)?.with_context(|| match git.likely_remote() {
            Some(remote) => format!(
                "this clone has no tag {name}; to fetch it, run: {}",
                name.fetch_command(&remote)
            ),
            None => format!("this repository has no tag {name}"),
        })
    }

    /// The files of its commit.
    pub fn tree(&self, git: &Git) -> Tree {
        git.tree_of(self.commit.clone(), self.name.as_str())
    }

    /// The label of this tag's proof.
    pub fn label(&self) -> Label<'_> {
        Label { tag: self.name.as_str(), commit: self.commit.id() }
    }

    /// Its proof, as a file to store or find.
    pub fn proof(&self) -> ReleaseFile {
        ReleaseFile::Proof(self.name.to_string())
    }

    fn is_lightweight(&self) -> bool {
        self.object == self.commit.id()
    }
}

/// What exactly this ref holds. `rev-parse` would go on to try `refs/heads/REFERENCE` and others.
fn read_ref(git: &Git, reference: &str) -> Result<Option<String>> {
    Ok(id_in(
        &git.text(["for-each-ref", "--format=%(objectname)%09%(refname)", reference])?,
        reference,
    ))
}

/// The id of one ref in lines of `ID<tab>REF`.
fn id_in(listing: &str, reference: &str) -> Option<String> {
    let mut refs = listing.lines().filter_map(|line| line.split_once('\t'));
    refs.find(|(_, name)| *name == reference).map(|(id, _)| id.to_string())
}
