//! The engine's transcript, made to grind to the same witness on every run.

use conformance_air::F;
use conformance_circuits::engine::Transcript;
use p3_challenger::{ByteGrindingChallenger, CanObserve, CanSample, SerializingChallenger64};

#[cfg(not(test))]
pub type Challenger = SerializingChallenger64<F, Smallest>;
/// The forgery tests need a prover that can leave the protocol.
#[cfg(test)]
pub type Challenger = SerializingChallenger64<F, crate::forgery::Cheating<Smallest>>;

/// Takes the smallest witness, where the library's parallel search takes whichever it finds first.
#[derive(Clone)]
pub struct Smallest(Transcript);

impl From<Transcript> for Smallest {
    fn from(transcript: Transcript) -> Self {
        Self(transcript)
    }
}

impl CanObserve<u8> for Smallest {
    fn observe(&mut self, value: u8) {
        self.0.observe(value);
    }

    fn observe_slice(&mut self, values: &[u8]) {
        self.0.observe_slice(values);
    }
}

impl CanSample<u8> for Smallest {
    fn sample(&mut self) -> u8 {
        self.0.sample()
    }

    fn sample_into_slice(&mut self, values: &mut [u8]) {
        self.0.sample_into_slice(values);
    }
}

impl ByteGrindingChallenger for Smallest {
    fn find_witness<const W: usize, const S: usize>(
        &self,
        candidates: u64,
        encode: impl Fn(u64) -> [u8; W] + Sync,
        accepts: impl Fn([u8; S]) -> bool + Sync,
    ) -> Option<u64> {
        const BATCH: u64 = 1 << 14;
        (0..candidates).step_by(BATCH as usize).find_map(|first| {
            let any_below = |count: u64| self.0.find_witness(count, |index| encode(first + index), &accepts);
            let found = std::iter::successors(any_below(BATCH.min(candidates - first)), |&found| any_below(found));
            found.last().map(|index| first + index)
        })
    }
}
