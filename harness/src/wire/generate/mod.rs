//! Generates samples that cover all that a type can reach.
//!
//! A value is drafted as a tree of `node`s, with holes where its shape is not yet known. A
//! `Builder` fills the holes while it turns the draft into a real value: `feed` does so for serde,
//! and `schema` for borsh. When the type refuses a draft, `repair` changes it. `explore` then
//! visits each variant once, and `vary` takes all the fields of that variant to their extremes
//! together, so that the number of samples follows the number of variants.

mod access;
mod capture;
mod carry;
mod codes;
mod complaint;
mod edges;
mod explore;
mod feed;
mod filler;
mod guess;
mod learn;
mod node;
mod optional;
mod path;
mod repair;
mod scale;
#[cfg(feature = "borsh")]
mod schema;
mod trial;
mod vary;

use serde::Serialize;
use serde::de::DeserializeOwned;

use complaint::RefusedDraft;
use filler::Filler;
use node::Node;

/// One value, as the codec wrote it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sample {
    /// What the sample covers. It is unique in its type, has at most 200 bytes, and has no control
    /// characters.
    pub label: String,
    /// The bytes on the wire.
    pub bytes: Vec<u8>,
}

/// A part of a type that no sample covers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnsampledPart {
    /// The fields and variants that lead to the part, or the label of the value that caused a
    /// panic.
    pub path: String,
    /// Why it is not covered, and what to do.
    pub reason: String,
}

/// The samples of one type, and what they leave out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Generated {
    /// Each decodes, and encodes to the same bytes again.
    pub samples: Vec<Sample>,
    /// Parts that need an example, and values on which the decoder panicked.
    pub gaps: Vec<UnsampledPart>,
    /// Parts that the codec cannot write and read back, so that no example would help.
    pub uncarried: Vec<UnsampledPart>,
}

/// The user's codec.
pub struct Codec<'a, T> {
    /// Writes a value.
    pub encode: &'a dyn Fn(&T) -> Result<Vec<u8>, String>,
    /// Reads a value.
    pub decode: &'a dyn Fn(&[u8]) -> Result<T, String>,
    /// Is given a label before the user's code runs on that value, so that a hang or a crash has a
    /// name.
    pub trying: &'a dyn Fn(&str),
    /// Shows a value, if the type has `Debug`. That names the fields which a flattened struct does
    /// not write.
    pub debug: Option<fn(&T) -> String>,
}

/// Turns drafts into values, and back.
trait Builder<T> {
    /// Makes the value, and fills each hole of the draft that it passes.
    fn build(&self, draft: &mut Node, filler: &mut Filler) -> Result<T, RefusedDraft>;

    /// The draft of a value. Some types have a second form for formats that people read.
    fn draft(&self, value: &T, readable: bool) -> Option<Node>;
}

struct Serde;

impl<T: Serialize + DeserializeOwned> Builder<T> for Serde {
    fn build(&self, draft: &mut Node, filler: &mut Filler) -> Result<T, RefusedDraft> {
        complaint::listen(|| feed::feed(std::marker::PhantomData::<T>, draft, filler))
    }

    fn draft(&self, value: &T, readable: bool) -> Option<Node> {
        value.serialize(capture::Capture { readable }).ok()
    }
}

/// Generates the samples of a serde type. Examples are samples too, and supply the parts that the
/// type checks.
pub fn from_serde<T: Serialize + DeserializeOwned>(
    codec: &Codec<'_, T>,
    examples: &[T],
) -> Generated {
    explore::generate(&trial::Typed { codec, examples, builder: &Serde })
}

/// Generates the samples of a borsh type from its schema.
#[cfg(feature = "borsh")]
pub fn from_borsh<T>(codec: &Codec<'_, T>, examples: &[T]) -> Generated
where
    T: borsh::BorshSchema + borsh::BorshSerialize + borsh::BorshDeserialize,
{
    explore::generate(&trial::Typed { codec, examples, builder: &schema::Schema::of::<T>() })
}
