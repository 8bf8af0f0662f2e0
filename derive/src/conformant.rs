//! `impl Conformant`, and the registration of a type's samples.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Field, GenericParam, Generics, ItemImpl, Result};

use crate::options::Options;
use crate::registration::submit;
use crate::{encode, paths};

const ARGUMENTS: &[&str] = &["name", "tier", "sample", "samples", "encode_with", "cfg", "partial"];

pub fn derive(root: &TokenStream, input: &DeriveInput) -> Result<TokenStream> {
    let (gate, ident) = (paths::gate(Span::call_site()), &input.ident);
    refuse_generics(&input.generics)?;
    refuse_floats(input)?;
    let versions = Options::each(&input.attrs, ARGUMENTS)?;
    if versions.is_empty() {
        return Err(Error::new(ident.span(), "add `#[conformant(name = \"crate::Type@v1\", tier = gamma)]`"));
    }
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    let mut output = TokenStream::new();
    for (index, options) in versions.iter().enumerate() {
        let name = options.required_name(ident.span())?;
        let tier = options.required_tier(root, ident.span())?;
        let sample =
            options.sample.as_ref().map_or(quote!(::core::default::Default::default()), ToTokens::to_token_stream);
        let samples = options.samples.as_ref().map_or(quote!([]), ToTokens::to_token_stream);
        let samples = quote!(::core::iter::FromIterator::from_iter(#samples));
        let write = match &options.encode_with {
            Some(function) => quote!(out.raw(::core::convert::AsRef::<[u8]>::as_ref(&(#function)(value)))),
            None => encode::by_fields(root, input, quote!(Some(#tier)))?,
        };
        if index == 0 {
            output.extend(encode::implement(root, &input.generics, quote!(#ident #arguments), write.clone()));
            output.extend(quote! {
                #[automatically_derived]
                impl #parameters #root::Conformant for #ident #arguments #bounds {
                    const NAME: &'static str = #name;
                    const TIER: #root::Tier = #tier;

                    fn canonical_encoding(&self) -> #root::Vec<u8> {
                        #root::Encode::to_canonical_bytes(self)
                    }

                    fn snapshot_instance() -> Self {
                        #sample
                    }

                    fn samples() -> #root::Vec<(&'static str, Self)> {
                        #samples
                    }
                }
            });
        }
        let (method, partial) = (format_ident!("conformance_version_{index}"), options.partial);
        let version = match index {
            0 => quote!(#gate::Version::<Self>::of(#partial)),
            _ => quote!(#gate::Version::<Self> {
                name: #name,
                tier: #tier,
                partial: #partial,
                instance: || #sample,
                samples: || #samples,
                encode: |value, out| { #write },
            }),
        };
        let items = quote! {
            impl #parameters #ident #arguments #bounds {
                fn #method(run: &mut #gate::Run<'_>) {
                    run.encoding(#version);
                }
            }
        };
        output.extend(submit(options, name.span(), items, quote!(#ident::#method)));
    }
    Ok(output)
}

pub fn register(root: &TokenStream, arguments: TokenStream, item: &ItemImpl) -> Result<TokenStream> {
    let options = Options::parse(arguments, &["cfg"])?;
    refuse_generics(&item.generics)?;
    let (gate, self_type) = (paths::gate(Span::call_site()), &item.self_ty);
    if item.trait_.is_none() {
        return Err(Error::new_spanned(self_type, "`#[register]` goes on `impl Conformant for Type`"));
    }
    let write = quote!(out.raw(&#root::Conformant::canonical_encoding(value)););
    let mut output = encode::implement(root, &item.generics, quote!(#self_type), write);
    let run = quote!(|run| run.encoding(#gate::Version::<#self_type>::of(false)));
    output.extend(submit(&options, self_type.span(), TokenStream::new(), run));
    Ok(output)
}

fn refuse_generics(generics: &Generics) -> Result<()> {
    let message = "an entry is one concrete type: derive `Encode` here, and `Conformant` on a wrapper of one instance";
    let generic = generics.params.iter().find(|parameter| !matches!(parameter, GenericParam::Lifetime(_)));
    generic.map_or(Ok(()), |parameter| Err(Error::new_spanned(parameter, message)))
}

/// Trait bounds never see the fields of a type with `encode_with`, so floats are also refused by name.
fn refuse_floats(input: &DeriveInput) -> Result<()> {
    let fields: Vec<&Field> = match &input.data {
        Data::Struct(data) => data.fields.iter().collect(),
        Data::Enum(data) => data.variants.iter().flat_map(|variant| &variant.fields).collect(),
        Data::Union(_) => Vec::new(),
    };
    for field in fields {
        let skipped = Options::each(&field.attrs, &["skip", "with"])?.iter().any(|options| options.skip);
        if !skipped && names_a_float(field.ty.to_token_stream()) {
            let message = "floats are forbidden in a `Conformant` type, since equal values can differ in their bits: \
                           use a fixed-point integer";
            return Err(Error::new_spanned(&field.ty, message));
        }
    }
    Ok(())
}

fn names_a_float(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(name) => name == "f32" || name == "f64",
        TokenTree::Group(group) => names_a_float(group.stream()),
        _ => false,
    })
}
