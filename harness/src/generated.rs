//! What the macros' output names. `gate!` re-exports it in the crate root, so the dependency may
//! have any name.

pub use conformance_encoding as encoding;
pub use inventory::submit;

pub use crate::run::{Recorder, Registration, Version};
pub use crate::wire::expansion as wire;
#[cfg(feature = "nox")]
pub use crate::{nox, nox_executor};
