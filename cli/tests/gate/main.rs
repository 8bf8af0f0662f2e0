//! The gate, on temporary workspaces with real cargo, git and ssh-keygen.

mod adoption;
mod bless;
mod builds;
mod ceremonies;
mod corpus;
mod coverage;
mod crashes;
mod examples;
mod faults;
mod features;
mod files;
mod nox;
mod project;
mod proofs;
mod signatures;
mod types;
mod workspaces;
