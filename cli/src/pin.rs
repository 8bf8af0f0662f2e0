//! `pin`: records what a crate relies on in a dependency.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use cargo_conformance::cargo::{BuildArgs, Dependencies, Selection, declarations};
use cargo_conformance::gate::{KeyFilters, apply};
use cargo_conformance::output::{Answer, Output, counted};
use cargo_conformance::workspace::{Workspace, package_folder};
use cargo_metadata::Package;
use conformance_gate::bless::FileChange;
use conformance_gate::pins::{PinChanges, PinFile};
use serde::Serialize;

/// Record the enforced entries of a dependency, so that `check` fails when an update no longer
/// keeps one
#[derive(clap::Args)]
pub struct Args {
    /// The dependency, as Cargo.toml names it, or a package further down the tree
    #[arg(value_name = "DEP", value_parser = parse_name)]
    dependency: String,
    #[command(flatten)]
    filters: KeyFilters,
    /// Remove these pins, or all on the dependency
    #[arg(long)]
    remove: bool,
    /// The Cargo.toml of the crate, or of a virtual workspace for all its members [default: the
    /// nearest]
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Fail if Cargo.lock would change
    #[arg(long)]
    locked: bool,
    /// Do not use the network
    #[arg(long)]
    offline: bool,
    #[command(flatten)]
    selection: Selection,
}

/// The name becomes that of a file, so it may hold only what cargo allows in one.
fn parse_name(name: &str) -> Result<String> {
    let is_allowed = |c: char| c.is_alphanumeric() || "-_".contains(c);
    ensure!(
        !name.is_empty() && name.chars().all(is_allowed),
        "give the dependency's name alone, as in Cargo.toml"
    );
    Ok(name.into())
}

/// What happened to one member's pins.
#[derive(Serialize)]
struct Pinned {
    package: String,
    dependency: String,
    /// The version that the pins were taken from, unless they were removed.
    version: Option<String>,
    file: PathBuf,
    pins: usize,
    #[serde(flatten)]
    changes: PinChanges,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Answer> {
        let workspace = Workspace::find(self.manifest_path.as_deref())?;
        let build =
            BuildArgs { locked: self.locked, offline: self.offline, ..BuildArgs::default() };
        let dependencies = Dependencies::of(&workspace, &build);
        let mut members =
            self.selection.nearest_members(&workspace, self.manifest_path.as_deref())?;
        let names_it = |member: &&Package| declarations(member, &self.dependency).next().is_some();
        if !self.remove && members.iter().any(names_it) {
            members.retain(names_it);
        }
        let planned =
            members.into_iter().filter_map(|member| self.plan(member, &dependencies).transpose());
        let (changes, mut results): (Vec<_>, Vec<_>) = planned.collect::<Result<_>>()?;
        let lacks = if self.remove { "has pins on" } else { "depends on" };
        ensure!(
            !results.is_empty(),
            "no selected package {lacks} `{}`; `cargo tree` has the names",
            self.dependency
        );
        changes.iter().try_for_each(apply)?;

        for result in &mut results {
            result.file = result.file.strip_prefix(workspace.root()).unwrap_or(&result.file).into();
        }
        out.report(&serde_json::json!({ "pinned": results }), |text| {
            for Pinned { package, dependency, version, file, pins, changes } in &results {
                let (pins, version) = (
                    counted(*pins as u64, "pin", "pins"),
                    version.as_deref().unwrap_or("any version"),
                );
                let PinChanges { added, changed, removed, .. } = changes;
                text.line(format_args!("{package}: {pins} on {dependency} in {}", file.display()));
                text.line(format_args!(
                    "  {added} added, {changed} changed, {removed} removed, for {version}"
                ));
            }
        })?;
        Ok(Answer::Yes)
    }

    /// The member's new file, or none if the dependency is nothing to it.
    fn plan(
        &self,
        member: &Package,
        dependencies: &Dependencies<'_>,
    ) -> Result<Option<(FileChange, Pinned)>> {
        let (name, filters) = (&self.dependency, self.filters.queries()?);
        let mut file = PinFile::read(&package_folder(member), name)?;
        let (version, changes) = if self.remove {
            if file.pins.is_empty() {
                return Ok(None);
            }
            (None, file.unpin(&filters)?)
        } else {
            match &dependencies.find(member, name)?[..] {
                [] => return Ok(None),
                [found] => {
                    let changes = file
                        .pin(found, &filters)
                        .with_context(|| format!("{name} {}", found.version))?;
                    (Some(found.version.clone()), changes)
                }
                _ => bail!(
                    "{} uses several versions of {name}; name the one you mean in its Cargo.toml",
                    member.name
                ),
            }
        };
        let (package, dependency, pins) = (member.name.to_string(), name.clone(), file.pins.len());
        let change = FileChange { path: file.path.clone(), text: file.render() };
        Ok(Some((change, Pinned { package, dependency, version, file: file.path, pins, changes })))
    }
}
