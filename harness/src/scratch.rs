//! A temporary folder.
//!
//! `tempfile` would turn on `std` in `libc`, `bitflags` and `once_cell`. Before edition 2021, cargo
//! gives the features of dev-dependencies to the build that ships as well.

use std::fs::{self, DirBuilder};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::{env, io, process};

/// A new folder that only this user can open. Dropping it deletes it.
pub(crate) struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> io::Result<Self> {
        let name = format!("conformance-{:016x}", RandomState::new().hash_one(process::id()));
        let path = std::path::absolute(env::temp_dir().join(name))?;
        let builder = &mut DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(builder, 0o700);
        builder.create(&path)?;
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // A folder that is left behind changes no verdict.
        _ = fs::remove_dir_all(&self.0);
    }
}
