//! The hemera permutation as a Plonky3 AIR, and the tables of a conformance proof.
//!
//! An AIR is a table of field elements, with polynomials that must be zero in every row.
//!
//! ```
//! use conformance_air::F;
//! use conformance_air::hemera::{HashVersion, permute};
//! use conformance_air::permutation::{HemeraAir, SboxDegree};
//!
//! let air = HemeraAir::new(HashVersion::V0_4, SboxDegree::Seven);
//! let mut state = [F::new(7); 16];
//! let trace = air.generate_trace(&[state]);
//! p3_air::check_constraints(&air, &trace, &[]);
//!
//! permute(HashVersion::V0_4, &mut state);
//! assert_eq!(air.columns().output.map(|column| trace.values[column]), state);
//! ```
//!
//! To put hemera in a circuit of your own, read [`permutation`] and `examples/hemera_preimage.rs`.
//!
//! # The tables of a conformance proof
//!
//! This is the protocol's first step, which turns the statement into polynomials. The [`sponge`]
//! table hashes some words. The [`text`] and [`tail`] tables spell a sorted list of entries, and
//! add their bytes into those words. The [`public`] tables bring in what the verifier knows. They
//! talk over the [buses](bus).
//!
//! Each is an [`Air`], which is plain data: the verifier interprets it, the prover compiles it, and
//! tests take parts out of it. [`Air::check_shapes`] lists the constraints that the prover
//! supports.
#![no_std]

extern crate alloc;

mod air;
mod builder;
pub mod bus;
mod gadgets;
pub mod permutation;
pub mod public;
mod shape;
pub mod sponge;
mod symbolic;
mod table;
pub mod tail;
pub mod text;

pub use air::{Air, Column, Constraint, Id, Input, Lookup, Node};
pub use conformance_hemera as hemera;
pub use conformance_manifest::Layout;
pub use gadgets::{BytePosition, limbs};
pub use shape::UnsupportedShape;
pub use table::{MIN_LOG_HEIGHT, Role, Table};

/// The field of every cell.
pub type F = p3_goldilocks::Goldilocks;
