//! Which files of a folder are snapshot files, and reading them within the limit.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use conformance_manifest::Kind;
use conformance_manifest::snapshot::{self, Line, RECORD_FILE_NAME};

use super::store::{Listing, Store};
use super::{File, MAX_SNAPSHOT_BYTES};
use crate::git::TooLarge;

/// What to do with a name such as `Mechanism.snap`, which is a snapshot file's on some systems
/// only.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OtherCase {
    Refuse,
    /// For a baseline, which nobody can rename any more and which must not be lost.
    Read,
}

/// The files found so far.
pub(super) struct Search<'a> {
    store: &'a dyn Store,
    other_case: OtherCase,
    room: usize,
    /// The real paths of the folders searched. One that several paths lead to counts once.
    seen: BTreeSet<PathBuf>,
    pub files: Vec<(Kind, File)>,
    pub unread: Vec<String>,
}

/// The kind of entries that a file of this name holds, in whatever case it is written.
pub(super) fn kind_of(name: &Path) -> Option<Kind> {
    Kind::ALL.into_iter().find(|kind| name.as_os_str().eq_ignore_ascii_case(kind.file_name()))
}

fn is_searched(name: &Path) -> bool {
    !name.to_string_lossy().starts_with('.') && name != Path::new("target")
}

impl<'a> Search<'a> {
    pub fn new(store: &'a dyn Store, other_case: OtherCase) -> Self {
        Self {
            store,
            other_case,
            room: MAX_SNAPSHOT_BYTES,
            seen: BTreeSet::new(),
            files: Vec::new(),
            unread: Vec::new(),
        }
    }

    /// Searches one folder, if it exists.
    pub fn folder(&mut self, path: &Path) -> Result<()> {
        let listing =
            self.store.list(path)?.filter(|listing| self.seen.insert(listing.real_path.clone()));
        listing.map_or(Ok(()), |listing| self.take_files(path, &listing))
    }

    /// Notes the files with entries in a folder that is not read, unless it was searched by another
    /// path.
    pub fn pass_over(&mut self, path: &Path) -> Result<()> {
        let listing =
            self.store.list(path)?.filter(|listing| !self.seen.contains(&listing.real_path));
        for (name, _) in listing.iter().flat_map(|listing| &listing.names) {
            self.note_if_unread(&path.join(name));
        }
        Ok(())
    }

    /// Searches a folder and all below it, outside hidden folders and `target`.
    pub fn below(&mut self, top: &Path) -> Result<()> {
        let mut pending: Vec<PathBuf> = vec![top.into()];
        while let Some(path) = pending.pop() {
            let Some(listing) = self.store.list(&path)? else {
                ensure!(
                    path == top || self.store.has(&path)?,
                    "{} is a link to nothing, so snapshots may be missing; mend it or remove it",
                    self.store.name(&path)
                );
                continue;
            };
            if self.seen.insert(listing.real_path.clone()) {
                self.take_files(&path, &listing)?;
                let inner =
                    listing.names.iter().filter(|(name, is_file)| !is_file && is_searched(name));
                pending.extend(inner.rev().map(|(name, _)| path.join(name)));
            }
        }
        Ok(())
    }

    fn take_files(&mut self, folder: &Path, listing: &Listing) -> Result<()> {
        for (name, _) in &listing.names {
            let path = folder.join(name);
            let Some(kind) = kind_of(name) else {
                self.note_if_unread(&path);
                continue;
            };
            let proper = Path::new(kind.file_name());
            if name != proper && self.other_case == OtherCase::Refuse {
                let name = self.store.name(&path);
                bail!(
                    "{name} would be read on some systems and not on others; rename it to {}",
                    proper.display()
                );
            }
            if name == proper || !listing.names.iter().any(|(other, _)| other == proper) {
                self.take(kind, &path)?;
            }
        }
        Ok(())
    }

    fn take(&mut self, kind: Kind, path: &Path) -> Result<()> {
        let file = self.store.read(path, self.room).map_err(|error| {
            if !error.is::<TooLarge>() {
                return error;
            }
            let (name, most) = (self.store.name(path), MAX_SNAPSHOT_BYTES >> 20);
            anyhow!("{name}: the snapshot files of one manifest may hold {most} MiB in all")
        })?;
        if let Some(file) = file {
            self.room -= file.bytes.len();
            self.files.push((kind, file));
        }
        Ok(())
    }

    /// Other tools write `.snap` files too, so only one with an entry, or one that cannot be read,
    /// is noted.
    fn note_if_unread(&mut self, path: &Path) {
        let is_snap =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("snap"));
        if !is_snap
            || path.ends_with(RECORD_FILE_NAME)
            || matches!(self.store.list(path), Ok(Some(_)))
        {
            return;
        }
        let has_entry = |file: File| {
            snapshot::lines(&file.bytes).any(|(_, line)| matches!(line, Ok(Line::Entry(_))))
        };
        if self
            .store
            .read(path, MAX_SNAPSHOT_BYTES)
            .map_or(true, |file| file.is_some_and(has_entry))
        {
            self.unread.push(self.store.name(path));
        }
    }
}
