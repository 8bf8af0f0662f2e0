//! The gate, on temporary workspaces with real cargo, git and ssh-keygen.

mod adoption;
mod bases;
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
mod histories;
mod nox;
mod pins;
mod project;
mod proofs;
mod released;
mod repairs;
mod signatures;
mod types;
mod wire;
mod workspaces;
