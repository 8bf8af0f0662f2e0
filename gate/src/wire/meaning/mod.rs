//! What some bytes meant, and how that has changed.

mod debug;
mod tree;
pub(super) mod value;

use self::debug::Variety;
use self::value::Names;

/// Two views of a decoded value. Each is one line, and is empty if the type does not have it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Meaning {
    /// JSON, from the type's `Serialize` or its schema.
    pub value: String,
    /// The type's `Debug` text. It sees what is symmetric in the codec, such as seconds becoming
    /// milliseconds.
    pub debug: String,
}

/// How a meaning has changed. A graver change sorts later.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum MeaningChange {
    /// Only in how it is put, as by a wrapper or the name of a type.
    Restated,
    /// Some parts have other names. Each pair is an old path and a new one.
    Renamed(Vec<(String, String)>),
    /// The bytes now stand for something else.
    Moved(Move),
}

/// A part of a value that now reads differently.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Move {
    /// Where it is.
    pub path: String,
    /// What was written there.
    pub was: String,
    /// What is read there now.
    pub now: String,
    /// Whether both are values of the field at `path`, as opposed to different parts of it.
    pub is_one_field: bool,
}

/// All that a set of meanings shows of their type.
#[derive(Default)]
pub(super) struct Vocabulary {
    pub names: Names,
    pub variety: Variety,
}

impl Vocabulary {
    pub fn of<'a>(meanings: impl IntoIterator<Item = &'a Meaning>) -> Self {
        let mut vocabulary = Self::default();
        for meaning in meanings {
            vocabulary.names.add(&meaning.value);
            vocabulary.variety.add(&meaning.debug);
        }
        vocabulary
    }
}

impl Meaning {
    /// How this meaning became `new`. A name that the other vocabulary has too was moved, and not
    /// renamed.
    pub(super) fn change_to(
        &self,
        new: &Self,
        before: &Vocabulary,
        today: &Vocabulary,
    ) -> MeaningChange {
        let are_comparable =
            |old: &str, new: &str| old != new && !old.is_empty() && !new.is_empty();
        let mut change = MeaningChange::Restated;
        if are_comparable(&self.value, &new.value) {
            change = value::compare(&self.value, &new.value, &before.names, &today.names);
        }
        if are_comparable(&self.debug, &new.debug) && !matches!(change, MeaningChange::Moved(_)) {
            let in_debug = debug::compare(self, new, &before.variety, &today.variety);
            if change == MeaningChange::Restated || matches!(in_debug, MeaningChange::Moved(_)) {
                change = in_debug;
            }
        }
        change
    }

    /// The meaning as it is recorded: with sets in order, and without a `Debug` text that varies
    /// from run to run.
    pub(super) fn settled(self, second_debug: &str) -> Self {
        let debug = tree::with_sorted_sets(&self.debug);
        let is_steady = second_debug.is_empty() || tree::with_sorted_sets(second_debug) == debug;
        Self { debug: if is_steady { debug } else { String::new() }, ..self }
    }
}
