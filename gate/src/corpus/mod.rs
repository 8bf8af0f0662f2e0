//! A corpus of vectors, the surfaces that each runs through, and the matrix that tracks every
//! refusal.
//!
//! Running a corpus gives a [`CorpusResults`], which [`review`](crate::compare::review) compares
//! with the checked-in [`Matrix`].

mod matrix;
mod outcome;
mod policy;
mod table;
mod transfer;
mod update;

pub use self::matrix::{
    Disposition, MAX_MATRIX_BYTES, Matrix, MatrixCell, MatrixError, RefusalRecord, Row,
};
pub use self::outcome::{Fingerprint, Loaded, Outcome, Refusal, Status};
pub use self::policy::{Allowance, Policy};
pub use self::table::{Cell, CorpusResults, Occurrences, cell_key, gap, scenario};

/// The matrix, in a crate's `conformance` folder.
pub const MATRIX_FILE: &str = "conformance-matrix.json";

/// The sidecar that holds each refusal's details. It decides nothing.
pub const DETAILS_FILE: &str = "conformance-matrix.details.json";
