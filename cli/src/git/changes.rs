//! Where a commit may differ from the work tree, found without listing either whole.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use super::objects::{Listing, Mode};
use super::{Git, NotFetched, Tree, below};

impl Tree {
    /// The folders of this commit that hold all of `names`, and whose contents may since have
    /// changed or gone.
    pub fn changed_folders_with(&self, names: &[&str]) -> Result<BTreeSet<String>> {
        let objects = self.git().objects();
        let listing = |id: &str| objects.listing(id)?.context(NotFetched);
        let holds_names = |items: &Listing| names.iter().all(|name| items.contains_key(*name));
        let edited = self.git().edited_folders()?;

        let mut found = BTreeSet::new();
        let head = self.git().head().map(|head| listing(head.id())).transpose()?;
        let mut pending = vec![(String::new(), listing(self.commit().id())?, head)];
        while let Some((path, items, at_head)) = pending.pop() {
            for (name, item) in items.iter().filter(|(_, item)| item.mode == Mode::Folder) {
                let inner = below(&path, name);
                let twin = at_head
                    .as_ref()
                    .and_then(|items| items.get(name))
                    .filter(|twin| twin.mode == Mode::Folder);
                if twin != Some(item) || edited.contains(&inner) {
                    pending.push((
                        inner,
                        listing(&item.id)?,
                        twin.map(|twin| listing(&twin.id)).transpose()?,
                    ));
                }
            }
            found.extend(holds_names(&items).then_some(path));
        }
        Ok(found)
    }
}

impl Git {
    /// The folders, at any depth, with a file of `HEAD` that the work tree has changed or lacks.
    fn edited_folders(&self) -> Result<&BTreeSet<String>> {
        if let Some(folders) = self.shared.edited_folders.get() {
            return Ok(folders);
        }
        let mut folders = BTreeSet::new();
        if let Some(head) = self.head() {
            let options = [
                "-z",
                "--name-only",
                "--no-renames",
                "--diff-filter=a",
                "--ignore-submodules=dirty",
            ];
            let paths = self.text([&["diff-index"], &options[..], &[head.id(), "--"]].concat())?;
            for path in paths.split('\0') {
                folders.extend(path.match_indices('/').map(|(end, _)| path[..end].to_string()));
            }
        }
        Ok(self.shared.edited_folders.get_or_init(|| folders))
    }

    /// Every `Cargo.toml` in the work tree that git tracks or does not ignore.
    pub fn cargo_tomls(&self) -> Result<&[String]> {
        if let Some(paths) = self.shared.cargo_tomls.get() {
            return Ok(paths);
        }
        let list = [
            "--no-literal-pathspecs",
            "ls-files",
            "-z",
            "--full-name",
            "-co",
            "--exclude-standard",
        ];
        let paths = self.text(list.iter().chain(&[":(top,glob)**/Cargo.toml"]))?;
        Ok(self
            .shared
            .cargo_tomls
            .get_or_init(|| paths.split_terminator('\0').map(String::from).collect()))
    }

    /// The commit that was checked out when this was first asked, if there is one.
    pub fn head(&self) -> Option<&super::CommitId> {
        self.shared.head.get_or_init(|| self.find_commit("HEAD")).as_ref()
    }
}
