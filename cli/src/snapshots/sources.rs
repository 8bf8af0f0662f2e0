//! The snapshots of a folder or a workspace, on disk or in a commit.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use conformance_manifest::Kind;
use conformance_manifest::snapshot::RECORD_FILE_NAME;

use super::cargo_toml::{CARGO_TOML, CargoToml};
use super::lineage::Lineage;
use super::search::{OtherCase, Search};
use super::store::{Disk, Store};
use super::{File, Snapshots};
use crate::git::{Tree, below};
use crate::workspace::{SNAPSHOT_FOLDER, Workspace, snapshot_folder};

/// The most that a manifest's snapshot files may hold together. The largest manifest needs about a
/// quarter of it.
pub const MAX_SNAPSHOT_BYTES: usize = 128 << 20;

fn name_of((_, file): &(Kind, File)) -> &str {
    &file.name
}

impl Snapshots {
    /// Every snapshot file below `dir`, outside hidden folders and `target`. Links are followed.
    pub fn in_folder(dir: &Path) -> Result<Self> {
        let metadata =
            fs::metadata(dir).with_context(|| format!("cannot read {}", dir.display()))?;
        ensure!(
            metadata.is_dir(),
            "{} is a file; give the folder that holds the snapshot files",
            dir.display()
        );
        super::scheme::refuse_unread_settings(dir)?;
        Self::below(&Disk, dir, dir.display().to_string())
    }

    /// What [`in_folder`](Self::in_folder) would find in a checkout of a commit, at its
    /// repository's [`prefix`](crate::git::Git::prefix).
    pub fn in_committed_folder(tree: &Tree) -> Result<Self> {
        let folder = tree.git().prefix();
        Self::below(tree, Path::new(folder), tree.name(folder))
    }

    fn below(store: &dyn Store, dir: &Path, origin: String) -> Result<Self> {
        let choice = CargoToml::read(store, dir)?
            .map(|top| top.scheme_choice())
            .transpose()?
            .unwrap_or_default();
        let record = store.read(&dir.join(RECORD_FILE_NAME), MAX_SNAPSHOT_BYTES)?;
        let mut search = Search::new(store, OtherCase::Refuse);
        search.below(dir)?;
        Ok(Self {
            origin,
            files: search.files,
            record,
            choice,
            unread: search.unread,
            ..Self::default()
        })
    }

    /// The snapshot files of every member.
    pub fn in_workspace(workspace: &Workspace) -> Result<Self> {
        let origin = format!(
            "the `{SNAPSHOT_FOLDER}` folders of the workspace {}",
            workspace.root().display()
        );
        let choice = workspace.scheme_choice()?;
        let mut search = Search::new(&Disk, OtherCase::Refuse);
        for folder in workspace.members().into_iter().map(snapshot_folder) {
            ensure!(
                folder.exists() || !folder.is_symlink(),
                "{} is a link to nothing, so snapshots may be missing; mend it or remove it",
                Disk.name(&folder)
            );
            search.folder(&folder)?;
        }
        // The root has such a folder for its signers, even if it is no package.
        search.pass_over(&workspace.root().join(SNAPSHOT_FOLDER))?;
        Ok(Self { origin, files: search.files, choice, unread: search.unread, ..Self::default() })
    }

    /// The snapshot files that the crates of today's workspace had in a commit, wherever they were
    /// then.
    ///
    /// It does not run cargo. A workspace that is new since the commit has none.
    pub fn in_committed_workspace(tree: &Tree, today: &Workspace) -> Result<Self> {
        let Lineage { roots, crates, main_crates } = Lineage::trace(tree, today)?;
        let main = roots.first().map_or(tree.git().prefix(), String::as_str);
        let name = tree.name(&below(main, CARGO_TOML));
        let origin = format!("the `{SNAPSHOT_FOLDER}` folders of the workspace {name}");
        let choice =
            CargoToml::read(tree, Path::new(main))?.map(|top| top.scheme_choice()).transpose()?;

        let search = |crates: &BTreeSet<String>| -> Result<Search<'_>> {
            let mut search = Search::new(tree, OtherCase::Read);
            for folder in crates {
                search.folder(&Path::new(folder).join(SNAPSHOT_FOLDER))?;
            }
            Ok(search)
        };
        let released = (main_crates != crates)
            .then(|| search(&main_crates))
            .transpose()?
            .map(|main| main.files);
        let Search { files, unread, .. } = search(&crates)?;
        let released =
            released.filter(|main| !main.iter().map(name_of).eq(files.iter().map(name_of)));
        Ok(Self {
            origin,
            files,
            record: None,
            choice: choice.unwrap_or_default(),
            roots,
            released,
            unread,
        })
    }
}
