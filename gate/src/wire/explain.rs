//! Says what broke, in terms of fields.

use std::collections::BTreeSet;

use super::coverage::{ChangedRange, Coverage};
use super::meaning::value::parts;
use super::meaning::{Move, Vocabulary};
use super::{Meaning, Replay, Vector, VectorFile};
use crate::finding::{ByteDiff, text_diff};
use crate::record::StoredBytes;

/// How many lines of one kind a report has at most.
const MAX_LINES: usize = 3;

/// How many characters of a value a report shows.
const MAX_SHOWN: usize = 100;

/// A vector that no longer holds.
pub struct Break<'a> {
    pub vector: &'a Vector,
    /// What reads differently, if it still decodes and something does.
    pub moved: Option<Move>,
}

impl Replay {
    /// A path in backticks. It starts with a variant, or else with the type.
    pub(super) fn place(&self, path: &str) -> String {
        match path.strip_prefix('.').filter(|rest| rest.starts_with(char::is_uppercase)) {
            Some(from_variant) => format!("`{from_variant}`"),
            None => format!("`{}{path}`", self.type_name),
        }
    }

    /// The bytes of today's sample with the title of `vector`.
    fn namesake(&self, vector: &Vector) -> Option<&[u8]> {
        Some(&self.candidates.iter().find(|sample| sample.title == vector.title())?.bytes)
    }
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(MAX_SHOWN) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.into(),
    }
}

/// The lines of a report on some `breaks`, of which there is at least one.
pub fn explain(replay: &Replay, recorded: &VectorFile, breaks: &[Break<'_>]) -> Vec<String> {
    // A short vector is the easiest to read, but one of zeros shows little.
    let mut breaks: Vec<_> = breaks.iter().collect();
    breaks.sort_by_key(|broken| {
        (broken.vector.meaning.value.contains(":0"), broken.vector.bytes.len())
    });
    let before: Vec<_> = recorded.vectors.values().map(|vector| &vector.meaning).collect();
    let samples = replay.candidates.iter().filter_map(|sample| replay.reading(&sample.bytes));
    let today: Vec<_> = samples.map(|reading| &reading.meaning).collect();

    let mut lines = changed_values(replay, &breaks, &today);
    if !today.is_empty() {
        lines.extend(changed_shape(replay, &before, &today));
        lines.extend(breaks.iter().find_map(|broken| changed_order(replay, broken.vector)));
    }
    let errors: Vec<_> = breaks
        .iter()
        .filter_map(|it| replay.readings.get(&it.vector.bytes)?.as_ref().err())
        .collect();
    lines.push(match errors.first().map(|error| shortened(error)) {
        None => "the old bytes still decode".into(),
        Some(error) if errors.len() == breaks.len() => {
            format!("the old bytes no longer decode: {error}")
        }
        Some(error) => {
            format!("the old bytes of {} of them no longer decode: {error}", errors.len())
        }
    });
    lines.extend(breaks.iter().find_map(|broken| rewriting(replay, broken.vector)).unwrap_or_else(
        || {
            let example = breaks[0].vector;
            let Meaning { value, debug } = &example.meaning;
            let shown = [debug, value].into_iter().find(|view| !view.is_empty()).cloned();
            vec![format!(
                "for example: {}",
                shortened(&shown.unwrap_or_else(|| hex::encode(&example.bytes)))
            )]
        },
    ));
    lines
}

fn coverage<'a>(meanings: &[&'a Meaning]) -> Coverage<'a> {
    Coverage::of(meanings.iter().map(|meaning| &*meaning.value))
}

