//! What must hold for any input to each parser and to the verifier.
//!
//! `fuzz/run` gives these functions to libFuzzer, and `cargo test` gives them a seeded slice. Each
//! panics if a property fails, and otherwise says whether the input got past the parser.

mod parsers;
mod verifier;

pub use parsers::{manifest, matrix, nox, proof, record, signature, snapshot};
pub use verifier::Honest;
