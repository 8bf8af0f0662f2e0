//! Compares two `Debug` texts of the same bytes.
//!
//! That text is no stable format. It shows type names, wrappers and fields that are not on the
//! wire, and anyone may rewrite it. So a difference counts only on good evidence: the same field
//! has another value of the same shape, or one variant has taken the place of another.

use std::collections::{BTreeMap, BTreeSet};

use super::tree::{DebugNode, parse};
use super::{Meaning, MeaningChange, Move};

/// A word of the text, and where it stands.
#[derive(Clone, Default)]
struct Word<'a> {
    /// The fields and indices that lead to it. A wrapper of one item adds nothing.
    path: String,
    /// The fields, types and variants that lead to it. Words with one context are alternatives to
    /// each other.
    context: String,
    /// The nearest field.
    field: &'a str,
    text: String,
}

#[derive(Default)]
struct Words<'a> {
    /// The names of types and variants at each path, from the outside in.
    tags: BTreeMap<String, Vec<Word<'a>>>,
    values: Vec<Word<'a>>,
}

/// How the path of a list's length ends.
const LENGTH: &str = ".len()";

impl<'a> Words<'a> {
    fn of(text: &'a str) -> Self {
        let mut words = Self::default();
        words.collect(&parse(text), Word::default());
        words
    }

    fn collect(&mut self, node: &DebugNode<'a>, mut place: Word<'a>) {
        let is_name = node.word.starts_with(char::is_uppercase) && !node.word.contains(['-', ' ']);
        if is_name || (node.bracket.is_some() && !node.word.is_empty()) {
            self.tags
                .entry(place.path.clone())
                .or_default()
                .push(Word { text: node.word.into(), ..place.clone() });
            place.context.extend(["/", node.word]);
        } else if node.bracket.is_none() {
            return self.values.push(Word { text: node.word.into(), ..place });
        }
        if node.bracket == Some(b'[') {
            let length = place.inside(LENGTH, LENGTH);
            self.values.push(Word { text: node.items.len().to_string(), ..length });
        }
        for (index, item) in node.items.iter().enumerate() {
            let inner = match (&item.key, node.bracket) {
                (key, _) if node.is_set() => {
                    key.iter().for_each(|key| {
                        self.collect(key, place.inside(&format!("[key {index}]"), "[key]"))
                    });
                    place.inside(&format!("[item {index}]"), "[]")
                }
                (Some(key), _) => {
                    let step = format!(".{}", key.word);
                    Word { field: key.word, ..place.inside(&step, &step) }
                }
                (None, Some(b'(')) if node.items.len() == 1 => place.clone(),
                (None, Some(b'(')) => place.inside(&format!("[{index}]"), &format!("[{index}]")),
                (None, _) => place.inside(&format!("[{index}]"), "[]"),
            };
            self.collect(&item.value, inner);
        }
    }
}

impl Word<'_> {
    fn inside(&self, path: &str, context: &str) -> Self {
        Self {
            path: self.path.clone() + path,
            context: self.context.clone() + context,
            ..self.clone()
        }
    }

    fn moved_to(&self, new: &Self) -> MeaningChange {
        let (path, was, now) = (self.path.clone(), self.text.clone(), new.text.clone());
        MeaningChange::Moved(Move { path, was, now, is_one_field: true })
    }
}

/// The words that some texts have in each context.
#[derive(Default)]
pub struct Variety {
    tags: BTreeMap<String, BTreeSet<String>>,
    values: BTreeMap<String, BTreeSet<String>>,
}

impl Variety {
    pub fn add(&mut self, text: &str) {
        let Words { tags, values } = Words::of(text);
        for word in tags.into_values().flatten() {
            self.tags.entry(word.context).or_default().insert(word.text);
        }
        for word in values {
            self.values.entry(word.context).or_default().insert(word.text);
        }
    }

    /// Whether `text` names a type or a variant that none of the texts has there.
    pub fn lacks_a_tag_of(&self, text: &str) -> bool {
        Words::of(text).tags.values().flatten().any(|word| !self.has_tag(&word.context, &word.text))
    }

    fn has_tag(&self, context: &str, tag: &str) -> bool {
        self.tags.get(context).is_some_and(|tags| tags.contains(tag))
    }
}

fn varies(words: &BTreeMap<String, BTreeSet<String>>, word: &Word<'_>) -> bool {
    words.get(&word.context).is_some_and(|texts| texts.len() > 1)
}

