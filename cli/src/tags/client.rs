//! A client's clone, as the place where tags and release files are found.

use anyhow::{Context, Result};
use conformance_gate::release::ReleaseFile;
use conformance_manifest::Digest;

use super::{FileRef, Remote, Stored, Tag, TagName};
use crate::git::Git;
use crate::output::{quote, tell};

/// A clone, and the remote that it may fetch from. It creates the refs that the clone lacks, and
/// moves none.
#[derive(Debug)]
pub(super) struct Client<'a> {
    pub git: &'a Git,
    remote: Option<Remote<'a>>,
}

impl<'a> Client<'a> {
    pub fn new(git: &'a Git, fetch: Option<&str>) -> Result<Self> {
        Ok(Self { git, remote: fetch.map(|name| Remote::ask(git, name)).transpose()? })
    }

    pub fn tag(&self, name: &str) -> Result<Tag> {
        let name = TagName::new(self.git, name)?;
        match &self.remote {
            Some(remote) => remote.fetch_tag(&name),
            None => Tag::require(self.git, &name),
        }
    }

    /// The tag's proof. If there is a remote, it is the remote's.
    pub fn proof(&self, tag: &Tag) -> Result<Vec<u8>> {
        let place = FileRef::new(self.git, tag.proof());
        let stored = match &self.remote {
            Some(remote) => fetch(remote, &place)?,
            None => place.current()?,
        };
        let command = format!("cargo conformance verify --tag {} FILE", quote(tag.name.as_str()));
        let stored = stored.with_context(|| {
            let missing = self.missing(&format!("proof for {}", tag.name));
            format!("{missing}\nor download the release's proof or manifest, and run: {command}")
        })?;
        place.read(&stored)
    }

    /// What is kept as the manifest with this root, on the remote or else here. The caller checks
    /// it.
    pub fn manifest(&self, root: Digest) -> Result<Option<Vec<u8>>> {
        let place = FileRef::new(self.git, ReleaseFile::Manifest(root));
        let fetched =
            self.remote.as_ref().map(|remote| fetch(remote, &place)).transpose()?.flatten();
        fetched.or(place.current()?).map(|stored| place.read(&stored)).transpose()
    }

    /// Says that a file was not found, and why that may be.
    pub fn missing(&self, file: &str) -> String {
        let remote = self.remote_name();
        match self.remote {
            Some(_) => format!(
                "{remote} has no {file}; the publisher adds it with `cargo conformance attach`, and a mirror that \
                 carries only branches and tags drops it, so fetch from the publisher's own repository"
            ),
            None => {
                format!("this clone has no {file}; to fetch it, add `--fetch {}`", quote(&remote))
            }
        }
    }

    /// The remote to name in advice.
    pub fn remote_name(&self) -> String {
        let name = self.remote.as_ref().map(Remote::shown).or_else(|| self.git.likely_remote());
        name.unwrap_or_else(|| "REMOTE".into())
    }
}

fn fetch(remote: &Remote<'_>, place: &FileRef<'_>) -> Result<Option<Stored>> {
    let Some(offered) = remote.fetch_file(place)? else { return Ok(None) };
    match place.current()? {
        None => place.set(&offered, None)?,
        Some(ours) if place.is_same_file(&ours, &offered) => {}
        Some(_) => {
            let (kind, remote, name) = (place.file.kind(), remote.shown(), place.name());
            tell(
                "warning",
                format_args!(
                    "checking the {kind} on {remote}; {name} here holds another, which stays"
                ),
            );
        }
    }
    Ok(Some(offered))
}
