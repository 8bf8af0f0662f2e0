//! Which builds the command makes, how their results merge, and what a difference in features
//! means.
//!
//! Entries run in a crate's unit tests, and cargo gives that build more features than the crate
//! ships with: those of its dev-dependencies, and those of every other package that is built with
//! it. The command builds a member alone when other members would add a feature, and [`shipped`]
//! judges what the dev-dependencies add.

pub mod features;
pub mod merge;
pub mod plan;
pub mod shipped;
