//! `impl Encode` for structs and enums.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Fields, Generics, Result, parse_quote};

use crate::options::{self, Options};

pub fn derive(root: &TokenStream, input: &DeriveInput) -> Result<TokenStream> {
    if let Some(attribute) = options::ours(&input.attrs).next() {
        return Err(Error::new_spanned(attribute, "to record this type, derive `Conformant` instead of `Encode`"));
    }
    let mut generics = input.generics.clone();
    for parameter in generics.type_params_mut() {
        parameter.bounds.push(parse_quote!(#root::Encode));
    }
    let (name, (_, arguments, _)) = (&input.ident, input.generics.split_for_impl());
    Ok(implement(root, &generics, quote!(#name #arguments), by_fields(root, input, quote!(None))?))
}

/// `impl Encode` around a body that writes `value` to `out`.
pub fn implement(root: &TokenStream, generics: &Generics, self_type: TokenStream, body: TokenStream) -> TokenStream {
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

/// Writes `value` to `out` by the standard rules. `tier` is an `Option` of the tier of the type's entry.
pub fn by_fields(root: &TokenStream, input: &DeriveInput, tier: TokenStream) -> Result<TokenStream> {
    let arms = match &input.data {
        Data::Struct(data) => vec![arm(root, quote!(Self), &data.fields, &tier, quote!(None))?],
        Data::Enum(data) => {
            let names: Vec<String> = data.variants.iter().map(|variant| variant.ident.unraw().to_string()).collect();
            let arms = data.variants.iter().enumerate().map(|(index, variant)| {
                if let Some(attribute) = options::ours(&variant.attrs).next() {
                    return Err(Error::new_spanned(attribute, "this attribute goes on the type or on a field"));
                }
                let name = &variant.ident;
                arm(root, quote!(Self::#name), &variant.fields, &tier, quote!(Some((#index, VARIANTS))))
            });
            let arms = arms.collect::<Result<Vec<_>>>()?;
            return Ok(quote! {
                const VARIANTS: &[&str] = &[#(#names),*];
                match *value { #(#arms)* }
            });
        }
        Data::Union(data) => return Err(Error::new(data.union_token.span, "a union has no canonical encoding")),
    };
    Ok(quote!(match *value { #(#arms)* }))
}

fn arm(
    root: &TokenStream,
    path: TokenStream,
    fields: &Fields,
    tier: &TokenStream,
    variant: TokenStream,
) -> Result<TokenStream> {
    let (mut bindings, mut writers) = (Vec::new(), Vec::new());
    for (index, (field, member)) in fields.iter().zip(fields.members()).enumerate() {
        let options = Options::each(&field.attrs, &["skip", "with"])?.pop().unwrap_or_default();
        if options.skip {
            continue;
        }
        let binding = format_ident!("field_{index}");
        let name = field.ident.as_ref().map_or(index.to_string(), |name| name.unraw().to_string());
        let field_type = &field.ty;
        let write = match options.with {
            Some(function) => quote!(#function),
            None => quote_spanned!(field_type.span()=> <#field_type as #root::Encode>::encode),
        };
        bindings.push(quote!(#member: ref #binding));
        writers.push(quote!((#name, &|out| (#write)(#binding, out))));
    }
    Ok(quote! {
        #path { #(#bindings,)* .. } => out.record(
            #root::coverage::Shape {
                owner: ::core::any::type_name::<Self>(),
                tier: ::core::option::Option::#tier,
                variant: ::core::option::Option::#variant,
            },
            &[#(#writers),*],
        ),
    })
}
