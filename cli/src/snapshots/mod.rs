//! From snapshot files, wherever they are, to a manifest under its scheme.

mod args;
mod cargo_toml;
mod lineage;
mod members;
mod scheme;
mod search;
mod sources;
mod store;

use std::fmt;

use anyhow::{Result, anyhow};
use conformance_manifest::snapshot::{self, Line, Snapshot, SnapshotError};
use conformance_manifest::{Entry, HashVersion, Kind, Manifest, ManifestError, Query, Scheme};
use rayon::prelude::*;
use serde::Serialize;

pub use self::args::{Origin, SourceArgs};
pub use self::scheme::{LoadedManifest, SchemeChoice};
pub use self::sources::MAX_SNAPSHOT_BYTES;
use crate::output::Output;
use crate::workspace::Workspace;

/// A file's bytes, with the name by which messages call it.
#[derive(Clone, Debug)]
pub struct File {
    /// A path, or `REVISION:PATH`.
    pub name: String,
    /// What it holds.
    pub bytes: Vec<u8>,
}

impl File {
    fn place(&self, line: usize) -> FileLine {
        FileLine { file: self.name.clone(), line }
    }

    fn blame(&self, SnapshotError { line, error, .. }: SnapshotError) -> anyhow::Error {
        anyhow!("{}: {error}", self.place(line))
    }
}

/// A line of a file. It displays as `FILE:LINE`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct FileLine {
    /// The file's name.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
}

impl fmt::Display for FileLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// The files that make up one manifest, read but not parsed.
#[derive(Clone, Debug, Default)]
pub struct Snapshots {
    /// The folder or workspace that they are from, for messages.
    pub origin: String,
    /// Each `encoding.snap` and `mechanism.snap`.
    pub files: Vec<(Kind, File)>,
    /// The `manifest.snap` at the top of a folder.
    pub record: Option<File>,
    /// What the workspace's metadata says of the scheme.
    pub choice: SchemeChoice,
    /// In a commit, the folders of the workspaces that the files belonged to, from the top of the
    /// repository. The main one is first. There is none if the workspace did not exist yet.
    pub roots: Vec<String>,
    /// The main workspace's files, if they are not just [`files`](Self::files): workspaces were
    /// joined or split since.
    pub released: Option<Vec<(Kind, File)>>,
    /// Other `.snap` files that hold entries. They are no part of the manifest.
    pub unread: Vec<String>,
}

/// Warns of each file in a workspace that holds entries but is not read, and adds it to the
/// command's JSON.
pub fn name_unread(workspace: &Workspace, out: &Output) -> Result<()> {
    out.name_unread(&Snapshots::in_workspace(workspace)?.unread);
    Ok(())
}

impl Snapshots {
    /// These snapshots, once the command's output has named their [`unread`](Self::unread) files.
    pub fn noted(self, out: &Output) -> Self {
        out.name_unread(&self.unread);
        self
    }

    /// Whether every file can be parsed, and none has an entry.
    pub fn is_empty(&self) -> bool {
        let is_comment = |(_, line)| matches!(line, Ok(Line::Comment(_)));
        self.files.iter().flat_map(|(_, file)| snapshot::lines(&file.bytes)).all(is_comment)
    }

    /// The entries under the default scheme, for work that needs no root.
    pub fn unhashed(&self) -> Result<Manifest> {
        self.manifest(Scheme::default(), self.parse()?.entries)
    }

    /// The entries that match a query, with where each is.
    pub fn find(&self, query: &Query) -> Vec<(Entry, FileLine)> {
        let mut found = Vec::new();
        for (_, file) in &self.files {
            for (number, line) in snapshot::lines(&file.bytes) {
                match line {
                    Ok(Line::Entry(entry)) if query.matches(&entry.key) => {
                        found.push((entry, file.place(number)))
                    }
                    _ => {}
                }
            }
        }
        found
    }

    fn parse(&self) -> Result<Parsed> {
        let parse = |(kind, file): &(Kind, File)| Snapshot::parse(&file.bytes, *kind);
        let snapshots: Vec<_> = self.files.par_iter().map(parse).collect();
        let mut parsed = Parsed::default();
        for ((_, file), snapshot) in self.files.iter().zip(snapshots) {
            let mut snapshot = snapshot.map_err(|error| file.blame(error))?;
            parsed.headers.extend(snapshot.hash.map(|(line, hash)| (hash, file.place(line))));
            parsed.entries.append(&mut snapshot.entries);
        }
        Ok(parsed)
    }

    fn manifest(&self, scheme: Scheme, entries: Vec<Entry>) -> Result<Manifest> {
        Manifest::new(scheme, entries).map_err(|error| match &error {
            ManifestError::Empty if self.files.is_empty() => {
                anyhow!("found no encoding.snap or mechanism.snap in {}", self.origin)
            }
            ManifestError::Empty => {
                anyhow!("the snapshot files in {} hold no entries", self.origin)
            }
            ManifestError::Duplicate(key) => {
                let found = self.find(&key.clone().into());
                anyhow!(
                    "{}: {error}, first at {}; delete the line that is wrong",
                    found[1].1,
                    found[0].1
                )
            }
            _ => anyhow!("{}: {error}", self.origin),
        })
    }
}

#[derive(Default)]
struct Parsed {
    entries: Vec<Entry>,
    headers: Vec<(HashVersion, FileLine)>,
}