/// A line for each field that reads differently, or that held a value which the type no longer has.
fn changed_values(replay: &Replay, breaks: &[&Break<'_>], today: &[&Meaning]) -> Vec<String> {
    let (mut fields, mut lines) = (BTreeSet::new(), Vec::new());
    let mut note = |path: &str, was: &str, outcome: &str| {
        if fields.insert(path.replace(|c: char| c.is_ascii_digit(), "")) {
            lines.push(format!(
                "{} was written as {} and {outcome}",
                replay.place(path),
                shortened(was)
            ));
        }
    };
    let moves: Vec<_> = breaks.iter().filter_map(|broken| broken.moved.as_ref()).collect();
    let has_plain_move = moves.iter().any(|moved| moved.is_one_field);
    for Move { path, was, now, .. } in
        moves.into_iter().filter(|moved| moved.is_one_field || !has_plain_move)
    {
        note(path, was, &format!("now reads as {}", shortened(now)));
    }
    let covered = coverage(today);
    let undecodable = breaks
        .iter()
        .filter(|broken| !today.is_empty() && replay.reading(&broken.vector.bytes).is_none());
    for leaf in undecodable.filter_map(|broken| covered.first_beyond(&broken.vector.meaning.value))
    {
        let was = leaf.length.map_or(leaf.text.into(), |length| format!("a list of {length}"));
        note(&leaf.path, &was, "no longer decodes");
    }
    lines.truncate(MAX_LINES);
    lines
}

/// The fields and variants that came or went, and the numbers whose range changed.
fn changed_shape(replay: &Replay, before: &[&Meaning], today: &[&Meaning]) -> Vec<String> {
    let [old, new] = [before, today].map(|meanings| Vocabulary::of(meanings.iter().copied()).names);
    let gone = old.missing_from(&new).map(|path| replay.place(&path) + " is gone");
    let added = new.missing_from(&old).map(|path| replay.place(&path) + " is new");
    let (old, new) = (coverage(before), coverage(today));
    let ranges = old.changed_ranges(&new).map(|ChangedRange { path, old, new }| {
        format!(
            "{} ran from {} to {}, and now runs from {} to {}",
            replay.place(&path),
            old[0],
            old[1],
            new[0],
            new[1]
        )
    });
    gone.take(MAX_LINES).chain(added.take(MAX_LINES)).chain(ranges.take(MAX_LINES)).collect()
}

/// Two fields of a vector that today's sample has in the other order.
fn changed_order(replay: &Replay, vector: &Vector) -> Option<String> {
    let (old, new) = (
        parts(&vector.meaning.value),
        parts(&replay.reading(replay.namesake(vector)?)?.meaning.value),
    );
    let (was, now) = old.iter().zip(&new).find(|(was, now)| was.path != now.path)?;
    let are_both_kept = new.iter().any(|leaf| leaf.path == was.path)
        && old.iter().any(|leaf| leaf.path == now.path);
    are_both_kept.then(|| {
        format!("{} now comes before {}", replay.place(&now.path), replay.place(&was.path))
    })
}

/// How a vector's value is written today, if that is otherwise: encoded again, or as the sample
/// with its title.
fn rewriting(replay: &Replay, vector: &Vector) -> Option<Vec<String>> {
    let title = vector.title();
    let (heading, today) = match replay.reading(&vector.bytes).map(|reading| &reading.rewritten) {
        Some(Ok(bytes)) => (
            format!("\"{title}\", as recorded and once it is decoded and encoded again:"),
            &bytes[..],
        ),
        Some(Err(error)) => {
            return Some(vec![format!("\"{title}\" no longer encodes: {}", shortened(error))]);
        }
        None => (
            format!("\"{title}\", as recorded and as today's sample has it:"),
            replay.namesake(vector)?,
        ),
    };
    if today == vector.bytes {
        return None;
    }
    let mut lines = vec![heading];
    match (str::from_utf8(&vector.bytes), str::from_utf8(today)) {
        (Ok(old), Ok(new)) if vector.is_text => lines.extend(text_diff(old, new)),
        _ => lines.extend(
            ByteDiff::new(&StoredBytes::of(&vector.bytes), today)
                .to_string()
                .lines()
                .map(String::from),
        ),
    }
    Some(lines)
}
