//! The tables of a conformance proof, and their constraints.
//!
//! The [`sponge`] table hashes some words. The [`text`] and [`tail`] tables spell a sorted list of entries, and add
//! their bytes into those words. The [`public`] tables bring in what the verifier knows. They talk over the
//! [buses](bus).
//!
//! An [`Air`] is plain data: the verifier interprets it, the prover compiles it, and tests take parts out of it.
#![no_std]

extern crate alloc;

mod air;
mod builder;
pub mod bus;
mod gadgets;
pub mod public;
pub mod sponge;
mod symbolic;
mod table;
pub mod tail;
pub mod text;

pub use air::{Air, Column, Constraint, Id, Input, Lookup, Node};
pub use gadgets::{Place, limbs};
pub use table::{MIN_LOG_HEIGHT, Role, Table};

/// The field of every cell.
pub type F = p3_goldilocks::Goldilocks;
