//! Asking cargo which features a build has.
//!
//! That takes a call or two for each member, so the answers are kept in the target folder while
//! nothing that they depend on changes.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use conformance_gate::build::features::{Resolved, TREE_OPTIONS};
use conformance_gate::build::plan::FeatureChoice;

use super::gated::Gated;
use super::run::Cargo;
use crate::files::write_atomically;

/// The variables that can change which dependencies a build has, apart from `CARGO_TARGET_*`.
const VARIABLES: [&str; 5] = [
    "RUSTFLAGS",
    "RUSTUP_TOOLCHAIN",
    "CARGO_BUILD_RUSTFLAGS",
    "CARGO_BUILD_TARGET",
    "CARGO_ENCODED_RUSTFLAGS",
];

impl Cargo<'_> {
    /// The features that `member` ships with.
    pub fn shipped_features(&self, member: Gated<'_>, choice: &FeatureChoice) -> Result<Resolved> {
        let command = self
            .tree_of_dependent(member, choice)?
            .unwrap_or_else(|| self.on("tree", &[member], choice));
        Ok(Resolved::parse_shipped(&self.tree(command, "--edges=normal")?)?)
    }

    /// The features with which the unit tests of `members` are built together.
    pub fn tested_features(
        &self,
        members: &[Gated<'_>],
        choice: &FeatureChoice,
    ) -> Result<Resolved> {
        Ok(Resolved::parse(&self.tree(self.on("tree", members, choice), "--edges=normal,dev")?)?)
    }

    fn tree(&self, mut command: Command, edges: &str) -> Result<String> {
        command.arg(edges).args(TREE_OPTIONS).env("CARGO_TERM_COLOR", "never");
        let path = self.cache_folder()?.join(file_name(&command));
        let kept = fs::read_to_string(&path).unwrap_or_default();
        if let Some((stamp, tree)) = kept.split_once('\n')
            && self.stamp(tree).is_ok_and(|now| now == stamp)
        {
            return Ok(tree.into());
        }
        let output = command.output().context("cannot run cargo")?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "cargo: {}",
            complaint.trim().trim_start_matches("error: ")
        );
        let tree = String::from_utf8_lossy(&output.stdout).into_owned();
        write_atomically(&path, format!("{}\n{tree}", self.stamp(&tree)?).as_bytes())?;
        Ok(tree)
    }

    /// The hash of the lock file, the manifests, the configuration and the variables behind a tree.
    fn stamp(&self, tree: &str) -> Result<String> {
        let (root, resolved) = (self.workspace.root(), Resolved::parse(tree)?);
        let mut files = vec![root.join("Cargo.lock"), root.join("Cargo.toml")];
        // A path dependency may inherit from the manifest of another workspace above it.
        let package_folders = resolved.folders().flat_map(|folder| Path::new(folder).ancestors());
        files.extend(package_folders.map(|folder| folder.join("Cargo.toml")));
        let cargo_home = env::var_os("CARGO_HOME").map(PathBuf::from);
        let settings = root.ancestors().map(|folder| folder.join(".cargo")).chain(cargo_home);
        files.extend(
            settings.flat_map(|folder| [folder.join("config.toml"), folder.join("config")]),
        );
        files.sort();
        files.dedup();

        let mut hasher = blake3::Hasher::new();
        for file in files {
            hasher.update(blake3::hash(&fs::read(file).unwrap_or_default()).as_bytes());
        }
        let matters = |name: &str| VARIABLES.contains(&name) || name.starts_with("CARGO_TARGET_");
        let mut variables: Vec<_> =
            env::vars_os().filter(|(name, _)| name.to_str().is_some_and(matters)).collect();
        variables.sort();
        Ok(hasher.update(format!("{variables:?}").as_bytes()).finalize().to_string())
    }
}

fn file_name(command: &Command) -> String {
    format!("{}.tree", &blake3::hash(format!("{command:?}").as_bytes()).to_hex()[..32])
}
