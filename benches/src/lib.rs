//! What `cargo conformance bench` and the Criterion benchmarks measure: seeded inputs, and our
//! prover and its peers behind one interface.
//!
//! ```
//! use conformance_benches::{Case, CircuitKind, Engine, Size};
//!
//! let case = Case::new(Engine::Whir, CircuitKind::Manifest, Size::Entries(5));
//! let input = case.input()?;
//! let job = case.job(input.facts())?;
//!
//! let proof = job.prove(&input, &mut |_phase| {})?;
//! job.verify(&proof)?;
//! assert!(job.verify(&proof[1..]).is_err());
//! # Ok::<(), conformance_benches::BenchError>(())
//! ```
#![warn(unnameable_types)]

mod case;
mod job;
#[cfg(feature = "peers")]
mod peer;

pub use case::{Case, CircuitKind, Engine, Facts, Input, MAX_PERMUTATIONS, Size};
pub use conformance_manifest::{Digest, HashVersion, Layout, Manifest, Scheme};
#[cfg(feature = "peers")]
pub use conformance_peers::PeerError;
pub use conformance_prover::{ProofFormat, ProveError};
pub use conformance_verifier::Error as VerifyError;
pub use job::Job;

/// Why a case cannot be measured.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BenchError {
    /// A peer was asked for more than the sponge.
    #[error("{0} proves only the sponge circuit")]
    OnlySponge(Engine),
    /// A manifest was sized in permutations.
    #[error("the {0} circuit is sized in entries, not in permutations")]
    NeedsEntries(CircuitKind),
    /// The size is zero or past the limit.
    #[error(
        "{0} is out of range: an input takes 1 to {MAX_PERMUTATIONS} permutations, about 240,000 entries"
    )]
    OutOfRange(Size),
    /// Our prover failed.
    #[error(transparent)]
    Prove(#[from] ProveError),
    /// Our verifier refused a proof.
    #[error("the proof was refused")]
    Refused(#[source] VerifyError),
    /// This build has no peers.
    #[error(
        "this build has no {0}; install from source, with the default features and RUSTFLAGS='-C target-cpu=native'"
    )]
    NoPeers(Engine),
    /// A comparison would flatter our prover.
    #[error(
        "{engine} was compiled for {theirs} and our prover runs on {ours}, so a comparison would be unfair; \
         install again with RUSTFLAGS='-C target-cpu=native'"
    )]
    NarrowerPeer {
        /// The peer.
        engine: Engine,
        /// Its vector instructions.
        theirs: &'static str,
        /// Our prover's.
        ours: &'static str,
    },
    /// A peer failed.
    #[cfg(feature = "peers")]
    #[error(transparent)]
    Peer(#[from] PeerError),
}
