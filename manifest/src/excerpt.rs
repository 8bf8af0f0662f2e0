//! Answering lookups from some of a manifest's entries and their positions.

use alloc::vec::Vec;

use crate::{Counts, Entry, Key, Layout, Manifest, Query};

/// What an excerpt knows about a key or a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Lookup<T> {
    /// It is in the manifest. For a query, these are all its matches.
    Present(T),
    /// It is not in the manifest.
    Absent,
    /// The excerpt does not say. This is not absence.
    Undisclosed,
}

/// Some entries of a manifest, with enough about the whole to tell where nothing else can be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    layout: Layout,
    counts: Counts,
    positions: Vec<u32>,
    entries: Vec<Entry>,
}

impl Excerpt {
    /// An excerpt of the manifest with this layout and these counts. Its answers are as true as
    /// these arguments are.
    pub fn new(
        layout: Layout,
        counts: Counts,
        entries: impl IntoIterator<Item = (u32, Entry)>,
    ) -> Self {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.sort_by_key(|(position, _)| *position);
        entries.dedup_by_key(|(position, _)| *position);
        let (positions, entries) = entries.into_iter().unzip();
        Self { layout, counts, positions, entries }
    }

    /// The layout of the whole manifest.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// The counts of the whole manifest.
    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// The entries in the excerpt, in the layout's order.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The position of each of [`entries`](Self::entries) in the whole manifest.
    pub fn positions(&self) -> &[u32] {
        &self.positions
    }

    /// Looks up one key.
    pub fn lookup(&self, key: &Key) -> Lookup<&Entry> {
        match self.query(&Query::Key(key.clone())) {
            Lookup::Present(entries) => Lookup::Present(entries[0]),
            Lookup::Absent => Lookup::Absent,
            Lookup::Undisclosed => Lookup::Undisclosed,
        }
    }

    /// Every match of a query. If the manifest could hold one more, the answer is `Undisclosed`.
    pub fn query(&self, query: &Query) -> Lookup<Vec<&Entry>> {
        let (known, may_be_more) = self.known(query);
        if may_be_more {
            return Lookup::Undisclosed;
        }
        let matches: Vec<_> = known.collect();
        if matches.is_empty() { Lookup::Absent } else { Lookup::Present(matches) }
    }

    /// The matches that are in the excerpt, and whether the manifest could hold more.
    pub fn known<'a>(&'a self, query: &Query) -> (impl Iterator<Item = &'a Entry> + use<'a>, bool) {
        let index = |position| self.positions.partition_point(|&known| u64::from(known) < position);
        let (mut runs, mut may_be_more) = (Vec::new(), false);
        for section in
            self.layout.sections(&self.counts).into_iter().filter(|section| query.reaches(section))
        {
            let known = index(section.positions.start)..index(section.positions.end);
            let (positions, entries) = (&self.positions[known.clone()], &self.entries[known]);
            let found = query.matches_in(entries);
            // Every match lies between the nearest known entries that do not match, or the
            // section's ends.
            let first = positions[..found.start]
                .last()
                .map_or(section.positions.start, |&at| u64::from(at) + 1);
            let end = positions.get(found.end).map_or(section.positions.end, |&at| u64::from(at));
            may_be_more |= end - first != found.len() as u64 && !query.is_settled_by(&found);
            runs.push(&entries[found]);
        }
        (runs.into_iter().flatten(), may_be_more)
    }
}

/// The whole manifest, which leaves nothing undisclosed.
impl From<Manifest> for Excerpt {
    fn from(manifest: Manifest) -> Self {
        let (layout, counts) = (manifest.scheme().layout, manifest.counts());
        let entries = manifest.into_entries();
        Self { layout, counts, positions: (0..entries.len() as u32).collect(), entries }
    }
}
