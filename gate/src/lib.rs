//! The rules of the gate: what is recorded, how code is compared with it, and what a change takes.
//!
//! ```
//! use conformance_gate::manifest::{Key, Kind, Tier};
//! use conformance_gate::record::{RecordFile, State, ceremony};
//!
//! let text = format!("shop::Order@v1  tier=delta  h{}", "ab".repeat(32));
//! let file = RecordFile::parse("encoding.snap".into(), text.as_bytes(), Some(Kind::Encoding))?;
//! let recorded = &file.entries[&Key::encoding("shop::Order@v1")?].state;
//!
//! // Removing the entry takes the ceremony of its tier. Promoting it takes none.
//! assert_eq!(ceremony(Some(recorded), None), Some(Tier::Delta));
//! let promoted = State { tier: Tier::Epsilon, ..recorded.clone() };
//! assert_eq!(ceremony(Some(recorded), Some(&promoted)), None);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`record`] reads what a crate has recorded, [`observe`] reads what its code gives, and
//! [`compare`] turns each difference into a [`finding`]. The `ceremonies` feature adds `check`,
//! `bless` and `pins`, and judges changes against a repository through the traits `History` and
//! `Signing`.
//!
//! This crate parses no arguments, prints nothing and starts no program. The harness uses it for
//! the verdict under `cargo test`, and `cargo conformance` for everything that it decides. The
//! hidden modules serve only those two, and may change in any release.
#![warn(unnameable_types)]

#[cfg(feature = "ceremonies")]
#[doc(hidden)]
pub mod build;
pub mod compare;
pub mod corpus;
pub mod finding;
#[doc(hidden)]
pub mod json;
#[doc(hidden)]
pub mod log;
#[doc(hidden)]
pub mod nested;
pub mod observe;
pub mod project;
pub mod record;
#[doc(hidden)]
pub mod settings;
#[doc(hidden)]
pub mod shell;
#[doc(hidden)]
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
#[doc(hidden)]
pub mod release;
#[cfg(feature = "ceremonies")]
pub mod report;
#[cfg(feature = "ceremonies")]
pub mod signers;

pub use conformance_manifest as manifest;
