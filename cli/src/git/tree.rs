//! Reading the files of a commit from git's objects, so that no checkout setting alters them.

use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Context, Result, bail, ensure};

use super::{Commit, Git};

/// The files of one commit. Paths start at the top of the repository.
#[derive(Clone, Debug)]
pub struct Tree {
    git: Git,
    commit: Commit,
    revision: String,
    listing: OnceLock<Vec<TreeEntry>>,
}

/// A file, link or submodule in a commit.
#[derive(Clone, Debug)]
pub struct TreeEntry {
    /// Its path from the top of the repository.
    pub path: String,
    /// Whether it is a submodule, whose files this repository does not hold.
    pub is_submodule: bool,
    /// Whether it is a symbolic link.
    pub is_link: bool,
}

impl Git {
    /// The files of the commit that a revision names.
    pub fn tree(&self, revision: &str) -> Result<Tree> {
        Ok(self.tree_of(self.commit(revision)?, revision))
    }

    /// The files of a commit, which messages call `revision`.
    pub fn tree_of(&self, commit: Commit, revision: &str) -> Tree {
        Tree { git: self.clone(), commit, revision: revision.to_string(), listing: OnceLock::new() }
    }
}

impl Tree {
    /// The repository.
    pub fn git(&self) -> &Git {
        &self.git
    }

    /// The commit.
    pub fn commit(&self) -> &Commit {
        &self.commit
    }

    /// `REVISION:PATH`, which is how git and our messages name a file in a commit.
    pub fn name(&self, path: &str) -> String {
        format!("{}:{path}", self.revision)
    }

    /// Everything in the commit. Links are not followed.
    pub fn list(&self) -> Result<&[TreeEntry]> {
        if let Some(listing) = self.listing.get() {
            return Ok(listing);
        }
        let listing = self.list_object(self.commit.id(), "")?;
        Ok(self.listing.get_or_init(|| listing))
    }

    /// Everything in the folder that a link leads to, as paths through the link. A link to a file gives nothing.
    pub fn list_through(&self, link: &str) -> Result<Vec<TreeEntry>> {
        match self.objects(&[link])?.remove(0) {
            Object::Folder(id) => self.list_object(&id, &format!("{link}/")),
            _ => Ok(Vec::new()),
        }
    }

    fn list_object(&self, id: &str, lead: &str) -> Result<Vec<TreeEntry>> {
        let listing = self.git.run(["ls-tree", "-r", "-z", "--full-tree", id], &[])?;
        let entry = |record: &str| {
            let (info, path) = record.split_once('\t')?;
            let (is_submodule, is_link) = (info.starts_with("160000"), info.starts_with("120000"));
            Some(TreeEntry { path: format!("{lead}{path}"), is_submodule, is_link })
        };
        Ok(String::from_utf8_lossy(&listing).split('\0').filter_map(entry).collect())
    }

    /// The bytes of each path, or `None` where the commit has no such file. Links within the commit are followed.
    pub fn read(&self, paths: &[impl AsRef<str>]) -> Result<Vec<Option<Vec<u8>>>> {
        let bytes = |object| if let Object::File(bytes) = object { Some(bytes) } else { None };
        Ok(self.objects(paths)?.into_iter().map(bytes).collect())
    }

    /// The bytes of one path.
    pub fn read_one(&self, path: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.read(&[path])?.remove(0))
    }

    fn objects(&self, paths: &[impl AsRef<str>]) -> Result<Vec<Object>> {
        let mut request = String::new();
        for path in paths.iter().map(AsRef::as_ref) {
            ensure!(!path.contains(['\n', '\r']), "cannot read {path:?} from git: the path holds a line break");
            request += &format!("{}:{path}\n", self.commit);
        }
        let format = "--batch=%(objecttype) %(objectname) %(objectsize)";
        let reply = self.git.run(["cat-file", format, "--follow-symlinks"], request.as_bytes())?;
        let mut rest = reply.as_slice();
        let read = |path: &str| {
            let object = next(&mut rest).and_then(|object| self.require_fetched(path, &object).map(|()| object));
            object.with_context(|| format!("cannot read {}", self.name(path)))
        };
        paths.iter().map(AsRef::as_ref).map(read).collect()
    }

    /// Git answers alike for a path that the commit lacks and for an object that a partial clone lacks.
    fn require_fetched(&self, path: &str, object: &Object) -> Result<()> {
        if matches!(object, Object::File(_) | Object::Folder(_)) {
            return Ok(());
        }
        let leads_there =
            |entry: &&TreeEntry| entry.path == path || entry.is_link && Path::new(path).starts_with(&entry.path);
        let Some(entry) = self.list()?.iter().find(leads_there) else { return Ok(()) };
        let has_link = || self.git.run(["cat-file", "-e", &format!("{}:{}", self.commit, entry.path)], &[]).is_ok();
        ensure!(
            matches!(object, Object::Dangling) && has_link(),
            "the commit has it, but this clone lacks its contents; fetch them, or clone without --filter"
        );
        Ok(())
    }
}

/// What a path leads to.
enum Object {
    File(Vec<u8>),
    /// The id of a tree.
    Folder(String),
    Missing,
    /// A link to nothing, or a path through a file.
    Dangling,
}

/// Takes one answer off the front of `git cat-file --batch`'s output.
fn next(rest: &mut &[u8]) -> Result<Object> {
    let end = rest.iter().position(|&byte| byte == b'\n');
    let header = end.and_then(|end| rest.split_off(..=end)).context("git's answer is cut short")?;
    let header = String::from_utf8_lossy(header);
    let (what, size) = header.trim_end().rsplit_once(' ').context("git's answer has no size")?;
    if size == "missing" {
        return Ok(Object::Missing);
    }
    let size: usize = size.parse().context("git's answer has no size")?;
    let body = rest.split_off(..=size).context("git's answer is cut short")?;
    match what.split_once(' ').unwrap_or((what, "")) {
        ("blob", _) => Ok(Object::File(body[..size].to_vec())),
        ("tree", id) => Ok(Object::Folder(id.into())),
        ("notdir" | "dangling", _) => Ok(Object::Dangling),
        _ => bail!("it is a link that leads out of the commit or in a circle"),
    }
}
