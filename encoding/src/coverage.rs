//! Finds the changes to a type that its samples would not notice.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::any::type_name;
use core::ops::Range;
use core::{fmt, mem};

use crate::{Encode, Encoder, Tier};

/// A field, or a variant, of a type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    owner: &'static str,
    variant: Option<&'static str>,
    field: Option<&'static str>,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.owner)?;
        self.variant.map_or(Ok(()), |variant| write!(f, "::{variant}"))?;
        self.field.map_or(Ok(()), |field| write!(f, ".{field}"))
    }
}

/// A part of a type that could change while every sample kept its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum BlindSpot {
    /// No sample has this variant.
    #[error("the variant `{0}` has no sample")]
    Variant(Place),
    /// Swapping these two fields changes no sample.
    #[error("no sample tells the fields `{1}` and `{2}` of `{0}` apart: give them different values")]
    Twins(Place, &'static str, &'static str),
    /// An option or collection in this field is never filled, so its item type is not pinned.
    #[error("`{0}` is empty in every sample: give its `{1}` an item")]
    Empty(Place, &'static str),
}

/// What the derive knows about the struct or variant that it is writing.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Shape {
    pub owner: &'static str,
    /// The tier of the type's own entry, if it has one.
    pub tier: Option<Tier>,
    /// An enum's variant index, and the names of all its variants.
    pub variant: Option<(usize, &'static [&'static str])>,
}

/// A field's name and the function that writes it.
type Field<'a> = (&'static str, &'a dyn Fn(&mut Encoder));

#[derive(Clone, Debug)]
pub(crate) struct Probe {
    root: &'static str,
    tier: Tier,
    place: Place,
    /// Every possible blind spot met so far, and whether a sample has ruled it out.
    covered: BTreeMap<BlindSpot, bool>,
}

impl Probe {
    fn note(&mut self, spot: BlindSpot, covered: bool) {
        *self.covered.entry(spot).or_default() |= covered;
    }
}

/// The blind spots that `samples` leave in a type recorded at `tier`.
///
/// A nested type with an entry of its own, at that tier or above, answers for itself.
pub fn blind_spots<'a, T: 'a>(
    samples: impl IntoIterator<Item = &'a T>,
    tier: Tier,
    encode: impl Fn(&T, &mut Encoder),
) -> Vec<BlindSpot> {
    let probe = Probe { root: type_name::<T>(), tier, place: Place::default(), covered: BTreeMap::new() };
    let mut out = Encoder { bytes: Vec::new(), probe: Some(Box::new(probe)) };
    samples.into_iter().for_each(|sample| encode(sample, &mut out));
    let spots = out.probe.into_iter().flat_map(|probe| probe.covered);
    spots.filter_map(|(spot, covered)| (!covered).then_some(spot)).collect()
}

impl Encoder {
    /// Writes a struct, or an enum's variant index and fields.
    #[doc(hidden)]
    #[inline]
    pub fn record(&mut self, shape: Shape, fields: &[Field<'_>]) {
        if let Some((index, _)) = shape.variant {
            self.varint(index as u64);
        }
        match self.probe.take() {
            None => fields.iter().for_each(|(_, write)| write(self)),
            Some(probe) => self.record_probed(probe, shape, fields),
        }
    }

    #[cold]
    fn record_probed(&mut self, mut probe: Box<Probe>, shape: Shape, fields: &[Field<'_>]) {
        if shape.owner != probe.root && shape.tier >= Some(probe.tier) {
            fields.iter().for_each(|(_, write)| write(self));
            self.probe = Some(probe);
            return;
        }
        let mut place = Place { owner: shape.owner, variant: None, field: None };
        if let Some((index, variants)) = shape.variant {
            for (other, &variant) in variants.iter().enumerate() {
                probe.note(BlindSpot::Variant(Place { variant: Some(variant), ..place }), other == index);
            }
            place.variant = Some(variants[index]);
        }
        let outer = probe.place;
        let mut spans = Vec::new();
        for &(name, write) in fields {
            let start = self.bytes.len();
            probe.place = Place { field: Some(name), ..place };
            self.probe = Some(probe);
            write(self);
            let Some(returned) = self.probe.take() else { return };
            probe = returned;
            if self.bytes.len() > start {
                spans.push((name, start..self.bytes.len()));
            }
        }
        for (index, (first, left)) in spans.iter().enumerate() {
            for (second, right) in &spans[index + 1..] {
                probe.note(BlindSpot::Twins(place, first, second), swap_shows(&self.bytes, left, right));
            }
        }
        probe.place = outer;
        self.probe = Some(probe);
    }

    /// Writes the item count of a container of type `C`.
    pub(crate) fn count<C: ?Sized>(&mut self, items: usize) {
        self.varint(items as u64);
        if let Some(probe) = &mut self.probe {
            probe.note(BlindSpot::Empty(probe.place, type_name::<C>()), items > 0);
        }
    }

    /// Encodes a value apart from the output, for the caller to place.
    pub(crate) fn aside(&mut self, value: &impl Encode) -> Vec<u8> {
        let written = mem::take(&mut self.bytes);
        value.encode(self);
        mem::replace(&mut self.bytes, written)
    }
}

/// Whether exchanging two spans would change the bytes.
fn swap_shows(bytes: &[u8], left: &Range<usize>, right: &Range<usize>) -> bool {
    let swapped = bytes[right.clone()].iter().chain(&bytes[left.end..right.start]).chain(&bytes[left.clone()]);
    swapped.ne(&bytes[left.start..right.end])
}
