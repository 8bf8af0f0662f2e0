//! A manifest's entries as the text and tail tables see them: where each stands, and how it
//! follows the one before.

use conformance_air::bus::{Class, WhichManifest};
use conformance_air::tail::TAIL_BYTES;
use conformance_air::text::{CHUNK_BYTES, chunk_limbs, chunks};
use conformance_air::{BytePosition, F};
use conformance_circuits::log_heights;
use conformance_hemera::sponge::WORD_BYTES;
use conformance_manifest::{Entry, Layout};
use p3_field::{PrimeCharacteristicRing, PrimeField64};

use super::{Letters, Trace, tail, text};

/// An entry as bytes. Nothing here checks it: that is the constraints' job.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    /// The name.
    pub name: &'a [u8],
    /// The scenario of a mechanism.
    pub scenario: Option<&'a [u8]>,
    /// The tier.
    pub tier: u8,
    /// The fingerprint.
    pub fingerprint: &'a [u8; 32],
}

impl<'a> From<&'a Entry> for Record<'a> {
    fn from(Entry { key, tier, fingerprint }: &'a Entry) -> Self {
        Self {
            name: key.name(),
            scenario: key.scenario(),
            tier: *tier as u8,
            fingerprint: &fingerprint.0,
        }
    }
}

/// One chunk of a key.
#[derive(Clone, Copy, Debug)]
pub struct Chunk<'a> {
    /// Its bytes.
    pub bytes: &'a [u8],
    /// Whether it is of the scenario.
    pub in_scenario: bool,
    /// The whole name or scenario.
    pub part: &'a [u8],
    /// The bytes of that before the chunk.
    pub offset: usize,
}

impl<'a> Record<'a> {
    /// 1 for a mechanism.
    pub fn kind(&self) -> u64 {
        self.scenario.is_some().into()
    }

    /// The name and the scenario.
    pub fn parts(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        [self.name].into_iter().chain(self.scenario)
    }

    /// The chunk at some depth, which is empty past the key's end.
    pub fn chunk(&self, depth: usize) -> Chunk<'a> {
        let in_name = chunks(self.name).len();
        let (in_scenario, part, index) = match depth.checked_sub(in_name) {
            None => (false, self.name, depth),
            Some(index) => (true, self.scenario.unwrap_or_default(), index),
        };
        Chunk {
            bytes: chunks(part).nth(index).unwrap_or_default(),
            in_scenario,
            part,
            offset: CHUNK_BYTES * index,
        }
    }

    /// What is compared at some depth: the chunk's limbs, and the kind.
    pub fn digits(&self, depth: usize) -> [u64; 4] {
        let [a, b, c] = chunk_limbs(self.chunk(depth).bytes);
        [a, b, c, self.kind()]
    }
}

/// Where a key first differs from the one before, and by how much.
#[derive(Clone, Copy, Debug)]
pub struct Difference {
    /// The chunk.
    pub depth: usize,
    /// Which of its [digits](Record::digits).
    pub digit: usize,
    /// The amount.
    pub gap: F,
}

/// Where an earlier entry is in the later manifest.
#[derive(Clone, Copy, Debug)]
pub struct Kept {
    /// Its position.
    pub target: u32,
    /// By how many tiers it was promoted.
    pub raise: u8,
}

/// One entry of a list.
#[derive(Clone, Copy, Debug)]
pub struct Item<'a> {
    /// Its bytes.
    pub record: Record<'a>,
    /// The manifest's bytes before it.
    pub position: usize,
    /// The chunks of its key.
    pub depth: usize,
    /// Whether it is the first of a sorted run, and so follows a blank key.
    pub leads: bool,
    /// How it follows the key before.
    pub difference: Difference,
    /// How often the whole entry is looked up.
    pub asked: u8,
    /// In the earlier manifest, where it is kept.
    pub kept: Option<Kept>,
}

impl Item<'_> {
    /// The bytes that show its gap to be positive.
    pub fn gap_bytes(&self) -> [u8; WORD_BYTES] {
        let [_, bytes @ ..] = (self.difference.gap - F::ONE).as_canonical_u64().to_be_bytes();
        bytes
    }
}

/// The entries of one manifest.
#[derive(Clone, Debug)]
pub struct List<'a> {
    /// The manifest's layout.
    pub layout: Layout,
    /// Which manifest it is.
    pub side: WhichManifest,
    /// The entries.
    pub items: Vec<Item<'a>>,
}

