//! The disk and a commit behind one interface, so that both are searched by the same rules.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::File;
use crate::files::read_up_to;
use crate::git::{TooLarge, Tree, join};

/// The contents of a folder.
pub(super) struct Listing {
    /// The folder's path with every link resolved.
    pub real_path: PathBuf,
    /// Each name in order, and whether it is that of a plain file.
    pub names: Vec<(PathBuf, bool)>,
}

/// Somewhere that has files. Links are followed.
pub(super) trait Store {
    /// What messages call a path.
    fn name(&self, path: &Path) -> String;

    /// Whether the path leads to anything.
    fn has(&self, path: &Path) -> Result<bool>;

    /// The folder at a path, if there is one.
    fn list(&self, path: &Path) -> Result<Option<Listing>>;

    /// The file at a path, if there is one. One of more than `limit` bytes is a [`TooLarge`].
    fn read(&self, path: &Path, limit: usize) -> Result<Option<File>>;
}

pub(super) struct Disk;

impl Store for Disk {
    fn name(&self, path: &Path) -> String {
        let short = env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok());
        short.unwrap_or(path).display().to_string()
    }

    fn has(&self, path: &Path) -> Result<bool> {
        path.try_exists().with_context(|| format!("cannot read {}", self.name(path)))
    }

    fn list(&self, path: &Path) -> Result<Option<Listing>> {
        let list = || -> std::io::Result<Listing> {
            let mut names = Vec::new();
            for entry in fs::read_dir(path)? {
                let entry = entry?;
                names.push((entry.file_name().into(), entry.file_type()?.is_file()));
            }
            names.sort();
            Ok(Listing { real_path: path.canonicalize()?, names })
        };
        match list() {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(None)
            }
            listing => {
                listing.map(Some).with_context(|| format!("cannot search {}", self.name(path)))
            }
        }
    }

    /// It reads whatever has the name, so that a broken link is an error and not a smaller
    /// manifest.
    fn read(&self, path: &Path, limit: usize) -> Result<Option<File>> {
        if fs::symlink_metadata(path)
            .is_err_and(|error| error.kind() != ErrorKind::PermissionDenied)
        {
            return Ok(None);
        }
        let name = self.name(path);
        let read = || {
            let size = fs::metadata(path).map_or(0, |metadata| metadata.len());
            ensure!(
                size <= limit as u64,
                anyhow::Error::new(TooLarge { limit }).context(name.clone())
            );
            read_up_to(path, limit)
        };
        let bytes = read()?;
        // A pipe or a device has no size until it is read.
        ensure!(bytes.len() <= limit, anyhow::Error::new(TooLarge { limit }).context(name));
        Ok(Some(File { name, bytes }))
    }
}

fn in_repository(path: &Path) -> String {
    join("", &path.to_string_lossy()).unwrap_or_default()
}

impl Store for Tree {
    fn name(&self, path: &Path) -> String {
        self.name(&in_repository(path))
    }

    fn has(&self, path: &Path) -> Result<bool> {
        self.has(&in_repository(path))
    }

    fn list(&self, path: &Path) -> Result<Option<Listing>> {
        let Some(folder) = self.folder(&in_repository(path))? else { return Ok(None) };
        let names = folder.names().map(|name| (name.into(), folder.has_plain_file(name))).collect();
        Ok(Some(Listing { real_path: folder.path.into(), names }))
    }

    fn read(&self, path: &Path, limit: usize) -> Result<Option<File>> {
        let bytes = self.read_at_most(&in_repository(path), limit)?;
        Ok(bytes.map(|bytes| File { name: Store::name(self, path), bytes }))
    }
}
