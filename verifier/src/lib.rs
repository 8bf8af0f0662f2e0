//! Checks what a release claims against a manifest root that the caller trusts.
//!
//! | The client has | It calls |
//! |---|---|
//! | a proof | `verify_conformance` |
//! | a stability proof and an earlier root | `verify_stability` |
//! | an exported manifest | [`verify_manifest`], which is all that a build without default features has |
//!
//! Each gives a [`Verified`], which answers lookups. A root is 32 bytes or a [`Digest`], taken to be hemera 0.4, or a
//! [`Root`] that names its hash. Neither the root nor its hash is ever taken from the file.
#![no_std]

extern crate alloc;

mod error;
mod export;
#[cfg(feature = "proofs")]
mod proof;
#[cfg(feature = "proofs")]
mod stability;
mod summary;
mod verified;

#[cfg(feature = "proofs")]
pub use conformance_circuits::{
    FORMAT_VERSION, FileError, MAX_LISTED, MAX_PROOF_BYTES, ProofFormat, Rejected, SECURITY_BITS,
};
pub use conformance_manifest::{
    Counts, DecodeError, Digest, Entry, HashVersion, Key, Kind, Layout, Lookup, MAX_ENCODED_BYTES, Query, Root, Scheme,
    Tier,
};
pub use error::{Error, Side, Unmet};
pub use export::verify_manifest;
#[cfg(feature = "proofs")]
pub use proof::{inspect, verify_any, verify_conformance};
#[cfg(feature = "proofs")]
pub use stability::{Broken, StabilityError, verify_stability};
pub use summary::{Overview, Stability, Summary};
pub use verified::Verified;
