//! Running a peer, where it can be compared fairly.

use conformance_hemera::Digest;
use conformance_peers::{Peer, PeerSponge};

use crate::{BenchError, Case, Engine, Facts, Input, Job};

pub struct PeerJob {
    engine: Engine,
    sponge: PeerSponge,
    digest: Digest,
}

impl PeerJob {
    /// Refuses a peer that would run on narrower vectors than our prover.
    pub fn new(Case { engine, scheme, .. }: Case, facts: Facts) -> Result<Self, BenchError> {
        let (theirs, ours) = (conformance_peers::VECTOR_PATH, conformance_prover::vector_path());
        if lanes(theirs) < lanes(ours) {
            return Err(BenchError::NarrowerPeer { engine, theirs, ours });
        }
        let peer = match engine {
            Engine::Winterfell => Peer::Winterfell,
            Engine::Fri => Peer::Fri,
            Engine::Fri3 => Peer::Fri3,
            Engine::Whir => unreachable!("our prover has a job of its own"),
        };
        Ok(Self {
            engine,
            sponge: PeerSponge::new(peer, scheme.hash, facts.bytes)?,
            digest: facts.digest,
        })
    }
}

/// The field elements in a vector.
fn lanes(vector_path: &str) -> usize {
    match vector_path {
        "avx512" => 8,
        "avx2" => 4,
        "neon" => 2,
        _ => 1,
    }
}

impl Job for PeerJob {
    fn security_bits(&self) -> usize {
        self.sponge.security_bits()
    }

    fn prove(
        &self,
        input: &Input,
        on_phase: &mut (dyn FnMut(&str) + Send),
    ) -> Result<Vec<u8>, BenchError> {
        let Input::Message { message, .. } = input else {
            return Err(BenchError::OnlySponge(self.engine));
        };
        Ok(self.sponge.prove(message, on_phase)?.1)
    }

    fn verify(&self, proof: &[u8]) -> Result<(), BenchError> {
        Ok(self.sponge.verify(&self.digest, proof)?)
    }
}
