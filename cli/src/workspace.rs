//! The cargo workspace that a command runs in.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use cargo_metadata::{Metadata, MetadataCommand, Package};

use crate::snapshots::SchemeChoice;

/// The folder in each member that holds its snapshot files.
pub const SNAPSHOT_FOLDER: &str = conformance_gate::record::FOLDER;

/// A workspace as cargo describes it, without its dependencies.
#[derive(Clone, Debug)]
pub struct Workspace {
    /// What `cargo metadata --no-deps` says.
    pub metadata: Metadata,
}

impl Workspace {
    /// The workspace of the given `Cargo.toml`, or of the current folder. It builds, fetches and
    /// writes nothing.
    pub fn find(manifest_path: Option<&Path>) -> Result<Self> {
        let mut command = MetadataCommand::new();
        if let Some(path) = manifest_path {
            command.manifest_path(path);
        }
        match command.no_deps().exec() {
            Ok(metadata) => Ok(Self { metadata }),
            Err(cargo_metadata::Error::CargoMetadata { stderr }) => {
                bail!("cargo: {}", stderr.trim().trim_start_matches("error: "))
            }
            Err(error) => Err(error).context("cannot run cargo"),
        }
    }

    /// The folder of the workspace's `Cargo.toml`.
    pub fn root(&self) -> &Path {
        self.metadata.workspace_root.as_std_path()
    }

    /// Every member, once.
    pub fn members(&self) -> Vec<&Package> {
        self.metadata.workspace_packages()
    }

    /// What `[workspace.metadata.conformance]` says of the scheme.
    pub fn scheme_choice(&self) -> Result<SchemeChoice> {
        SchemeChoice::of_workspace(&self.metadata)
    }
}

/// The folder of a package's `Cargo.toml`.
pub fn package_folder(package: &Package) -> PathBuf {
    package.manifest_path.with_file_name("").into()
}

/// The folder that holds a member's snapshot files.
pub fn snapshot_folder(member: &Package) -> PathBuf {
    member.manifest_path.with_file_name(SNAPSHOT_FOLDER).into()
}
