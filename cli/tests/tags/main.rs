//! Releases on tags, against real repositories: a publisher's, a bare remote and clients' clones.

mod attach;
mod completions;
#[cfg(unix)]
mod crashes;
#[allow(dead_code)]
#[path = "../gate/project.rs"]
mod project;
mod publisher;
mod questions;
mod refusals;
mod released;
mod remotes;
mod signed;
mod story;
mod workflow;
mod workspace;
