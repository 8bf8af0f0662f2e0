//! A prover that departs from the protocol. In tests, the prover's transcript is wrapped in
//! [`Cheating`].

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use conformance_air::{F, Input, Node};
use conformance_circuits::Circuit;
use conformance_circuits::engine::{Proof, Transcript};
use p3_challenger::{ByteGrindingChallenger, CanObserve, CanSample};
use p3_field::PrimeCharacteristicRing;

use crate::stark;
use crate::trace::Trace;

/// After grinding, the library checks its own witness: it draws one byte, and then the eight that
/// must be zero.
const CHECKED_BYTES: usize = 9;

thread_local! {
    /// How the next proof on this thread cheats.
    static NEXT: Cell<Cheat> = Cell::default();
}

#[derive(Default)]
struct Cheat {
    /// The transcript to start from, in place of the circuit's own.
    transcript: Option<Transcript>,
    grinding: Arc<Grinding>,
}

/// Shared by the copies of one transcript.
#[derive(Default)]
struct Grinding {
    /// Which proof of work to skip, counting from 0.
    skipped: Option<usize>,
    /// How many have been asked for.
    asked: AtomicUsize,
    /// How many more drawn bytes to report as zero, so that the library lets a skipped one by.
    bytes_to_hide: AtomicUsize,
}

fn prove(cheat: Cheat, circuit: &Circuit, traces: &[Trace]) -> Proof {
    NEXT.set(cheat);
    let proof = stark::prove(circuit, traces, &mut |_| ())
        .expect("in tests the prover goes past unbalanced lookups");
    assert!(
        NEXT.take().transcript.is_none(),
        "the prover did not start its transcript on this thread"
    );
    proof
}

/// Proves the traces whatever they hold.
pub fn prove_regardless(circuit: &Circuit, traces: &[Trace]) -> Proof {
    prove(Cheat::default(), circuit, traces)
}

/// Proves as if every lookup counted zero times, under the real circuit's transcript.
///
/// The buses then balance, and the lookup argument is sound in itself. Only its tie to the
/// committed cells is false.
pub fn prove_hiding_lookups(circuit: &Circuit, traces: &[Trace]) -> Proof {
    let mut silent = circuit.clone();
    for air in silent.tables.iter_mut().map(|table| Arc::make_mut(&mut table.air)) {
        let zero = air.nodes.len();
        air.nodes.push(Node::Input(Input::Constant(F::ZERO)));
        air.degrees.push(0);
        for lookup in &mut air.lookups {
            // A product keeps the degree, and so the shape of the proof.
            air.nodes.push(Node::Mul(lookup.count, zero));
            air.degrees.push(air.degrees[lookup.count]);
            lookup.count = air.nodes.len() - 1;
        }
    }
    prove(Cheat { transcript: Some(circuit.transcript()), ..Cheat::default() }, &silent, traces)
}

/// Proves with a witness that fails for one proof of work. Also returns how many proofs of work
/// there were.
pub fn prove_skipping_work(
    circuit: &Circuit,
    traces: &[Trace],
    skipped: Option<usize>,
) -> (Proof, usize) {
    let grinding = Arc::new(Grinding { skipped, ..Grinding::default() });
    let proof = prove(Cheat { transcript: None, grinding: grinding.clone() }, circuit, traces);
    (proof, grinding.asked.load(Relaxed))
}

/// The prover's transcript, which is honest unless a function of this module is proving.
#[derive(Clone)]
pub struct Cheating<Honest> {
    honest: Honest,
    grinding: Arc<Grinding>,
}

impl<Honest: From<Transcript>> From<Transcript> for Cheating<Honest> {
    fn from(own: Transcript) -> Self {
        let Cheat { transcript, grinding } = NEXT.take();
        Self { honest: transcript.unwrap_or(own).into(), grinding }
    }
}

impl<Honest: CanObserve<u8>> CanObserve<u8> for Cheating<Honest> {
    fn observe(&mut self, value: u8) {
        self.honest.observe(value);
    }

    fn observe_slice(&mut self, values: &[u8]) {
        self.honest.observe_slice(values);
    }
}

impl<Honest: CanSample<u8>> CanSample<u8> for Cheating<Honest> {
    fn sample(&mut self) -> u8 {
        let byte = self.honest.sample();
        let is_hidden = self
            .grinding
            .bytes_to_hide
            .fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1))
            .is_ok();
        if is_hidden { 0 } else { byte }
    }
}

impl<Honest: ByteGrindingChallenger> ByteGrindingChallenger for Cheating<Honest> {
    fn find_witness<const W: usize, const S: usize>(
        &self,
        candidates: u64,
        encode: impl Fn(u64) -> [u8; W] + Sync,
        accepts: impl Fn([u8; S]) -> bool + Sync,
    ) -> Option<u64> {
        let is_skipped = self.grinding.skipped == Some(self.grinding.asked.fetch_add(1, Relaxed));
        if is_skipped {
            self.grinding.bytes_to_hide.store(CHECKED_BYTES, Relaxed);
        }
        self.honest.find_witness(candidates, encode, |bytes| accepts(bytes) != is_skipped)
    }
}
