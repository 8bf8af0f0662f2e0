//! Tests that false statements have no proof, and that every constraint and cell has a part in
//! that.
//!
//! [`lies`] is a table of forgeries, written with the [`kit`]. `cargo test` runs a fixed slice of
//! them. With `CONFORMANCE_FULL=1` each runs under every scheme, in every statement and in every
//! lane.

mod cells;
mod constraints;
mod exhaustive;
mod grinding;
mod kit;
mod lies;
mod manual;
mod statements;

pub use kit::cheat::Cheating;

/// Whether to run every case, and not a slice.
fn is_full_run() -> bool {
    std::env::var_os("CONFORMANCE_FULL").is_some_and(|value| value == "1")
}
