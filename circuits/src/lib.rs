//! What a conformance proof states, the tables and parameters that follow from it, and the proof
//! file.
//!
//! The prover and the verifier both build a [`Circuit`] from a [`Statement`]. Most users want
//! `conformance-verifier`.
#![no_std]

extern crate alloc;

mod cache;
mod circuit;
pub mod engine;
mod file;
mod format;
mod messages;
mod parameters;
mod statement;
mod states;

pub use circuit::{Circuit, Rejected, log_heights};
pub use file::{FileError, MAGIC, MAX_PROOF_BYTES, ProofFile, SpongeProof, verify_sponge};
pub use format::{FORMAT_VERSION, ParseFormatError, ProofFormat};
pub use parameters::SECURITY_BITS;
pub use statement::{
    Claim, Listed, MAX_LABEL_BYTES, MAX_LISTED, Since, Statement, StatementError, key_chunks,
};
pub use states::SpongeStates;
