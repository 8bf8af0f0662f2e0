//! Guarding a real wire format by replaying recorded bytes.
//!
//! A *sample* is a value that the harness generated today. A *vector* is a sample that was
//! recorded: its bytes and what they meant. Each vector is a mechanism entry, whose label ends in a
//! hash of both, so that the snapshot binds the meaning too. The harness only reads bytes and
//! reports a [`Replay`]. Everything is judged here.

mod coverage;
mod explain;
mod file;
mod findings;
mod judge;
mod meaning;
mod replay;

pub use self::file::{
    EXTENSION, MAX_FILE_BYTES, Vector, VectorFile, VectorFileError, file_name, folder, is_vector,
};
pub use self::findings::{review, summarise};
pub use self::judge::{POWER_OF_TWO, WireType};
pub use self::meaning::Meaning;
pub use self::replay::{Candidate, Reading, Replay, Unreached};
