//! Judges one type's replay: which vectors hold, which are renamed or broken, and which samples are
//! new.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use conformance_manifest::Tier;

use super::coverage::Coverage;
use super::explain::{Break, explain};
use super::meaning::{MeaningChange, Vocabulary};
use super::{Candidate, Meaning, Replay, Unreached, Vector, VectorFile, VectorFileError};

/// What marks the title of a sample in which a narrow newtype holds a power of two.
///
/// Wrapping a field in a newtype brings such samples and changes nothing on the wire, so they alone
/// are not new.
pub const POWER_OF_TWO: &str = "2^";

/// One registered type, judged against its file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WireType {
    /// The tier of its entries.
    pub tier: Tier,
    /// `FILE:LINE` of its registration.
    pub location: String,
    /// Its file, without the vectors that were edited.
    pub recorded: VectorFile,
    /// Why the file could not be read.
    pub damage: Option<VectorFileError>,
    /// The labels of the vectors that do not match their seals.
    pub edited: Vec<String>,
    /// The vectors that hold, in today's names, and the new ones. Each is an entry.
    pub vectors: BTreeMap<String, Vector>,
    /// The labels of those that hold under a new name, which nobody has confirmed.
    pub renamed: BTreeSet<String>,
    /// A line for each such name.
    pub renames: BTreeSet<String>,
    /// What broke, in words. It is empty if nothing did.
    pub explanation: Vec<String>,
    /// The parts that have no sample.
    pub unreached: Vec<Unreached>,
}

impl WireType {
    pub(crate) fn judge(replay: &Replay, location: String) -> Self {
        let parsed = VectorFile::parse(&replay.file);
        let (damage, mut recorded) = (parsed.as_ref().err().cloned(), parsed.unwrap_or_default());
        let edited = recorded.vectors.values().filter(|vector| !vector.is_intact());
        let edited: Vec<_> = edited.map(|vector| vector.label.clone()).collect();
        edited.iter().for_each(|label| _ = recorded.vectors.remove(label));
        let mut judged = Self {
            tier: replay.tier,
            location,
            recorded: VectorFile::default(),
            damage,
            edited,
            vectors: BTreeMap::new(),
            renamed: BTreeSet::new(),
            renames: BTreeSet::new(),
            explanation: Vec::new(),
            unreached: replay.unreached.clone(),
        };
        let breaks = judged.replay_vectors(replay, &recorded);
        judged.add_new_samples(replay, &breaks);
        if !breaks.is_empty() {
            judged.explanation = explain(replay, &recorded, &breaks);
        }
        Self { recorded, ..judged }
    }

