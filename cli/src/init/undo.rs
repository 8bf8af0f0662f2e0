//! Putting files back as they were, when `init` fails part of the way.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use cargo_conformance::files::write_atomically;

enum Before {
    Absent,
    AbsentFolder,
    File(Vec<u8>),
}

/// What each path held before it was changed.
#[derive(Default)]
pub(super) struct Undo(Vec<(PathBuf, Before)>);

impl Undo {
    /// Notes a file that is about to be written, and its folder if that is still to be made.
    pub fn remember(&mut self, file: &Path) -> Result<()> {
        if let Some(folder) = file.parent().filter(|folder| folder.symlink_metadata().is_err()) {
            self.0.push((folder.into(), Before::AbsentFolder));
        }
        let before = match fs::read(file) {
            Ok(bytes) => Before::File(bytes),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Before::Absent,
            Err(error) => {
                return Err(error).with_context(|| format!("cannot read {}", file.display()));
            }
        };
        self.0.push((file.into(), before));
        Ok(())
    }

    /// Restores every path that it can, the latest first, and returns the first failure.
    pub fn restore(self) -> Result<()> {
        let results: Vec<_> =
            self.0.iter().rev().map(|(path, before)| restore(path, before)).collect();
        results.into_iter().collect()
    }
}

fn restore(path: &Path, before: &Before) -> Result<()> {
    let removed = match before {
        Before::File(bytes) if fs::read(path).is_ok_and(|now| now == *bytes) => return Ok(()),
        Before::File(bytes) => return write_atomically(path, bytes),
        _ if !path.exists() => return Ok(()),
        Before::Absent => fs::remove_file(path),
        Before::AbsentFolder => fs::remove_dir(path),
    };
    removed.with_context(|| format!("cannot remove {}", path.display()))
}
