//! The ordinary values that fill the holes of a draft.

use std::collections::{BTreeMap, BTreeSet};

use super::complaint::{Complaint, Error};
use super::node::{Choice, Integer, Name, Node, NodeKind, hash};

/// What filling a hole must know of the holes filled before it.
#[derive(Default)]
pub(super) struct Filler {
    /// The variant with which each enum starts, where that is not its first.
    pub first_variants: BTreeMap<&'static [Name], usize>,
    /// The structs and enums that an earlier draft, or an earlier part of this one, holds in full.
    pub filled: BTreeSet<Name>,
    /// The structs and enums around the present part, and whether each is a repeat.
    pub enclosing: Vec<(Name, bool)>,
    /// The types of the holes that are being filled, outermost first.
    pub open_holes: Vec<Name>,
    /// How many more times than usual a type may lie within itself.
    pub extra_depth: usize,
    /// One bit for each ordinary number that is taken.
    pub taken: u128,
}

impl Filler {
    /// An ordinary number: it fits one byte of any integer type, and differs from its siblings'.
    pub fn number(&mut self, seed: u64) -> u8 {
        const COUNT: u64 = 100;
        if u64::from(self.taken.count_ones()) == COUNT {
            self.taken = 0;
        }
        let mut number = seed % COUNT;
        while self.taken & (1 << number) != 0 {
            number = (number + 1) % COUNT;
        }
        self.taken |= 1 << number;
        number as u8 + 10
    }

    /// Fills a hole with an ordinary value of a kind.
    pub fn fill(&mut self, node: &mut Node, kind: NodeKind) {
        let seed = node.seed;
        let letters = hash(seed, b"letters");
        let letter = |place: u32| b'b' + (letters / 25u64.pow(place) % 25) as u8;
        node.reshape(match kind {
            NodeKind::Integer(integer) => {
                let value = self.number(seed).into();
                NodeKind::Integer(portable(node.name, Integer { value, ..integer }))
            }
            // No float holds a tenth exactly, so a change of precision shows.
            NodeKind::F32(_) => NodeKind::F32((f32::from(self.number(seed)) * 10.0 + 1.0) / 10.0),
            NodeKind::F64(_) => NodeKind::F64((f64::from(self.number(seed)) * 10.0 + 1.0) / 10.0),
            NodeKind::Char(_) => NodeKind::Char(char::from(b'b' + self.number(seed) % 25)),
            NodeKind::Text(_) => {
                NodeKind::Text((0..5).map(|place| char::from(letter(place))).collect())
            }
            NodeKind::Bytes(_) => NodeKind::Bytes((0..4).map(letter).collect()),
            NodeKind::Choice(choice) => {
                let index = self.first_variants.get(choice.variants).copied().unwrap_or(0);
                NodeKind::Choice(Choice { index, ..choice })
            }
            other => other,
        });
        if node.is_container() && self.is_deep_in_repeats() {
            node.children.clear();
        }
    }

    /// Inside a repeat of a repeat, or a type inside itself, containers stay empty. That bounds a
    /// draft's size.
    fn is_deep_in_repeats(&self) -> bool {
        let repeats = self.enclosing.iter().filter(|(_, is_repeat)| *is_repeat).count();
        repeats >= 2 || self.enclosing.last().is_some_and(|(name, _)| self.depth_of(name) >= 2)
    }

    /// Whether a new part of this type would go round it too often.
    pub fn is_endless(&self, type_name: &str) -> bool {
        self.depth_of(type_name) >= 2 + self.extra_depth
    }

    /// Starts on a hole. A transparent type that holds itself is never entered, so it is stopped
    /// here.
    pub fn begin_hole(&mut self, type_name: Name) -> Result<(), Error> {
        if self.open_holes.iter().filter(|name| **name == type_name).count() >= 3 + self.extra_depth
        {
            return Err(Error::new(Complaint::Endless));
        }
        self.open_holes.push(type_name);
        Ok(())
    }

    fn depth_of(&self, type_name: &str) -> usize {
        self.enclosing.iter().filter(|(name, _)| *name == type_name).count()
    }

    /// Enters a struct or enum. Only one that is being filled now can be a repeat.
    pub fn enter(&mut self, type_name: Name, is_new: bool) {
        let is_repeat = is_new && !self.filled.insert(type_name);
        self.enclosing.push((type_name, is_repeat));
    }
}

/// Keeps a `SystemTime` to what every platform holds: the year 9999, and the 100 ns steps of
/// Windows.
fn portable(field: Name, integer: Integer) -> Integer {
    match (field, integer.bits) {
        ("secs_since_epoch", 64) => Integer { max: 253_402_300_799, ..integer },
        ("nanos_since_epoch", 32) => {
            Integer { value: integer.value * 100, max: 999_999_900, ..integer }
        }
        _ => integer,
    }
}
