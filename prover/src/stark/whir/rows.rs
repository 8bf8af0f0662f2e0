//! Computing again the rows of a committed matrix that the verifier asks for.
//!
//! Row r holds each column's polynomial at g^r. A polynomial has the same value there as its
//! remainder in any block of the [transform](super::ntt) that leads to that row. So a coset is
//! split only until its blocks hold about one wanted row each, and those are evaluated directly.

use conformance_air::F;
use p3_field::{PrimeCharacteristicRing, TwoAdicField};
use p3_util::reverse_bits_len;

use super::codeword::Matrix;
use crate::field::{Vector, kernel, parallel};

/// The sums that an evaluation keeps going at once, so that none waits for its last product. Each
/// lane of each sum takes its own share of the coefficients.
const CHAINS: usize = 4;
/// The products that each sum takes between reductions.
const RUN: usize = 32;

/// One wanted row.
struct Query {
    /// Which of the wanted rows it is.
    index: usize,
    /// Its place in the transform's output.
    position: usize,
    /// Its point x.
    point: F,
    /// Powers 0 to [`RUN`] of the step from one coefficient of a chain to its next.
    steps: Vec<F>,
}

/// The filled columns of each of `rows`.
pub fn compute<V: Vector>(matrix: &Matrix<'_, V>, rows: &[usize]) -> Vec<Vec<F>> {
    let shape = matrix.shape;
    let log_height = shape.height.ilog2() as usize;
    let query = |(index, &row): (usize, &usize)| {
        let point = F::two_adic_generator(log_height).exp_u64(row as u64);
        let step = point.exp_u64((CHAINS * V::LANES) as u64);
        let steps = step.powers().take(RUN + 1).collect();
        Query { index, position: reverse_bits_len(row, log_height), point, steps }
    };
    let mut queries: Vec<Query> = rows.iter().enumerate().map(query).collect();
    queries.sort_unstable_by_key(|query| query.position);

    let mut columns = vec![Vec::new(); shape.filled];
    let room = || vec![V::zero(); CHAINS.max(shape.length / V::LANES)];
    parallel::fold(columns.iter_mut().enumerate(), 1, room, |room, (column, out)| {
        *out = cells(matrix, column, &queries, room);
    });
    (0..rows.len()).map(|row| columns.iter().map(|column| column[row]).collect()).collect()
}

/// One column's cell in each wanted row.
fn cells<V: Vector>(
    matrix: &Matrix<'_, V>,
    column: usize,
    queries: &[Query],
    room: &mut [V],
) -> Vec<F> {
    let length = matrix.shape.length;
    let mut cells = F::zero_vec(queries.len());
    let mut holds_coefficients = false;
    for queries in queries.chunk_by(|a, b| a.position / length == b.position / length) {
        if !holds_coefficients {
            (matrix.read_column)(column, &mut room[..length / V::LANES]);
        }
        // Two levels cost about as much as evaluating every block three times.
        let useful = queries.len().ilog2().min((room.len() / CHAINS).ilog2()) as usize;
        let levels = useful - useful % 2;
        matrix.twiddles.split(room, queries[0].position / length, levels);
        holds_coefficients = levels == 0;

        let block_len = room.len() >> levels;
        for query in queries {
            let block = query.position % length / (length >> levels);
            cells[query.index] = evaluate(&room[block * block_len..][..block_len], query);
        }
    }
    cells
}

/// A polynomial at a query's point, by Horner's rule over runs of coefficients.
fn evaluate<V: Vector>(coefficients: &[V], query: &Query) -> F {
    let chains = kernel!(V, {
        let mut chains = [V::zero(); CHAINS];
        for run in coefficients.as_chunks::<CHAINS>().0.chunks(RUN).rev() {
            let mut sums = [V::zero().unreduced(); CHAINS];
            for (vectors, &step) in run.iter().zip(&query.steps) {
                for chain in 0..CHAINS {
                    sums[chain] = V::add_product(sums[chain], vectors[chain], V::splat(step));
                }
            }
            let whole_run = V::splat(query.steps[RUN]);
            for chain in 0..CHAINS {
                chains[chain] = V::reduce(V::add_product(sums[chain], chains[chain], whole_run));
            }
        }
        chains
    });
    let remainder = chains.iter().flat_map(V::lanes);
    remainder.rfold(F::ZERO, |value, &coefficient| value * query.point + coefficient)
}
