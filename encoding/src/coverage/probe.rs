//! Watches samples being encoded, and notes which blind spots each rules out.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::type_name;
use core::mem;
use core::ops::Range;

use super::{BlindSpot, Uncovered};
use crate::{Encoder, Tier};

/// What is known about the struct, variant or tuple that is being written.
#[derive(Clone, Copy)]
pub struct Shape {
    /// The type's name. A tuple or a `Result` has none, and goes by the field that holds it.
    pub owner: Option<&'static str>,
    /// An enum's variant index, and the names of all its variants.
    pub variant: Option<(usize, &'static [&'static str])>,
    /// Why the type seems to have a format of its own, such as "implements `serde::Serialize`".
    pub other_format: Option<&'static str>,
    /// The fields whose blind spots the user has accepted.
    pub partial_fields: &'static [&'static str],
}

impl Shape {
    /// The shape of a tuple.
    pub(crate) const UNNAMED: Self =
        Self { owner: None, variant: None, other_format: None, partial_fields: &[] };
}

/// A function that writes part of a value.
type Write<'a> = &'a dyn Fn(&mut Encoder);

/// Where in a sample the encoder is.
#[derive(Clone, Debug, Default)]
struct Position {
    /// The path of the field, such as `shop::Order.id`.
    path: String,
    nested_entry: Option<&'static str>,
    /// Whether the user's own function writes this part. No nested entry pins the bytes of such a
    /// part.
    in_users_format: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Probe {
    /// The name of the sampled type.
    root: &'static str,
    tier: Tier,
    position: Position,
    /// Every possible blind spot met so far, and whether a sample has ruled it out.
    covered: BTreeMap<Uncovered, bool>,
}

impl Probe {
    pub(super) fn new(root: &'static str, tier: Tier) -> Self {
        let position = Position { path: root.into(), ..Position::default() };
        Self { root, tier, position, covered: BTreeMap::new() }
    }

    pub(super) fn uncovered(self) -> Vec<Uncovered> {
        self.covered.into_iter().filter_map(|(spot, covered)| (!covered).then_some(spot)).collect()
    }

    fn note(&mut self, spot: BlindSpot, covered: bool) {
        let nested_entry = self.position.nested_entry;
        *self.covered.entry(Uncovered { spot, nested_entry }).or_default() |= covered;
    }

    /// Notes bytes that the current field wrote.
    #[cold]
    pub(crate) fn note_bytes(&mut self, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.note(
                BlindSpot::Zero(self.position.path.clone()),
                bytes.iter().any(|&byte| byte != 0),
            );
        }
    }

    /// Notes the bytes of a number. Zero is left to [`note_bytes`](Self::note_bytes), so that it is
    /// reported once.
    #[cold]
    pub(crate) fn note_number(&mut self, bytes: &[u8]) {
        if bytes.len() > 1 && bytes.iter().any(|&byte| byte != 0) {
            self.note(
                BlindSpot::ByteOrder(self.position.path.clone()),
                bytes.iter().ne(bytes.iter().rev()),
            );
        }
    }

    /// Notes a field that cannot be looked inside. Only a type of the user's own crate can be given
    /// a derive.
    pub(super) fn note_hidden(&mut self, hidden: &'static str) {
        let mut paths = hidden.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == ':'));
        if paths.any(|path| path.split("::").next() == self.root.split("::").next()) {
            self.note(BlindSpot::Hidden(self.position.path.clone(), hidden), false);
        }
    }

    /// Moves into a struct or a variant.
    fn enter(&mut self, shape: Shape) {
        if let Some(owner) = shape.owner {
            self.position.path = owner.into();
            if let Some(reason) = shape.other_format.filter(|_| !self.position.in_users_format) {
                self.note(BlindSpot::OtherFormat(owner, reason), false);
            }
        }
        let Some((index, variants)) = shape.variant else { return };
        let enum_path = self.position.path.clone();
        for (other, variant) in variants.iter().enumerate() {
            let path = format!("{enum_path}::{variant}");
            if other == index {
                self.position.path.clone_from(&path);
            }
            self.note(BlindSpot::Variant(path), other == index);
        }
    }
}

