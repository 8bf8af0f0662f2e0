//! The code that hands an entry to the gate. It exists only in a crate's own unit tests.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

use crate::options::Options;
use crate::paths;

/// Registers `run`, a `fn(&mut Recorder)`, after the helper `items`. Reports point at `span`.
pub fn submit(options: &Options, span: Span, items: TokenStream, run: TokenStream) -> TokenStream {
    let condition = options.cfg.as_ref().map(|cfg| quote!(#[cfg(#cfg)]));
    let text = options.cfg.as_ref().map(ToString::to_string).unwrap_or_default();
    // Under the user's span a path follows the user's edition, and in 2015 `::core` names nothing.
    let location = quote_spanned! {span=>
        conformance_core::concat!(conformance_core::file!(), ":", conformance_core::line!())
    };
    let gate = paths::gate(span);
    quote! {
        #[cfg(test)]
        #condition
        const _: () = {
            use #gate::{Registration as ConformanceRegistration, submit as conformance_submit};
            use ::core as conformance_core;
            #items
            conformance_submit! {
                ConformanceRegistration { location: #location, condition: #text, run: #run }
            }
        };
    }
}
