//! What `cargo conformance bench` and the Criterion benchmarks measure.

pub mod peers;
