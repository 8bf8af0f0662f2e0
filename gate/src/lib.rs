//! The rules of the gate: what is recorded, how code is compared with it, and what a change takes.
//!
//! This crate parses no arguments, prints nothing and starts no program. The harness uses it for the verdict under
//! `cargo test`, and `cargo conformance` for everything that it decides.

#[cfg(feature = "ceremonies")]
pub mod build;
pub mod compare;
pub mod corpus;
pub mod finding;
pub mod json;
pub mod log;
pub mod nested;
pub mod observe;
pub mod project;
pub mod record;
pub mod settings;
pub mod shell;
pub mod wire;

#[cfg(feature = "ceremonies")]
pub mod bless;
#[cfg(feature = "ceremonies")]
pub mod ceremony;
#[cfg(feature = "ceremonies")]
pub mod check;
#[cfg(feature = "ceremonies")]
pub mod error;
#[cfg(feature = "ceremonies")]
pub mod history;
#[cfg(feature = "ceremonies")]
pub mod ledger;
#[cfg(feature = "ceremonies")]
pub mod pins;
#[cfg(feature = "ceremonies")]
pub mod release;
#[cfg(feature = "ceremonies")]
pub mod report;
#[cfg(feature = "ceremonies")]
pub mod signers;