    /// Keeps the vectors that hold, and returns the others.
    fn replay_vectors<'a>(&mut self, replay: &Replay, recorded: &'a VectorFile) -> Vec<Break<'a>> {
        let reads_as = |vector: &Vector, meaning: &Meaning| {
            replay.reading(&vector.bytes).is_some_and(|reading| reading.meaning == *meaning)
        };
        // Vectors were recorded at different times. Only those that read otherwise today speak of
        // the names of old.
        let vocabulary = |view: fn(&Vector) -> &Meaning| {
            Vocabulary::of(recorded.vectors.values().filter(|it| !reads_as(it, view(it))).map(view))
        };
        let last_blessed = LazyCell::new(|| vocabulary(|vector| &vector.meaning));
        let first_recorded = LazyCell::new(|| vocabulary(Vector::sealed_meaning));
        let all_blessed = LazyCell::new(|| {
            Vocabulary::of(recorded.vectors.values().map(|vector| &vector.meaning))
        });
        let today = LazyCell::new(|| {
            Vocabulary::of(replay.readings.values().flatten().map(|it| &it.meaning))
        });

        let mut breaks = Vec::new();
        for vector in recorded.vectors.values() {
            let Some(reading) = replay.reading(&vector.bytes) else {
                breaks.push(Break { vector, moved: None });
                continue;
            };
            let is_same = reading.meaning == vector.meaning;
            let mut change = MeaningChange::Restated;
            if !is_same {
                // An untagged variant may swallow another, whose own vectors read as they did.
                let before = if reading.meaning.value == vector.meaning.value {
                    &*all_blessed
                } else {
                    &*last_blessed
                };
                change = vector.meaning.change_to(&reading.meaning, before, &today);
            }
            // Only the first meaning is sealed, so a later one counts only if the rules would have
            // accepted it.
            if let Some(first) = &vector.first_meaning {
                let since_first = first.change_to(&reading.meaning, &first_recorded, &today);
                if matches!(since_first, MeaningChange::Moved(_)) {
                    change = since_first;
                }
            }
            match change {
                MeaningChange::Moved(moved) => breaks.push(Break { vector, moved: Some(moved) }),
                _ if replay.round_trip(&vector.bytes).is_none() => {
                    breaks.push(Break { vector, moved: None })
                }
                _ if is_same => _ = self.vectors.insert(vector.label.clone(), vector.clone()),
                change => self.keep_restated(replay, vector, &reading.meaning, change),
            }
        }
        breaks
    }

    fn keep_restated(
        &mut self,
        replay: &Replay,
        vector: &Vector,
        meaning: &Meaning,
        change: MeaningChange,
    ) {
        let was = &vector.meaning;
        if let MeaningChange::Renamed(renames) = change {
            let line = |(old, new): &(String, String)| {
                format!("{} is now {}", replay.place(old), replay.place(new))
            };
            self.renames.extend(renames.iter().map(line));
            self.renamed.insert(vector.label.clone());
        } else if meaning.value.is_empty() && meaning.debug.is_empty() && *was != Meaning::default()
        {
            self.renames.insert(
                "it has lost `Debug` and `Serialize`, so only its bytes can be checked".into(),
            );
            self.renamed.insert(vector.label.clone());
        }
        self.vectors.insert(vector.label.clone(), vector.restated(meaning));
    }

    /// Records each sample that covers something which the vectors that hold do not.
    fn add_new_samples(&mut self, replay: &Replay, breaks: &[Break<'_>]) {
        let holding: Vec<_> = self.vectors.values().collect();
        let mut known_bytes: BTreeSet<&[u8]> =
            holding.iter().map(|vector| &*vector.bytes).collect();
        let known_titles: BTreeSet<_> = holding.iter().map(|vector| vector.title()).collect();
        let broken_titles: BTreeSet<_> =
            breaks.iter().map(|broken| broken.vector.title()).collect();
        let titles_today: BTreeSet<_> =
            replay.candidates.iter().map(|sample| &*sample.title).collect();
        // After a refactor, a title may be new and stand for nothing new.
        let has_only_grown = known_titles.is_subset(&titles_today);
        let coverage =
            LazyCell::new(|| Coverage::of(holding.iter().map(|vector| &*vector.meaning.value)));
        let vocabulary =
            LazyCell::new(|| Vocabulary::of(holding.iter().map(|vector| &vector.meaning)));

        let mut added = Vec::new();
        for Candidate { title, bytes, is_example } in &replay.candidates {
            let Some(reading) =
                replay.round_trip(bytes).filter(|_| !known_bytes.contains(&**bytes))
            else {
                continue;
            };
            let Meaning { value, debug } = &reading.meaning;
            let is_new_kind =
                has_only_grown && !known_titles.contains(&**title) && !title.contains(POWER_OF_TWO);
            let is_new = *is_example
                || holding.is_empty()
                || broken_titles.contains(&**title)
                || (is_new_kind && coverage.lacks_a_value_of(value))
                || coverage.first_beyond(value).is_some()
                || vocabulary.variety.lacks_a_tag_of(debug);
            if is_new {
                known_bytes.insert(bytes);
                added.push(Vector::new(title, bytes, replay.is_text, reading.meaning.clone()));
            }
        }
        self.vectors.extend(added.into_iter().map(|vector| (vector.label.clone(), vector)));
    }
}
