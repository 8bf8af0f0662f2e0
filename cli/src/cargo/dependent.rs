//! Finding the features that a library ships with under `resolver = "1"`, the default before
//! edition 2021.
//!
//! That resolver gives the features of the dev-dependencies to every build in the workspace, so no
//! call of cargo there shows what the library's users get. We ask instead in a small package that
//! depends on it, as theirs do.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use conformance_gate::build::plan::FeatureChoice;
use toml::{Table, Value};

use super::gated::Gated;
use super::run::Cargo;
use super::{BuildArgs, library};
use crate::files::write_atomically;

impl Cargo<'_> {
    /// `cargo tree` for `member` as its dependents build it, or none if its own workspace can show
    /// that.
    pub fn tree_of_dependent(
        &self,
        member: Gated<'_>,
        choice: &FeatureChoice,
    ) -> Result<Option<Command>> {
        let root = self.workspace.root();
        let top: Table = fs::read_to_string(root.join("Cargo.toml"))?
            .parse()
            .context("cannot read Cargo.toml")?;
        if library(member.package) != Some(member.target) || !self.has_first_resolver(&top) {
            return Ok(None);
        }
        let manifest = dependent_manifest(member, choice, &top, root).to_string();
        let folder = self.cache_folder()?.join(&blake3::hash(manifest.as_bytes()).to_hex()[..32]);
        fs::create_dir_all(&folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        write_atomically(&folder.join("Cargo.toml"), manifest.as_bytes())?;
        write_atomically(
            &folder.join("Cargo.lock"),
            &fs::read(root.join("Cargo.lock")).unwrap_or_default(),
        )?;

        // Cargo must add the new package to its copy of the lock file.
        let offline = self.build.offline || self.build.frozen;
        let build = BuildArgs { locked: false, frozen: false, offline, ..self.build.clone() };
        let mut command = build.cargo("tree", self.workspace);
        command.arg("--manifest-path").arg(folder.join("Cargo.toml"));
        command.arg(format!("--package={}", member.package.id)).args(build.target_option());
        Ok(Some(command))
    }

    fn has_first_resolver(&self, top: &Table) -> bool {
        let chosen = ["workspace", "package"]
            .into_iter()
            .find_map(|table| top.get(table)?.get("resolver")?.as_str());
        let top_manifest = self.workspace.root().join("Cargo.toml");
        let top_package = self
            .workspace
            .members()
            .into_iter()
            .find(|member| member.manifest_path == top_manifest);
        match chosen {
            Some(resolver) => resolver == "1",
            None => {
                top_package.is_none_or(|package| package.edition < cargo_metadata::Edition::E2021)
            }
        }
    }
}

/// The manifest of a package that depends on `member`, with the patches of the workspace whose
/// manifest is `top`.
fn dependent_manifest(
    member: Gated<'_>,
    choice: &FeatureChoice,
    top: &Table,
    root: &Path,
) -> Table {
    let is_chosen = |feature: &&String| choice.all || choice.named.contains(*feature);
    let features: Vec<_> = member.package.features.keys().filter(is_chosen).cloned().collect();
    let (name, folder) = (
        member.package.name.to_string(),
        member.package.manifest_path.with_file_name("").to_string(),
    );
    let uses_defaults = !choice.no_default;
    let mut manifest = toml::toml! {
        package = { name = "conformance-dependent", version = "0.0.0", edition = "2018" }
        lib = { path = "never-built.rs" }
        workspace = {}
        dependencies.member = { package = name, path = folder, features = features, default-features = uses_defaults }
    };
    for (key, value) in top.iter().filter(|(key, _)| ["patch", "replace"].contains(&key.as_str())) {
        manifest.insert(key.clone(), with_paths_from(root, value));
    }
    manifest
}

/// A value in which each `path`, at any depth, starts at `root`.
fn with_paths_from(root: &Path, value: &Value) -> Value {
    let Value::Table(table) = value else { return value.clone() };
    let moved = |(key, value): (&String, &Value)| match value.as_str().filter(|_| key == "path") {
        Some(path) => (key.clone(), root.join(path).to_string_lossy().into_owned().into()),
        None => (key.clone(), with_paths_from(root, value)),
    };
    Value::Table(table.iter().map(moved).collect())
}
