//! nox scenarios: a text format, and with the `nox` feature the VM that runs it.

#[cfg(feature = "nox")]
mod entries;
mod noun;
mod scenario;
#[cfg(feature = "nox")]
mod vm;

pub use noun::{MAX_DEPTH, Node, Noun, NounError};
pub use scenario::{
    ERROR_KINDS, Expectation, MAX_FILE_BYTES, Scenario, ScenarioError, ScenarioProblem,
};
#[cfg(feature = "nox")]
#[doc(hidden)]
pub use vm::{Execution, RunError, execute};
// What `nox!` names in a crate that may have neither `std` nor the field.
#[cfg(feature = "nox")]
#[doc(hidden)]
pub use {::std, nebu::Goldilocks, vm::ARENA_NODES};
