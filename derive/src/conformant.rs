//! `impl Conformant`, and the registration of a type's samples.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::spanned::Spanned;
use syn::{DeriveInput, Error, GenericParam, Generics, ItemImpl, Result};

use crate::options::Options;
use crate::registration::submit;
use crate::{encode, paths};

const ARGUMENTS: &[&str] =
    &["name", "tier", "sample", "samples", "encode_with", "cfg", "partial", "canonical"];

pub fn derive(root: &TokenStream, input: &DeriveInput) -> Result<TokenStream> {
    let (gate, ident) = (paths::gate(Span::call_site()), &input.ident);
    refuse_generics(&input.generics)?;
    let versions = Options::each(&input.attrs, ARGUMENTS)?;
    if versions.is_empty() {
        return Err(Error::new(
            ident.span(),
            "add `#[conformant(name = \"crate::Type@v1\", tier = gamma)]`",
        ));
    }
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    let mut output = TokenStream::new();
    for (index, options) in versions.iter().enumerate() {
        let name = options.required_name(ident.span())?;
        let tier = options.required_tier(root, ident.span())?;
        let sample = options
            .sample
            .as_ref()
            .map_or(quote!(::core::default::Default::default()), ToTokens::to_token_stream);
        let samples = options.samples.as_ref().map_or(quote!([]), ToTokens::to_token_stream);
        let samples = quote!(::core::iter::FromIterator::from_iter(#samples));
        let write = match &options.encode_with {
            Some(function) if options.canonical => {
                return Err(Error::new_spanned(
                    function,
                    "give either `canonical` or `encode_with`",
                ));
            }
            Some(function) => encode::users_format(root, input, function)?,
            None => encode::canonical(root, input)?,
        };
        if index == 0 {
            let write = quote!(out.entry::<Self>(#name, #tier, |out| { #write }));
            output.extend(encode::implement(
                root,
                &input.generics,
                quote!(#ident #arguments),
                write,
            ));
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
        let (method, Options { partial, canonical, .. }) =
            (format_ident!("conformance_version_{index}"), options);
        let functions = match index {
            0 => trait_functions(root, &quote!(Self)),
            _ => {
                quote!(instance: || #sample, samples: || #samples, encode: |value, out| { #write })
            }
        };
        let version = quote! {
            #gate::Version::<Self> { name: #name, tier: #tier, partial: #partial, canonical: #canonical, #functions }
        };
        let items = quote! {
            impl #parameters #ident #arguments #bounds {
                fn #method(run: &mut #gate::Recorder<'_>) {
                    run.encoding(#version);
                }
            }
        };
        output.extend(submit(options, name.span(), items, quote!(#ident::#method)));
    }
    Ok(output)
}

pub fn register(
    root: &TokenStream,
    arguments: TokenStream,
    item: &ItemImpl,
) -> Result<TokenStream> {
    let options = Options::parse(arguments, &["cfg", "partial"])?;
    refuse_generics(&item.generics)?;
    let (gate, self_type) = (paths::gate(Span::call_site()), &item.self_ty);
    if item.trait_.is_none() {
        return Err(Error::new_spanned(
            self_type,
            "`#[register]` goes on `impl Conformant for Type`",
        ));
    }
    let entry = quote!(<#self_type as #root::Conformant>);
    let write = quote! {
        out.entry::<Self>(#entry::NAME, #entry::TIER, |out| out.raw(&#entry::canonical_encoding(value)));
    };
    let mut output = encode::implement(root, &item.generics, quote!(#self_type), write);
    let (functions, partial) = (trait_functions(root, &quote!(#self_type)), options.partial);
    let run = quote! {
        |run| run.encoding(#gate::Version::<#self_type> {
            name: #entry::NAME,
            tier: #entry::TIER,
            partial: #partial,
            canonical: false,
            #functions
        })
    };
    output.extend(submit(&options, self_type.span(), TokenStream::new(), run));
    Ok(output)
}

/// The fields of a `Version` that come from the type's traits.
fn trait_functions(root: &TokenStream, self_type: &TokenStream) -> TokenStream {
    quote! {
        instance: <#self_type as #root::Conformant>::snapshot_instance,
        samples: <#self_type as #root::Conformant>::samples,
        encode: <#self_type as #root::Encode>::encode,
    }
}

fn refuse_generics(generics: &Generics) -> Result<()> {
    let message = "an entry is one concrete type: derive `Encode` here, and `Conformant` on a wrapper of one instance";
    let generic =
        generics.params.iter().find(|parameter| !matches!(parameter, GenericParam::Lifetime(_)));
    generic.map_or(Ok(()), |parameter| Err(Error::new_spanned(parameter, message)))
}
