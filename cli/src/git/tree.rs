//! Reading the files of a commit from git's objects, so that no checkout setting alters them.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::objects::{Item, Listing, Mode, Objects};
use super::{CommitId, Git, below, join};

/// The most that [`Tree::read_one`] reads.
const MAX_FILE_BYTES: usize = 128 << 20;
const MAX_LINK_BYTES: usize = 4096;
/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// An object that a partial clone lacks.
#[derive(Debug)]
pub struct NotFetched;

impl std::fmt::Display for NotFetched {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the commit has it, but this clone lacks its contents; fetch them, or clone without --filter")
    }
}

/// The files of one commit, as a checkout would have them: links and submodules are followed.
///
/// Paths start at the top of the repository.
#[derive(Clone, Debug)]
pub struct Tree {
    git: Git,
    commit: CommitId,
    revision: String,
}

/// A path leads to something that the repository does not hold.
#[derive(Clone, Debug)]
pub enum Elsewhere {
    /// The link with this path leads out of the repository.
    Link(String),
    /// A submodule's commit is not in this clone.
    Submodule {
        /// Where the submodule is.
        path: String,
        /// The commit that it is at.
        commit: String,
        /// The command that fetches that commit.
        fetch: String,
    },
}

impl std::fmt::Display for Elsewhere {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Link(path) => write!(f, "{path} is a link that leads out of the repository"),
            Self::Submodule { path, commit, fetch } => {
                write!(
                    f,
                    "{path} is a submodule, and this clone lacks its commit {commit:.12}; run: {fetch}"
                )
            }
        }
    }
}

impl std::error::Error for Elsewhere {}

/// A folder of a commit.
#[derive(Clone, Debug)]
pub struct Folder {
    /// Its path, with every link resolved.
    pub path: String,
    pub(super) items: Listing,
    objects: Arc<Objects>,
}

impl Folder {
    /// The names in it, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.items.keys().map(String::as_str)
    }

    /// Whether the name is that of a plain file, and so not of a folder, a submodule or a link.
    pub fn has_plain_file(&self, name: &str) -> bool {
        self.items.get(name).is_some_and(|item| item.mode == Mode::File)
    }

    fn bytes(&self, item: &Item, limit: usize) -> Result<Vec<u8>> {
        Ok(self.objects.read(&item.id, limit)?.context(NotFetched)?.bytes)
    }
}

/// What a path leads to.
enum Found {
    /// A file, with the folder that holds it.
    File(Folder, Item),
    Folder(Folder),
    Nothing,
}

impl Git {
    /// The files of the commit that a revision names.
    pub fn tree(&self, revision: &str) -> Result<Tree> {
        Ok(self.tree_of(self.commit(revision)?, revision))
    }

    /// The files of a commit, which messages call `revision`.
    pub fn tree_of(&self, commit: CommitId, revision: &str) -> Tree {
        Tree { git: self.clone(), commit, revision: revision.to_string() }
    }

    /// The bytes of the blob with this full id. One of more than `limit` bytes is a
    /// [`TooLarge`](super::TooLarge).
    pub fn blob(&self, id: &str, limit: usize) -> Result<Vec<u8>> {
        ensure!(super::is_full_id(id), "`{id}` is not the full id of an object");
        let read = || self.objects().read(id, limit)?.context(NotFetched);
        let object = read().with_context(|| format!("cannot read the blob {id}"))?;
        ensure!(object.kind == "blob", "{id} is a {}, not a file", object.kind);
        Ok(object.bytes)
    }
}

impl Tree {
    /// The repository.
    pub fn git(&self) -> &Git {
        &self.git
    }

    /// The commit.
    pub fn commit(&self) -> &CommitId {
        &self.commit
    }

    /// `REVISION:PATH`, which is how git and our messages name a file in a commit.
    pub fn name(&self, path: &str) -> String {
        format!("{}:{path}", self.revision)
    }

    /// The bytes of a path, or `None` if the commit has no such file. A file over 128 MiB is an
    /// error.
    pub fn read_one(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.read_at_most(path, MAX_FILE_BYTES)
    }

    /// Like [`read_one`](Self::read_one). A file of more than `limit` bytes is a
    /// [`TooLarge`](super::TooLarge).
    pub fn read_at_most(&self, path: &str, limit: usize) -> Result<Option<Vec<u8>>> {
        self.at(path, |found| match found {
            Found::File(folder, item) => folder.bytes(&item, limit).map(Some),
            _ => Ok(None),
        })
    }

    /// The folder at a path, if there is one.
    pub fn folder(&self, path: &str) -> Result<Option<Folder>> {
        self.at(path, |found| {
            Ok(if let Found::Folder(folder) = found { Some(folder) } else { None })
        })
    }

    /// Whether a path leads to a file or a folder.
    pub fn has(&self, path: &str) -> Result<bool> {
        self.at(path, |found| Ok(!matches!(found, Found::Nothing)))
    }

    fn at<T>(&self, path: &str, then: impl FnOnce(Found) -> Result<T>) -> Result<T> {
        self.find(path).and_then(then).with_context(|| format!("cannot read {}", self.name(path)))
    }

    fn find(&self, path: &str) -> Result<Found> {
        let objects = self.git.objects().clone();
        let items = objects.listing(self.commit.id())?.context(NotFetched)?;
        let top = Folder { path: String::new(), items, objects };

        let steps_of = |path: &str| path.rsplit('/').map(String::from).collect::<Vec<_>>();
        let mut steps = steps_of(path);
        let (mut here, mut parents, mut links) = (top.clone(), Vec::new(), 0);
        while let Some(step) = steps.pop() {
            if step == ".." {
                here = parents.pop().ok_or_else(|| Elsewhere::Link(path.into()))?;
            }
            if matches!(step.as_str(), "" | "." | "..") {
                continue;
            }
            let Some(item) = here.items.get(&step).cloned() else { return Ok(Found::Nothing) };
            let reached = below(&here.path, &step);
            match item.mode {
                Mode::File if steps.is_empty() => return Ok(Found::File(here, item)),
                Mode::File => return Ok(Found::Nothing),
                Mode::Folder | Mode::Submodule => {
                    let inner = self.enter(&here, &item, reached)?;
                    parents.push(std::mem::replace(&mut here, inner));
                }
                Mode::Link if links == MAX_LINKS => {
                    bail!("{reached} is a link that leads in a circle")
                }
                Mode::Link => {
                    links += 1;
                    let mut target =
                        String::from_utf8_lossy(&here.bytes(&item, MAX_LINK_BYTES)?).into_owned();
                    // A link that is absolute, or climbs out of the repository, may come back in.
                    if join(&here.path, &target).is_none() {
                        target = self
                            .git
                            .resolve(&here.path, &target)
                            .ok_or(Elsewhere::Link(reached))?;
                        (here, parents) = (top.clone(), Vec::new());
                    }
                    steps.extend(steps_of(&target));
                }
            }
        }
        Ok(Found::Folder(here))
    }

    fn enter(&self, parent: &Folder, item: &Item, path: String) -> Result<Folder> {
        let (objects, items) = match item.mode {
            Mode::Submodule => self.open_submodule(&path, &item.id)?,
            _ => (parent.objects.clone(), parent.objects.listing(&item.id)?.context(NotFetched)?),
        };
        Ok(Folder { path, items, objects })
    }
}
