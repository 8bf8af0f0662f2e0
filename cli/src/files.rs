//! Bounded reads and atomic writes.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result};

/// Reads a file, but no more than one byte past `limit`: a longer result means that the file is over it.
pub fn read_up_to(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let read = || {
        let (file, most) = (File::open(path)?, limit as u64 + 1);
        let mut bytes = Vec::with_capacity(file.metadata()?.len().min(most) as usize);
        file.take(most).read_to_end(&mut bytes).map(|_| bytes)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Replaces a file in one step, so that a crash or a second writer leaves one whole version.
///
/// The file keeps its permissions, a symbolic link is written through, and a device or pipe is written to.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    let path = match &existing {
        Some(existing) if !existing.is_file() => return fs::write(path, bytes),
        Some(_) => fs::canonicalize(path)?,
        None => path.to_path_buf(),
    };
    let mut file =
        tempfile::Builder::new().prefix(".conformance").make_in(folder_of(&path), |at| File::create_new(at))?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

/// The folder that holds a file.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Refuses, before any work is done, a path that a proof or an export cannot or must not be written to.
pub fn check_destination(path: &Path) -> Result<()> {
    let problem = if path.extension().is_some_and(|extension| extension == "snap") {
        "`.snap` is for snapshot files, so choose another name"
    } else if path.is_dir() {
        "it is a folder"
    } else if !folder_of(path).is_dir() {
        "its folder does not exist"
    } else {
        return Ok(());
    };
    anyhow::bail!("cannot write {}: {problem}", path.display())
}
