//! JSON for code that is linked into a user's tests.
//!
//! `serde_json` cannot go there. It implements `PartialEq<Value>` for the primitive types, after
//! which a test such as `assert_eq!(bytes, [])` no longer compiles. What this module writes is byte
//! for byte what `serde_json` writes.

mod read;
mod scan;
mod write;

pub use self::read::{Fields, Json};
pub use self::write::Value;

/// Why some text is not the JSON that was expected.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct JsonError {
    /// The line, from 1.
    pub line: usize,
    /// What is wrong there.
    pub message: String,
}
