//! Snapshot entries, the manifest that they form, and its root.
//!
//! ```
//! use conformance_manifest::{Entry, Manifest, Scheme};
//!
//! let line = "shop::Order@v1  tier=gamma  h9e89f2487be432e48c27e24e6945adffe6918c8b5d6a62061e70e0bebd657326";
//! let manifest = Manifest::new(Scheme::default(), vec![line.parse::<Entry>()?])?;
//! let copy = Manifest::decode(manifest.scheme().hash, &manifest.encode())?;
//! assert_eq!(copy.root(), manifest.root());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![no_std]
#![warn(unnameable_types)]

extern crate alloc;

mod compare;
mod entry;
mod excerpt;
mod key;
mod layout;
mod lines;
mod manifest;
mod query;
#[doc(hidden)]
pub mod sample;
mod scheme;
pub mod snapshot;
mod text;
mod typed;

pub use compare::{Change, ChangeKind, broken, changes, counterparts};
pub use conformance_encoding::varint::VarintError;
pub use conformance_encoding::{Drift, ParseTierError, Tier};
pub use conformance_hemera::{Digest, HashVersion, ParseDigestError, ParseHashError};
pub use entry::{Counts, Entry};
pub use excerpt::{Excerpt, Lookup};
pub use key::{Key, KeyError, Kind, MAX_NAME_BYTES, MAX_SCENARIO_BYTES, MIN_NAME_BYTES};
pub use layout::DecodeError;
pub use manifest::{MAX_ENCODED_BYTES, Manifest, ManifestError};
pub use query::Query;
pub use scheme::{Layout, ParseLayoutError, Root, Scheme};
#[doc(hidden)]
pub use text::Escaped;
pub use typed::Typo;
