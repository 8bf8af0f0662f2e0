//! Proving and verifying a case, on whichever engine it names.

use conformance_circuits::{SECURITY_BITS, verify_sponge};
use conformance_manifest::{Manifest, Root};
use conformance_prover::{Phase, ProofFormat, Request, memory_needed, prove_as, prove_sponge};
use conformance_verifier::{StabilityError, verify_conformance, verify_stability};

use crate::{BenchError, Case, CircuitKind, Engine, Facts, Input, VerifyError};

/// A case that is ready to be timed.
pub trait Job: Send + Sync {
    /// The provable bits of its proofs.
    fn security_bits(&self) -> usize;

    /// Goes from the case's input to the bytes of a proof. `on_phase` hears the name of each phase
    /// as it starts.
    fn prove(
        &self,
        input: &Input,
        on_phase: &mut (dyn FnMut(&str) + Send),
    ) -> Result<Vec<u8>, BenchError>;

    /// Decodes a proof and checks it against the digests that the native hash gave.
    fn verify(&self, proof: &[u8]) -> Result<(), BenchError>;
}

impl Case {
    /// Sets the engine up. A peer chooses its parameters now, as its users would once and for all.
    /// Our prover derives its own while timed.
    pub fn job(self, facts: Facts) -> Result<Box<dyn Job>, BenchError> {
        match self.engine {
            Engine::Whir => Ok(Box::new(OurJob { case: self, facts })),
            #[cfg(feature = "peers")]
            _ => Ok(Box::new(crate::peer::PeerJob::new(self, facts)?)),
            #[cfg(not(feature = "peers"))]
            peer => Err(BenchError::NoPeers(peer)),
        }
    }
}

struct OurJob {
    case: Case,
    facts: Facts,
}

impl Job for OurJob {
    fn security_bits(&self) -> usize {
        SECURITY_BITS as usize
    }

    fn prove(
        &self,
        input: &Input,
        on_phase: &mut (dyn FnMut(&str) + Send),
    ) -> Result<Vec<u8>, BenchError> {
        let format = self.case.format;
        let on_phase = |phase: Phase| on_phase(&format!("{phase:?}").to_lowercase());
        Ok(match input {
            Input::Message { hash, message, .. } => {
                prove_sponge(format, *hash, message, on_phase)?.1
            }
            Input::Manifest { manifest, since } => {
                prove_as(format, &request(manifest, since), on_phase)?.bytes
            }
        })
    }

    fn verify(&self, proof: &[u8]) -> Result<(), BenchError> {
        let (hash, Facts { digest, since, bytes, .. }) = (self.case.scheme.hash, self.facts);
        if self.case.circuit == CircuitKind::Sponge {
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
    /// The memory that our prover expects to need for a manifest. It has no estimate for a message.
    pub fn memory_needed(&self, format: ProofFormat) -> Result<Option<u64>, BenchError> {
        let Self::Manifest { manifest, since } = self else { return Ok(None) };
        Ok(Some(memory_needed(format, &request(manifest, since))?))
    }
}

fn request<'a>(manifest: &'a Manifest, since: &'a Option<Manifest>) -> Request<'a> {
    Request::new(manifest).since(since.as_ref())
}

fn refused(reason: impl Into<VerifyError>) -> BenchError {
    BenchError::Refused(reason.into())
}
