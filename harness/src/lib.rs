//! The test harness that stops a crate's encodings and mechanisms from drifting.
//!
//! A crate takes this as a dev-dependency and calls [`gate!`] in its root. Types are registered with
//! [`wire!`] or [`Conformant`](macro@Conformant), functions with [`mechanism`], nox scenarios with `nox!`, and a corpus with
//! [`corpus`](macro@corpus).
//! `cargo test` and `cargo conformance check` then compare them with the crate's `conformance/*.snap`.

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

#[cfg(feature = "nox")]
pub use conformance_derive::nox;
pub use conformance_derive::{HarnessConformant as Conformant, HarnessEncode as Encode, harness_register as register};
pub use conformance_derive::{corpus, mechanism, wire};
// A glob, so that the macros above take the place of this crate's macros of the same names.
pub use conformance_encoding::*;
#[doc(hidden)]
pub use {
    conformance_derive::crate_cfgs,
    inventory,
    run::{Recorder, Registration, Version},
};