pub fn compare(old: &Meaning, new: &Meaning, before: &Variety, today: &Variety) -> MeaningChange {
    let (was, now) = (Words::of(&old.debug), Words::of(&new.debug));
    let mut renames = Vec::new();
    for (path, old_tags) in &was.tags {
        for [old, new] in replaced_tags(old_tags, now.tags.get(path).map_or(&[], Vec::as_slice)) {
            if today.has_tag(&new.context, &old.text) || before.has_tag(&old.context, &new.text) {
                return old.moved_to(new);
            }
            // A tag that has no alternative is the name of a type.
            if varies(&today.tags, new) {
                renames.push((format!("{path}.{}", old.text), format!("{path}.{}", new.text)));
            }
        }
    }
    // A value that is the same in every sample is not on the wire. Examples alone are too few to
    // tell that by.
    let is_on_wire = |word: &Word<'_>| new.value.is_empty() || varies(&today.values, word);
    // A string that the codec sees, beside one that it does not, was hidden or shown by a
    // hand-written `Debug`.
    let is_redaction = |was: &str, now: &str| {
        was.starts_with('"')
            && (old.value.contains(was) != new.value.contains(now) || is_mask(was) || is_mask(now))
    };
    for [old, new] in
        pair_values(&was.values, &now.values).into_iter().filter(|[_, new]| is_on_wire(new))
    {
        let (was, now) = (&*old.text, &*new.text);
        if was != now
            && shape(was) == shape(now)
            && !is_redaction(was, now)
            && !is_one_number(was, now)
        {
            return old.moved_to(new);
        }
        if old.field != new.field
            && !old.field.is_empty()
            && !new.field.is_empty()
            && !is_regrouped(old, new)
        {
            renames.push((old.path.clone(), new.path.clone()));
        }
    }
    if renames.is_empty() { MeaningChange::Restated } else { MeaningChange::Renamed(renames) }
}

/// Whether two texts are one number, with other padding or in hex.
fn is_one_number(one: &str, other: &str) -> bool {
    let readings = |text: &str| [10, 16].map(|radix| u128::from_str_radix(text, radix).ok());
    readings(one).into_iter().flatten().any(|number| readings(other).contains(&Some(number)))
}

fn is_mask(string: &str) -> bool {
    string.contains("***") || string.to_ascii_lowercase().contains("redacted")
}

/// Whether one path only adds fields to the other.
fn is_regrouped(old: &Word<'_>, new: &Word<'_>) -> bool {
    let has_field =
        |word: &Word<'_>, field: &str| word.path.split(['.', '[']).any(|name| name == field);
    has_field(old, new.field) || has_field(new, old.field)
}

/// The tags at one path that took each other's place, as opposed to wrappers that came or went.
fn replaced_tags<'a>(
    old: &'a [Word<'a>],
    new: &'a [Word<'a>],
) -> impl Iterator<Item = [&'a Word<'a>; 2]> {
    let only_in = |these: &'a [Word<'a>], others: &'a [Word<'a>]| {
        let is_kept = |word: &Word<'_>| others.iter().any(|other| other.text == word.text);
        these.iter().enumerate().filter(move |&(at, word)| match these.len() == others.len() {
            true => others[at].text != word.text,
            false => !is_kept(word),
        })
    };
    only_in(old, new).zip(only_in(new, old)).map(|((_, old), (_, new))| [old, new])
}

/// Pairs values by path, and those that are left by their field and their text.
fn pair_values<'a>(old: &'a [Word<'a>], new: &'a [Word<'a>]) -> Vec<[&'a Word<'a>; 2]> {
    /// Past this many, values that are left stay unpaired, since pairing them takes quadratic time.
    const MAX_LEFT: usize = 1024;
    let mut by_path: BTreeMap<&str, &Word<'_>> =
        new.iter().map(|word| (&*word.path, word)).collect();
    let (mut pairs, mut old_left) = (Vec::new(), Vec::new());
    for word in old {
        match by_path.remove(&*word.path) {
            Some(partner) => pairs.push([word, partner]),
            None if word.path.ends_with(LENGTH) || old_left.len() == MAX_LEFT => {}
            None => old_left.push(word),
        }
    }
    let is_left =
        |word: &&Word<'_>| by_path.contains_key(&*word.path) && !word.path.ends_with(LENGTH);
    let mut new_left: Vec<_> = new.iter().filter(is_left).take(MAX_LEFT).collect();
    let rules: [fn(&Word<'_>, &Word<'_>) -> bool; 3] = [
        |old, new| old.field == new.field && old.text == new.text,
        |old, new| old.field == new.field && !old.path.ends_with(']') && !new.path.ends_with(']'),
        |old, new| old.text == new.text,
    ];
    for rule in rules {
        old_left.retain(|&word| {
            let partner =
                new_left.iter().position(|other| rule(word, other)).map(|at| new_left.remove(at));
            pairs.extend(partner.map(|partner| [word, partner]));
            partner.is_none()
        });
    }
    pairs
}

/// What two values have in common if one `Debug` could have printed both.
fn shape(text: &str) -> String {
    let skeleton: String = text.chars().filter(|&c| !c.is_ascii_digit() && c != '-').collect();
    match skeleton.trim_start_matches('.') {
        _ if text.starts_with('"') => "a string".into(),
        "s" | "ms" | "µs" | "ns" => "a duration".into(),
        "true" | "false" => "a bool".into(),
        _ => skeleton,
    }
}