impl<'a> List<'a> {
    /// Places and compares the records.
    pub fn new(
        layout: Layout,
        side: WhichManifest,
        records: impl ExactSizeIterator<Item = Record<'a>>,
    ) -> Self {
        let mut list = Self { layout, side, items: Vec::with_capacity(records.len()) };
        let mut position = layout.header_len(records.len());
        for record in records {
            let same_run = |before: &&Item<'_>| {
                layout == Layout::Canonical || before.record.kind() >= record.kind()
            };
            let leads = list.items.last().filter(same_run).is_none();
            let depth = record.parts().map(|part| chunks(part).len()).sum();
            let difference = Difference { depth, digit: 0, gap: F::ONE };
            list.items.push(Item {
                record,
                position,
                depth,
                leads,
                difference,
                asked: 0,
                kept: None,
            });
            let entry = list.items.len() - 1;
            list.items[entry].difference = list.difference(entry).unwrap_or(difference);
            position = list.tail_position(entry) + TAIL_BYTES;
        }
        list
    }

    fn difference(&self, entry: usize) -> Option<Difference> {
        let Item { record, depth, .. } = &self.items[entry];
        (0..*depth).find_map(|depth| {
            let (own, previous) = (record.digits(depth), self.previous(entry, depth));
            let digits = if record.chunk(depth).bytes.len() == CHUNK_BYTES { 3 } else { 4 };
            let digit = (0..digits).find(|&digit| own[digit] != previous[digit])?;
            Some(Difference { depth, digit, gap: F::new(own[digit]) - F::new(previous[digit]) })
        })
    }

    /// The digits of the key before an entry.
    pub fn previous(&self, entry: usize, depth: usize) -> [u64; 4] {
        match (self.items[entry].leads, self.layout) {
            (true, Layout::Canonical) => [0; 4],
            (true, Layout::Soft3) => [0, 0, 0, self.items[entry].record.kind()],
            (false, _) => self.items[entry - 1].record.digits(depth),
        }
    }

    /// Where an entry's name or scenario starts.
    pub fn text_position(&self, entry: usize, in_scenario: bool) -> usize {
        let Item { record, position, .. } = &self.items[entry];
        let length_bytes = |part: &[u8]| 1 + usize::from(is_long(part));
        let scenario = record.scenario.filter(|_| in_scenario);
        match self.layout {
            Layout::Canonical => {
                let name = position + 1 + length_bytes(record.name);
                name + scenario.map_or(0, |scenario| record.name.len() + length_bytes(scenario))
            }
            Layout::Soft3 => position + scenario.map_or(0, |_| record.name.len() + 1),
        }
    }

    /// Where an entry's tier stands.
    pub fn tail_position(&self, entry: usize) -> usize {
        let record = &self.items[entry].record;
        let last = record.scenario.unwrap_or(record.name);
        self.text_position(entry, true) + last.len() + usize::from(self.layout == Layout::Soft3)
    }

    /// The text tables, and then the tail tables.
    pub fn traces(&self) -> Vec<Trace> {
        text::traces(self).into_iter().chain(tail::traces(self)).collect()
    }

    /// What those tables look up in the alphabet, their spare rows included.
    pub fn letters(&self) -> Letters {
        let mut uses: Letters = [[0; 256]; _];
        let mut count = |class: Class, values: &[u8]| {
            values.iter().for_each(|&value| uses[class as usize][value as usize] += 1)
        };
        let raises = usize::from(self.side == WhichManifest::Earlier);
        for item in &self.items {
            for (part, short) in item.record.parts().zip([Class::ShortName, Class::ShortScenario]) {
                count(if is_long(part) { Class::Long } else { short }, &[part.len() as u8]);
                count(Class::Text, part);
            }
            count(Class::Byte, item.record.fingerprint);
            count(Class::Byte, &item.gap_bytes());
            count(Class::Byte, &[item.kept.map_or(0, |kept| kept.raise)][..raises]);
        }
        let height = |rows: usize| {
            log_heights(rows).into_iter().map(|log_height| 1 << log_height).sum::<usize>()
        };
        let text_cells = CHUNK_BYTES * height(self.items.iter().map(|item| item.depth).sum());
        uses[Class::Blank as usize][0] =
            text_cells as u64 - uses[Class::Text as usize].iter().sum::<u64>();
        let spare_tails = height(self.items.len()) - self.items.len();
        uses[Class::Byte as usize][0] +=
            (spare_tails * (TAIL_BYTES - 1 + WORD_BYTES + raises)) as u64;
        uses
    }
}

/// Whether the length of a name or scenario takes two bytes as a varint.
pub fn is_long(part: &[u8]) -> bool {
    part.len() >= usize::from(*Class::Long.range().start())
}

/// Sets the first `ones` of some flags.
pub fn set_ones(row: &mut [F], flags: &[usize], ones: usize) {
    flags.iter().take(ones).for_each(|&flag| row[flag] = F::ONE);
}

/// Writes a position.
pub fn set_place(row: &mut [F], place: &BytePosition, position: usize) {
    row[place.word] = F::from_usize(position / WORD_BYTES);
    set_ones(row, &place.shift, position % WORD_BYTES);
}

/// Writes bytes, and leaves any further columns as they are.
pub fn set_bytes(row: &mut [F], columns: &[usize], bytes: &[u8]) {
    columns.iter().zip(bytes).for_each(|(&column, &byte)| row[column] = F::from_u8(byte));
}
