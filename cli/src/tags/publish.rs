//! Storing a release's files here, and pushing them.
//!
//! Each step compares what a repository holds with the file that it should hold, so a rerun
//! finishes any that a killed job or a lost race left undone.

use anyhow::{Result, anyhow};
use conformance_gate::release::{Held, ReleaseFile, StoreEffect};
use serde::Serialize;

use super::remote::Update;
use super::{FileRef, Remote, Stored};
use crate::git::Git;

/// What one repository has under a file's ref.
#[derive(Debug)]
struct Existing {
    place: String,
    commit: Stored,
    /// Empty if the commit does not hold such a file.
    bytes: Vec<u8>,
}

/// What this repository and each remote have under one file's ref.
#[derive(Debug)]
pub struct Copies<'a> {
    place: FileRef<'a>,
    ours: Option<Existing>,
    theirs: Vec<Option<Existing>>,
}

/// A file that is stored here, and what each remote needs.
#[derive(Debug)]
pub struct Publication<'a> {
    place: FileRef<'a>,
    commit: Stored,
    here: StoreEffect,
    remotes: Vec<StoreEffect>,
}

/// What happened to one ref.
#[derive(Clone, Debug, Serialize)]
pub struct Published {
    /// Its name.
    pub r#ref: String,
    /// The change in this repository.
    pub stored: StoreEffect,
    /// The greatest change on any remote.
    pub pushed: Option<StoreEffect>,
}

impl<'a> Copies<'a> {
    /// Reads the file wherever it is.
    pub fn find(git: &'a Git, file: ReleaseFile, remotes: &[Remote<'_>]) -> Result<Self> {
        let file_ref = FileRef::new(git, file);
        let read = |place: String, commit: Option<Stored>| {
            commit.map(|commit| Existing {
                place,
                bytes: file_ref.read(&commit).unwrap_or_default(),
                commit,
            })
        };
        let ours = read("here".into(), file_ref.current()?);
        let fetch = |remote: &Remote<'_>| {
            Ok(read(format!("on {}", remote.shown()), remote.fetch_file(&file_ref)?))
        };
        let theirs = remotes.iter().map(fetch).collect::<Result<_>>()?;
        Ok(Self { place: file_ref, ours, theirs })
    }

    /// The copies, with the published ones first.
    pub fn held(&self) -> Vec<Held<'_>> {
        let all = self.theirs.iter().chain([&self.ours]).flatten();
        all.map(|existing| Held { place: &existing.place, bytes: &existing.bytes }).collect()
    }

    /// Makes the ref in this repository hold these bytes.
    pub fn store(self, bytes: &[u8]) -> Result<Publication<'a>> {
        let change = |copy: &Option<Existing>| {
            StoreEffect::between(copy.as_ref().map(|it| it.bytes.as_slice()), bytes)
        };
        let (here, remotes) = (change(&self.ours), self.theirs.iter().map(change).collect());
        // A commit that is only here may be one that the remote has refused as unsigned, so a push
        // gets a new one.
        let reusable =
            if self.theirs.is_empty() { std::slice::from_ref(&self.ours) } else { &self.theirs };
        let commit = match reusable.iter().flatten().find(|existing| existing.bytes == bytes) {
            Some(existing) => existing.commit.clone(),
            None => self.place.write(bytes)?,
        };
        let ours = self.ours.as_ref().map(|existing| &existing.commit);
        if ours != Some(&commit) {
            self.place.set(&commit, ours)?;
        }
        Ok(Publication { place: self.place, commit, here, remotes })
    }
}

impl Publication<'_> {
    /// Gives each remote what it lacks, in one push. The remotes are those that the copies were
    /// found on.
    pub fn push_all(publications: &[Self], remotes: &[Remote<'_>]) -> Result<()> {
        for (index, remote) in remotes.iter().enumerate() {
            let lacking =
                publications.iter().filter(|it| it.remotes[index] != StoreEffect::Unchanged);
            let updates: Vec<_> =
                lacking.map(|it| Update { place: &it.place, new: &it.commit }).collect();
            if !updates.is_empty() {
                remote.push(&updates).map_err(|error| anyhow!("{error:#}\n{AFTER_A_REFUSAL}"))?;
            }
        }
        Ok(())
    }

    /// What happened, once it is pushed.
    pub fn published(&self) -> Published {
        Published {
            r#ref: self.place.name(),
            stored: self.here,
            pushed: self.remotes.iter().max().copied(),
        }
    }
}

const AFTER_A_REFUSAL: &str = "\
The files are stored here, and the same command tries the push again.
If the remote wants signed commits, first run: git config commit.gpgSign true
If it will not take these refs, publish the files as release assets: in place of --push, pass
  --output conformance.proof --export conformance.manifest
Clients then run: cargo conformance verify --tag TAG FILE";
