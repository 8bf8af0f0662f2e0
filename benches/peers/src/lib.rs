//! The bare hemera sponge on two stock provers, to compare ours with and to check its round
//! functions.
//!
//! Both prove one table, described in `table.rs`. They make no release proofs, and their verifiers
//! are not hardened against hostile files.

mod constraints;
mod fri;
mod table;
#[cfg(test)]
mod tests;
mod trace;
mod winter;

use conformance_air::permutation::SboxDegree;
use conformance_hemera::{Digest, HashVersion};

use self::table::PeerTable;
use self::trace::{SpongeRun, Trace};

/// The provable bits that every peer is set up to reach.
const TARGET_BITS: usize = 127;

/// The vector instructions that the peers run on. Their libraries choose at compile time.
pub const VECTOR_PATH: &str = if cfg!(target_feature = "avx512f") {
    "avx512"
} else if cfg!(target_feature = "avx2") {
    "avx2"
} else if cfg!(target_feature = "neon") {
    "neon"
} else {
    "scalar"
};

/// A stock prover.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Peer {
    /// Winterfell.
    Winterfell,
    /// Plonky3's univariate STARK over FRI, with x^7 in one constraint.
    Fri,
    /// The same with every S-box's cube committed: a wider table of degree 3, at a quarter of the
    /// blowup.
    Fri3,
}

impl Peer {
    /// Every peer.
    pub const ALL: [Self; 3] = [Self::Winterfell, Self::Fri, Self::Fri3];
}

/// Why a peer gave or accepted no proof.
#[derive(Debug, thiserror::Error)]
pub enum PeerError {
    /// No number of queries reaches the security level.
    #[error("no parameters give {TARGET_BITS} provable bits for {rows} rows")]
    Security {
        /// The table's height.
        rows: usize,
    },
    /// The library's prover failed.
    #[error("the peer could not prove: {0}")]
    Prove(String),
    /// The bytes are not a proof of this digest and length.
    #[error("the peer refused the proof: {0}")]
    Refused(String),
}

/// A library with its parameters chosen for one table.
trait Backend: Send + Sync {
    fn security_bits(&self) -> usize;
    fn prove(&self, trace: Trace, digest: &Digest) -> Result<Vec<u8>, PeerError>;
    fn verify(&self, digest: &Digest, proof: &[u8]) -> Result<(), PeerError>;
}

/// A peer, set up for messages of one length.
pub struct PeerSponge {
    table: PeerTable,
    backend: Box<dyn Backend>,
}

impl PeerSponge {
    /// Chooses the fewest queries that the library's own proven bound accepts.
    pub fn new(peer: Peer, hash: HashVersion, length: usize) -> Result<Self, PeerError> {
        let table = PeerTable {
            hash,
            length,
            degree: if peer == Peer::Fri3 { SboxDegree::Three } else { SboxDegree::Seven },
        };
        let backend: Box<dyn Backend> = match peer {
            Peer::Winterfell => Box::new(winter::Winter::new(table)?),
            Peer::Fri | Peer::Fri3 => Box::new(fri::Fri::new(table)?),
        };
        Ok(Self { table, backend })
    }

    /// The provable bits, by the library's own estimate.
    pub fn security_bits(&self) -> usize {
        self.backend.security_bits()
    }

    /// Hashes a message and proves it. `on_phase` hears the name of each phase as it starts.
    ///
    /// # Panics
    /// If the message's length is not the one set up.
    pub fn prove(
        &self,
        message: &[u8],
        mut on_phase: impl FnMut(&'static str),
    ) -> Result<(Digest, Vec<u8>), PeerError> {
        assert_eq!(message.len(), self.table.length, "the peer is set up for another length");
        on_phase("hash");
        let SpongeRun { inputs, digest } = SpongeRun::of(&self.table, message);
        on_phase("trace");
        let trace = trace::fill(&self.table, inputs);
        on_phase("library");
        Ok((digest, self.backend.prove(trace, &digest)?))
    }

    /// Decodes and checks a proof that a message of the length set up has this digest.
    pub fn verify(&self, digest: &Digest, proof: &[u8]) -> Result<(), PeerError> {
        self.backend.verify(digest, proof)
    }
}

/// The fewest queries, up to `most`, whose `bits` reach the target.
fn fewest_queries(
    table: &PeerTable,
    most: usize,
    mut bits: impl FnMut(usize) -> usize,
) -> Result<usize, PeerError> {
    let counts: Vec<usize> = (1..=most).collect();
    let enough = counts.partition_point(|&queries| bits(queries) < TARGET_BITS);
    counts.get(enough).copied().ok_or(PeerError::Security { rows: table.height() })
}

/// Grinding saves queries. It follows the table's size, so that it stays a small part of the time.
fn grinding_bits(table: &PeerTable) -> usize {
    (table.height().ilog2() as usize + 3).min(20)
}

fn refused(reason: impl std::fmt::Debug) -> PeerError {
    PeerError::Refused(format!("{reason:?}"))
}
