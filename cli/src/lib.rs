//! What the commands of `cargo conformance` share: output, files, git, the workspace and its snapshots.

pub mod files;
pub mod gate;
pub mod git;
pub mod output;
pub mod snapshots;
pub mod workspace;
