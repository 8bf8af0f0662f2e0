//! The registration of mechanisms.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Error, ItemFn, LitStr, Path, Result};

use crate::options::Options;
use crate::registration::submit;
use crate::{compiler, paths};

pub fn function(arguments: TokenStream, item: &ItemFn) -> Result<TokenStream> {
    let options = Options::parse(arguments, &["name", "tier", "scenarios", "files", "cfg"])?;
    let (root, function) = (paths::encoding_in_harness(), &item.sig.ident);
    let name = options.required_name(function.span())?;
    let tier = options.required_tier(&paths::encoding_in_harness(), function.span())?;
    let call = match (&options.scenarios, &options.files) {
        (Some(scenarios), None) => quote!(run.scenarios(#name, #tier, #scenarios, self::#function)),
        (None, Some(folder)) => {
            quote!(run.files(#name, #tier, #folder, |file| {
                #root::Encode::to_canonical_bytes(&self::#function(file))
            }))
        }
        _ => {
            let message =
                "give either `scenarios = [(\"name\", input), ...]` or `files = \"folder\"`";
            return Err(Error::new(function.span(), message));
        }
    };
    Ok(submit(&options, name.span(), TokenStream::new(), quote!(|run| #call)))
}

pub fn corpus(arguments: TokenStream, item: &ItemFn) -> Result<TokenStream> {
    let (options, function) =
        (Options::parse(arguments, &["name", "tier", "cfg"])?, &item.sig.ident);
    let name = options.required_name(function.span())?;
    let tier = options.required_tier(&paths::encoding_in_harness(), function.span())?;
    Ok(submit(
        &options,
        name.span(),
        TokenStream::new(),
        quote!(|run| run.corpus(#name, #tier, self::#function())),
    ))
}

pub fn nox(arguments: TokenStream) -> Result<TokenStream> {
    let options = Options::parse(arguments, &["files", "tier", "name", "cfg", "vm"])?;
    let at = Span::call_site();
    let tier = options.required_tier(&paths::encoding_in_harness(), at)?;
    let folder = options.files.as_ref().map_or("conformance/nox".into(), LitStr::value);
    let prefix = options.name.as_ref().map_or("nox".into(), LitStr::value);
    let executor = match options.vm.as_ref().map(nox_executor) {
        Some(executor) => quote!(::core::option::Option::Some(#executor)),
        None => quote!(::core::option::Option::None),
    };
    Ok(submit(
        &options,
        at,
        TokenStream::new(),
        quote!(|run| run.nox(#prefix, #tier, #folder, #executor)),
    ))
}

/// The function that runs a scenario on the VM in the crate `vm`.
fn nox_executor(vm: &Path) -> TokenStream {
    let gate = paths::gate(Span::call_site());
    if vm.is_ident("published") {
        return quote!(#gate::nox::execute);
    }
    // A VM under development may be built on its own copy of the field.
    let field = match compiler::names_of("nebu").next() {
        Some(nebu) => quote!(::#nebu::Goldilocks),
        None => quote!(#gate::nox::Goldilocks),
    };
    quote!(#gate::nox_executor!(#vm, #field))
}
