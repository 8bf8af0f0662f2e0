//! Finding the versions of a dependency that cargo resolves, and the snapshots that they ship.
//! Nothing is built.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use cargo_metadata::{Metadata, Package};
use conformance_gate::pins::Dependency;
use conformance_gate::record::Records;

use super::{BuildArgs, ask_rustc};
use crate::workspace::{Workspace, package_folder};

/// The packages that a workspace resolves to.
pub struct Dependencies<'a> {
    workspace: &'a Workspace,
    build: &'a BuildArgs,
    /// Those of a default build on this machine, which are at hand once the workspace has been
    /// built.
    usual: OnceCell<Metadata>,
    /// Those of every feature and platform, which cargo may have to download.
    all: OnceCell<Metadata>,
}

impl<'a> Dependencies<'a> {
    /// It asks cargo nothing until it is asked.
    pub fn of(workspace: &'a Workspace, build: &'a BuildArgs) -> Self {
        Self { workspace, build, usual: OnceCell::new(), all: OnceCell::new() }
    }

    /// Each version of what `member` calls `name`, or else of the package with that name further
    /// down its tree.
    pub fn find(&self, member: &Package, name: &str) -> Result<Vec<Dependency>> {
        let is_conditional = |it: &cargo_metadata::Dependency| it.optional || it.target.is_some();
        let mut found = match declarations(member, name).any(is_conditional) {
            true => Vec::new(),
            false => resolved(
                self.metadata(&self.usual, || Ok(format!("--filter-platform={}", host()?)))?,
                member,
                name,
            ),
        };
        if found.is_empty() {
            found =
                resolved(self.metadata(&self.all, || Ok("--all-features".into()))?, member, name);
        }
        found.into_iter().map(read_snapshots).collect()
    }

    fn metadata<'m>(
        &self,
        kept: &'m OnceCell<Metadata>,
        option: fn() -> Result<String>,
    ) -> Result<&'m Metadata> {
        if let Some(metadata) = kept.get() {
            return Ok(metadata);
        }
        let mut command = self.build.cargo("metadata", self.workspace);
        let output = command
            .args(["--format-version=1", &option()?])
            .output()
            .context("cannot run cargo")?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "cargo cannot find the dependencies; try `cargo fetch`:\n{}",
            complaint.trim()
        );
        let metadata =
            serde_json::from_slice(&output.stdout).context("cannot read cargo's metadata")?;
        Ok(kept.get_or_init(|| metadata))
    }
}

fn host() -> Result<String> {
    Ok(ask_rustc(|rustc| rustc.arg("--print=host-tuple"))?.trim().into())
}

/// The lines of the member's `Cargo.toml` that have this name before the `=`.
pub fn declarations<'m>(
    member: &'m Package,
    name: &str,
) -> impl Iterator<Item = &'m cargo_metadata::Dependency> {
    member.dependencies.iter().filter(move |it| it.rename.as_ref().unwrap_or(&it.name) == name)
}

fn resolved<'m>(metadata: &'m Metadata, member: &Package, name: &str) -> Vec<&'m Package> {
    let nodes: BTreeMap<_, _> =
        metadata.resolve.iter().flat_map(|it| &it.nodes).map(|it| (&it.id, it)).collect();
    let edges = |id| nodes.get(id).into_iter().flat_map(|node| &node.deps);
    let mut reached = BTreeSet::new();
    if let Some(declared) = declarations(member, name).next() {
        // Where one package is there in two versions, cargo names each edge by its rename, or else
        // by its library.
        let is_declared = |package: &Package, edge: &str| match &declared.rename {
            Some(rename) => edge == rename.replace('-', "_"),
            None => package.targets.iter().any(|target| target.name == edge),
        };
        let direct = edges(&member.id).filter(|edge| *metadata[&edge.pkg].name == declared.name);
        reached.extend(
            direct
                .filter(|edge| is_declared(&metadata[&edge.pkg], &edge.name))
                .map(|edge| &edge.pkg),
        );
        return reached.into_iter().map(|id| &metadata[id]).collect();
    }
    let mut pending = vec![&member.id];
    while let Some(id) = pending.pop() {
        pending.extend(edges(id).map(|edge| &edge.pkg).filter(|id| reached.insert(*id)));
    }
    metadata
        .packages
        .iter()
        .filter(|package| *package.name == name && reached.contains(&package.id))
        .collect()
}

fn read_snapshots(package: &Package) -> Result<Dependency> {
    // A git dependency can change without changing its version.
    let commit = package
        .source
        .as_ref()
        .and_then(|source| source.repr.strip_prefix("git+")?.rsplit_once('#'));
    let version = match commit {
        Some((_, commit)) => format!("{} ({commit:.12})", package.version),
        None => package.version.to_string(),
    };
    let records = Records::read(&package_folder(package));
    let records = records.and_then(|records| records.require_sound().map(|()| records));
    let failed = || {
        format!("the snapshots of {} {version} are malformed; use another version", package.name)
    };
    Ok(Dependency { records: records.with_context(failed)?, version })
}
