//! The GKR protocol for the circuit that sums the fractions, as in Papini and Haböck.
//!
//! The prover sends the sum's denominator, and the verifier takes its numerator to be zero. From
//! the top down, each layer's [sumcheck](super::sumcheck) then turns a claim about its outputs into
//! one about the layer below, and the last leaves a claim about the leaves at a random point.

use conformance_circuits::engine::EF;
use p3_field::{Field, PrimeCharacteristicRing};
use p3_multi_stark::fractional_gkr::{FractionGkrOutput, FractionGkrProof, FractionGkrShape};
use p3_multilinear_util::point::Point;

use super::layers::{Bottom, GATE_WIDTH, Gate, Layers, leaf_runs, output};
use super::leaves::Leaves;
use super::sumcheck::{Reduced, Sumcheck, Transcript, mix};
use super::{Unbalanced, bottom};
use crate::field::Vector;
use crate::stark::challenger::Challenger;
use crate::stark::rows::Rows;

/// For 2^`variables` leaves. `room` holds a quarter as many gates.
pub fn prove<V: Vector>(
    leaves: &Leaves<'_>,
    variables: usize,
    room: &mut [Gate<V>],
    challenger: &mut Challenger,
) -> Result<(FractionGkrProof<EF>, FractionGkrOutput<EF>), Unbalanced> {
    let bottom = Bottom { leaves, gates: 2 * room.len() };
    let Layers { packed, mut small } = Layers::new(bottom, room);
    let top = small.pop().expect("the last layer is one gate")[0];
    let [numerator, denominator] = output(top);
    // The forgery tests go on, so that it is the verifier that refuses them.
    if !numerator.is_zero() && !cfg!(test) {
        return Err(Unbalanced);
    }

    let mut transcript =
        Transcript::new(challenger, FractionGkrShape { num_variables: variables }, denominator);
    let mut claim =
        FractionGkrOutput { point: Point::new(Vec::new()), numerator: EF::ZERO, denominator };
    let mut layers = Vec::new();
    let mut descend = |prove_layer: &mut dyn FnMut(Sumcheck<'_, '_>) -> Reduced| {
        let (layer, below) = prove_layer(Sumcheck::begin(&mut transcript, &claim));
        layers.push(layer);
        claim = below;
    };

    descend(&mut |sumcheck| sumcheck.end(top));
    for gates in small.into_iter().rev() {
        descend(&mut |sumcheck| {
            sumcheck.finish_stored(Rows::<V>::copies(gates.as_flattened(), GATE_WIDTH))
        });
    }
    for gates in packed.into_iter().rev() {
        descend(&mut |sumcheck| {
            sumcheck.finish_stored(Rows::packed(gates.as_flattened_mut(), GATE_WIDTH))
        });
    }
    // The layer above the bottom is as large as all those together, and now takes their room.
    descend(&mut |sumcheck| {
        let (lambda, rows) = (sumcheck.lambda, Rows::packed(room.as_flattened_mut(), GATE_WIDTH));
        sumcheck.finish(rows, leaf_runs, |runs, first, gates| {
            bottom.gates_above(first, gates, runs);
            mix(gates, lambda);
        })
    });
    descend(&mut |sumcheck| bottom::prove(sumcheck, bottom, room));

    transcript.finish();
    Ok((FractionGkrProof { root_denominator: denominator, layers }, claim))
}
