//! Guards the bytes that a crate really sends.

mod abilities;
pub mod generate;
mod replay;
#[cfg(feature = "borsh")]
mod schema_view;
mod view;

/// What the output of `wire!` names.
pub mod expansion {
    pub use super::abilities::*;
    pub use super::replay::WireRegistration;
    pub use super::view::{Collection, View};
}
