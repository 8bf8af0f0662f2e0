//! The canonical encoding: exactly one byte sequence for each value.
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod conformant;
pub mod coverage;
mod encode;
mod encoder;
mod tier;
pub mod varint;

#[doc(hidden)]
pub use alloc::vec::Vec;

#[cfg(feature = "derive")]
pub use conformance_derive::{Conformant, Encode, register};
pub use conformance_hemera::{Digest, HashVersion};
pub use conformant::Conformant;
pub use encode::Encode;
pub use encoder::Encoder;
pub use tier::{Drift, ParseTierError, Tier};
