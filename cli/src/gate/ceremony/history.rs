//! Questions that only the commits can answer: which one made a change, and whether a signature was used before.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use anyhow::{Result, ensure};
use conformance_gate::record::{Signature, State, ceremony};
use conformance_manifest::{Key, Tier};

use super::Ledger;
use super::signers::{self, Signers};
use crate::git::{Git, Tree};
use crate::workspace::Workspace;

/// What the commit that makes a delta change carries in its message.
pub const DELTA_MARKER: &str = "[conformance:delta]";

/// Every file that can change a ledger, wherever its crate was at the time.
const PATHS: [&str; 3] =
    [":(top,glob)**/conformance/*.snap", ":(top,glob)**/conformance/approvals", ":(top,glob)**/Cargo.toml"];

/// The commits before and since a base.
pub struct History<'a> {
    base: &'a Tree,
}

struct Commit<'a> {
    id: &'a str,
    parents: Vec<&'a str>,
    marked: bool,
}

impl<'a> History<'a> {
    pub fn new(base: &'a Tree) -> Self {
        Self { base }
    }

    /// `git log` of some files, with the options that a user's configuration could otherwise change.
    fn log(&self, args: &[&str], paths: &[&str]) -> Result<String> {
        let git = ["--no-literal-pathspecs", "-c", "log.follow=false", "-c", "diff.relative=false"];
        let log = ["log", "--full-history", "--no-show-signature", "--no-textconv", "--encoding=UTF-8"];
        self.base.git().text([&git[..], &log, args, &["--"], paths].concat())
    }

    fn range(&self) -> String {
        format!("{}..HEAD", self.base.commit())
    }

    /// Each list of signers that a commit since the base has held.
    pub fn signers(&self) -> Result<Vec<Signers>> {
        let commits = self.log(&["--format=%H", &self.range()], &[signers::PATH])?;
        let read = |commit| Ledger::signers_in(&self.base.git().tree(commit)?);
        commits.lines().map(read).filter_map(Result::transpose).collect()
    }

    /// Whether the base's history has held this signature, as it has after a revert that took the line away.
    pub fn has_spent(&self, signature: &Signature) -> Result<bool> {
        let search = format!("-S{}", signature.amendment.message());
        Ok(!self.log(&["-1", "--root", "--format=%H", &search, self.base.commit().id()], &PATHS)?.is_empty())
    }

    /// For each of `keys` whose delta change lacks the marker, the reason.
    pub fn unmarked(&self, keys: &[&'a Key], now: &Ledger, today: &Workspace) -> Result<Vec<(&'a Key, String)>> {
        let log = self.log(&["--topo-order", "-z", "--format=%H %P%n%B", &self.range()], &PATHS)?;
        let commits: Vec<_> = log.split('\0').filter_map(Commit::parse).collect();
        let mut states = States { git: self.base.git(), today, keys, known: BTreeMap::new() };
        let mut unmarked = Vec::new();
        for (index, &key) in keys.iter().enumerate() {
            let reason = match is_delta_change(&states.at("HEAD", index)?, now.state(key)) {
                true => Some("the change is not committed yet".into()),
                false => self.blame(&commits, |commit| states.at(commit, index))?,
            };
            unmarked.extend(reason.map(|reason| (key, reason)));
        }
        Ok(unmarked)
    }

    /// Judges each commit that made a delta change, newest first, so that a marker on another commit covers none.
    fn blame(
        &self,
        commits: &[Commit<'_>],
        mut state_at: impl FnMut(&str) -> Result<Option<State>>,
    ) -> Result<Option<String>> {
        let (mut made_with_marker, mut merged_with_marker) = (false, false);
        for commit in commits {
            let state = state_at(commit.id)?;
            let before = commit.parents.iter().map(|parent| state_at(parent)).collect::<Result<Vec<_>>>()?;
            match before.iter().filter_map(|old| ceremony(old.as_ref(), state.as_ref())).max() {
                None | Some(Tier::Alpha | Tier::Beta | Tier::Gamma) => {}
                // A merge that only took one side is the maker if no commit on that side is.
                _ if before.contains(&state) => merged_with_marker |= commit.marked,
                _ if commit.marked => made_with_marker = true,
                // The step that brought the entry down to delta has a signature instead.
                Some(Tier::Epsilon) if made_with_marker => {}
                _ => return Ok(Some(format!("commit {:.12} made the change", commit.id))),
            }
        }
        if made_with_marker {
            return Ok(None);
        }
        let is_cut = commits.iter().any(|commit| commit.parents.is_empty()) && self.base.git().is_shallow()?;
        ensure!(!is_cut, "this shallow clone lacks the commit that made a delta change; run: git fetch --unshallow");
        Ok((!merged_with_marker).then(|| "no commit since the base carries it for this change".into()))
    }
}

fn is_delta_change(old: &Option<State>, new: Option<&State>) -> bool {
    ceremony(old.as_ref(), new) >= Some(Tier::Delta)
}

impl<'a> Commit<'a> {
    fn parse(record: &'a str) -> Option<Self> {
        let (ids, message) = record.split_once('\n')?;
        let mut ids = ids.split_whitespace();
        Some(Self { id: ids.next()?, parents: ids.collect(), marked: message.contains(DELTA_MARKER) })
    }
}

/// The states of some keys in each commit read so far.
struct States<'a> {
    git: &'a Git,
    today: &'a Workspace,
    keys: &'a [&'a Key],
    known: BTreeMap<String, Vec<Option<State>>>,
}

impl States<'_> {
    fn at(&mut self, commit: &str, index: usize) -> Result<Option<State>> {
        let states = match self.known.entry(commit.into()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                let ledger = Ledger::of_commit(&self.git.tree(commit)?, self.today)?;
                unknown.insert(self.keys.iter().map(|key| ledger.state(key).cloned()).collect())
            }
        };
        Ok(states[index].clone())
    }
}
