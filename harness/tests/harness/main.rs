//! The parts of the harness that need no cargo. The command's tests run the gate itself.

mod coverage;
mod encoding;
mod generate;
#[cfg(feature = "borsh")]
mod generate_borsh;
mod generate_unhinted;
mod nox;

/// Stands in for `gate!`, since nothing here is recorded.
mod add_conformance_gate_macro_to_the_crate_root {
    pub use conformance::generated::*;
}
