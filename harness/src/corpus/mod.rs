//! A corpus of vectors, the surfaces that each runs through, and the matrix that tracks every refusal.
//!
//! A crate describes its [`Corpus`] in a function under [`corpus`](macro@crate::corpus). Running it gives a [`Table`],
//! which [`review`] compares with the checked-in [`Matrix`].

mod declare;
mod matrix;
mod outcome;
mod policy;
mod review;
mod table;
mod update;

pub use self::declare::Corpus;
pub use self::matrix::{Disposition, MAX_MATRIX_BYTES, Matrix, MatrixCell, MatrixError, Record, Row};
pub use self::outcome::{Fingerprint, Loaded, Outcome, Refusal, Status};
pub use self::review::review;
pub use self::table::{Cell, Occurrences, Table, cell_key};

/// The matrix, in a crate's `conformance` folder.
pub const MATRIX_FILE: &str = "conformance-matrix.json";

/// The sidecar that holds each refusal's details. It decides nothing.
pub const DETAILS_FILE: &str = "conformance-matrix.details.json";
