//! The gate's view of a git repository.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use conformance_gate::error::Cause;
use conformance_gate::history::{Commit, History, LedgerError};
use conformance_gate::ledger::{APPROVALS_PATH, Ledger};
use conformance_gate::record::{MAX_FILE_BYTES, RecordFile};
use conformance_gate::signers;
use conformance_manifest::Kind;

use crate::git::{Git, NotFetched, below};
use crate::snapshots::Snapshots;
use crate::workspace::{Workspace, snapshot_folder};

/// The repository that holds a workspace.
pub struct GitHistory<'a> {
    pub git: Git,
    workspace: &'a Workspace,
    head: String,
}

/// A path that a commit has otherwise than its first parent.
struct ChangedPath {
    path: String,
    /// Whether it is or was a symbolic link or a submodule, either of which can lead to snapshots.
    leads_elsewhere: bool,
    /// The new contents, if it is now a plain file.
    blob: Option<String>,
}

impl<'a> GitHistory<'a> {
    /// Gives none only if the workspace is in no repository, or in one with no commit yet.
    ///
    /// Any other failure is an error, since without a base no ceremony would be judged.
    pub fn open(workspace: &'a Workspace) -> Result<Option<Self>> {
        let git = match Git::containing(workspace.root()) {
            Err(_) if !is_below_repository(workspace.root()) => return Ok(None),
            git => git?,
        };
        if let Some(head) = git.find_commit("HEAD") {
            return Ok(Some(Self { head: head.id().into(), git, workspace }));
        }
        let is_on_a_branch = git.text(["symbolic-ref", "--quiet", "HEAD"]).is_ok();
        let names_an_object = git.text(["rev-parse", "--verify", "--quiet", "HEAD"]).is_ok();
        ensure!(
            is_on_a_branch && !names_an_object,
            "git cannot read the commit at HEAD; `git fsck` says what is wrong"
        );
        Ok(None)
    }

    /// The commits that `rev-list` gives for `range`, oldest first, each with what it changed.
    fn commits(&self, range: &[&str]) -> Result<Vec<(Commit, Vec<ChangedPath>)>> {
        let list =
            ["rev-list", "--topo-order", "--reverse", "--parents", "--header", "--encoding=UTF-8"];
        let listing = self.git.text([&list, range, &["--"]].concat())?;
        let commits: Vec<_> = listing.split('\0').filter_map(parse_commit).collect();

        // A line of two ids has git compare a commit with just that parent.
        let pair = |it: &Commit| match it.parents.first() {
            Some(parent) => format!("{} {parent}\n", it.id),
            None => format!("{}\n", it.id),
        };
        let pairs: String = commits.iter().map(pair).collect();
        let diff = [
            "diff-tree",
            "--stdin",
            "-r",
            "-z",
            "--raw",
            "--root",
            "--no-renames",
            "--ignore-submodules=none",
        ];
        let diff = self.git.run(diff, pairs.as_bytes())?;
        let mut changes = parse_changes(&String::from_utf8_lossy(&diff))?;
        let with_changes = |commit: Commit| {
            let changed = changes.remove(&commit.id).unwrap_or_default();
            (commit, changed)
        };
        Ok(commits.into_iter().map(with_changes).collect())
    }

    /// The names of the files that hold records, with those that today's are links to.
    fn record_names(&self) -> BTreeSet<String> {
        let folders = self.workspace.members().into_iter().map(snapshot_folder);
        let snapshots =
            folders.flat_map(|folder| Kind::ALL.map(|kind| folder.join(kind.file_name())));
        let paths = snapshots
            .chain([APPROVALS_PATH, signers::PATH].map(|path| self.workspace.root().join(path)));
        let both_ends = paths.flat_map(|path| [fs::canonicalize(&path).ok(), Some(path)]).flatten();
        both_ends.map(|path| file_name(&path.to_string_lossy())).collect()
    }

    fn read_ledger(&self, commit: &str) -> Result<Ledger> {
        let tree = self.git.tree_of(
            self.git.find_commit(commit).context("git lacks the commit")?,
            &format!("{commit:.12}"),
        );
        let snapshots = Snapshots::in_committed_workspace(&tree, self.workspace)?;
        let mut ledger = Ledger::default();
        for root in &snapshots.roots {
            let approvals = below(root, APPROVALS_PATH);
            let bytes = tree.read_at_most(&approvals, MAX_FILE_BYTES)?.unwrap_or_default();
            ledger.add_file(&RecordFile::parse(tree.name(&approvals).into(), &bytes, None)?);
            ledger.add_signers(
                &tree
                    .read_at_most(&below(root, signers::PATH), signers::MAX_BYTES)?
                    .unwrap_or_default(),
            );
        }
        for (kind, file) in snapshots.files {
            ledger.add_file(&RecordFile::parse(file.name.into(), &file.bytes, Some(kind))?);
        }
        Ok(ledger)
    }
}

