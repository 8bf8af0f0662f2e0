//! The engine's protocol, run by kernels that are written for our tables.
//!
//! Every message goes through the engine's own transcript types, and its verifier checks the result unchanged.

mod challenger;
mod field;
mod lookups;
mod rows;
mod sums;
mod tile;
mod whir;
mod zerocheck;

use challenger::Challenger;
use conformance_air::{F, Table};
use conformance_circuits::Circuit;
use conformance_circuits::engine::{EF, Proof};
pub use field::{LANES, P};
use p3_multi_stark::transcript::{MultiStarkProverTranscript, MultiStarkShape};
use p3_sumcheck::layout::observe_commitment;
use whir::{Commitment, Committed};

use crate::field::{Path, Task, Trace, Vector, Workspace};
use crate::{Phase, ProveError};

/// Proves that the traces satisfy the circuit. If they break a constraint, the proof will not verify.
pub fn prove(circuit: &Circuit, traces: &[Trace], on_phase: &mut dyn FnMut(Phase)) -> Result<Proof, ProveError> {
    Path::current().run(Prover { circuit, traces, on_phase })
}

struct Prover<'a> {
    circuit: &'a Circuit,
    traces: &'a [Trace],
    on_phase: &'a mut dyn FnMut(Phase),
}

impl Task for Prover<'_> {
    type Output = Result<Proof, ProveError>;

    fn run<V: Vector>(self) -> Self::Output {
        prove_with::<V>(self.circuit, self.traces, self.on_phase)
    }
}

fn prove_with<V: Vector>(
    circuit: &Circuit,
    traces: &[Trace],
    on_phase: &mut dyn FnMut(Phase),
) -> Result<Proof, ProveError> {
    on_phase(Phase::Commit);
    let tables: Vec<&Table> = circuit.tables.iter().collect();
    let log_heights: Vec<usize> = tables.iter().map(|table| table.log_height).collect();
    let committed = Committed::<V>::new(circuit, traces, &mut Workspace::new(0));
    let commitment = committed.commitment();

    let mut challenger = Challenger::new(circuit.transcript().into());
    let shape = MultiStarkShape::new::<F, _>(&tables, &log_heights, 0, false, false);
    let mut transcript = MultiStarkProverTranscript::<_, F>::new(&mut challenger, shape);
    transcript.preprocessed_commitment(None::<Commitment>);
    transcript.main_commitment(|challenger| observe_commitment::<F, _, _>(challenger, commitment.clone()));
    transcript.public_values(&tables.iter().map(|table| &table.public[..]).collect::<Vec<_>>());

    on_phase(Phase::Lookups);
    let lookups = transcript.lookup_argument(|challenger| lookups::prove(&tables, traces, challenger));
    let (lookup, link) = lookups.inspect_err(|_| transcript.abort())?.unzip();

    on_phase(Phase::Zerocheck);
    let (sumcheck, point) =
        transcript.zerocheck(|challenger| zerocheck::prove(&tables, traces, link.as_ref(), challenger));

    on_phase(Phase::Open);
    let opening = transcript.main_opening(|challenger| committed.open(&point, challenger));
    transcript.finish();
    Ok(Proof { commitment, lookup, indexed: None, bus: None, sumcheck, opening, preprocessed_opening: None })
}

/// The bytes in use at the peak: the cells and their codeword, and the larger of two phases' own memory.
pub fn memory(circuit: &Circuit) -> u64 {
    let (commitment, cells) = (whir::Memory::of(circuit), circuit.cells());
    let committed = size_of::<F>() * cells + commitment.tree;
    let leaves: usize = circuit.tables.iter().map(|table| table.air.lookups.len() << table.log_height).sum();
    let lookups = leaves * (size_of::<F>() + size_of::<EF>()) + leaves.next_power_of_two() * 2 * size_of::<EF>();
    // The first fold leaves half the rows, with up to two values for each column.
    let zerocheck = cells * size_of::<EF>();
    let peak = committed + lookups.max(zerocheck).max(commitment.workspace).max(commitment.opening - commitment.tree);
    // Measured: the later codewords of a small proof, and what the allocator holds on to between phases.
    (peak + (peak * 5 / 4).min(160 << 20) + peak / 32) as u64
}
