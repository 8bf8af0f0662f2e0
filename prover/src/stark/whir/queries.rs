//! The weights that a round's queries put on the folded polynomial's coefficients.

use conformance_air::F;
use conformance_circuits::engine::EF;
use p3_field::{PackedValue, PrimeCharacteristicRing};
use rayon::prelude::*;

use crate::stark::field::{EP, Factor, LANES, P, lane};

/// For each i below `length`, the sum over the queries of `factor * point^i`.
pub fn weights(queries: &[(F, EF)], length: usize) -> Vec<EF> {
    // The powers within a run come from one table, which stays in cache.
    const RUN: usize = 128;
    let run = RUN.min(length);
    let powers: Vec<Vec<F>> = queries.iter().map(|(point, _)| point.powers().take(run + 1).collect()).collect();
    let vector = |first: usize| powers.iter().map(|powers| *P::from_slice(&powers[first..][..LANES])).collect();
    let table: Vec<Vec<P>> = (0..run).step_by(LANES).map(vector).collect();

    let mut weights = EF::zero_vec(length);
    weights.par_chunks_mut(32 * run).enumerate().for_each(|(task, weights)| {
        let start = |&(point, factor): &(F, EF)| factor * point.exp_u64((32 * run * task) as u64);
        let mut factors: Vec<EF> = queries.iter().map(start).collect();
        for weights in weights.chunks_exact_mut(run) {
            let packed: Vec<EP> = factors.iter().map(|&factor| factor.into()).collect();
            for (weights, powers) in weights.chunks_exact_mut(LANES).zip(&table) {
                let sum = P::dot(packed.len(), |query| (packed[query], powers[query]));
                weights.iter_mut().enumerate().for_each(|(at, weight)| *weight = lane(&sum, at));
            }
            factors.iter_mut().zip(&powers).for_each(|(factor, powers)| *factor *= powers[run]);
        }
    });
    weights
}
