//! What the commands of `cargo conformance` share: output, files, git, the workspace and its
//! snapshots.
//!
//! This is a library only so that the command's tests and benchmarks can reach it. It may change in
//! any release.
#![doc(hidden)]

pub mod cargo;
pub mod files;
pub mod gate;
pub mod git;
pub mod memory;
pub mod output;
pub mod proving;
pub mod snapshots;
pub mod summary;
pub mod tags;
pub mod threads;
mod ungated;
pub mod verdict;
pub mod workspace;
