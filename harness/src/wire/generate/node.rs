//! The draft of a value.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

pub(super) type Name = &'static str;

/// Crates whose collections and pointers check nothing.
const UNCHECKED: &[&str] =
    &["alloc::", "std::", "bytes::", "serde_bytes::", "indexmap::", "smallvec::"];

/// One part of a draft.
#[derive(Clone, Debug, Default)]
pub(super) struct Node {
    pub kind: NodeKind,
    pub children: Vec<Node>,
    /// The field's name, or nothing for a part that is no field.
    pub name: Name,
    /// A hash of the names that lead here, from which ordinary values derive.
    pub seed: u64,
    /// The Rust type of this part, where it is known.
    pub type_name: Name,
    /// The type that reads the part. It differs from `type_name` where the part is converted.
    pub reader: Name,
    /// The type gave no hint of this part's shape, as in a tagged, untagged or flattened type.
    pub unhinted: bool,
    /// What an unhinted part said that it expected.
    pub expected: Name,
    /// The field was learnt from what the type writes, since the type can do without it.
    pub optional: bool,
    /// The field is left out, so that it takes its default.
    pub omitted: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum NodeKind {
    #[default]
    Hole,
    /// A hole that was offered a marker, so that the type says what it expected instead.
    Asked(DraftMarker),
    Unit,
    Bool(bool),
    Integer(Integer),
    F32(f32),
    F64(f64),
    Char(char),
    Text(String),
    Bytes(Vec<u8>),
    /// No child, or one.
    Option,
    /// A newtype, with one child.
    Wrapper,
    List,
    /// Each child is a tuple of a key and a value.
    Map,
    Tuple,
    Struct,
    /// A struct whose fields are learnt one at a time.
    OpenStruct,
    /// An enum. Its one child is the content of the chosen variant.
    Choice(Choice),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum DraftMarker {
    Bytes,
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Integer {
    pub signed: bool,
    pub bits: u32,
    /// For a `u128`, `i128::MAX` stands for `u128::MAX`.
    pub value: i128,
    pub min: i128,
    pub max: i128,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Choice {
    pub variants: &'static [Name],
    pub index: usize,
    /// How many variants were given up before this one.
    pub abandoned: usize,
    pub style: Style,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Style {
    /// The name, then the content.
    External,
    /// A field whose value decides which fields follow it.
    Tag,
    /// Text that must be one of some words.
    Word,
    /// The content alone. Each variant is named by what it expects, and this is the complaint when
    /// none matches.
    Untagged(Name),
}

impl Integer {
    pub fn new(signed: bool, bits: u32, value: i128) -> Self {
        let max = i128::MAX >> (128 - bits).saturating_sub(u32::from(!signed));
        Self { signed, bits, value, min: if signed { -max - 1 } else { 0 }, max }
    }
}

impl Choice {
    pub fn name(&self) -> Name {
        self.variants.get(self.index).copied().unwrap_or_default()
    }
}

impl Node {
    pub fn new(kind: NodeKind, children: Vec<Node>) -> Self {
        Self { kind, children, ..Self::default() }
    }

    /// A hole for one of this part's fields.
    pub fn field(&self, name: Name) -> Self {
        Self { name, seed: hash(self.seed, name.as_bytes()), ..Self::default() }
    }

    /// A hole for the item at a position. The first shares this part's seed, so that wrapping a
    /// field keeps its value.
    pub fn item(&self, position: usize) -> Self {
        Self { seed: self.seed.wrapping_add(position as u64 * 37), ..Self::default() }
    }

    /// Gives the part a new shape, with holes for what that shape holds.
    pub fn reshape(&mut self, kind: NodeKind) {
        self.children = match &kind {
            NodeKind::Option | NodeKind::Wrapper | NodeKind::List => vec![self.item(0)],
            NodeKind::Map => vec![Self::new(NodeKind::Tuple, vec![self.item(0), self.item(1)])],
            NodeKind::Choice(choice) if matches!(choice.style, Style::Tag | Style::Word) => {
                vec![Self::new(NodeKind::Unit, Vec::new())]
            }
            NodeKind::Choice(choice) => vec![Self { name: "", ..self.field(choice.name()) }],
            _ => Vec::new(),
        };
        self.kind = kind;
    }

    /// Takes another part's value, and keeps its own place.
    pub fn assign(&mut self, other: &Node) {
        *self = Self { name: self.name, seed: self.seed, optional: self.optional, ..other.clone() };
    }

    pub fn at(&self, location: &[usize]) -> &Node {
        location.iter().fold(self, |node, &index| &node.children[index])
    }

    pub fn at_mut(&mut self, location: &[usize]) -> &mut Node {
        location.iter().fold(self, |node, &index| &mut node.children[index])
    }

    /// Visits the part at a location and all below it, parents first. The visitor says whether to
    /// go deeper.
    pub fn walk<'a>(&'a self, from: &[usize], visit: &mut dyn FnMut(&'a Node, &[usize]) -> bool) {
        self.at(from).descend(&mut from.to_vec(), visit);
    }

    fn descend<'a>(
        &'a self,
        location: &mut Vec<usize>,
        visit: &mut dyn FnMut(&'a Node, &[usize]) -> bool,
    ) {
        if self.omitted || !visit(self, location) || self.children.is_empty() {
            return;
        }
        for (index, child) in self.children.iter().enumerate() {
            location.push(index);
            child.descend(location, visit);
            location.pop();
        }
    }

    /// The locations of the parts that pass a test, at or below a location.
    pub fn select(&self, from: &[usize], test: &dyn Fn(&Node) -> bool) -> Vec<Vec<usize>> {
        let mut found = Vec::new();
        self.walk(from, &mut |node, location| {
            if test(node) {
                found.push(location.to_vec());
            }
            true
        });
        found
    }

    pub fn any(&self, test: &dyn Fn(&Node) -> bool) -> bool {
        !self.omitted && (test(self) || self.children.iter().any(|child| child.any(test)))
    }

    pub fn size(&self) -> usize {
        1 + self.children.iter().map(Node::size).sum::<usize>()
    }

    pub fn is_container(&self) -> bool {
        matches!(self.kind, NodeKind::Option | NodeKind::List | NodeKind::Map)
    }

    pub fn is_collection(&self) -> bool {
        matches!(self.kind, NodeKind::List | NodeKind::Map)
    }

    /// Whether code other than a derive or the standard library may look at this part, and so
    /// refuse or reorder it.
    pub fn may_be_checked(&self) -> bool {
        // The content of a newtype or a variant has no type of its own.
        let type_name = if self.type_name.is_empty() { self.reader } else { self.type_name };
        if type_name == self.reader && !self.unhinted && !self.is_sized_by_reader() {
            return false;
        }
        let is_standard = UNCHECKED.iter().any(|prefix| type_name.starts_with(prefix));
        self.unhinted || !is_standard
    }

    /// Such a part is read by a hand-written visitor, which may have a cap.
    fn is_sized_by_reader(&self) -> bool {
        matches!(self.kind, NodeKind::List | NodeKind::Map | NodeKind::Text(_) | NodeKind::Bytes(_))
    }
}

/// FNV-1a, which is the same on every machine.
pub(super) fn hash(seed: u64, bytes: &[u8]) -> u64 {
    let start = seed ^ 0xcbf2_9ce4_8422_2325;
    bytes.iter().fold(start, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// Keeps one copy of a name for the life of the process, which makes drafts cheap to clone.
pub(super) fn intern(text: &str) -> Name {
    static NAMES: Mutex<BTreeSet<Name>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    names.get(text).copied().unwrap_or_else(|| {
        let name: Name = String::leak(text.to_owned());
        names.insert(name);
        name
    })
}

/// Keeps one copy of a list of names.
pub(super) fn intern_list(list: &[Name]) -> &'static [Name] {
    static LISTS: Mutex<BTreeSet<&[Name]>> = Mutex::new(BTreeSet::new());
    let mut lists = LISTS.lock().unwrap_or_else(PoisonError::into_inner);
    lists.get(list).copied().unwrap_or_else(|| {
        let kept: &[Name] = Vec::leak(list.to_vec());
        lists.insert(kept);
        kept
    })
}
