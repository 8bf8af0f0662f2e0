//! Finds the changes to a type that its samples would not notice.
//!
//! Each sample is encoded once more with a probe attached to the [`Encoder`]. Where the user's own
//! function writes the bytes, the derive walks the fields as well, so the same rules hold for every
//! format.

#[doc(hidden)]
pub mod inspect;
mod probe;

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::type_name;

pub(crate) use self::probe::Probe;
#[doc(hidden)]
pub use self::probe::Shape;
use crate::{Encoder, Tier};

/// A part of a type that could change while every sample kept its bytes. Each starts with the path
/// of that part.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[non_exhaustive]
pub enum BlindSpot {
    /// No sample has this variant.
    #[error("the variant `{0}` has no sample")]
    Variant(String),
    /// Swapping these two fields changes no sample.
    #[error(
        "no sample tells the fields `{1}` and `{2}` of `{0}` apart: give them different values"
    )]
    Twins(String, &'static str, &'static str),
    /// An option or collection in this field is never filled, so its item type is not pinned.
    #[error("`{0}` is empty in every sample: give its `{1}` an item")]
    Empty(String, &'static str),
    /// The field is zero in every sample, which hides its width and its byte order.
    #[error("`{0}` is zero in every sample: add a sample in which it is not")]
    Zero(String),
    /// The number reads the same from both ends in every sample, as -1 does, which hides its byte
    /// order.
    #[error(
        "`{0}` is the same in both byte orders in every sample: add a sample in which it is not"
    )]
    ByteOrder(String),
    /// The field holds a type of the user's crate whose variants and fields are unknown.
    #[error(
        "`{0}` holds a `{1}`, which the gate cannot look inside: derive `Encode` on the types of this crate in it, \
         or mark the field `#[conformant(partial)]`"
    )]
    Hidden(String, &'static str),
    /// The type is a union or is packed, so its fields cannot be borrowed.
    #[error("the gate cannot look inside `{0}`, which is a union or is packed")]
    Unreadable(&'static str),
    /// The canonical encoding is recorded for a type that has another format, for the reason given.
    #[error(
        "`{0}` {1}, but this entry records only the canonical encoding, so that format could change unnoticed: \
         pin its bytes with `encode_with = FUNCTION`, or add `canonical` to `#[conformant(...)]` if the canonical \
         encoding is meant, which moves no fingerprint"
    )]
    OtherFormat(&'static str, &'static str),
}

/// A blind spot, and the entry that rules it out if that entry is recorded.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Uncovered {
    /// What the samples miss.
    pub spot: BlindSpot,
    /// The name of the nested `Conformant` type that the spot lies in, if its tier is high enough.
    pub nested_entry: Option<&'static str>,
}

/// The blind spots that `samples` leave in a type recorded at `tier`.
pub fn blind_spots<'a, T: 'a>(
    samples: impl IntoIterator<Item = &'a T>,
    tier: Tier,
    encode: impl Fn(&T, &mut Encoder),
) -> Vec<Uncovered> {
    let probe = Probe::new(type_name::<T>(), tier);
    let mut out = Encoder { bytes: Vec::new(), probe: Some(Box::new(probe)) };
    for sample in samples {
        encode(sample, &mut out);
        out.bytes.clear();
    }
    out.probe.map(|probe| probe.uncovered()).unwrap_or_default()
}
