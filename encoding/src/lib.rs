//! The canonical encoding: exactly one byte sequence for each value.
//!
//! ```
//! use conformance_encoding::Conformant;
//!
//! #[derive(Conformant)]
//! #[conformant(name = "shop::Order@v1", tier = gamma, sample = Self { id: 1, quantity: 2 })]
//! struct Order {
//!     id: u32,
//!     quantity: u8,
//! }
//!
//! let order = Order { id: 7, quantity: 3 };
//! assert_eq!(order.canonical_encoding(), [7, 0, 0, 0, 3]);
//! assert_ne!(order.fingerprint(), Order::snapshot_instance().fingerprint());
//! ```
//!
//! [`Encode`](trait@Encode) writes a value to an [`Encoder`]. [`Conformant`](trait@Conformant) adds
//! a name, a [`Tier`] and a sample, whose fingerprint the crate's snapshot records. Depend on this
//! crate to use either trait outside tests; to guard a type, the dev-dependency `conformance` is
//! enough.
//!
//! | Feature | Gives |
//! |---|---|
//! | `derive`, a default | The derives and `#[register]` |
//! | `std`, a default | `Encode` for `HashMap` and `HashSet` |
//! | `serde` | serde's traits for [`Tier`], [`Digest`] and [`HashVersion`] |
#![no_std]
#![warn(unnameable_types)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod conformant;
#[doc(hidden)]
pub mod coverage;
mod encode;
mod encoder;
mod tier;
pub mod varint;

#[doc(hidden)]
pub use alloc::vec::Vec;

#[cfg(feature = "derive")]
pub use conformance_derive::{Conformant, Encode, register};
pub use conformance_hemera::{Digest, HashVersion, ParseDigestError, ParseHashError};
pub use conformant::Conformant;
pub use encode::Encode;
pub use encoder::Encoder;
pub use tier::{Drift, ParseTierError, Tier};
