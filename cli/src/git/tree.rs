//! Reading the files of a commit from git's objects, so that no checkout setting alters them.

use anyhow::{Context, Result, bail, ensure};

use super::{Commit, Git};

/// The files of one commit. Paths start at the top of the repository.
#[derive(Clone, Debug)]
pub struct Tree {
    git: Git,
    commit: Commit,
    revision: String,
}

/// A file, link or submodule in a commit.
#[derive(Clone, Debug)]
pub struct TreeEntry {
    /// Its path from the top of the repository.
    pub path: String,
    /// Whether it is a submodule, whose files this repository does not hold.
    pub is_submodule: bool,
}

impl Git {
    /// The files of the commit that a revision names.
    pub fn tree(&self, revision: &str) -> Result<Tree> {
        Ok(self.tree_of(self.commit(revision)?, revision))
    }

    /// The files of a commit, which messages call `revision`.
    pub fn tree_of(&self, commit: Commit, revision: &str) -> Tree {
        Tree { git: self.clone(), commit, revision: revision.to_string() }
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

    /// Everything in the commit.
    pub fn list(&self) -> Result<Vec<TreeEntry>> {
        let listing = self.git.run(["ls-tree", "-r", "-z", "--full-tree", self.commit.id()], &[])?;
        let entry = |record: &str| {
            let (info, path) = record.split_once('\t')?;
            Some(TreeEntry { path: path.to_string(), is_submodule: info.starts_with("160000") })
        };
        Ok(String::from_utf8_lossy(&listing).split('\0').filter_map(entry).collect())
    }

    /// The bytes of each path, or `None` where the commit has no such file. Links within the commit are followed.
    pub fn read(&self, paths: &[impl AsRef<str>]) -> Result<Vec<Option<Vec<u8>>>> {
        let mut request = String::new();
        for path in paths.iter().map(AsRef::as_ref) {
            ensure!(!path.contains(['\n', '\r']), "cannot read {path:?} from git: the path holds a line break");
            request += &format!("{}:{path}\n", self.commit);
        }
        let format = "--batch=%(objecttype) %(objectsize)";
        let reply = self.git.run(["cat-file", format, "--follow-symlinks"], request.as_bytes())?;
        let mut rest = reply.as_slice();
        let read = |path: &str| next(&mut rest).with_context(|| format!("cannot read {}", self.name(path)));
        paths.iter().map(AsRef::as_ref).map(read).collect()
    }

    /// The bytes of one path.
    pub fn read_one(&self, path: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.read(&[path])?.remove(0))
    }
}

/// Takes one answer off the front of `git cat-file --batch`'s output.
fn next(rest: &mut &[u8]) -> Result<Option<Vec<u8>>> {
    let end = rest.iter().position(|&byte| byte == b'\n');
    let header = end.and_then(|end| rest.split_off(..=end)).context("git's answer is cut short")?;
    let header = String::from_utf8_lossy(header);
    let (kind, size) = header.trim_end().rsplit_once(' ').context("git's answer has no size")?;
    if size == "missing" {
        return Ok(None);
    }
    let size: usize = size.parse().context("git's answer has no size")?;
    let body = rest.split_off(..=size).context("git's answer is cut short")?;
    match kind {
        "blob" => Ok(Some(body[..size].to_vec())),
        "tree" | "notdir" | "dangling" => Ok(None),
        _ => bail!("it is a link that leads out of the commit or in a circle"),
    }
}
