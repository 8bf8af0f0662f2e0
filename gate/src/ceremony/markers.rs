//! The delta ceremony: each commit that changes a delta entry says so in its message.
//!
//! A commit that did not can no longer be rewritten once it has landed. A later marked commit then
//! makes up for it, by adding the entry's [`Confirmation`].

use std::collections::{BTreeMap, BTreeSet};

use conformance_manifest::{Key, Tier};

use crate::error::GateError;
use crate::history::{Commit, History, Timeline};
use crate::ledger::Ledger;
use crate::record::{Confirmation, State, approval, ceremony};

/// What the commit that makes a delta change carries in its message.
pub const DELTA_MARKER: &str = "[conformance:delta]";

/// A key that takes the delta ceremony to get from `old` to its state in the work tree.
pub(super) struct DeltaChange {
    pub key: Key,
    pub old: State,
}

/// Why a delta change is not yet marked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Unmarked {
    /// The change, or its confirmation, is only in the work tree.
    Uncommitted,
    /// This commit made it, without the marker.
    Commit(String),
    /// No commit since the base made it, as when a merge brings back an older state.
    NoCommit,
}

/// What one revision records about one key.
struct KeyAtRevision {
    state: Option<State>,
    /// Those that confirm exactly this state.
    confirmations: BTreeSet<Confirmation>,
}

impl KeyAtRevision {
    fn in_ledger(ledger: &Ledger, key: &Key) -> Self {
        let state = ledger.state(key).cloned();
        let mark = approval(key, state.as_ref());
        let confirmations =
            ledger.confirmations.iter().filter(|it| it.mark == mark).cloned().collect();
        Self { state, confirmations }
    }
}

/// How a key stands after a commit and all before it.
#[derive(Clone)]
struct Standing<'a> {
    /// What the commit records, or if it cannot be read, what the latest readable commits before it
    /// do.
    recorded: Vec<&'a KeyAtRevision>,
    /// Whether that state is the old one or comes from a marked commit.
    is_accounted_for: bool,
    /// The commits that changed the key without the marker.
    unmarked: BTreeSet<&'a str>,
    /// Those of them that a marked commit has since confirmed.
    confirmed: BTreeSet<&'a str>,
    /// Whether an unreadable commit has a marker, which the next readable commit inherits along
    /// with its changes.
    has_pending_marker: bool,
}

/// For each change, what it lacks, if anything.
pub(super) fn find_unmarked(
    history: &dyn History,
    base: &str,
    changes: &[DeltaChange],
    work_tree: &Ledger,
) -> Result<Vec<Option<Unmarked>>, GateError> {
    if changes.is_empty() {
        return Ok(Vec::new());
    }
    let recorded_in = |ledger: &Ledger| {
        changes.iter().map(|it| KeyAtRevision::in_ledger(ledger, &it.key)).collect()
    };
    let timeline: Timeline<Vec<KeyAtRevision>> =
        Timeline::read(history, base, "which commits made a delta change", recorded_in)?;
    let judge = |(index, change): (usize, &DeltaChange)| {
        let recorded_at = |commit: &str| Some(&timeline.at(commit)?[index]);
        let head = standing_at(history.head(), &timeline.commits, &change.old, recorded_at);
        verdict(&head, &KeyAtRevision::in_ledger(work_tree, &change.key))
    };
    Ok(changes.iter().enumerate().map(judge).collect())
}

fn is_delta_change(old: Option<&State>, new: Option<&State>) -> bool {
    ceremony(old, new) >= Some(Tier::Delta)
}

