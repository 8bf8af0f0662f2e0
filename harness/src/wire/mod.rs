//! Guards the bytes that a crate really sends.

pub mod generate;