#[doc(hidden)]
impl Encoder {
    /// Runs `write`, with the probe moved by `step` for that long.
    #[inline]
    fn moved(&mut self, step: impl FnOnce(&mut Probe), write: impl FnOnce(&mut Self)) {
        let Some(probe) = &mut self.probe else { return write(self) };
        let outer = probe.position.clone();
        step(probe);
        write(self);
        if let Some(probe) = &mut self.probe {
            probe.position = outer;
        }
    }

    /// Writes a part of the current field, such as a map's key.
    pub(crate) fn part(&mut self, name: &str, write: impl FnOnce(&mut Self)) {
        self.moved(|probe| probe.position.path.extend([".", name]), write);
    }

    /// Writes a `T`, which has an entry of its own.
    #[inline]
    pub fn entry<T: ?Sized>(
        &mut self,
        name: &'static str,
        tier: Tier,
        write: impl FnOnce(&mut Self),
    ) {
        let step = |probe: &mut Probe| {
            if type_name::<T>() != probe.root
                && tier >= probe.tier
                && !probe.position.in_users_format
            {
                probe.position.nested_entry = Some(name);
            }
        };
        self.moved(step, write);
    }

    /// Writes a struct or a tuple, or an enum's variant index and fields.
    #[inline]
    pub fn record(&mut self, shape: Shape, fields: &[(&'static str, Write<'_>)]) {
        if let Some((index, _)) = shape.variant {
            self.prefix(index as u64);
        }
        match self.probe {
            None => fields.iter().for_each(|(_, write)| write(self)),
            Some(_) => {
                self.moved(|probe| probe.enter(shape), |out| out.probe_fields(shape, fields))
            }
        }
    }

    #[cold]
    fn probe_fields(&mut self, shape: Shape, fields: &[(&'static str, Write<'_>)]) {
        let mut spans = Vec::new();
        for &(name, write) in fields {
            if shape.partial_fields.contains(&name) {
                let probe = self.probe.take();
                write(self);
                self.probe = probe;
                continue;
            }
            let start = self.bytes.len();
            self.part(name, write);
            if self.bytes.len() > start {
                spans.push((name, start..self.bytes.len()));
            }
        }
        let Some(probe) = &mut self.probe else { return };
        for (index, (first, left)) in spans.iter().enumerate() {
            for (second, right) in &spans[index + 1..] {
                let twins = BlindSpot::Twins(probe.position.path.clone(), first, second);
                probe.note(twins, swap_shows(&self.bytes, left, right));
            }
        }
    }

    /// Writes a value with the user's own function. A probe also gets `inspect`, whose bytes are
    /// dropped.
    #[inline]
    pub fn users_format(&mut self, write: impl FnOnce(&mut Self), inspect: impl FnOnce(&mut Self)) {
        let both = |out: &mut Self| {
            write(out);
            if out.probe.is_some() {
                out.aside(inspect);
            }
        };
        self.moved(|probe| probe.position.in_users_format = true, both);
    }

    /// Notes that the fields of `T` cannot be walked.
    pub fn unreadable<T: ?Sized>(&mut self) {
        if let Some(probe) = &mut self.probe {
            probe.note(BlindSpot::Unreadable(type_name::<T>()), false);
        }
    }

    /// Writes the item count of a container of type `C`.
    pub(crate) fn count<C: ?Sized>(&mut self, items: usize) {
        self.prefix(items as u64);
        if let Some(probe) = &mut self.probe {
            probe.note(BlindSpot::Empty(probe.position.path.clone(), type_name::<C>()), items > 0);
        }
    }

    /// Writes apart from the output, for the caller to place.
    pub(crate) fn aside(&mut self, write: impl FnOnce(&mut Self)) -> Vec<u8> {
        let written = mem::take(&mut self.bytes);
        write(self);
        mem::replace(&mut self.bytes, written)
    }
}

/// Whether exchanging two spans would change the bytes.
fn swap_shows(bytes: &[u8], left: &Range<usize>, right: &Range<usize>) -> bool {
    let swapped = bytes[right.clone()]
        .iter()
        .chain(&bytes[left.end..right.start])
        .chain(&bytes[left.clone()]);
    swapped.ne(&bytes[left.start..right.end])
}
