//! Running git. Text from users reaches it as an argument after `--end-of-options` or on stdin,
//! never through a shell.

mod changes;
mod objects;
mod submodules;
mod tree;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::{Arc, Mutex, OnceLock};
use std::{env, fmt, thread};

use anyhow::{Context, Result, bail, ensure};

use self::objects::Objects;
pub use self::objects::TooLarge;
pub use self::tree::{Elsewhere, Folder, NotFetched, Tree};
use crate::output::quote;

/// The full id of a commit that the repository has.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct CommitId(String);

impl CommitId {
    /// The id in hex.
    pub fn id(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for CommitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// A repository, bare or not, as seen from one folder.
#[derive(Clone, Debug)]
pub struct Git {
    dir: PathBuf,
    top: PathBuf,
    prefix: String,
    /// Whether to keep `GIT_DIR` from git, so that it finds the repository from the folder.
    discovers: bool,
    shared: Arc<Shared>,
}

/// What the clones of one [`Git`] start or learn only once.
#[derive(Debug, Default)]
struct Shared {
    objects: OnceLock<Arc<Objects>>,
    submodules: Mutex<BTreeMap<PathBuf, Arc<Objects>>>,
    head: OnceLock<Option<CommitId>>,
    edited_folders: OnceLock<BTreeSet<String>>,
    cargo_tomls: OnceLock<Vec<String>>,
}

impl Git {
    /// The repository that holds `dir`. The folder need not exist in the work tree: it may be in a
    /// commit only.
    pub fn containing(dir: &Path) -> Result<Self> {
        let absolute = std::path::absolute(dir)?;
        let existing = absolute.ancestors().find(|folder| folder.is_dir()).unwrap_or(&absolute);
        let mut git = Self {
            dir: existing.to_path_buf(),
            top: PathBuf::new(),
            prefix: String::new(),
            discovers: false,
            shared: Arc::default(),
        };
        // Hooks get `GIT_DIR` alone, under which git takes any folder for the top of the work tree.
        if env::var_os("GIT_DIR").is_some() && env::var_os("GIT_WORK_TREE").is_none() {
            let git_dir = |git: &Self| git.text(["rev-parse", "--absolute-git-dir"]).ok();
            let named = git_dir(&git);
            git.discovers =
                named.is_none() || named == git_dir(&Self { discovers: true, ..git.clone() });
        }
        let prefix = git.text(["rev-parse", "--show-prefix"]);
        let prefix =
            prefix.with_context(|| format!("cannot find a git repository at {}", dir.display()))?;
        let real = existing
            .canonicalize()
            .with_context(|| format!("cannot find {}", existing.display()))?;
        git.top = real.ancestors().nth(prefix.matches('/').count()).unwrap_or(&real).to_path_buf();
        let rest = absolute.strip_prefix(existing)?.to_string_lossy();
        git.prefix = join(&prefix, &rest)
            .with_context(|| format!("{} is outside the repository", dir.display()))?;
        Ok(git)
    }

    /// The folder's path from the top of the repository, with no slash at either end. It is empty
    /// at the top.
    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    /// The top folder of the work tree, with every link resolved.
    pub fn top(&self) -> &Path {
        &self.top
    }

    /// Where `path`, as written in a file of `folder`, leads within the repository. It is `None` if
    /// it leads outside.
    ///
    /// The path may be absolute, or leave the repository and come back. As in cargo, `..` just
    /// undoes the step before.
    pub fn resolve(&self, folder: &str, path: impl AsRef<Path>) -> Option<String> {
        let mut absolute = PathBuf::new();
        for step in self.top.join(folder).join(path).components() {
            match step {
                Component::ParentDir => drop(absolute.pop()),
                _ => absolute.push(step),
            }
        }
        let within_top = |path: &Path| join("", path.strip_prefix(&self.top).ok()?.to_str()?);
        within_top(&absolute).or_else(|| {
            // A link outside the repository may lead into it. The outermost one is enough.
            let starts: Vec<_> = absolute.ancestors().collect();
            starts.into_iter().rev().find_map(|start| {
                let rest = absolute.strip_prefix(start).ok()?.to_str()?;
                join(&within_top(&start.canonicalize().ok()?)?, rest)
            })
        })
    }

    fn objects(&self) -> &Arc<Objects> {
        self.shared.objects.get_or_init(|| Arc::new(Objects::new(self.command())))
    }

    /// A git command that runs in the folder, takes paths literally and reads objects as they were
    /// committed.
    pub fn command(&self) -> Command {
        let mut command = Command::new("git");
        command
            .args(["--literal-pathspecs", "--no-replace-objects"])
            .current_dir(&self.dir)
            .stdin(Stdio::null());
        if self.discovers {
            command.env_remove("GIT_DIR");
        }
        command
    }

    /// Runs a command from [`command`](Self::command) with `input` on its stdin. Its failure is not
    /// an error here.
    pub fn output(mut command: Command, input: &[u8]) -> Result<Output> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().context("cannot run git")?;
        let mut stdin = child.stdin.take().expect("stdin is piped");
        if input.is_empty() {
            drop(stdin);
            return child.wait_with_output().context("cannot run git");
        }
        thread::scope(|scope| {
            // If git stops reading, its exit status says why.
            let writer = thread::Builder::new().spawn_scoped(scope, move || stdin.write_all(input));
            writer.context("cannot start a thread to talk to git")?;
            child.wait_with_output().context("cannot run git")
        })
    }

    /// Runs git with `input` on its stdin and returns its stdout. If it fails, its stderr is the
    /// error.
    pub fn run(
        &self,
        args: impl IntoIterator<Item: AsRef<OsStr>>,
        input: &[u8],
    ) -> Result<Vec<u8>> {
        let mut command = self.command();
        command.args(args);
        let output = Self::output(command, input)?;
        ensure!(output.status.success(), "git: {}", String::from_utf8_lossy(&output.stderr).trim());
        Ok(output.stdout)
    }

    /// Runs git and returns its stdout as text, without the final line break.
    pub fn text(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run(args, &[])?).trim_end_matches('\n').to_string())
    }

    /// Whether the clone lacks some of its history.
    pub fn is_shallow(&self) -> Result<bool> {
        Ok(self.text(["rev-parse", "--is-shallow-repository"])? == "true")
    }

    /// The remote to name in advice: `origin`, or else the first.
    pub fn likely_remote(&self) -> Option<String> {
        let remotes = self.text(["remote"]).ok()?;
        remotes
            .lines()
            .find(|&remote| remote == "origin")
            .or(remotes.lines().next())
            .map(String::from)
    }

    /// The commit that a revision names, if this clone has it.
    pub fn find_commit(&self, revision: &str) -> Option<CommitId> {
        if is_full_id(revision) {
            return self.objects().commit(revision).ok()?.map(CommitId);
        }
        // Two steps, since a suffix would become part of a revision such as `:/text`. `^REV`
        // resolves to `^ID`.
        let object =
            self.text(["rev-parse", "--verify", "--quiet", "--end-of-options", revision]).ok()?;
        self.objects().commit(is_full_id(&object).then_some(&object)?).ok()?.map(CommitId)
    }

    /// The commit that a revision names. If the clone lacks it, the error gives the command that
    /// fetches it.
    pub fn commit(&self, revision: &str) -> Result<CommitId> {
        if let Some(commit) = self.find_commit(revision) {
            if commit.id() != revision {
                self.require_unambiguous(revision)?;
            }
            return Ok(commit);
        }
        let remotes = self.text(["remote"])?;
        let Some(first) = self.likely_remote() else {
            bail!("this repository has no commit named `{revision}`");
        };
        let branch = remotes
            .lines()
            .find_map(|remote| Some((remote, revision.strip_prefix(remote)?.strip_prefix('/')?)));
        let what = match branch {
            Some((remote, branch)) => {
                let branch = branch.split(['~', '^']).next().unwrap_or(branch);
                format!(
                    "{} {}",
                    quote(remote),
                    quote(&format!("+refs/heads/{branch}:refs/remotes/{remote}/{branch}"))
                )
            }
            None => format!("--tags {}", quote(&first)),
        };
        let deepen = if self.is_shallow()? { "--unshallow " } else { "" };
        bail!(
            "this clone has no commit named `{revision}`; to fetch it, run: git fetch {deepen}{what}"
        )
    }

    /// Git only warns of a name with two meanings, and prefers a tag: one named `origin/main` would
    /// replace the base.
    fn require_unambiguous(&self, revision: &str) -> Result<()> {
        let mut command = self.command();
        command.args([
            "-c",
            "core.warnAmbiguousRefs=true",
            "rev-parse",
            "--verify",
            "--end-of-options",
            revision,
        ]);
        command.env("LC_ALL", "C");
        let warnings = Self::output(command, &[])?.stderr;
        let ambiguous = |line: &str| {
            Some(line.split_once("refname '")?.1.strip_suffix("' is ambiguous.")?.to_string())
        };
        let Some(name) = String::from_utf8_lossy(&warnings).lines().find_map(ambiguous) else {
            return Ok(());
        };
        let refs = self.text(["for-each-ref", "--format=%(refname)"])?;
        let meanings: Vec<_> =
            refs.lines().filter(|full| full.ends_with(&format!("/{name}"))).collect();
        bail!(
            "`{name}` is ambiguous; give a full commit id or a full name: {}",
            meanings.join(" or ")
        )
    }
}

/// Whether the text is a whole SHA-1 or SHA-256 id.
fn is_full_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|digit| digit.is_ascii_hexdigit())
}

/// `folder/path`, where the top of the repository is the empty folder.
pub fn below(folder: &str, path: &str) -> String {
    if folder.is_empty() { path.to_string() } else { format!("{folder}/{path}") }
}

/// Joins two paths within a repository and resolves `.` and `..`. It is `None` if the result is
/// outside.
pub fn join(folder: &str, path: &str) -> Option<String> {
    if Path::new(path).has_root() {
        return None;
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split(std::path::is_separator)) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
