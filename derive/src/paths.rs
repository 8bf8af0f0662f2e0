//! How generated code names our crates, whatever the user's crate calls them.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use crate::compiler;

/// The module that `gate!` adds to the crate root. It re-exports what generated code needs of the
/// harness.
///
/// Without a gate an entry would never be checked, so that is a compile error at `span`, which
/// names the cure.
pub fn gate(span: Span) -> TokenStream {
    quote_spanned!(span=> crate::add_conformance_gate_macro_to_the_crate_root)
}

/// `conformance-encoding`, for a macro that was taken from the harness.
pub fn encoding_in_harness() -> TokenStream {
    let gate = gate(Span::call_site());
    quote!(#gate::encoding)
}

/// `conformance-encoding`, for a macro that was taken from it.
pub fn encoding() -> TokenStream {
    let name = compiler::names_of("conformance_encoding").next();
    let name = name.unwrap_or_else(|| format_ident!("conformance_encoding"));
    quote!(::#name)
}
