//! The code that hands an entry to the gate. It exists only in a crate's own unit tests.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

use crate::options::Options;

/// Registers `run`, a `fn(&mut Run)`, after the helper `items`. Reports point at `span`.
pub fn submit(options: &Options, span: Span, items: TokenStream, run: TokenStream) -> TokenStream {
    let condition = options.cfg.as_ref().map(|cfg| quote!(#[cfg(#cfg)]));
    let text = options.cfg.as_ref().map(ToString::to_string).unwrap_or_default();
    let location = quote_spanned!(span=> ::core::concat!(::core::file!(), ":", ::core::line!()));
    // Without a gate the entry would never be checked, so that is a compile error which names the cure.
    let gate = quote_spanned!(span=> crate::add_conformance_gate_macro_to_the_crate_root);
    quote! {
        #[cfg(test)]
        #condition
        const _: () = {
            #[allow(unused_imports)]
            use #gate as _;
            #items
            ::conformance::inventory::submit! {
                ::conformance::Source { location: #location, condition: #text, run: #run }
            }
        };
    }
}
