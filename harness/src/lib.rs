//! The test harness that stops a crate's encodings and mechanisms from drifting.
//!
//! ```standalone_crate
//! use conformance::Conformant;
//!
//! conformance::gate!();
//!
//! #[derive(Conformant)]
//! #[conformant(name = "shop::Order@v1", tier = gamma, sample = Self { id: 1, quantity: 2 })]
//! struct Order {
//!     id: u32,
//!     quantity: u8,
//! }
//!
//! fn main() {
//!     // `cargo conformance bless` records the fingerprint of these bytes.
//!     assert_eq!(Order::snapshot_instance().canonical_encoding(), [1, 0, 0, 0, 2]);
//! }
//! ```
//!
//! A crate takes this as a dev-dependency and calls [`gate!`] in its root. Types are registered
//! with [`wire!`] or [`Conformant`](macro@Conformant), functions with
//! [`mechanism`](macro@mechanism), nox scenarios with `nox!`, and a corpus with
//! [`corpus`](macro@corpus). `cargo test` and `cargo conformance check` then compare them with the
//! crate's `conformance/*.snap`. A dev-dependency exists only in tests, so put each macro under
//! `#[cfg(test)]` or `#[cfg_attr(test, ...)]`.
#![warn(unnameable_types)]

pub mod corpus;
#[doc(hidden)]
pub mod gate;
#[doc(hidden)]
pub mod generated;
pub mod nox;
mod run;
mod scratch;
#[doc(hidden)]
pub mod wire;
mod workspace;

/// ```test_harness,no_run
/// #[cfg(test)]
/// conformance::gate!();
///
/// #[cfg(test)]
/// conformance::nox!(files = "conformance/nox", tier = gamma);
/// ```
///
#[cfg(feature = "nox")]
pub use conformance_derive::nox;
pub use conformance_derive::{
    HarnessConformant as Conformant, HarnessEncode as Encode, harness_register as register,
};
pub use conformance_derive::{corpus, mechanism, wire};
// A glob, so that the macros above take the place of this crate's macros of the same names.
pub use conformance_encoding::*;
#[doc(hidden)]
pub use {
    conformance_derive::crate_cfgs,
    inventory,
    run::{Recorder, Registration, Version},
};
