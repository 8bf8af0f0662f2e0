//! The members of a workspace in a commit, by cargo's rules. Cargo itself would need a checkout.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, bail};
use glob::{MatchOptions, Pattern};
use toml::{Table, Value};

use super::sources::below;
use super::{File, SchemeChoice};
use crate::git::{Tree, TreeEntry, join};

pub(super) const CARGO_TOML: &str = "Cargo.toml";

const DEPENDENCY_TABLES: [&str; 5] =
    ["dependencies", "dev-dependencies", "dev_dependencies", "build-dependencies", "build_dependencies"];

pub(super) struct CargoToml(Value);

impl CargoToml {
    pub fn parse(file: &File) -> Result<Self> {
        toml::from_slice(&file.bytes).map(|table| Self(Value::Table(table))).with_context(|| file.name.clone())
    }

    pub fn scheme_choice(&self, file: &str) -> Result<SchemeChoice> {
        SchemeChoice::from_metadata(self.get(&["workspace", "metadata", "conformance"]).cloned(), file)
    }

    fn get(&self, keys: &[&str]) -> Option<&Value> {
        keys.iter().try_fold(&self.0, |value, key| value.get(key))
    }

    /// One of the lists of paths under `[workspace]`, from the top of the repository.
    fn paths(&self, list: &str, root: &str) -> Vec<(&str, Option<String>)> {
        let paths = self.get(&["workspace", list]).and_then(Value::as_array).into_iter().flatten();
        paths.filter_map(Value::as_str).map(|path| (path, join(root, path))).collect()
    }

    /// The name and value of every dependency, for any target.
    fn dependencies(&self) -> impl Iterator<Item = (&String, &Value)> {
        let targets = self.get(&["target"]).and_then(Value::as_table).into_iter().flat_map(Table::values);
        let tables = targets.chain([&self.0]).flat_map(|scope| DEPENDENCY_TABLES.map(|name| scope.get(name)));
        tables.flatten().filter_map(Value::as_table).flatten()
    }
}

fn is_within(path: &str, folder: &str) -> bool {
    Path::new(path).starts_with(folder)
}

/// The root package, what `members` matches, and their path dependencies within the workspace, less `exclude`.
pub(super) fn folders(tree: &Tree, top: &CargoToml) -> Result<BTreeSet<String>> {
    let root = tree.git().prefix();
    if top.get(&["workspace"]).is_none() {
        return Ok([root.to_string()].into());
    }
    let (listed, excluded) = (top.paths("members", root), top.paths("exclude", root));
    let covers = |paths: &[(&str, Option<String>)], folder: &str| {
        paths.iter().filter_map(|(_, path)| path.as_deref()).any(|path| is_within(folder, path))
    };
    let mut pending: Vec<String> = top.get(&["package"]).map(|_| root.to_string()).into_iter().collect();
    for (written, path) in &listed {
        let context = || format!("{}: the member `{written}`", tree.name(&below(root, CARGO_TOML)));
        let path = path.as_deref().context("it is outside the repository").with_context(context)?;
        pending.extend(expand(path, written, root, tree).with_context(context)?);
    }
    let (mut members, mut seen) = (BTreeSet::new(), BTreeSet::new());
    while !pending.is_empty() {
        pending.retain(|folder| (!covers(&excluded, folder) || covers(&listed, folder)) && seen.insert(folder.clone()));
        let paths: Vec<_> = pending.iter().map(|folder| below(folder, CARGO_TOML)).collect();
        for ((folder, path), bytes) in std::mem::take(&mut pending).into_iter().zip(&paths).zip(tree.read(&paths)?) {
            let is_listed = covers(&listed, &folder);
            let Some(bytes) = bytes else {
                if is_within(&folder, root) || is_listed {
                    bail!("{} is not in the commit, so neither are that member's snapshots", tree.name(path));
                }
                continue;
            };
            let package = CargoToml::parse(&File { name: tree.name(path), bytes })?;
            let claimed = package.get(&["package", "workspace"]).and_then(|path| join(&folder, path.as_str()?));
            if is_within(&folder, root) || claimed.as_deref() == Some(root) {
                pending.extend(package.dependencies().filter_map(|(name, dependency)| {
                    let (base, dependency) = match dependency.get("workspace") {
                        Some(_) => (root, top.get(&["workspace", "dependencies", name])?),
                        None => (folder.as_str(), dependency),
                    };
                    join(base, dependency.get("path")?.as_str()?)
                }));
                members.insert(folder);
            }
        }
    }
    Ok(members)
}

/// The folders that one item of `members` stands for. A submodule that could hold one is among them.
fn expand(path: &str, written: &str, root: &str, tree: &Tree) -> Result<Vec<String>> {
    if !written.contains(['*', '?', '[']) {
        return Ok(vec![path.to_string()]);
    }
    let pattern = Pattern::new(&join(&Pattern::escape(root), written).unwrap_or_default())?;
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    // Cargo's search follows links, at any step of the pattern.
    let steps: Vec<_> = pattern.as_str().split('/').collect();
    let is_on_the_way = |entry: &&TreeEntry| {
        let start = || Pattern::new(&steps[..steps.len().min(entry.path.split('/').count())].join("/"));
        entry.is_link && start().is_ok_and(|start| start.matches_with(&entry.path, options))
    };
    let (mut listing, mut followed) = (tree.list()?.to_vec(), 0);
    for _ in &steps {
        let linked = listing[followed..].iter().filter(is_on_the_way).map(|link| tree.list_through(&link.path));
        let linked = linked.collect::<Result<Vec<_>>>()?;
        followed = listing.len();
        listing.extend(linked.into_iter().flatten());
    }
    let fixed = path.split(['*', '?', '[']).next().unwrap_or_default();
    let folder = |entry: &TreeEntry| {
        let folder = if entry.is_submodule { &entry.path } else { entry.path.strip_suffix("/Cargo.toml")? };
        let hides_members = entry.is_submodule && is_within(fixed, folder);
        (hides_members || pattern.matches_with(folder, options)).then(|| folder.to_string())
    };
    Ok(listing.iter().filter_map(folder).collect())
}