/// Follows one key through the commits, oldest first.
fn standing_at<'a>(
    head: &str,
    commits: &'a [Commit],
    old: &State,
    recorded_at: impl Fn(&str) -> Option<&'a KeyAtRevision>,
) -> Standing<'a> {
    let is_old = |recorded: &KeyAtRevision| !is_delta_change(Some(old), recorded.state.as_ref());
    let before_range = |commit: &str| Standing {
        recorded: recorded_at(commit).into_iter().collect(),
        is_accounted_for: recorded_at(commit).is_some_and(is_old),
        unmarked: BTreeSet::new(),
        confirmed: BTreeSet::new(),
        has_pending_marker: false,
    };
    let mut standings: BTreeMap<&str, Standing<'a>> = BTreeMap::new();
    for commit in commits {
        let standing_of =
            |id: &String| standings.get(id.as_str()).cloned().unwrap_or_else(|| before_range(id));
        let parents: Vec<_> = commit.parents.iter().map(standing_of).collect();
        let mut standing = after_commit(commit, recorded_at(&commit.id), &parents);
        standing.is_accounted_for |= recorded_at(&commit.id).is_some_and(is_old);
        standings.insert(&commit.id, standing);
    }
    standings.remove(head).unwrap_or_else(|| before_range(head))
}

/// How a key stands after one more commit, which records `now` if it can be read.
fn after_commit<'a>(
    commit: &'a Commit,
    now: Option<&'a KeyAtRevision>,
    parents: &[Standing<'a>],
) -> Standing<'a> {
    let is_marked =
        commit.message.contains(DELTA_MARKER) || parents.iter().any(|it| it.has_pending_marker);
    let mut before: Vec<&KeyAtRevision> =
        parents.iter().flat_map(|parent| parent.recorded.iter().copied()).collect();
    before.dedup_by_key(|recorded| &recorded.state);
    let mut standing = Standing {
        recorded: now.map_or_else(|| before.clone(), |now| vec![now]),
        is_accounted_for: parents.iter().any(|parent| parent.is_accounted_for),
        unmarked: parents.iter().flat_map(|parent| &parent.unmarked).copied().collect(),
        confirmed: parents.iter().flat_map(|parent| &parent.confirmed).copied().collect(),
        has_pending_marker: now.is_none() && is_marked,
    };
    let Some(now) = now else { return standing };

    let step = |old: &KeyAtRevision| ceremony(old.state.as_ref(), now.state.as_ref());
    let highest_step = before.iter().filter_map(|old| step(old)).max();
    let is_one_side_of_merge = before.iter().any(|old| old.state == now.state);
    if highest_step >= Some(Tier::Delta) {
        let has_this_state =
            |parent: &&Standing<'_>| parent.recorded.iter().any(|old| old.state == now.state);
        standing.is_accounted_for =
            is_marked || parents.iter().filter(has_this_state).any(|it| it.is_accounted_for);
        // A step down from epsilon has a signature in place of the marker.
        if !is_marked && !is_one_side_of_merge && highest_step == Some(Tier::Delta) {
            standing.unmarked.insert(&commit.id);
        }
    }
    let is_new =
        |confirmation| before.first().is_none_or(|old| !old.confirmations.contains(confirmation));
    if is_marked && now.confirmations.iter().any(is_new) {
        standing.is_accounted_for = true;
        standing.confirmed = standing.unmarked.clone();
    }
    standing
}

fn verdict(head: &Standing<'_>, work_tree: &KeyAtRevision) -> Option<Unmarked> {
    let committed =
        |test: &dyn Fn(&KeyAtRevision) -> bool| head.recorded.iter().any(|recorded| test(recorded));
    let has_new_change =
        !committed(&|it| !is_delta_change(it.state.as_ref(), work_tree.state.as_ref()));
    let has_new_confirmation =
        !committed(&|it| work_tree.confirmations.is_subset(&it.confirmations));
    let lack = match head.unmarked.difference(&head.confirmed).next() {
        Some(commit) => Some(Unmarked::Commit(commit.to_string())),
        None => (!head.is_accounted_for && !has_new_change).then_some(Unmarked::NoCommit),
    };
    match lack {
        Some(_) if has_new_confirmation => Some(Unmarked::Uncommitted),
        None if has_new_change => Some(Unmarked::Uncommitted),
        lack => lack,
    }
}
