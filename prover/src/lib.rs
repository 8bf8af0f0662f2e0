//! Proves the root of a conformance manifest.
//!
//! ```
//! use conformance_prover::manifest::{Entry, Scheme};
//! use conformance_prover::{Manifest, Query, Request, prove};
//!
//! let entry: Entry = format!("shop::Order@v1  tier=gamma  h{}", "ab".repeat(32)).parse()?;
//! let manifest = Manifest::new(Scheme::default(), vec![entry])?;
//! let queries: [Query; 1] = ["shop::*".parse()?];
//! let request = Request::new(&manifest).disclose(&queries).label("shop 1.1");
//!
//! let proof = prove(&request, |_phase| {})?;
//! assert_eq!(proof.statement.manifest.root, manifest.root());
//! assert_eq!(proof.statement.disclosed.len(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The same request gives the same bytes on every run, CPU and thread count. Work runs on the
//! current rayon pool. `conformance-verifier` checks the proof.
#![warn(unnameable_types)]

mod field;
#[cfg(test)]
mod forgery;
#[cfg(test)]
mod paths;
mod phase;
mod request;
mod stark;
mod trace;
mod vectors;

use conformance_circuits::{Circuit, ProofFile, SpongeProof, engine};
pub use conformance_circuits::{
    Claim, Listed, ParseFormatError, ProofFormat, Since, Statement, StatementError,
};
pub use conformance_manifest as manifest;
use conformance_manifest::MAX_ENCODED_BYTES;
pub use conformance_manifest::{Digest, HashVersion, Manifest, Query, Root};
pub use field::PathError as VectorPathError;
use field::Trace;
pub use phase::Phase;
pub use request::{Request, memory_needed, statement};
pub use vectors::vector_path;

/// A finished proof.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Proof {
    /// What it states.
    pub statement: Statement,
    /// The proof file.
    pub bytes: Vec<u8>,
}

/// Why there is no proof.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ProveError {
    /// The request is over a limit.
    #[error(transparent)]
    Statement(#[from] StatementError),
    /// The message of a sponge proof is longer than a manifest may be.
    #[error("a message has at most {MAX_ENCODED_BYTES} bytes, but this one has {0}")]
    MessageTooLong(usize),
    /// The tables contradict each other. No valid request leads here.
    #[error("the lookups do not balance, which is a bug in the prover")]
    Unbalanced,
    /// The environment forces vector instructions that this CPU does not have.
    #[error(transparent)]
    VectorPath(#[from] VectorPathError),
}

/// Proves a request in the default format, [`ProofFormat::Small`]. `on_phase` is called as each
/// phase starts.
pub fn prove(
    request: &Request<'_>,
    on_phase: impl FnMut(Phase) + Send,
) -> Result<Proof, ProveError> {
    prove_as(ProofFormat::default(), request, on_phase)
}

/// [`prove`], in a format of the caller's choice.
pub fn prove_as(
    format: ProofFormat,
    request: &Request<'_>,
    mut on_phase: impl FnMut(Phase) + Send,
) -> Result<Proof, ProveError> {
    vectors::apply_setting()?;
    on_phase(Phase::Hash);
    let mut statement = request.unhashed()?;
    // Building the circuit's constraints, which are kept, need not wait for the roots.
    let fill = || trace::witness(request, &statement, || on_phase(Phase::Trace));
    let (witness, _) = rayon::join(fill, || Circuit::unhashed(format, &statement));
    let claims = [&mut statement.manifest]
        .into_iter()
        .chain(statement.since.as_mut().map(|since| &mut since.manifest));
    for (claim, chain) in claims.zip(&witness.chains) {
        claim.root.digest = chain.digest().expect("a sponge has a last state");
    }
    let chains = witness.chains.clone();
    let circuit = Circuit::new(format, &statement, &chains)
        .expect("the statement is checked and the chains end in its roots");
    let proof = prove_tables(&circuit, witness.traces(&circuit), on_phase)?;
    let file = ProofFile { format, statement, chains, proof };
    Ok(Proof { bytes: file.encode(), statement: file.statement })
}

/// Proves only that some words hash to the message's digest, which is what other provers are
/// compared on.
pub fn prove_sponge(
    format: ProofFormat,
    hash: HashVersion,
    message: &[u8],
    mut on_phase: impl FnMut(Phase) + Send,
) -> Result<(Digest, Vec<u8>), ProveError> {
    if message.len() > MAX_ENCODED_BYTES {
        return Err(ProveError::MessageTooLong(message.len()));
    }
    vectors::apply_setting()?;
    on_phase(Phase::Hash);
    let (traces, chain) = trace::sponge::traces(hash, message, None, || on_phase(Phase::Trace));
    let digest = chain.digest().expect("a sponge has a last state");
    let circuit = Circuit::sponge(format, Root { hash, digest }, message.len(), &chain)
        .expect("the message is within the limit");
    let proof = prove_tables(&circuit, traces, on_phase)?;
    Ok((digest, SpongeProof { format, chain, proof }.encode()))
}

/// Runs the protocol on a thread of the pool, so that its many short loops need wake no other.
fn prove_tables(
    circuit: &Circuit,
    traces: Vec<Trace>,
    mut on_phase: impl FnMut(Phase) + Send,
) -> Result<engine::Proof, ProveError> {
    let proof = rayon::scope(|_| stark::prove(circuit, &traces, &mut on_phase));
    proof.map_err(|stark::Unbalanced| ProveError::Unbalanced)
}
