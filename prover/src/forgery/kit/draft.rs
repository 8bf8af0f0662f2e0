//! What a forger writes by hand.

use std::rc::Rc;

use conformance_air::bus::WhichManifest;
use conformance_air::tail::TAIL_BYTES;
use conformance_air::text::chunk_limbs;
use conformance_air::{Column, tail, text};
use conformance_circuits::{Claim, Listed};
use conformance_manifest::{Counts, Digest, Entry, Key, Root, Scheme, Tier};

use super::Setting;
use super::sheet::Sheet;
use super::sponge::Sponge;
use crate::trace::list::{List, Record};

/// An entry that is not enforced. A slash starts its scenario.
pub fn beta(key: &'static str) -> Record<'static> {
    let mut parts = key.split('/').map(str::as_bytes);
    Record {
        name: parts.next().unwrap(),
        scenario: parts.next(),
        tier: Tier::Beta as u8,
        fingerprint: &[7; 32],
    }
}

/// An enforced entry, which an earlier manifest must keep or list.
pub fn gamma(key: &'static str) -> Record<'static> {
    Record { tier: Tier::Gamma as u8, ..beta(key) }
}

/// A well-formed record's entry.
pub fn entry(record: Record<'_>) -> Entry {
    let key = Key::from_bytes(record.name, record.scenario).unwrap();
    Entry {
        key,
        tier: Tier::from_byte(record.tier).unwrap(),
        fingerprint: Digest(*record.fingerprint),
    }
}

/// The first limb of a name.
pub fn limb(name: &str) -> i64 {
    chunk_limbs(name.as_bytes())[0] as i64
}

/// One manifest of a statement, and its text and tail tables.
#[derive(Clone)]
pub struct Draft {
    pub setting: Setting,
    /// The sponge column to lie in, for a forgery that is tried in each of several.
    pub column: Column,
    /// The claim, with no root yet.
    pub claim: Claim,
    /// The entries that are disclosed, or listed as broken.
    pub listed: Vec<Listed>,
    pub text: Sheet,
    pub tail: Sheet,
    /// The later manifest, if this is the earlier one.
    pub successor: Vec<Record<'static>>,
    /// Edits the sponge once it has the words that the tables add up to.
    pub hashing: Rc<dyn Fn(&mut Sponge)>,
}

impl Draft {
    pub fn new(setting: Setting, column: Column) -> Self {
        let Scheme { hash, layout } = setting.scheme;
        let root = Root { hash, digest: Digest::default() };
        Self {
            setting,
            column,
            claim: Claim { root, layout, counts: Counts::default(), length: 0, key_rows: 0 },
            listed: Vec::new(),
            text: Sheet::default(),
            tail: Sheet::default(),
            successor: vec![beta("unrelated")],
            hashing: Rc::new(|_| ()),
        }
    }

    /// The side whose tables it has. The bare sponge takes its words from those of a later
    /// manifest.
    pub fn side(&self) -> WhichManifest {
        self.setting.side.unwrap_or(WhichManifest::Later)
    }

    /// Fills the tables and the claim as the prover would, whether or not the records are well
    /// formed and sorted.
    pub fn spell(&mut self, records: &[Record<'_>]) -> &mut Self {
        let list = List::new(self.claim.layout, self.side(), records.iter().copied());
        let [text, tail] = &list.traces()[..] else {
            panic!("a forgery has one text and one tail table")
        };
        self.text = Sheet::new(text::Columns::new(list.layout, list.side).names, text);
        self.tail = Sheet::new(tail::Columns::new(list.side).names, tail);
        self.claim.length = (list.tail_position(records.len() - 1) + TAIL_BYTES) as u32;
        self.claim.key_rows = list.items.iter().map(|item| item.depth as u32).sum();
        for record in records {
            self.claim.counts.0[record.kind() as usize]
                [usize::from(record.tier) % Tier::ALL.len()] += 1;
        }
        self
    }

    /// Spells the records and lists them all, so that the statement has one true root.
    pub fn publish(&mut self, records: &[Record<'_>]) -> &mut Self {
        (0..)
            .zip(records)
            .fold(self.spell(records), |draft, (position, &record)| draft.list(position, record))
    }

    /// Discloses a record, or lists it as broken.
    pub fn list(&mut self, position: u32, record: Record<'_>) -> &mut Self {
        self.listed.push(Listed { position, entry: entry(record) });
        self
    }

    /// Says that an entry's key exceeds the one before by `gap`. If it is not positive, its first
    /// byte is not a byte.
    pub fn gap(&mut self, entry: usize, gap: i64) -> &mut Self {
        let mut bytes = (gap - 1).to_be_bytes().map(i64::from);
        bytes[1] = (gap - 1) >> 48;
        self.text.set_entry(entry, "gap", &[gap]);
        self.tail.set(entry, "gap", &bytes[1..]);
        self
    }

    /// Sets the later manifest.
    pub fn then(&mut self, successor: &[Record<'static>]) -> &mut Self {
        self.successor = successor.to_vec();
        self
    }

    /// Says that an entry stands at `target` in the later manifest.
    pub fn keep(&mut self, entry: usize, target: i64) -> &mut Self {
        for sheet in [&mut self.text, &mut self.tail] {
            sheet.set_entry(entry, "kept", &[1]).set_entry(entry, "target", &[target]);
        }
        self
    }

    /// Sets [`hashing`](Self::hashing).
    pub fn hash(&mut self, edit: impl Fn(&mut Sponge) + 'static) -> &mut Self {
        self.hashing = Rc::new(edit);
        self
    }
}
