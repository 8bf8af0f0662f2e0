//! Comparing two manifests, whatever their schemes.

use alloc::vec::Vec;

#[cfg(feature = "serde")]
use serde::Serialize;

use crate::{Entry, Key, Kind, Manifest, Tier};

/// For each entry of `old`, the position in `new` of the entry with the same key.
pub fn counterparts<'a>(
    old: &'a Manifest,
    new: &'a Manifest,
) -> impl Iterator<Item = Option<u32>> + 'a {
    // Within one kind the layouts agree on order, so one cursor for each kind makes this a merge.
    let mut cursors = Kind::ALL
        .map(|kind| {
            (0..)
                .zip(new.entries())
                .filter(move |(_, entry): &(u32, &Entry)| entry.key.kind() == kind)
        })
        .map(Iterator::peekable);
    old.entries().iter().map(move |Entry { key, .. }| {
        let cursor = &mut cursors[key.kind() as usize];
        while cursor.next_if(|(_, entry)| entry.key < *key).is_some() {}
        cursor.next_if(|(_, entry)| entry.key == *key).map(|(position, _)| position)
    })
}

/// Each entry of `old` beside the entry of `new` with the same key.
fn pairs<'a>(
    old: &'a Manifest,
    new: &'a Manifest,
) -> impl Iterator<Item = (&'a Entry, Option<&'a Entry>)> {
    old.entries()
        .iter()
        .zip(counterparts(old, new).map(|position| position.map(|at| &new.entries()[at as usize])))
}

fn breaks(old: &Entry, new: Option<&Entry>) -> bool {
    old.tier.is_enforced() && !new.is_some_and(|new| new.keeps(old))
}

/// The positions in `old`, ascending, of the enforced entries that `new` removed, changed or
/// demoted.
pub fn broken(old: &Manifest, new: &Manifest) -> Vec<u32> {
    (0..)
        .zip(pairs(old, new))
        .filter(|(_, (old, new))| breaks(old, *new))
        .map(|(position, _)| position)
        .collect()
}

/// Every difference between two manifests, by key.
pub fn changes<'a>(old: &'a Manifest, new: &'a Manifest) -> Vec<Change<'a>> {
    let added = pairs(new, old).filter(|(_, old)| old.is_none()).map(|(new, _)| (None, Some(new)));
    let all = pairs(old, new).map(|(old, new)| (Some(old), new)).chain(added);
    let mut changes: Vec<_> = all.filter_map(|(old, new)| Change::between(old, new)).collect();
    changes.sort_by_key(Change::key);
    changes
}

/// What happened to a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum ChangeKind {
    /// It is new.
    Added,
    /// It is gone.
    Removed,
    /// Its fingerprint moved, and perhaps its tier.
    Changed,
    /// Only its tier moved, up.
    Promoted,
    /// Only its tier moved, down.
    Demoted,
}

impl ChangeKind {
    /// The name in lower case.
    pub const fn name(self) -> &'static str {
        ["added", "removed", "changed", "promoted", "demoted"][self as usize]
    }
}

/// A difference at one key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change<'a> {
    key: &'a Key,
    /// The earlier entry, unless the key was added.
    pub old: Option<&'a Entry>,
    /// The later entry, unless the key was removed.
    pub new: Option<&'a Entry>,
}

impl<'a> Change<'a> {
    /// The difference between two states of one key, if there is any.
    pub fn between(old: Option<&'a Entry>, new: Option<&'a Entry>) -> Option<Self> {
        old.or(new).filter(|_| old != new).map(|entry| Self { key: &entry.key, old, new })
    }

    /// The key.
    pub fn key(&self) -> &'a Key {
        self.key
    }

    /// What happened.
    pub fn kind(&self) -> ChangeKind {
        match (self.old, self.new) {
            (None, _) => ChangeKind::Added,
            (_, None) => ChangeKind::Removed,
            (Some(old), Some(new)) if old.fingerprint != new.fingerprint => ChangeKind::Changed,
            (Some(old), Some(new)) if old.tier < new.tier => ChangeKind::Promoted,
            _ => ChangeKind::Demoted,
        }
    }

    /// The tier whose promise the change does not keep. An addition or a promotion has none.
    pub fn tier(&self) -> Option<Tier> {
        self.old.filter(|old| !self.new.is_some_and(|new| new.keeps(old))).map(|old| old.tier)
    }

    /// Whether a stability proof lists this key as broken.
    pub fn is_break(&self) -> bool {
        self.old.is_some_and(|old| breaks(old, self.new))
    }
}
