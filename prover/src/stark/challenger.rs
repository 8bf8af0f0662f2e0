//! The Fiat-Shamir transcript, and its proofs of work.
//!
//! It is the engine's `HashChallenger`, whose state after a draw is the digest that the draw came
//! from. A proof of work is a witness such that BLAKE3(that digest, witness) gives some zero bits.
//! The library's search takes whichever witness a thread finds first. Ours takes the smallest, so
//! that proofs are the same on every run, and it hashes many more candidates in each call.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use conformance_air::F;
use conformance_circuits::engine::Transcript;
use p3_blake3::Blake3;
use p3_challenger::{ByteGrindingChallenger, CanObserve, CanSample, SerializingChallenger64};
use p3_symmetric::CryptographicHasher;

use crate::field::parallel;

#[cfg(not(test))]
pub type Challenger = SerializingChallenger64<F, Grinder>;
/// The forgery tests need a prover that can leave the protocol.
#[cfg(test)]
pub type Challenger = SerializingChallenger64<F, crate::forgery::Cheating<Grinder>>;

const DIGEST_BYTES: usize = 32;
/// The candidates that are hashed in one call.
const BATCH: usize = 512;

/// The transcript, with our search for proofs of work.
#[derive(Clone)]
pub struct Grinder {
    transcript: Transcript,
    /// What has been drawn from the latest digest, unless something was absorbed since.
    drawn: Vec<u8>,
}

impl From<Transcript> for Grinder {
    fn from(transcript: Transcript) -> Self {
        Self { transcript, drawn: Vec::new() }
    }
}

impl Grinder {
    /// The latest digest. Its bytes are drawn from the last to the first.
    fn digest(&self) -> Vec<u8> {
        assert!(!self.drawn.is_empty(), "the engine draws a byte before each proof of work");
        let rest: Vec<u8> = self.transcript.clone().sample_vec(DIGEST_BYTES - self.drawn.len());
        self.drawn.iter().copied().chain(rest).rev().collect()
    }
}

impl CanObserve<u8> for Grinder {
    fn observe(&mut self, value: u8) {
        self.observe_slice(&[value]);
    }

    fn observe_slice(&mut self, values: &[u8]) {
        if !values.is_empty() {
            self.drawn.clear();
        }
        self.transcript.observe_slice(values);
    }
}

impl CanSample<u8> for Grinder {
    fn sample(&mut self) -> u8 {
        if self.drawn.len() == DIGEST_BYTES {
            self.drawn.clear();
        }
        let byte = self.transcript.sample();
        self.drawn.push(byte);
        byte
    }
}

impl ByteGrindingChallenger for Grinder {
    fn find_witness<const W: usize, const S: usize>(
        &self,
        candidates: u64,
        encode: impl Fn(u64) -> [u8; W] + Sync,
        accepts: impl Fn([u8; S]) -> bool + Sync,
    ) -> Option<u64> {
        let blank_messages = [self.digest(), vec![0; W]].concat().repeat(BATCH);
        let passes = |digest: &[u8; DIGEST_BYTES]| {
            accepts(std::array::from_fn(|at| digest[DIGEST_BYTES - 1 - at]))
        };
        // Batches are taken in order, and each is finished. So none below a witness goes untried.
        let (next, smallest) = (AtomicU64::new(0), AtomicU64::new(candidates));
        parallel::on_threads(usize::MAX, &|| {
            let (mut messages, mut digests) = (blank_messages.clone(), [[0; DIGEST_BYTES]; BATCH]);
            loop {
                let first = next.fetch_add(BATCH as u64, Relaxed);
                if first >= smallest.load(Relaxed) {
                    return;
                }
                for (message, candidate) in messages.chunks_exact_mut(DIGEST_BYTES + W).zip(first..)
                {
                    message[DIGEST_BYTES..].copy_from_slice(&encode(candidate));
                }
                Blake3.hash_many(&messages, &mut digests);
                if let Some(at) = digests.iter().position(passes) {
                    smallest.fetch_min(first + at as u64, Relaxed);
                }
            }
        });
        Some(smallest.into_inner()).filter(|&witness| witness < candidates)
    }
}
