//! The macros behind `conformance-encoding` and `conformance`. Use them through those crates.
//!
//! ```
//! use conformance_encoding::Encode;
//!
//! #[derive(Encode)]
//! enum Payment {
//!     Cash,
//!     Card { last_digits: u16 },
//! }
//!
//! assert_eq!(Payment::Cash.to_canonical_bytes(), [0]);
//! assert_eq!(Payment::Card { last_digits: 258 }.to_canonical_bytes(), [1, 2, 1]);
//! ```

mod compiler;
mod conformant;
mod encode;
mod mechanism;
mod options;
mod other_format;
mod paths;
mod registration;
mod wire;

use proc_macro::TokenStream;
use quote::quote;
use syn::parse_macro_input;

fn expanded(result: syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    result.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Keeps the item beside an attribute's output or error, so that one mistake gives one message.
fn beside(
    item: impl quote::ToTokens,
    result: syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    let added = result.unwrap_or_else(syn::Error::into_compile_error);
    quote!(#item #added).into()
}

/// Implements `Encode`, for a type that is only ever part of another.
///
/// A field takes `#[conformant(skip)]`, `#[conformant(partial)]`, or `#[conformant(with = f)]` with
/// `f: fn(&Field, &mut Encoder)`.
///
/// ```
/// use conformance_encoding::Encode;
///
/// #[derive(Encode)]
/// struct Line {
///     quantity: u16,
///     #[conformant(skip)]
///     cached_total: f64,
/// }
///
/// assert_eq!(Line { quantity: 3, cached_total: 1.5 }.to_canonical_bytes(), [3, 0]);
/// ```
#[proc_macro_derive(Encode, attributes(conformant))]
pub fn derive_encode(input: TokenStream) -> TokenStream {
    expanded(encode::derive(&paths::encoding(), &parse_macro_input!(input)))
}

/// Implements `Conformant` and `Encode`, and registers the type with its crate's gate.
///
/// | In `#[conformant(...)]` | Meaning |
/// |---|---|
/// | `name = "crate::Type@v1"` | The entry's name. Required. |
/// | `tier = gamma` | The entry's tier. Required. |
/// | `sample = EXPR` | The snapshot instance. The default is `Default::default()`. |
/// | `samples = [("name", EXPR), ...]` | Further samples. |
/// | `encode_with = f` | An existing wire format, `fn(&Self) -> impl AsRef<[u8]>`. |
/// | `canonical` | The canonical encoding is meant, though the type has another format. |
/// | `cfg(CONDITION)` | Where the entry is compiled. |
/// | `partial` | Accepts samples that leave part of the type unguarded. |
///
/// Repeat the attribute to record further versions. The first one implements the trait.
///
/// ```
/// use conformance_encoding::Conformant;
///
/// #[derive(Conformant)]
/// #[conformant(name = "shop::Order@v1", tier = gamma, sample = Self { id: 1, quantity: 2 })]
/// struct Order {
///     id: u32,
///     quantity: u8,
/// }
///
/// assert_eq!(Order::snapshot_instance().canonical_encoding(), [1, 0, 0, 0, 2]);
/// ```
#[proc_macro_derive(Conformant, attributes(conformant))]
pub fn derive_conformant(input: TokenStream) -> TokenStream {
    expanded(conformant::derive(&paths::encoding(), &parse_macro_input!(input)))
}

/// Registers a hand-written `impl Conformant`, and lets other types nest it. Takes `cfg(CONDITION)`
/// and `partial`.
///
/// ```
/// use conformance_encoding::{Conformant, Tier, register};
///
/// struct Port(u16);
///
/// #[register]
/// impl Conformant for Port {
///     const NAME: &'static str = "net::Port@v1";
///     const TIER: Tier = Tier::Gamma;
///
///     fn canonical_encoding(&self) -> Vec<u8> {
///         self.0.to_be_bytes().into()
///     }
///
///     fn snapshot_instance() -> Self {
///         Self(443)
///     }
/// }
///
/// assert_eq!(Port::snapshot_instance().canonical_encoding(), [1, 187]);
/// ```
#[proc_macro_attribute]
pub fn register(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let item: syn::ItemImpl = parse_macro_input!(item);
    beside(&item, conformant::register(&paths::encoding(), arguments.into(), &item))
}

/// Implements `Encode` in a crate that has only the dev-dependency `conformance`.
///
/// ```standalone_crate
/// use conformance::Encode;
///
/// conformance::gate!();
///
/// #[derive(Encode)]
/// struct Quantity(u16);
///
/// fn main() {
///     assert_eq!(Quantity(3).to_canonical_bytes(), [3, 0]);
/// }
/// ```
#[proc_macro_derive(HarnessEncode, attributes(conformant))]
pub fn derive_harness_encode(input: TokenStream) -> TokenStream {
    expanded(encode::derive(&paths::encoding_in_harness(), &parse_macro_input!(input)))
}

/// Implements `Conformant` and `Encode` in a crate that has only the dev-dependency `conformance`.
///
/// It takes the same arguments as `conformance_encoding::Conformant`. Put each attribute under
/// `cfg_attr(test, ...)`.
///
/// ```standalone_crate
/// use conformance::Conformant;
///
/// conformance::gate!();
///
/// #[derive(Conformant)]
/// #[conformant(name = "probe::Level@v1", tier = gamma, sample = Self(0.5), encode_with = Self::wire)]
/// struct Level(f32);
///
/// impl Level {
///     fn wire(&self) -> [u8; 4] {
///         self.0.to_be_bytes()
///     }
/// }
///
/// fn main() {
///     assert_eq!(Level::snapshot_instance().canonical_encoding(), [0x3f, 0, 0, 0]);
/// }
/// ```
#[proc_macro_derive(HarnessConformant, attributes(conformant))]
pub fn derive_harness_conformant(input: TokenStream) -> TokenStream {
    expanded(conformant::derive(&paths::encoding_in_harness(), &parse_macro_input!(input)))
}

/// Registers a hand-written `impl Conformant` in a crate that has only the dev-dependency
/// `conformance`.
///
/// ```standalone_crate
/// use conformance::{Conformant, Tier};
///
/// conformance::gate!();
///
/// struct Port(u16);
///
/// #[conformance::register]
/// impl Conformant for Port {
///     const NAME: &'static str = "net::Port@v1";
///     const TIER: Tier = Tier::Gamma;
///
///     fn canonical_encoding(&self) -> Vec<u8> {
///         self.0.to_be_bytes().into()
///     }
///
///     fn snapshot_instance() -> Self {
///         Self(443)
///     }
/// }
///
/// fn main() {
///     assert_eq!(Port::snapshot_instance().canonical_encoding(), [1, 187]);
/// }
/// ```
#[proc_macro_attribute]
pub fn harness_register(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let item: syn::ItemImpl = parse_macro_input!(item);
    beside(&item, conformant::register(&paths::encoding_in_harness(), arguments.into(), &item))
}

/// Registers a function as a mechanism. Its output, any `Encode` value, is fingerprinted for each
/// scenario.
///
/// | Argument | Meaning |
/// |---|---|
/// | `name = "crate::function@v1"` | The entries' name. Required. |
/// | `tier = gamma` | The entries' tier. Required. |
/// | `scenarios = EXPR` | Pairs of a name and the function's argument. |
/// | `files = "conformance/inputs"` | Or a folder of the crate: the function gets each file as `&[u8]`. |
/// | `cfg(CONDITION)` | Where the entries are compiled. |
///
/// ```
/// #[conformance::mechanism(name = "shop::fee@v1", tier = gamma, scenarios = [("dust", 1), ("large", 900)])]
/// fn fee(amount: u32) -> u32 {
///     (amount / 100).max(1)
/// }
///
/// assert_eq!(fee(900), 9);
/// ```
#[proc_macro_attribute]
pub fn mechanism(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let item: syn::ItemFn = parse_macro_input!(item);
    beside(&item, mechanism::function(arguments.into(), &item))
}

/// Registers a function that returns the crate's `Corpus`. Each cell of its matrix is also a
/// mechanism entry.
///
/// It takes the entries' `name` and `tier`, and `cfg(CONDITION)`.
///
/// ```test_harness,no_run
/// use conformance::corpus::{Corpus, Refusal};
///
/// conformance::gate!();
///
/// #[conformance::corpus(name = "shop::corpus@v1", tier = gamma)]
/// fn corpus() -> Corpus<u64> {
///     let parse = |text: &&str| text.parse().map_err(|_| Refusal::new("not-a-number", *text));
///     Corpus::new("1", [("small", "7"), ("word", "seven")]).loader("parse", parse)
/// }
/// ```
#[proc_macro_attribute]
pub fn corpus(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let item: syn::ItemFn = parse_macro_input!(item);
    beside(&item, mechanism::corpus(arguments.into(), &item))
}

/// Guards the real wire format of some types, with samples that are generated.
///
/// ```test_harness,no_run
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Debug, Serialize, Deserialize)]
/// enum Message {
///     Ping,
///     Order { id: u64, quantity: u32 },
/// }
///
/// #[derive(Debug, Serialize, Deserialize)]
/// struct Email(String);
///
/// #[cfg(test)]
/// conformance::gate!();
///
/// #[cfg(test)]
/// conformance::wire! {
///     tier = gamma, encode = postcard::to_allocvec, decode = postcard::from_bytes;
///     "shop::Message@v1" => Message;
///     "shop::Email@v1" => Email, examples = [Email("a@example.org".into())];
/// }
/// ```
///
/// | Argument | Where | Meaning |
/// |---|---|---|
/// | `encode = f` | The first line | Takes `&T`, and returns bytes or text, or a `Result` of them. |
/// | `decode = f` | The first line | Takes `&[u8]`, and returns a `Result` or an `Option` of `T`. |
/// | `tier = gamma` | Either | The entries' tier. A type's own comes first. |
/// | `cfg(CONDITION)` | Either | Where the entries are compiled. |
/// | `examples = [EXPR, ...]` | A type's line | Values that cannot be generated. |
#[proc_macro]
pub fn wire(input: TokenStream) -> TokenStream {
    expanded(wire::register(parse_macro_input!(input)))
}

/// Registers the `.nox` files in a folder: `nox!(files = "conformance/nox", tier = gamma)`.
///
/// Each gives a `nox::reduce@v1` and a `nox::trace@v1` entry. `name = "vm"` replaces the `nox` in
/// both. `vm = crate`, `vm = DEPENDENCY` or `vm = published` chooses the VM, in a workspace that
/// has its own.
#[proc_macro]
pub fn nox(arguments: TokenStream) -> TokenStream {
    expanded(mechanism::nox(arguments.into()))
}

/// The `--cfg` values of the crate being compiled, its features among them, as an array of strings.
/// Each feature that the crate has, on or off, is also there as `declared_feature="NAME"`.
///
/// The gate needs them to judge conditions that it reads at run time, which `cfg!` cannot do.
#[doc(hidden)]
#[proc_macro]
pub fn crate_cfgs(_: TokenStream) -> TokenStream {
    let cfgs = compiler::cfgs();
    quote!([#(#cfgs),*]).into()
}