impl History for GitHistory<'_> {
    fn head(&self) -> &str {
        &self.head
    }

    fn is_shallow(&self) -> Result<bool, Cause> {
        Ok(self.git.is_shallow()?)
    }

    fn remote_branch(&self, remote: &str, branch: &str) -> Result<Option<String>, Cause> {
        // Unlike `rev-parse`, this takes no tag or branch that only has the same name.
        let reference = format!("refs/remotes/{remote}/{branch}");
        Ok(self.git.text(["show-ref", "--verify", "--hash", &reference]).ok())
    }

    fn merge_base(&self, commit: &str) -> Result<Option<String>, Cause> {
        let mut command = self.git.command();
        command.args(["merge-base", commit, &self.head]);
        let output = Git::output(command, &[])?;
        match output.status.code() {
            Some(0) => Ok(Some(String::from_utf8(output.stdout)?.trim().into())),
            Some(1) => Ok(None),
            _ => Err(format!("git: {}", String::from_utf8_lossy(&output.stderr).trim()).into()),
        }
    }

    fn commits_since(&self, base: &str) -> Result<Vec<Commit>, Cause> {
        let mut names = self.record_names();
        names.insert(file_name("Cargo.toml"));
        let matters = |it: &ChangedPath| it.leads_elsewhere || names.contains(&file_name(&it.path));
        let judge = |(commit, changed): (Commit, Vec<ChangedPath>)| Commit {
            may_change_ledger: changed.iter().any(matters),
            ..commit
        };
        Ok(self.commits(&[&self.head, &format!("^{base}")])?.into_iter().map(judge).collect())
    }

    fn ledger(&self, commit: &str) -> Result<Ledger, LedgerError> {
        self.read_ledger(commit).map_err(|error| match error.is::<NotFetched>() {
            true => LedgerError::NotFetched(error.into()),
            false => LedgerError::Broken(error.into()),
        })
    }

    fn visit_records(&self, commit: &str, visit: &mut dyn FnMut(&[u8])) -> Result<(), Cause> {
        let names = self.record_names();
        let changed = self.commits(&[commit])?.into_iter().flat_map(|(_, changed)| changed);
        let records = changed.filter(|it| names.contains(&file_name(&it.path)));
        let (mut visited, blobs) = (BTreeSet::new(), records.filter_map(|record| record.blob));
        for blob in blobs.filter(|blob| visited.insert(blob.clone())) {
            visit(&self.git.blob(&blob, MAX_FILE_BYTES)?);
        }
        Ok(())
    }
}

/// The last part of a path, in lower case, as a file system that ignores case would find it.
fn file_name(path: &str) -> String {
    path.rsplit(std::path::is_separator).next().unwrap_or(path).to_lowercase()
}

/// Whether git would look for a repository above this folder and find a `.git`.
fn is_below_repository(folder: &Path) -> bool {
    let ceilings: Vec<_> =
        env::var_os("GIT_CEILING_DIRECTORIES").iter().flat_map(env::split_paths).collect();
    let mut searched =
        folder.ancestors().take_while(|folder| !ceilings.iter().any(|ceiling| ceiling == folder));
    env::var_os("GIT_DIR").is_some()
        || searched.any(|folder| folder.join(".git").symlink_metadata().is_ok())
}

/// Reads one record of `rev-list --parents --header`: a line of ids, the headers, a blank line and
/// the message.
fn parse_commit(record: &str) -> Option<Commit> {
    let (ids, rest) = record.split_once('\n')?;
    let mut ids = ids.split_whitespace().map(String::from);
    let message = rest.split_once("\n\n").map_or("", |(_, message)| message).into();
    Some(Commit { id: ids.next()?, parents: ids.collect(), message, may_change_ledger: true })
}

/// Reads `diff-tree --stdin --raw -z`: a commit's id, then `:MODE MODE BLOB BLOB STATUS` and a path
/// for each change.
fn parse_changes(diff: &str) -> Result<HashMap<String, Vec<ChangedPath>>> {
    let (mut changes, mut commit) = (HashMap::<_, Vec<_>>::new(), "");
    let mut fields = diff.split_terminator('\0');
    while let Some(field) = fields.next() {
        let Some(change) = field.strip_prefix(':') else {
            commit = field;
            continue;
        };
        let [old_mode, new_mode, _, blob, _] = change.split(' ').collect::<Vec<_>>()[..] else {
            bail!("git described a change as `{change}`, which this release cannot read");
        };
        changes.entry(commit.to_string()).or_default().push(ChangedPath {
            path: fields.next().context("git's list of changes is cut short")?.into(),
            leads_elsewhere: [old_mode, new_mode]
                .iter()
                .any(|mode| ["120000", "160000"].contains(mode)),
            blob: new_mode.starts_with("100").then(|| blob.into()),
        });
    }
    Ok(changes)
}
