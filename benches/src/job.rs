//! Proving and verifying a case, on whichever engine it names.

use conformance_circuits::{SECURITY_BITS, verify_sponge};
use conformance_manifest::{Manifest, Root};
use conformance_peers::{Peer, PeerSponge};
use conformance_prover::{Phase, Request, memory_needed, prove, prove_sponge};
use conformance_verifier::{StabilityError, verify_conformance, verify_stability};

use crate::{BenchError, Case, Circuit, Engine, Facts, Input};

/// A case that is ready to be timed.
pub struct Job {
    case: Case,
    facts: Facts,
    peer: Option<PeerSponge>,
}

impl Job {
    /// Chooses a peer's parameters, as its users would once and for all. Our prover derives its own while timed.
    pub fn new(case: Case, facts: Facts) -> Result<Self, BenchError> {
        let peer = match case.engine {
            Engine::Whir => None,
            Engine::Winterfell => Some(Peer::Winterfell),
            Engine::Fri => Some(Peer::Fri),
            Engine::Fri3 => Some(Peer::Fri3),
        };
        let peer = peer.map(|peer| PeerSponge::new(peer, case.scheme.hash, facts.bytes)).transpose()?;
        Ok(Self { case, facts, peer })
    }

    /// The provable bits of its proofs.
    pub fn security_bits(&self) -> usize {
        self.peer.as_ref().map_or(SECURITY_BITS as usize, PeerSponge::security_bits)
    }

    /// Goes from the case's input to the bytes of a proof. `on_phase` hears the name of each phase as it starts.
    pub fn prove(&self, input: &Input, mut on_phase: impl FnMut(&str) + Send) -> Result<Vec<u8>, BenchError> {
        let name = |phase: Phase| format!("{phase:?}").to_lowercase();
        Ok(match (input, &self.peer) {
            (Input::Message { message, .. }, Some(peer)) => peer.prove(message, &mut on_phase)?.1,
            (Input::Message { hash, message, .. }, None) => {
                prove_sponge(*hash, message, |phase| on_phase(&name(phase))).1
            }
            (Input::Manifest { .. }, Some(_)) => return Err(BenchError::OnlySponge(self.case.engine)),
            (Input::Manifest { manifest, since }, None) => {
                prove(&request(manifest, since), |phase| on_phase(&name(phase)))?.bytes
            }
        })
    }

    /// Decodes a proof and checks it against the digests that the native hash gave.
    pub fn verify(&self, proof: &[u8]) -> Result<(), BenchError> {
        let (hash, Facts { digest, since, bytes, .. }) = (self.case.scheme.hash, self.facts);
        if let Some(peer) = &self.peer {
            return Ok(peer.verify(&digest, proof)?);
        }
        if self.case.circuit == Circuit::Sponge {
            return verify_sponge(hash, digest, bytes, proof).map_err(refused);
        }
        let root = |digest| Root { hash, digest };
        let Some(since) = since else {
            return verify_conformance(root(digest), proof).map(drop).map_err(refused);
        };
        match verify_stability(root(since), root(digest), proof) {
            Ok(_) | Err(StabilityError::Broken(_)) => Ok(()),
            Err(StabilityError::Unproved(error)) => Err(refused(error)),
        }
    }
}

impl Input {
    /// The memory that our prover expects to need for a manifest.
    pub fn memory_needed(&self) -> Option<u64> {
        let Self::Manifest { manifest, since } = self else { return None };
        Some(memory_needed(&request(manifest, since)))
    }
}

fn request<'a>(manifest: &'a Manifest, since: &'a Option<Manifest>) -> Request<'a> {
    Request { since: since.as_ref(), ..Request::new(manifest) }
}

fn refused(reason: impl ToString) -> BenchError {
    BenchError::Refused(reason.to_string())
}
