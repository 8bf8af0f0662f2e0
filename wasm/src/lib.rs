//! The verifier's WebAssembly exports. Results and failures cross as JSON, and `js/` gives them
//! their types.

mod failure;
mod release;
mod request;

use std::fmt::Display;
use std::str::FromStr;

use conformance_manifest::Escaped;
use conformance_verifier as verifier;
use serde::Serialize;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::failure::Failure;

type Result<T> = std::result::Result<T, Failure>;

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every map here has names as its keys")
}

fn parse<T: FromStr<Err: Display>>(what: &str, text: &str) -> Result<T> {
    text.trim().parse().map_err(|error| Failure::argument(what, error))
}

/// `inspect`.
#[wasm_bindgen]
pub fn inspect(proof: &[u8]) -> Result<String> {
    Ok(json(&verifier::inspect(proof)?))
}

/// Text with its control, direction-changing and invisible characters spelt out.
#[wasm_bindgen]
pub fn escape(text: &str) -> String {
    Escaped(text.as_bytes()).to_string()
}

/// The crate's constants.
#[wasm_bindgen]
pub fn limits() -> String {
    #[derive(Serialize)]
    struct Limits {
        format_version: u64,
        security_bits: u64,
        max_listed: usize,
        max_proof_bytes: usize,
        max_encoded_bytes: usize,
    }
    json(&Limits {
        format_version: verifier::FORMAT_VERSION as u64,
        security_bits: verifier::SECURITY_BITS as u64,
        max_listed: verifier::MAX_LISTED,
        max_proof_bytes: verifier::MAX_PROOF_BYTES,
        max_encoded_bytes: verifier::MAX_ENCODED_BYTES,
    })
}
