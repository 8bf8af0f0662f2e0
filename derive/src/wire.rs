//! `wire!`: a codec, and the types that it carries.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Error, Expr, LitStr, Result, Token, Type};

use crate::options::Options;
use crate::paths;
use crate::registration::submit;

pub struct Wire {
    codec: Options,
    lines: Vec<TypeLine>,
}

/// `"NAME" => Type, OPTIONS;`
struct TypeLine {
    name: LitStr,
    carried: Type,
    options: Options,
}

impl Parse for Wire {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        if input.peek(LitStr) {
            return Err(
                input.error("start with `tier = gamma, encode = FUNCTION, decode = FUNCTION;`")
            );
        }
        let codec = options(input, &["tier", "encode", "decode", "cfg"])?;
        let mut lines = Vec::new();
        while !input.is_empty() {
            let name = input.parse()?;
            input.parse::<Token![=>]>()?;
            let carried = input.parse()?;
            input.parse::<Option<Token![,]>>()?;
            if input.peek(LitStr) {
                return Err(input.error("end the line before this one with `;`"));
            }
            lines.push(TypeLine {
                name,
                carried,
                options: options(input, &["examples", "tier", "cfg"])?,
            });
        }
        Ok(Self { codec, lines })
    }
}

/// Parses arguments as far as the next `;`.
fn options(input: ParseStream<'_>, allowed: &[&str]) -> Result<Options> {
    let mut arguments = TokenStream::new();
    while !input.is_empty() && input.parse::<Option<Token![;]>>()?.is_none() {
        arguments.extend([input.parse::<TokenTree>()?]);
    }
    Options::parse(arguments, allowed)
}

pub fn register(Wire { codec, lines }: Wire) -> Result<TokenStream> {
    let missing = |message: &str| Error::new(Span::call_site(), message);
    let encode = codec
        .encode
        .as_ref()
        .ok_or_else(|| missing("name the encoder: `encode = postcard::to_allocvec`"))?;
    let decode = codec
        .decode
        .as_ref()
        .ok_or_else(|| missing("name the decoder: `decode = postcard::from_bytes`"))?;
    if lines.is_empty() {
        return Err(missing("list a type: `\"my_crate::Message@v1\" => Message;`"));
    }
    lines.into_iter().map(|line| register_line(&codec, encode, decode, line)).collect()
}

fn register_line(
    codec: &Options,
    encode: &Expr,
    decode: &Expr,
    line: TypeLine,
) -> Result<TokenStream> {
    let TypeLine { name, carried, mut options } = line;
    options.tier = options.tier.or_else(|| codec.tier.clone());
    options.cfg = match (&codec.cfg, options.cfg) {
        (Some(outer), Some(inner)) => Some(quote!(all(#outer, #inner))),
        (outer, inner) => inner.or_else(|| outer.clone()),
    };
    let tier = options.required_tier(&paths::encoding_in_harness(), name.span())?;
    let examples = options.examples.as_ref().map_or(quote!([]), ToTokens::to_token_stream);
    // A type may have both descriptions, and they need not agree on which fields are on the wire.
    let is_borsh = quote!(#encode #decode).to_string().to_lowercase().contains("borsh");
    let (first, second) = if is_borsh {
        (quote!(by_borsh), quote!(by_serde))
    } else {
        (quote!(by_serde), quote!(by_borsh))
    };
    let (encode, decode) =
        (call(encode, quote!(conformance_value)), call(decode, quote!(conformance_bytes)));

    let gate = paths::gate(name.span());
    let items = quote! {
        use #gate::wire as conformance_wire;
        #[allow(unused_imports)]
        use conformance_wire::{
            HasDebug as _, HasSchema as _, HasSerde as _, LacksDebug as _, LacksSchema as _, LacksSerde as _,
        };
    };
    let run = quote! {
        |conformance_run| {
            let conformance_probe = &&<conformance_wire::Abilities<#carried> as ::core::default::Default>::default();
            conformance_run.wire(conformance_wire::WireRegistration::<#carried> {
                name: #name,
                tier: #tier,
                encode: |conformance_value| conformance_wire::Encoded::into_bytes(#encode),
                decode: |conformance_bytes| conformance_wire::Decoded::into_value(#decode),
                examples: || ::core::iter::FromIterator::from_iter(#examples),
                described: conformance_probe.#first().or(conformance_probe.#second()),
                debug: conformance_probe.debug_text(),
            });
        }
    };
    Ok(submit(&options, name.span(), items, run))
}

/// A call of the user's function. A path is called directly, so that its argument may be coerced.
fn call(function: &Expr, argument: TokenStream) -> TokenStream {
    match function {
        Expr::Path(path) => quote_spanned!(path.span()=> #path(#argument)),
        _ => quote!(conformance_wire::call(#argument, #function)),
    }
}
