//! The test harness that stops a crate's encodings and mechanisms from drifting.
//!
//! A crate takes this as a dev-dependency and calls [`gate!`] in its root. Types are registered with
//! `conformance_encoding::Conformant`, functions with [`mechanism`], nox scenarios with `nox!`, and a corpus with
//! [`corpus`](macro@corpus).
//! `cargo test` and `cargo conformance check` then compare them with the crate's `conformance/*.snap`.

pub mod corpus;
#[doc(hidden)]
pub mod gate;
pub mod nox;
mod run;

#[cfg(feature = "nox")]
pub use conformance_derive::nox;
pub use conformance_derive::{corpus, mechanism};
pub use conformance_encoding::{Encode, Tier};
#[doc(hidden)]
pub use {
    conformance_derive::crate_cfgs,
    inventory,
    run::{Run, Source, Version},
};
