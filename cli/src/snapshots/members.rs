//! The members of a workspace in a commit, by cargo's rules. Cargo itself would need a checkout.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};
use glob::Pattern;

use super::cargo_toml::{CARGO_TOML, CargoToml};
use super::search::kind_of;
use super::store::{Disk, Store};
use crate::git::{Elsewhere, Tree, below};
use crate::workspace::SNAPSHOT_FOLDER;

/// Whether the crate in a folder has a snapshot file.
pub(super) fn has_snapshots(store: &dyn Store, folder: &Path) -> Result<bool> {
    let listing = store.list(&folder.join(SNAPSHOT_FOLDER))?;
    Ok(listing.is_some_and(|listing| listing.names.iter().any(|(name, _)| kind_of(name).is_some())))
}

/// Takes a crate that the repository does not hold for absent, if the disk shows that no snapshots
/// are lost by it.
pub(super) fn absent_if_harmless<T: Default>(
    tree: &Tree,
    folder: &str,
    read: Result<T>,
) -> Result<T> {
    let Err(error) = &read else { return read };
    let is_as_on_disk = match error.downcast_ref() {
        None => false,
        Some(Elsewhere::Link(path)) => Path::new(folder).starts_with(path),
        // At another commit than today's, a submodule may have had snapshots that it has since
        // dropped.
        Some(Elsewhere::Submodule { path, commit, .. }) => {
            Path::new(folder).starts_with(path)
                && tree.git().top().join(folder).join(CARGO_TOML).exists()
                && tree
                    .git()
                    .text(["rev-parse", &format!("HEAD:{path}")])
                    .is_ok_and(|today| today == *commit)
        }
    };
    let on_disk = tree.git().top().join(folder);
    let is_harmless = is_as_on_disk && !has_snapshots(&Disk, &on_disk)?;
    if is_harmless { Ok(T::default()) } else { read }
}

fn cargo_toml(tree: &Tree, folder: &str) -> Result<Option<CargoToml>> {
    absent_if_harmless(tree, folder, CargoToml::read(tree, Path::new(folder)))
}

/// The folder of the workspace that cargo would look for from a crate's folder. With none, it is
/// the crate's own.
pub(super) fn root_of(tree: &Tree, folder: &str) -> Result<String> {
    for ancestor in Path::new(folder).ancestors().filter_map(Path::to_str) {
        let Some(manifest) = cargo_toml(tree, ancestor)? else { continue };
        if let Some(named) = manifest.package("workspace") {
            return Ok(tree.git().resolve(ancestor, named).unwrap_or_else(|| folder.into()));
        }
        if manifest.is_workspace() && !excludes(tree, ancestor, &manifest, folder) {
            return Ok(ancestor.into());
        }
    }
    Ok(folder.into())
}

/// Cargo compares these paths as they are written, so one with `..` or a wildcard in it covers
/// nothing.
fn excludes(tree: &Tree, root: &str, top: &CargoToml, folder: &str) -> bool {
    let root = tree.git().top().join(root);
    let manifest = tree.git().top().join(folder).join(CARGO_TOML);
    let covers = |list: &str| top.paths(list).any(|path| manifest.starts_with(root.join(path)));
    covers("exclude") && !covers("members")
}

/// The root package, what `members` matches, and their path dependencies within the workspace, less
/// `exclude`.
///
/// A member whose `Cargo.toml` is not in the commit is among them, since that file may be
/// generated.
pub(super) fn folders(tree: &Tree, root: &str) -> Result<BTreeSet<String>> {
    let Some(top) = cargo_toml(tree, root)? else { return Ok(BTreeSet::new()) };
    if !top.is_workspace() {
        return Ok([root.to_string()].into());
    }
    let mut listed: BTreeSet<String> =
        top.get(&["package"]).map(|_| root.to_string()).into_iter().collect();
    for written in top.paths("members") {
        let context = || format!("{}: the member `{written}`", tree.name(&below(root, CARGO_TOML)));
        listed.extend(expand(tree, root, written).with_context(context)?);
    }

    let (mut members, mut seen) = (BTreeSet::new(), BTreeSet::new());
    let mut pending: Vec<String> = listed.iter().cloned().collect();
    while let Some(folder) = pending.pop() {
        if excludes(tree, root, &top, &folder) || !seen.insert(folder.clone()) {
            continue;
        }
        // A crate outside the root is a member only if it names the root, which one that cannot be
        // read may not.
        let is_inside = listed.contains(&folder) || Path::new(&folder).starts_with(root);
        if !is_inside && !root_of(tree, &folder).is_ok_and(|found| found == root) {
            continue;
        }
        if let Some(package) = cargo_toml(tree, &folder)? {
            pending.extend(package.dependencies().filter_map(|(name, dependency)| {
                let (base, dependency) = match dependency.get("workspace") {
                    Some(_) => (root, top.get(&["workspace", "dependencies", name])?),
                    None => (folder.as_str(), dependency),
                };
                tree.git().resolve(base, dependency.get("path")?.as_str()?)
            }));
        }
        members.insert(folder);
    }
    Ok(members)
}

/// The folders of the repository that one item of `members` stands for.
fn expand(tree: &Tree, root: &str, written: &str) -> Result<Vec<String>> {
    let Some(wildcard) = written.find(['*', '?', '[']) else {
        return Ok(tree.git().resolve(root, written).into_iter().collect());
    };
    let (fixed, pattern) =
        written.split_at(written[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
    let mut folders: Vec<String> = tree.git().resolve(root, fixed).into_iter().collect();
    for step in pattern.split('/') {
        let mut next = Vec::new();
        for folder in folders {
            match step {
                "" | "." | ".." => next.extend(tree.git().resolve(&folder, step)),
                "**" => next.extend(with_descendants(tree, folder)?),
                _ => next.extend(children(tree, &folder, &Pattern::new(step)?)?),
            }
        }
        folders = next;
    }
    Ok(folders)
}

/// What matches in a folder and is no plain file.
fn children(tree: &Tree, path: &str, pattern: &Pattern) -> Result<Vec<String>> {
    let Some(folder) = tree.folder(path)? else { return Ok(Vec::new()) };
    let names = folder.names().filter(|name| pattern.matches(name) && !folder.has_plain_file(name));
    Ok(names.map(|name| below(path, name)).collect())
}

fn with_descendants(tree: &Tree, top: String) -> Result<Vec<String>> {
    let (any, mut seen) = (Pattern::new("*")?, BTreeSet::new());
    let (mut found, mut pending) = (Vec::new(), vec![top]);
    while let Some(path) = pending.pop() {
        if tree.folder(&path)?.is_some_and(|folder| seen.insert(folder.path)) {
            pending.extend(children(tree, &path, &any)?);
            found.push(path);
        }
    }
    Ok(found)
}
