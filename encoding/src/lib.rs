//! The canonical encoding: exactly one byte sequence for each value.
#![no_std]

extern crate alloc;

mod encoder;
mod tier;
pub mod varint;

pub use encoder::Encoder;
pub use tier::{Ceremony, Drift, ParseTierError, Tier};
