//! The engine's protocol, run by kernels that are written for our tables.
//!
//! | Step | Module | What the verifier has after it |
//! |---|---|---|
//! | Commit | [`whir`] | A Merkle root that fixes every cell |
//! | Lookups | [`lookups`] | The buses balance, if one claim about the lookups' fractions holds |
//! | Zerocheck | [`zerocheck`] | That and all constraints hold, if a claim about each column does |
//! | Open | [`whir`] | The columns are as claimed |
//!
//! It follows `p3_multi_stark::prove`. Every message goes through the engine's own transcript
//! types, and the engine's verifier checks the result unchanged.

mod challenger;
mod evaluator;
mod lookups;
mod rows;
mod whir;
mod zerocheck;

use challenger::Challenger;
use conformance_air::{F, Table};
use conformance_circuits::Circuit;
use conformance_circuits::engine::Proof;
pub use lookups::Unbalanced;
use p3_multi_stark::transcript::{MultiStarkProverTranscript, MultiStarkShape};
use p3_sumcheck::layout::observe_commitment;
use whir::{Commitment, Committed};

use crate::field::{Path, Task, Trace, Vector, Workspace};
use crate::phase::Phase;

/// Proves that the traces satisfy the circuit. If they do not, the proof will not verify.
pub fn prove(
    circuit: &Circuit,
    traces: &[Trace],
    on_phase: &mut dyn FnMut(Phase),
) -> Result<Proof, Unbalanced> {
    Path::current().run(Prover { circuit, traces, on_phase })
}

/// [`prove`], on any path.
pub struct Prover<'a> {
    pub circuit: &'a Circuit,
    pub traces: &'a [Trace],
    pub on_phase: &'a mut dyn FnMut(Phase),
}

impl Task for Prover<'_> {
    type Output = Result<Proof, Unbalanced>;

    fn run<V: Vector>(self) -> Self::Output {
        let Self { circuit, traces, on_phase } = self;
        on_phase(Phase::Commit);
        let tables: Vec<&Table> = circuit.tables.iter().collect();
        let log_heights: Vec<usize> = tables.iter().map(|table| table.log_height).collect();
        let mut workspace = Workspace::new(workspace_bytes(circuit));
        // The engine walks the constraints on one thread, so the others commit meanwhile.
        let shapes = || {
            let shape = MultiStarkShape::new::<F, _>(&tables, &log_heights, 0, false, false);
            (shape, lookups::shape(&tables, &log_heights), circuit.transcript())
        };
        let commit = || Committed::<V>::new(circuit, traces, &mut workspace);
        let ((shape, lookup_shape, seeded), committed) = rayon::join(shapes, commit);
        let commitment = committed.commitment();

        let mut challenger = Challenger::new(seeded.into());
        let mut transcript = MultiStarkProverTranscript::<_, F>::new(&mut challenger, shape);
        transcript.preprocessed_commitment(None::<Commitment>);
        transcript.main_commitment(|challenger| {
            observe_commitment::<F, _, _>(challenger, commitment.clone())
        });
        transcript.public_values(&tables.iter().map(|table| &table.public[..]).collect::<Vec<_>>());

        on_phase(Phase::Lookups);
        let tables = &circuit.tables;
        let lookups = transcript.lookup_argument(|challenger| {
            let prove =
                |shape| lookups::prove::<V>(tables, traces, &shape, &mut workspace, challenger);
            lookup_shape.map(prove).transpose()
        });
        let (lookup, leaves) = lookups.inspect_err(|_| transcript.abort())?.unzip();

        on_phase(Phase::Zerocheck);
        let (sumcheck, point) = transcript.zerocheck(|challenger| {
            zerocheck::prove::<V>(tables, traces, leaves.as_ref(), &mut workspace, challenger)
        });
        drop(workspace);

        on_phase(Phase::Open);
        let opening = transcript.main_opening(|challenger| committed.open(&point, challenger));
        transcript.finish();
        Ok(Proof {
            commitment,
            lookup,
            indexed: None,
            bus: None,
            sumcheck,
            opening,
            preprocessed_opening: None,
        })
    }
}

/// The bytes of the workspace, which the first three steps use in turn.
fn workspace_bytes(circuit: &Circuit) -> usize {
    let sumchecks =
        lookups::workspace_bytes(&circuit.tables).max(zerocheck::workspace_bytes(&circuit.tables));
    sumchecks.max(whir::Memory::of(circuit).workspace)
}

/// The bytes in use at the peak.
///
/// The workspace is freed before the opening, but an allocator need not use it again for that.
pub fn memory(circuit: &Circuit) -> u64 {
    let tables = size_of::<F>() * circuit.cells()
        + workspace_bytes(circuit)
        + whir::Memory::of(circuit).opening;
    // Measured: each thread's scratch, and what the allocator's large pages add.
    let scratch = rayon::current_num_threads() * tables.min(4 << 20);
    let rounding = (16 * tables).min(64 << 20) + tables / 32;
    (tables + scratch + rounding) as u64
}
