//! The options that say where snapshots are.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Snapshots;
use crate::git::{Git, Tree};
use crate::workspace::Workspace;

/// Where to read snapshots.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct SourceArgs {
    /// Read every encoding.snap and mechanism.snap below this folder, instead of the workspace's
    #[arg(long, value_name = "DIR")]
    pub snapshots: Option<PathBuf>,
    /// The workspace's Cargo.toml [default: that of the current folder]
    #[arg(long, value_name = "PATH", conflicts_with = "snapshots")]
    pub manifest_path: Option<PathBuf>,
}

impl SourceArgs {
    /// The folder, or else the workspace.
    pub fn origin(&self) -> Result<Origin> {
        if let Some(dir) = &self.snapshots {
            return Ok(Origin::Folder(dir.clone()));
        }
        let workspace = Workspace::find(self.manifest_path.as_deref());
        Ok(Origin::Workspace(Box::new(
            workspace.context("found no workspace, and --snapshots DIR was not given")?,
        )))
    }
}

/// A place that has snapshots, now and in earlier commits.
#[derive(Clone, Debug)]
pub enum Origin {
    /// All the snapshot files below a folder.
    Folder(PathBuf),
    /// Those of a workspace's members.
    Workspace(Box<Workspace>),
}

impl Origin {
    /// The folder, or the workspace's root.
    pub fn dir(&self) -> &Path {
        match self {
            Self::Folder(dir) => dir,
            Self::Workspace(workspace) => workspace.root(),
        }
    }

    /// The repository that holds it.
    pub fn git(&self) -> Result<Git> {
        Git::containing(self.dir())
    }

    /// The files on disk.
    pub fn read(&self) -> Result<Snapshots> {
        match self {
            Self::Folder(dir) => Snapshots::in_folder(dir),
            Self::Workspace(workspace) => Snapshots::in_workspace(workspace),
        }
    }

    /// The files in a commit of [`git`](Self::git).
    pub fn read_tree(&self, tree: &Tree) -> Result<Snapshots> {
        match self {
            Self::Folder(_) => Snapshots::in_committed_folder(tree),
            Self::Workspace(workspace) => Snapshots::in_committed_workspace(tree, workspace),
        }
    }

    /// The files in the commit that a revision names.
    pub fn read_revision(&self, revision: &str) -> Result<Snapshots> {
        self.read_tree(&self.git()?.tree(revision)?)
    }
}
