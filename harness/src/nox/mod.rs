//! nox scenarios: a text format, and with the `nox` feature the VM that runs it.

mod noun;
mod scenario;
#[cfg(feature = "nox")]
mod vm;

pub use noun::{MAX_DEPTH, Node, Noun, NounError};
pub use scenario::{ERROR_KINDS, Expectation, MAX_FILE_BYTES, Problem, Scenario, ScenarioError};
#[cfg(feature = "nox")]
pub use vm::{Execution, RunError, execute};
