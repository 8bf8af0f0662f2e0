//! Finding and reading snapshot files: in a folder or a workspace, on disk or in a commit.

use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use conformance_manifest::Kind;
use conformance_manifest::snapshot::RECORD_FILE_NAME;
use walkdir::{DirEntry, WalkDir};

use super::members::{self, CARGO_TOML, CargoToml};
use super::{File, Snapshots};
use crate::files::read_up_to;
use crate::git::Tree;
use crate::workspace::{SNAPSHOT_FOLDER, Workspace, snapshot_folder};

/// The most that a manifest's snapshot files may hold together. The largest manifest needs about a quarter of it.
pub const MAX_SNAPSHOT_BYTES: usize = 128 << 20;

fn kind_of(file_name: &str) -> Option<Kind> {
    Kind::ALL.into_iter().find(|kind| kind.file_name() == file_name)
}

fn is_searched(folder_name: &str) -> bool {
    !folder_name.starts_with('.') && folder_name != "target"
}

/// Reads a file if anything has its name, so that a broken link is an error and not a smaller manifest.
fn read_if_present(path: &Path) -> Result<Option<File>> {
    if fs::symlink_metadata(path).is_err_and(|error| error.kind() != std::io::ErrorKind::PermissionDenied) {
        return Ok(None);
    }
    let short = env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok()).unwrap_or(path);
    let size = fs::metadata(path).map_or(0, |metadata| metadata.len());
    ensure!(size <= MAX_SNAPSHOT_BYTES as u64, too_large(&short.display().to_string()));
    Ok(Some(File { name: short.display().to_string(), bytes: read_up_to(path, MAX_SNAPSHOT_BYTES)? }))
}

fn read_from(tree: &Tree, path: &str) -> Result<Option<File>> {
    Ok(tree.read_one(path)?.map(|bytes| File { name: tree.name(path), bytes }))
}

fn too_large(name: &str) -> String {
    format!("{name}: the snapshot files of one manifest may hold {} MiB in all", MAX_SNAPSHOT_BYTES >> 20)
}

/// `folder/path`, where the top of the repository is the empty folder.
pub(super) fn below(folder: &str, path: &str) -> String {
    if folder.is_empty() { path.to_string() } else { format!("{folder}/{path}") }
}

impl Snapshots {
    /// Every snapshot file below `dir`, outside hidden folders and `target`. Links to folders are not followed.
    pub fn in_folder(dir: &Path) -> Result<Self> {
        let metadata = fs::metadata(dir).with_context(|| format!("cannot read {}", dir.display()))?;
        ensure!(metadata.is_dir(), "{} is a file; give the folder that holds the snapshot files", dir.display());
        let mut snapshots = Self::at_top(dir.display().to_string(), |name| read_if_present(&dir.join(name)))?;
        let searched = |entry: &DirEntry| entry.depth() == 0 || is_searched(&entry.file_name().to_string_lossy());
        let mut paths = Vec::new();
        for entry in WalkDir::new(dir).sort_by_file_name().into_iter().filter_entry(searched) {
            let entry = entry.with_context(|| format!("cannot search {}", dir.display()))?;
            paths.extend(entry.file_name().to_str().and_then(kind_of).map(|kind| (kind, entry.into_path())));
        }
        snapshots.gather(paths.into_iter().map(|(kind, path)| (kind, read_if_present(&path))))?;
        Ok(snapshots)
    }

    /// The snapshot files of every member.
    pub fn in_workspace(workspace: &Workspace) -> Result<Self> {
        let origin = format!("the `{SNAPSHOT_FOLDER}` folders of the workspace {}", workspace.root().display());
        let mut snapshots = Self { origin, choice: workspace.scheme_choice()?, ..Self::default() };
        snapshots.gather(
            workspace
                .members()
                .into_iter()
                .map(snapshot_folder)
                .flat_map(|folder| Kind::ALL.map(|kind| (kind, read_if_present(&folder.join(kind.file_name()))))),
        )?;
        Ok(snapshots)
    }

    /// What [`in_folder`](Self::in_folder) would find in a checkout of a commit, at its repository's
    /// [`prefix`](crate::git::Git::prefix).
    pub fn in_committed_folder(tree: &Tree) -> Result<Self> {
        let folder = tree.git().prefix();
        let mut snapshots = Self::at_top(tree.name(folder), |name| read_from(tree, &below(folder, name)))?;
        let (start, mut paths) = (below(folder, ""), Vec::new());
        for entry in tree.list()? {
            let Some(path) = entry.path.strip_prefix(&start) else { continue };
            if !path.split('/').all(is_searched) {
                continue;
            }
            if entry.is_submodule {
                bail!("{} is a submodule, so the commit does not hold the snapshots in it", tree.name(&entry.path));
            }
            paths.extend(path.rsplit('/').next().and_then(kind_of).map(|kind| (kind, entry.path.clone())));
        }
        snapshots.gather_committed(tree, paths)?;
        Ok(snapshots)
    }

    /// What [`in_workspace`](Self::in_workspace) would find in a checkout of a commit, for the workspace at its
    /// repository's [`prefix`](crate::git::Git::prefix). It does not run cargo, and finds nothing if the commit has no
    /// `Cargo.toml` there.
    pub fn in_committed_workspace(tree: &Tree) -> Result<Self> {
        let root = tree.git().prefix();
        let origin =
            format!("the `{SNAPSHOT_FOLDER}` folders of the workspace {}", tree.name(&below(root, CARGO_TOML)));
        let mut snapshots = Self { origin, ..Self::default() };
        if let Some(file) = read_from(tree, &below(root, CARGO_TOML))? {
            let top = CargoToml::parse(&file)?;
            snapshots.choice = top.scheme_choice(&file.name)?;
            let paths = members::folders(tree, &top)?.into_iter().flat_map(|member| {
                Kind::ALL.map(|kind| (kind, below(&member, &below(SNAPSHOT_FOLDER, kind.file_name()))))
            });
            snapshots.gather_committed(tree, paths.collect())?;
        }
        Ok(snapshots)
    }

    /// No snapshots yet, but what the top of a folder says of their scheme.
    fn at_top(origin: String, read: impl Fn(&str) -> Result<Option<File>>) -> Result<Self> {
        let choice = read(CARGO_TOML)?.map(|file| CargoToml::parse(&file)?.scheme_choice(&file.name)).transpose()?;
        Ok(Self { origin, files: Vec::new(), record: read(RECORD_FILE_NAME)?, choice: choice.unwrap_or_default() })
    }

    fn gather_committed(&mut self, tree: &Tree, paths: Vec<(Kind, String)>) -> Result<()> {
        let contents = tree.read(&paths.iter().map(|(_, path)| path).collect::<Vec<_>>())?;
        self.gather(
            paths
                .into_iter()
                .zip(contents)
                .map(|((kind, path), bytes)| (kind, Ok(bytes.map(|bytes| File { name: tree.name(&path), bytes })))),
        )
    }

    fn gather(&mut self, files: impl Iterator<Item = (Kind, Result<Option<File>>)>) -> Result<()> {
        let mut total = 0;
        for (kind, file) in files {
            let Some(file) = file? else { continue };
            total += file.bytes.len();
            ensure!(total <= MAX_SNAPSHOT_BYTES, too_large(&file.name));
            self.files.push((kind, file));
        }
        Ok(())
    }
}
