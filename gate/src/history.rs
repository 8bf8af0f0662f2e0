//! What the gate needs to know of a repository.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::error::{Cause, GateError};
use crate::ledger::Ledger;

/// A commit, as far as ceremonies care.
#[derive(Clone, Debug, Default)]
pub struct Commit {
    /// Its full id.
    pub id: String,
    /// Its parents' ids. Where a shallow clone ends, there are none.
    pub parents: Vec<String>,
    /// Its message.
    pub message: String,
    /// False if it certainly has the same [`Ledger`] as its first parent.
    pub may_change_ledger: bool,
}

/// Why a commit's ledger cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LedgerError {
    /// The commit itself is malformed. Nobody can mend it, so between the base and the head it is
    /// passed over.
    #[error(transparent)]
    Broken(Cause),
    /// This clone lacks a part of it, which could change the verdict.
    #[error(transparent)]
    NotFetched(Cause),
}

/// The commits of the repository that holds a workspace. A commit is named by its full id.
pub trait History {
    /// The commit that is checked out.
    fn head(&self) -> &str;

    /// Whether the clone lacks older commits.
    fn is_shallow(&self) -> Result<bool, Cause>;

    /// The commit that a remote's branch was at when it was last fetched.
    fn remote_branch(&self, remote: &str, branch: &str) -> Result<Option<String>, Cause>;

    /// The latest commit that both `commit` and the head descend from.
    fn merge_base(&self, commit: &str) -> Result<Option<String>, Cause>;

    /// The head and its ancestors, less `base` and its ancestors. Each comes after its parents.
    fn commits_since(&self, base: &str) -> Result<Vec<Commit>, Cause>;

    /// What the workspace records in a commit.
    fn ledger(&self, commit: &str) -> Result<Ledger, LedgerError>;

    /// Visits every version of a snapshot or approvals file in `commit` and its ancestors, wherever
    /// it was.
    fn visit_records(&self, commit: &str, visit: &mut dyn FnMut(&[u8])) -> Result<(), Cause>;
}

/// The commits since a base, each with one fact from its ledger.
pub(crate) struct Timeline<T> {
    /// Each comes after its parents, so the head is the last.
    pub commits: Vec<Commit>,
    /// Also for the parents that are outside the range. A commit that cannot be read has none.
    facts: BTreeMap<String, Option<Rc<T>>>,
}

impl<T> Timeline<T> {
    /// Reads only those commits that may differ from their first parent. `need` says what the
    /// commits are to show.
    pub fn read(
        history: &dyn History,
        base: &str,
        need: &'static str,
        fact_of: impl Fn(&Ledger) -> T,
    ) -> Result<Self, GateError> {
        let commits = history.commits_since(base)?;
        if commits.iter().any(|commit| commit.parents.is_empty()) && history.is_shallow()? {
            return Err(GateError::Shallow(need));
        }
        let read = |id: &str| match history.ledger(id) {
            Ok(ledger) => Ok(Some(Rc::new(fact_of(&ledger)))),
            Err(LedgerError::Broken(_)) => Ok(None),
            Err(LedgerError::NotFetched(cause)) => Err(cause),
        };
        let in_range: BTreeSet<_> = commits.iter().map(|commit| commit.id.as_str()).collect();
        let parents = commits.iter().flat_map(|commit| &commit.parents).map(String::as_str);
        let outside: BTreeSet<_> =
            parents.chain([history.head()]).filter(|id| !in_range.contains(id)).collect();
        let mut facts = BTreeMap::new();
        for id in outside {
            facts.insert(id.to_string(), read(id)?);
        }
        for commit in &commits {
            let unchanged = commit.parents.first().filter(|_| !commit.may_change_ledger);
            let fact = match unchanged.and_then(|parent| facts.get(parent)) {
                Some(fact) => fact.clone(),
                None => read(&commit.id)?,
            };
            facts.insert(commit.id.clone(), fact);
        }
        Ok(Self { commits, facts })
    }

    /// The fact of a commit in the range, of a parent of one, or of the head.
    pub fn at(&self, commit: &str) -> Option<&T> {
        self.facts.get(commit)?.as_deref()
    }
}
