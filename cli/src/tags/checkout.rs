//! The gate runs the work tree and the proof reads the tag, so the two must be the same.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use conformance_gate::release::ReleaseFile;

use super::Tag;
use crate::files::is_draft;
use crate::git::Git;
use crate::output::quote;
use crate::workspace::Workspace;

const MOST_NAMED: usize = 10;

/// Refuses a work tree that is not exactly the tag's commit.
///
/// What attaching itself leaves behind does not count while it is untracked: cargo's build folder
/// and lock file, the `assets`, other `.proof` files, a `conformance.manifest`, and the draft of a
/// write that was interrupted.
pub fn require_checkout(
    git: &Git,
    tag: &Tag,
    workspace: &Workspace,
    assets: &[&Path],
) -> Result<()> {
    let head = git.commit("HEAD")?;
    ensure!(
        head == tag.commit,
        "the checkout is at commit {head}, but the tag {} names {}; run: git switch --detach {}",
        tag.name,
        tag.commit,
        quote(&tag.name.reference())
    );

    let top = git.text(["rev-parse", "--show-toplevel"])?;
    let lock = workspace.root().join("Cargo.lock");
    let products = [workspace.metadata.target_directory.as_std_path(), &lock];
    let products: Vec<_> =
        products.iter().chain(assets).filter_map(|path| path.canonicalize().ok()).collect();
    let top = Path::new(&top).canonicalize().with_context(|| format!("cannot find {top}"))?;
    let is_product = |path: &str| {
        path.ends_with(".proof")
            || Path::new(path).ends_with(ReleaseFile::MANIFEST_NAME)
            || is_draft(Path::new(path))
            || products.iter().any(|product| top.join(path).starts_with(product))
    };

    let status = [
        "status",
        "--porcelain",
        "-z",
        "--no-renames",
        "--untracked-files=all",
        "--ignore-submodules=none",
    ];
    let status = git.text(["--no-optional-locks"].iter().chain(&status))?;
    let records = status.split('\0').filter_map(|record| record.split_at_checked(3));
    let dirty = records.filter(|(state, path)| *state != "?? " || !is_product(path));
    let dirty: Vec<_> =
        dirty.map(|(state, path)| format!("{state}{path}")).take(MOST_NAMED).collect();
    ensure!(
        dirty.is_empty(),
        "the checkout is dirty, so the gate would not run the code of {}; stash, remove or ignore what \
         `git status` lists:\n{}",
        tag.name,
        dirty.join("\n")
    );

    // `git status` does not look at a file marked assume-unchanged or skip-worktree.
    let index = Git::containing(&top)?.text(["ls-files", "-v", "-z"])?;
    let mut files = index.split('\0').filter_map(|record| record.split_once(' '));
    if let Some((_, path)) = files.find(|(mark, path)| *mark != "H" && top.join(path).exists()) {
        let undo = |flag: &str| {
            format!("git update-index --no-{flag} -- {}", quote(&top.join(path).to_string_lossy()))
        };
        bail!(
            "git is told to overlook edits to {path}; run:\n{}\n{}",
            undo("assume-unchanged"),
            undo("skip-worktree")
        );
    }
    Ok(())
}
