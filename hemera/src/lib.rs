//! The hemera hash: a Poseidon2 sponge over the Goldilocks field, in versions 0.3 and 0.4.
//!
//! ```
//! use conformance_hemera::{HashVersion, hash};
//!
//! let digest = hash(HashVersion::V0_4, b"");
//! assert_eq!(digest.to_string(), "h9e89f2487be432e48c27e24e6945adffe6918c8b5d6a62061e70e0bebd657326");
//! ```
#![no_std]

extern crate alloc;

mod constants;
mod digest;
mod native;
pub mod rounds;
pub mod sponge;
mod version;

pub use digest::{Digest, ParseDigestError};
pub use native::permute;
pub use sponge::hash;
pub use version::{HashVersion, ParseHashError};

/// Lanes in the permutation's state.
pub const WIDTH: usize = 16;

/// The permutation's state.
pub type State = [p3_goldilocks::Goldilocks; WIDTH];
