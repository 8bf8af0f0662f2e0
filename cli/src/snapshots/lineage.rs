//! Which crates of a commit became today's workspace.
//!
//! Moving, renaming or joining crates must not shed their baseline, and yet a repository may hold
//! other workspaces. So a crate of the commit that has snapshots is ours if:
//!
//! 1. it was a member of the workspace whose root is where ours is; or
//! 2. one of our members is in its folder; or
//! 3. it has left its folder, and one of our members has its name or one of its keys; or
//! 4. it has left its folder and is nowhere else, no other workspace answers for it, and it may
//!    have been ours.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, ensure};
use conformance_manifest::Key;
use conformance_manifest::snapshot::{self, Line};

use super::cargo_toml::{CARGO_TOML, CargoToml};
use super::members::{self, absent_if_harmless, has_snapshots};
use super::search::{OtherCase, Search};
use super::store::{Disk, Store};
use crate::git::{Tree, below};
use crate::workspace::{SNAPSHOT_FOLDER, Workspace};

/// Folders, from the top of the repository.
type Folders = BTreeSet<String>;

/// What today's workspace was in a commit.
pub(super) struct Lineage {
    /// The workspaces that it comes from, the main one first.
    pub roots: Vec<String>,
    /// Its crates that had snapshots.
    pub crates: Folders,
    /// The main workspace's crates that had snapshots, whether ours today or not.
    pub main_crates: Folders,
}

/// Today's workspace beside a commit.
struct Tracer<'a> {
    tree: &'a Tree,
    root: String,
    /// Each member's folder, with its package's name.
    members: BTreeMap<String, &'a str>,
}

impl Lineage {
    pub fn trace(tree: &Tree, today: &Workspace) -> Result<Self> {
        let tracer = Tracer::new(tree, today)?;
        let root = &tracer.root;
        let was_root = tree.has(&below(root, CARGO_TOML))? && tracer.was_its_own_root()?;
        let old_members = if was_root { members::folders(tree, root)? } else { Folders::new() };
        let own_crates = tracer.with_snapshots(old_members.iter().cloned())?;

        let mut groups = tracer.adopted(&old_members, &own_crates)?;
        // The main workspace is the one that stood here, unless it had no snapshots. Then it is the
        // largest.
        groups.sort_by_key(|group| std::cmp::Reverse(group.ours.len()));
        if was_root {
            let position = if own_crates.is_empty() { groups.len() } else { 0 };
            groups.insert(
                position,
                Group { root: root.clone(), crates: own_crates.clone(), ours: own_crates },
            );
        }
        let mut roots: Vec<String> = Vec::new();
        for group in &groups {
            roots.extend((!roots.contains(&group.root)).then(|| group.root.clone()));
        }
        let main_crates = groups.first().map(|main| main.crates.clone()).unwrap_or_default();
        Ok(Self {
            roots,
            main_crates,
            crates: groups.into_iter().flat_map(|group| group.ours).collect(),
        })
    }
}

/// One workspace of the commit.
struct Group {
    root: String,
    /// Its crates that had snapshots.
    crates: Folders,
    /// Those of them that are ours.
    ours: Folders,
}

impl<'a> Tracer<'a> {
    fn new(tree: &'a Tree, today: &'a Workspace) -> Result<Self> {
        let git = tree.git();
        let mut members = BTreeMap::new();
        for member in today.members() {
            let folder = member.manifest_path.as_std_path().with_file_name("");
            let inside = git.resolve("", &folder);
            ensure!(
                inside.is_some() || !has_snapshots(&Disk, &folder)?,
                "the member {} is outside the repository, so no commit holds its snapshots; move it in, or give it \
                 a workspace of its own",
                folder.display()
            );
            members.extend(inside.map(|inside| (inside, member.name.as_str())));
        }
        let root = git.resolve("", today.root()).unwrap_or_else(|| git.prefix().into());
        Ok(Self { tree, root, members })
    }

    /// Whether the `Cargo.toml` in our root's folder was not a member of some other workspace.
    fn was_its_own_root(&self) -> Result<bool> {
        Ok(self.workspace_of(&self.root).0 == self.root)
    }

    /// The root and the members of the workspace that held a crate. One that cargo could not have
    /// used holds none.
    fn workspace_of(&self, folder: &str) -> (String, Folders) {
        let outer = members::root_of(self.tree, folder).ok().filter(|root| root != folder);
        let held = outer.and_then(|root| Some((members::folders(self.tree, &root).ok()?, root)));
        match held.filter(|(members, _)| members.contains(folder)) {
            Some((members, root)) => (root, members),
            None => (folder.into(), Folders::new()),
        }
    }

    fn with_snapshots(&self, folders: impl Iterator<Item = String>) -> Result<Folders> {
        let mut found = Folders::new();
        for folder in folders {
            if absent_if_harmless(self.tree, &folder, has_snapshots(self.tree, Path::new(&folder)))?
            {
                found.insert(folder);
            }
        }
        Ok(found)
    }

