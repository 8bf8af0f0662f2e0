//! The hemera hash: a Poseidon2 sponge over the Goldilocks field, in versions 0.3 and 0.4.
//!
//! ```
//! use conformance_hemera::{HashVersion, hash};
//!
//! let digest = hash(HashVersion::V0_4, b"");
//! assert_eq!(digest.to_string(), "h9e89f2487be432e48c27e24e6945adffe6918c8b5d6a62061e70e0bebd657326");
//! ```
//!
//! The hash runs on bare words, with the fastest [`Kernel`] that the CPU has. The `field` feature
//! also offers each step of the sponge on Plonky3's field elements.
#![no_std]
#![warn(unnameable_types)]

extern crate alloc;

mod constants;
mod digest;
#[cfg(feature = "field")]
mod field;
mod native;
pub mod rounds;
pub mod sponge;
mod version;

pub use digest::{Digest, ParseDigestError};
#[cfg(feature = "field")]
pub use field::{State, permute};
pub use native::Kernel;
#[cfg(feature = "field")]
pub use p3_goldilocks::Goldilocks;
pub use sponge::hash;
pub use version::{HashVersion, ParseHashError};

/// Lanes in the permutation's state.
pub const WIDTH: usize = 16;
