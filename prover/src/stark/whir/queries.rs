//! The weights that a round's queries put on the folded polynomial's coefficients.
//!
//! A query at the point x claims a value for the sum of `coefficient[i] * x^i`. The round combines
//! its queries with random factors, so coefficient i gains the weight
//!
//! ```text
//! the sum over the queries of factor * x^i
//! ```

use conformance_air::F;
use conformance_circuits::engine::EF;
use p3_field::PrimeCharacteristicRing;

use crate::field::{Ext, Vector, dot, inlined, kernel, parallel};

/// The coefficients whose powers of x come from one table, which stays in cache.
const RUN: usize = 256;
/// The runs in one task.
const TASK_RUNS: usize = 16;

/// Adds the weights of queries, each a point and a factor.
pub fn add_weights<V: Vector>(weights: &mut [Ext<V>], queries: &[(F, EF)]) {
    let run = RUN.min(weights.len() * V::LANES);
    let powers_of = |(point, _): &(F, EF)| -> Vec<F> { point.powers().take(run + 1).collect() };
    let powers: Vec<Vec<F>> = parallel::map(queries.iter(), 32, powers_of);
    let vectors_at = |first: usize| powers.iter().map(|powers| V::load(&powers[first..])).collect();
    let table: Vec<Vec<V>> = (0..run).step_by(V::LANES).map(vectors_at).collect();

    parallel::for_each(
        weights.chunks_mut(TASK_RUNS * table.len()).enumerate(),
        1,
        |(task, weights)| {
            // Each factor times its point to the power of the run's first coefficient.
            let first = (task * TASK_RUNS * run) as u64;
            let mut factors: Vec<EF> =
                queries.iter().map(|&(point, factor)| factor * point.exp_u64(first)).collect();
            for weights in weights.chunks_exact_mut(table.len()) {
                kernel!(V, {
                    for (weight, powers) in weights.iter_mut().zip(&table) {
                        let term =
                            inlined!(|query: usize| (Ext::splat(factors[query]), powers[query]));
                        *weight = dot(*weight, factors.len(), term);
                    }
                });
                factors.iter_mut().zip(&powers).for_each(|(factor, powers)| *factor *= powers[run]);
            }
        },
    );
}
