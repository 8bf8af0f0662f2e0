//! Checks what a release claims against a manifest root that the caller trusts.
//!
//! ```
//! use conformance_verifier::{Entry, Root, StabilityError, compare_manifests, verify_manifest};
//! # use conformance_verifier::{Manifest, Scheme};
//! # /// Stands in for a root from a signed tag, and a download of the exported manifest.
//! # fn release(lines: &[&str]) -> (Root, Vec<u8>) {
//! #     let entries = lines.iter().map(|line| line.parse().unwrap()).collect();
//! #     let manifest = Manifest::new(Scheme::default(), entries).unwrap();
//! #     (manifest.root(), manifest.encode())
//! # }
//!
//! let order = "shop::Order@v1  tier=delta  h08050b8f6c7e24a7ad6d48a1046cb127fa0f682a2078dddde26d4f5c25609de2";
//! let card = "pay::Card@v1  tier=gamma  h9e89f2487be432e48c27e24e6945adffe6918c8b5d6a62061e70e0bebd657326";
//! let (old_root, old_file): (Root, Vec<u8>) = release(&[order, card]);
//! let (root, file) = release(&[order]);
//!
//! // Is the type that we compiled against in this release?
//! verify_manifest(root, &file)?.require(&order.parse::<Entry>()?)?;
//!
//! // The release dropped an entry. Did it keep those that we use?
//! let Err(StabilityError::Broken(broken)) = compare_manifests(old_root, &old_file, root, &file) else { panic!() };
//! assert!(broken.release().require_kept(&["shop::*".parse()?]).is_ok());
//! assert!(broken.release().require_kept(&["pay::Card@v1".parse()?]).is_err());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | The client has | It calls | Feature |
//! |---|---|---|
//! | an exported manifest | [`verify_manifest`] | |
//! | the exported manifests of two releases | [`compare_manifests`] | |
//! | a proof | `verify_conformance` | `proofs`, the default |
//! | a stability proof and an earlier root | `verify_stability` | `proofs` |
//! | the stability proofs of several releases in a row | `verify_chain` | `proofs` |
//!
//! Each gives a [`Verified`], which answers lookups, and each is also a method of [`Limits`]. A
//! root is 32 bytes or a [`Digest`], taken to be hemera 0.4, or a [`Root`] that names its hash.
//! Neither the root nor its hash is ever taken from the file.
#![no_std]
#![warn(unnameable_types)]

extern crate alloc;

#[cfg(feature = "proofs")]
mod chain;
mod error;
mod export;
mod kept;
mod limits;
mod mishap;
#[cfg(feature = "proofs")]
mod proof;
mod stability;
mod summary;
mod unmet;
mod verified;

#[cfg(feature = "proofs")]
pub use chain::verify_chain;
#[cfg(feature = "proofs")]
pub use conformance_circuits::{
    FORMAT_VERSION, FileError, MAX_LISTED, MAX_PROOF_BYTES, ParseFormatError, ProofFormat,
    Rejected, SECURITY_BITS, StatementError,
};
pub use conformance_manifest::snapshot::LineError;
pub use conformance_manifest::{
    Counts, DecodeError, Digest, Drift, Entry, HashVersion, Key, KeyError, Kind, Layout, Lookup,
    MAX_ENCODED_BYTES, Manifest, ManifestError, ParseDigestError, ParseHashError, ParseLayoutError,
    ParseTierError, Query, Root, Scheme, Tier, Typo, VarintError,
};
pub use error::{Error, Side};
pub use export::{compare_manifests, read_manifest, verify_manifest};
pub use limits::{Limits, Measure};
pub use mishap::Mishap;
#[cfg(feature = "proofs")]
pub use proof::{inspect, verify_any, verify_conformance, verify_stability};
pub use stability::{Broken, StabilityError};
pub use summary::{Overview, Source, Stability, Summary};
pub use unmet::Unmet;
pub use verified::Verified;
