//! The hemera permutation as a plain Plonky3 AIR, for circuits of your own.
//!
//! A row states `output = permute(input)`, and reads no other row. The rounds are those of
//! [`conformance_hemera::rounds`], a Poseidon2 permutation (Grassi, Khovratovich and Schofnegger,
//! <https://eprint.iacr.org/2023/323>). The linear layers cost no columns: a row stores only the
//! state after each full round and the S-box output of each partial round.
//!
//! - [`HemeraAir`] is the table, alone or beside your own columns. It runs on `p3-uni-stark` and
//!   `p3-multi-stark`.
//! - [`HemeraLookupAir`] is the same table answering lookups from others, on `p3-multi-stark`.
//! - [`Permutation`] is what both are made of. It serves any proof system that can offer a [`Row`].
//!
//! The `parallel` feature fills traces on all cores.

mod columns;
mod constraints;
mod lookup;
mod plain;
mod trace;

pub use columns::{Columns, Permutation, SboxDegree};
pub use constraints::Row;
pub(crate) use constraints::inverse_constraints;
pub use lookup::{HemeraLookupAir, ShortHash};
pub use plain::HemeraAir;
