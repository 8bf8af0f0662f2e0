//! What a set of vectors covers, so that a sample is recorded only if it adds to that.

use std::collections::{BTreeMap, BTreeSet};

use super::meaning::value::{Leaf, parts};

/// What some views hold at each sequence of names, for each kind of value.
pub struct Coverage<'a>(BTreeMap<(Vec<&'a str>, MeasureKind), Covered<'a>>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum MeasureKind {
    Array,
    Bool,
    String,
    Number,
    Nothing,
}

struct Covered<'a> {
    least: Magnitude<'a>,
    greatest: Magnitude<'a>,
    texts: BTreeSet<&'a str>,
}

/// A number, or the length of a string or an array.
#[derive(Clone, Copy)]
struct Magnitude<'a> {
    /// The second part tells apart the integers that one float stands for.
    size: (f64, i128),
    text: &'a str,
}

/// A field whose numbers have another range than they had.
pub struct ChangedRange<'a> {
    pub path: String,
    pub old: [&'a str; 2],
    pub new: [&'a str; 2],
}

impl<'a> Coverage<'a> {
    pub fn of(views: impl IntoIterator<Item = &'a str>) -> Self {
        let mut all = BTreeMap::new();
        for leaf in views.into_iter().flat_map(parts) {
            let (kind, measure) = measure(&leaf);
            let only_this = Covered { least: measure, greatest: measure, texts: BTreeSet::new() };
            let covered = all.entry((leaf.names, kind)).or_insert(only_this);
            covered.texts.insert(leaf.text);
            if measure.size < covered.least.size {
                covered.least = measure;
            } else if measure.size > covered.greatest.size {
                covered.greatest = measure;
            }
        }
        Self(all)
    }

    /// The first part of a view that lies outside the ranges that are covered.
    pub fn first_beyond(&self, view: &'a str) -> Option<Leaf<'a>> {
        parts(view).into_iter().find(|leaf| {
            let (kind, Magnitude { size, .. }) = measure(leaf);
            let covered = self.0.get(&(leaf.names.clone(), kind));
            covered.is_none_or(|covered| size < covered.least.size || size > covered.greatest.size)
        })
    }

    /// Whether some part of a view has a value that no view had there.
    pub fn lacks_a_value_of(&self, view: &'a str) -> bool {
        parts(view).into_iter().any(|leaf| {
            let kind = measure(&leaf).0;
            self.0.get(&(leaf.names, kind)).is_none_or(|covered| !covered.texts.contains(leaf.text))
        })
    }

    /// The numbers that have another range in `today`, as when their type has changed.
    pub fn changed_ranges(&self, today: &Self) -> impl Iterator<Item = ChangedRange<'a>> {
        let ends = |covered: &Covered<'a>| [covered.least.text, covered.greatest.text];
        self.0.iter().filter(|((_, kind), _)| *kind == MeasureKind::Number).filter_map(
            move |(place, covered)| {
                let (old, new) = (ends(covered), ends(today.0.get(place)?));
                let path = place.0.iter().flat_map(|name| [".", name]).collect();
                (old != new && old[0] != old[1] && new[0] != new[1]).then_some(ChangedRange {
                    path,
                    old,
                    new,
                })
            },
        )
    }
}

fn measure<'a>(leaf: &Leaf<'a>) -> (MeasureKind, Magnitude<'a>) {
    let count = |count: usize| (count as f64, 0);
    let (kind, size) = match (leaf.length, leaf.text) {
        (Some(length), _) => (MeasureKind::Array, count(length)),
        (_, "true" | "false") => (MeasureKind::Bool, count((leaf.text == "true").into())),
        (_, text) if text.starts_with('"') => (MeasureKind::String, count(text.len())),
        (_, text) => match text.parse() {
            Ok(float) => (MeasureKind::Number, (float, text.parse().unwrap_or(i128::MAX))),
            Err(_) => (MeasureKind::Nothing, count(0)),
        },
    };
    (kind, Magnitude { size, text: leaf.text })
}