    /// The other workspaces of the commit that have crates of ours, by rules 2 to 4.
    fn adopted(&self, old_members: &Folders, own_crates: &Folders) -> Result<Vec<Group>> {
        let is_new = |folder: &String| !old_members.contains(folder);
        let has_new_member = self.members.keys().any(is_new);
        let mut pending = self.tree.changed_folders_with(&[CARGO_TOML, SNAPSHOT_FOLDER])?;
        pending.retain(|folder| is_new(folder) && !self.stays_in_place(folder));
        pending.extend(self.members.keys().chain([&self.root]).cloned());
        let mut pending = self.with_snapshots(pending.into_iter().filter(is_new))?;
        if pending.is_empty() {
            return Ok(Vec::new());
        }

        let top = self.tree.git().top();
        let keys_today = keys(&Disk, self.members.keys().map(|folder| top.join(folder)))?;
        let new_keys = &keys_today - &keys(self.tree, own_crates)?;
        let mut groups = Vec::new();
        let mut placed = old_members.clone();
        while let Some(folder) = pending.pop_first() {
            let (root, mut members) = self.workspace_of(&folder);
            if members.is_empty() {
                members = members::folders(self.tree, &root).unwrap_or_default();
            }
            members.insert(folder);
            members.retain(|member| placed.insert(member.clone()));
            pending.retain(|folder| !members.contains(folder));
            let crates = self.with_snapshots(members.into_iter())?;
            let ours =
                self.ours_among(&root, &crates, &new_keys, has_new_member, old_members.is_empty())?;
            groups.extend((!ours.is_empty()).then_some(Group { root, crates, ours }));
        }
        Ok(groups)
    }

    /// Those crates of one other workspace that are ours.
    fn ours_among(
        &self,
        root: &str,
        crates: &Folders,
        new_keys: &BTreeSet<Key>,
        has_new_member: bool,
        is_new_here: bool,
    ) -> Result<Folders> {
        let (mut ours, mut lost, mut has_heir) = (Folders::new(), Folders::new(), false);
        for folder in crates {
            let name = package_name(self.tree, Path::new(folder));
            if self.members.contains_key(folder) || *folder == self.root {
                ours.insert(folder.clone());
            } else if self.stays_in_place(folder) {
                has_heir = true;
            } else if self.members.values().any(|member| Some(*member) == name.as_deref())
                || !keys(self.tree, [folder])?.is_disjoint(new_keys)
            {
                ours.insert(folder.clone());
            } else if self.is_elsewhere(name.as_deref())? {
                has_heir = true;
            } else {
                lost.insert(folder.clone());
            }
        }
        // A workspace that still stands, and still has snapshots, judges the loss of its own
        // crates.
        let still_stands = root != self.root
            && !self.members.contains_key(root)
            && self.tree.git().top().join(root).join(CARGO_TOML).exists();
        let may_be_ours =
            !ours.is_empty() || !has_heir && (is_new_here || has_new_member && !still_stands);
        if may_be_ours && !(still_stands && has_heir) {
            ours.append(&mut lost);
        }
        Ok(ours)
    }

    /// Whether a crate of the commit is still in its folder, with snapshots.
    fn stays_in_place(&self, folder: &str) -> bool {
        let on_disk = self.tree.git().top().join(folder);
        has_snapshots(&Disk, &on_disk).unwrap_or(false)
            && package_name(&Disk, &on_disk) == package_name(self.tree, Path::new(folder))
    }

    /// Whether a crate of this name that is not our member has snapshots in a folder that had none
    /// in the commit.
    fn is_elsewhere(&self, name: Option<&str>) -> Result<bool> {
        let folders =
            self.tree.git().cargo_tomls()?.iter().filter_map(|path| Path::new(path).parent());
        let is_heir = |folder: &Path| {
            let on_disk = self.tree.git().top().join(folder);
            has_snapshots(&Disk, &on_disk).unwrap_or(false)
                && package_name(&Disk, &on_disk).as_deref() == name
                && !has_snapshots(self.tree, folder).unwrap_or(true)
        };
        Ok(name.is_some() && folders.into_iter().any(is_heir))
    }
}

fn package_name(store: &dyn Store, folder: &Path) -> Option<String> {
    Some(CargoToml::read(store, folder).ok()??.package("name")?.to_string())
}

/// The keys that some crates record. Bad lines are for the reader of the snapshots to report.
fn keys(store: &dyn Store, crates: impl IntoIterator<Item: AsRef<Path>>) -> Result<BTreeSet<Key>> {
    let mut search = Search::new(store, OtherCase::Read);
    for folder in crates {
        search.folder(&folder.as_ref().join(SNAPSHOT_FOLDER))?;
    }
    let lines = search.files.iter().flat_map(|(_, file)| snapshot::lines(&file.bytes));
    Ok(lines
        .filter_map(
            |(_, line)| if let Ok(Line::Entry(entry)) = line { Some(entry.key) } else { None },
        )
        .collect())
}
