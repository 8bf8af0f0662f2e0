//! Notices that a type has a format of its own, which the canonical encoding would not guard.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{Attribute, Data, DeriveInput, Field};

use crate::compiler;

/// Libraries, each with a trait through which it writes a type.
const TRAITS: &[(&str, &str)] = &[
    ("alloy_rlp", "Encodable"),
    ("ark_serialize", "CanonicalSerialize"),
    ("bincode", "Encode"),
    ("binrw", "BinWrite"),
    ("bitcode", "Encode"),
    ("borsh", "BorshSerialize"),
    ("bytemuck", "NoUninit"),
    ("deku", "DekuContainerWrite"),
    ("miniserde", "Serialize"),
    ("nanoserde", "SerBin"),
    ("nanoserde", "SerJson"),
    ("parity_scale_codec", "Encode"),
    ("prost", "Message"),
    ("protobuf", "Message"),
    ("rkyv", "Archive"),
    ("rlp", "Encodable"),
    ("serde", "Serialize"),
    ("serde_core", "Serialize"),
    ("ssz", "Encode"),
    ("zerocopy", "AsBytes"),
    ("zerocopy", "IntoBytes"),
];

/// The attributes of such libraries. They also give away one that is reached through another crate.
const ATTRIBUTES: &[&str] = &[
    "borsh", "brw", "bw", "cbor", "codec", "deku", "n", "prost", "rkyv", "rlp", "serde", "speedy",
    "ssz",
];

/// An expression of type `Option<&str>`: why the type seems to have another format.
pub fn reason(input: &DeriveInput) -> TokenStream {
    if let Some(reason) = written_reason(input) {
        return quote!(::core::option::Option::Some(#reason));
    }
    // A derive is not told of the derives beside it, nor of an `impl` elsewhere, so the compiler is
    // asked.
    let questions = TRAITS.iter().flat_map(|&(library, name)| {
        compiler::names_of(library).map(move |dependency| {
            let implements = implements(&dependency, &format_ident!("{name}"));
            let reason = format!("implements `{library}::{name}`");
            quote!(.or(#implements.then_some(#reason)))
        })
    });
    quote!(::core::option::Option::None #(#questions)*)
}

/// A reason that can be read off the type's definition.
fn written_reason(input: &DeriveInput) -> Option<String> {
    let mut attributes: Vec<&Attribute> = input.attrs.iter().collect();
    let mut fields: Vec<&Field> = Vec::new();
    match &input.data {
        Data::Enum(data) if data.variants.iter().any(|variant| variant.discriminant.is_some()) => {
            return Some("has explicit discriminants".into());
        }
        Data::Enum(data) => {
            attributes.extend(data.variants.iter().flat_map(|variant| &variant.attrs));
            fields.extend(data.variants.iter().flat_map(|variant| &variant.fields));
        }
        Data::Struct(data) => fields.extend(&data.fields),
        Data::Union(_) => {}
    }
    attributes.extend(fields.iter().flat_map(|field| &field.attrs));
    let name = ATTRIBUTES
        .iter()
        .find(|name| attributes.iter().any(|attribute| attribute.path().is_ident(name)))?;
    Some(format!("has a `#[{name}]` attribute"))
}

/// An expression of type `bool`: whether `Self` implements a trait of a dependency.
///
/// An inherent constant wins over a trait's, but only where its bounds hold. The dependency's
/// version or features may lack the trait; the glob then leaves the empty trait of the outer block
/// in force.
fn implements(dependency: &Ident, name: &Ident) -> TokenStream {
    quote!(({
        trait #name {}
        struct ConformanceQuestion<T: ?::core::marker::Sized>(::core::marker::PhantomData<T>);
        trait ConformanceNo {
            const ANSWER: bool = false;
        }
        impl<T: ?::core::marker::Sized> ConformanceNo for ConformanceQuestion<T> {}
        {
            use ::#dependency::*;
            impl<T: #name> ConformanceQuestion<T> {
                const ANSWER: bool = true;
            }
        }
        <ConformanceQuestion<Self>>::ANSWER
    }))
}
