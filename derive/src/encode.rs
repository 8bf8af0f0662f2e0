//! `impl Encode` for structs and enums.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Expr, Field, Fields, Generics, Ident, Result, parse_quote};

use crate::options::{self, Options};
use crate::other_format;

pub fn derive(root: &TokenStream, input: &DeriveInput) -> Result<TokenStream> {
    if let Some(attribute) = options::ours(&input.attrs).next() {
        return Err(Error::new_spanned(
            attribute,
            "to record this type, derive `Conformant` instead of `Encode`",
        ));
    }
    let mut generics = input.generics.clone();
    for parameter in generics.type_params_mut() {
        parameter.bounds.push(parse_quote!(#root::Encode));
    }
    let (name, (_, arguments, _)) = (&input.ident, input.generics.split_for_impl());
    Ok(implement(root, &generics, quote!(#name #arguments), canonical(root, input)?))
}

/// `impl Encode` around a body that writes `value` to `out`. `root` is the path of
/// `conformance-encoding`.
pub fn implement(
    root: &TokenStream,
    generics: &Generics,
    self_type: TokenStream,
    body: TokenStream,
) -> TokenStream {
    let (parameters, _, bounds) = generics.split_for_impl();
    quote! {
        #[automatically_derived]
        impl #parameters #root::Encode for #self_type #bounds {
            fn encode(&self, out: &mut #root::Encoder) {
                let value = self;
                #body
            }
        }
    }
}

/// Writes `value` to `out` by the standard rules.
pub fn canonical(root: &TokenStream, input: &DeriveInput) -> Result<TokenStream> {
    let other_format = other_format::reason(input);
    let fields = FieldVisitor { root, writes_bytes: true }.value(input)?;
    Ok(quote! {
        let other_format = #other_format;
        #fields
    })
}

/// Writes `value` to `out` with the user's `function`, and shows its fields to the search for blind
/// spots.
pub fn users_format(
    root: &TokenStream,
    input: &DeriveInput,
    function: &Expr,
) -> Result<TokenStream> {
    let inspect = if matches!(input.data, Data::Union(_)) || is_packed(input) {
        quote!(out.unreadable::<Self>())
    } else {
        let fields = FieldVisitor { root, writes_bytes: false }.value(input)?;
        quote! {
            let other_format = ::core::option::Option::None;
            #fields
        }
    };
    let write = quote!(out.raw(::core::convert::AsRef::<[u8]>::as_ref(&(#function)(value))));
    Ok(quote!(out.users_format(|out| #write, |out| { #inspect })))
}

fn is_packed(input: &DeriveInput) -> bool {
    let representations = input.attrs.iter().filter(|attribute| attribute.path().is_ident("repr"));
    let mut lists = representations.filter_map(|attribute| attribute.meta.require_list().ok());
    lists.any(|list| list.tokens.to_string().contains("packed"))
}

/// Generates the code that visits each field of `value`.
struct FieldVisitor<'a> {
    root: &'a TokenStream,
    /// Whether the visit gives the entry's bytes, so that each field needs an encoding.
    writes_bytes: bool,
}

impl FieldVisitor<'_> {
    fn value(&self, input: &DeriveInput) -> Result<TokenStream> {
        let variants = match &input.data {
            Data::Struct(data) => {
                let arm = self.arm(quote!(Self), &data.fields, quote!(None))?;
                return Ok(quote!(match *value { #arm }));
            }
            Data::Enum(data) => &data.variants,
            Data::Union(data) => {
                return Err(Error::new(data.union_token.span, "a union has no canonical encoding"));
            }
        };
        let names = variants.iter().map(|variant| variant.ident.unraw().to_string());
        let mut arms = Vec::new();
        for (index, variant) in variants.iter().enumerate() {
            if let Some(attribute) = options::ours(&variant.attrs).next() {
                return Err(Error::new_spanned(
                    attribute,
                    "this attribute goes on the type or on a field",
                ));
            }
            let name = &variant.ident;
            arms.push(self.arm(
                quote!(Self::#name),
                &variant.fields,
                quote!(Some((#index, VARIANTS))),
            )?);
        }
        Ok(quote! {
            const VARIANTS: &[&str] = &[#(#names),*];
            match *value { #(#arms)* }
        })
    }

    fn arm(&self, path: TokenStream, fields: &Fields, variant: TokenStream) -> Result<TokenStream> {
        let (mut bindings, mut writers, mut partial_fields) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (field, member)) in fields.iter().zip(fields.members()).enumerate() {
            let binding = format_ident!("field_{index}");
            let options = Options::each(&field.attrs, &["skip", "with", "partial"])?
                .pop()
                .unwrap_or_default();
            if options.skip {
                continue;
            }
            let write = self.field(field, options.with.as_ref(), &binding);
            let name =
                field.ident.as_ref().map_or(index.to_string(), |name| name.unraw().to_string());
            bindings.push(quote!(#member: ref #binding));
            writers.push(quote!((#name, &|out| #write)));
            partial_fields.extend(options.partial.then_some(name));
        }
        let root = self.root;
        Ok(quote! {
            #path { #(#bindings,)* .. } => out.record(
                #root::coverage::Shape {
                    owner: ::core::option::Option::Some(::core::any::type_name::<Self>()),
                    variant: ::core::option::Option::#variant,
                    other_format,
                    partial_fields: &[#(#partial_fields),*],
                },
                &[#(#writers),*],
            ),
        })
    }

    /// The expression that writes one field.
    fn field(&self, field: &Field, with: Option<&Expr>, binding: &Ident) -> TokenStream {
        let (root, field_type) = (self.root, &field.ty);
        let inspect = quote!({
            use #root::coverage::inspect::*;
            (&&&&&&Field(#binding)).inspect_field(out)
        });
        match with {
            _ if !self.writes_bytes => inspect,
            Some(function) => {
                quote!(out.users_format(|out| (#function)(#binding, out), |out| #inspect))
            }
            None => {
                let encode =
                    quote_spanned!(field_type.span()=> <#field_type as #root::Encode>::encode);
                quote!((#encode)(#binding, out))
            }
        }
    }
}
