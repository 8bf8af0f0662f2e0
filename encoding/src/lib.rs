//! The canonical encoding: exactly one byte sequence for each value.
#![no_std]

extern crate alloc;

mod encoder;
pub mod varint;

pub use encoder::Encoder;
