//! The opening claims and the first fold, without ever lifting the cells into the extension field.
//!
//! The first fold cuts the stack into parts. The claims weigh each part with a few vectors, so the rounds need only
//! the matrix of each part's weights times each part's cells, and that follows from the vectors' dot products.

use conformance_air::F;
use conformance_circuits::engine::EF;
use p3_field::{PackedValue, PrimeCharacteristicRing};
use rayon::prelude::*;

use super::stack::Stack;
use crate::stark::field::{EP, Factor, LANES, P, sum_lanes};

/// The cells in one task.
const RUN: usize = 1024;

/// Claims that some slots of the stack have certain dot products with one vector. A slot is as long as the vector.
pub struct Claims {
    vector: Vec<EP>,
    slots: Vec<usize>,
    /// The slots in a part.
    per_part: usize,
    /// The dot product with each slot that is where a claimed one is, in any part.
    dots: Vec<EF>,
}

impl Claims {
    pub fn new(stack: &Stack<'_>, part: usize, vector: Vec<EP>, slots: Vec<usize>) -> Self {
        let length = LANES * vector.len();
        let per_part = part / length;
        assert!(per_part > 0, "the parameters keep each column within one part");
        let mut places: Vec<usize> = slots.iter().map(|slot| slot % per_part).collect();
        places.sort_unstable();
        places.dedup();
        let parts = stack.cells.div_ceil(part);
        let needed: Vec<usize> =
            (0..parts).flat_map(|part| places.iter().map(move |place| part * per_part + place)).collect();

        // Every slot meets one run of the vector before any meets the next, so that the run stays in cache.
        let run = RUN.min(length);
        let dot = |task: usize| -> EF {
            let (start, slot) = (run * (task / needed.len()), needed[task % needed.len()]);
            let dots = stack.runs(slot * length + start..slot * length + start + run).map(|(offset, cells)| {
                let (weights, cells) = (&vector[(start + offset) / LANES..], P::pack_slice(cells));
                P::dot(cells.len(), |at| (weights[at], cells[at]))
            });
            sum_lanes(dots.sum())
        };
        let partial: Vec<EF> = (0..length / run * needed.len()).into_par_iter().with_min_len(16).map(dot).collect();
        let mut dots = EF::zero_vec(parts * per_part);
        needed.iter().cycle().zip(partial).for_each(|(&slot, dot)| dots[slot] += dot);
        Self { vector, slots, per_part, dots }
    }

    /// The dot product with each claimed slot. A slot in the padding has zero.
    pub fn values(&self) -> Vec<EF> {
        self.slots.iter().map(|&slot| self.dots.get(slot).copied().unwrap_or_default()).collect()
    }
}

/// The claims, each slot with its weight in their random combination.
pub struct Combined(pub Vec<(Claims, Vec<EF>)>);

impl Combined {
    /// Entry (i, j) is the dot product of part i of the weights with part j of the cells.
    pub fn matrix(&self, parts: usize) -> Vec<Vec<EF>> {
        let mut matrix = vec![EF::zero_vec(parts); parts];
        for (Claims { slots, per_part, dots, .. }, weights) in &self.0 {
            for (slot, &weight) in slots.iter().zip(weights) {
                let dots = dots[slot % per_part..].iter().step_by(*per_part);
                matrix[slot / per_part].iter_mut().zip(dots).for_each(|(entry, &dot)| *entry += weight * dot);
            }
        }
        matrix
    }

    /// The sum of the weights' parts, each times its factor.
    pub fn fold(&self, factors: &[EF], part: usize) -> Vec<EP> {
        let mut folded = EP::zero_vec(part / LANES);
        for (Claims { vector, slots, per_part, .. }, weights) in &self.0 {
            let mut scales = vec![None; *per_part];
            for (slot, &weight) in slots.iter().zip(weights) {
                *scales[slot % per_part].get_or_insert(EF::ZERO) += weight * factors[slot / per_part];
            }
            let places = folded.par_chunks_exact_mut(vector.len()).zip(scales).with_min_len(RUN.div_ceil(vector.len()));
            places.filter_map(|(out, scale)| Some((out, EP::from(scale?)))).for_each(|(out, scale)| {
                out.par_iter_mut()
                    .zip(vector)
                    .with_min_len(RUN)
                    .for_each(|(out, &weight)| *out = weight.scale_onto(*out, scale));
            });
        }
        folded
    }
}

/// The sum of the cells' parts, each times its factor.
pub fn fold_cells(stack: &Stack<'_>, factors: &[EF], part: usize) -> Vec<EP> {
    const RUN: usize = 128;
    let (run, parts) = (RUN.min(part), stack.cells.div_ceil(part));
    let factors: Vec<EP> = factors.iter().map(|&factor| factor.into()).collect();
    let mut folded = EP::zero_vec(part / LANES);
    let runs = folded.par_chunks_exact_mut(run / LANES).enumerate().with_min_len(4);
    // The extra vector keeps the parts' runs from sharing cache sets.
    runs.for_each_init(
        || vec![[F::ZERO; RUN + LANES]; parts],
        |staged, (index, out)| {
            staged[parts - 1].fill(F::ZERO);
            for (start, staged) in (run * index..).step_by(part).zip(staged.iter_mut()) {
                stack.read(start, &mut staged[..run]);
            }
            for (at, out) in out.iter_mut().enumerate() {
                *out = P::dot(parts, |part| (factors[part], P::pack_slice(&staged[part])[at]));
            }
        },
    );
    folded
}

/// A round's polynomial at zero, and its leading coefficient.
pub fn round(matrix: &[Vec<EF>]) -> (EF, EF) {
    let half = matrix.len() / 2;
    let leading = |i: usize| matrix[i][i] - matrix[i][half + i] - matrix[half + i][i] + matrix[half + i][half + i];
    ((0..half).map(|i| matrix[i][i]).sum(), (0..half).map(leading).sum())
}

/// Binds the leading variable of both indices.
pub fn bind(matrix: &[Vec<EF>], challenge: EF) -> Vec<Vec<EF>> {
    let (half, mix) = (matrix.len() / 2, |low: EF, high: EF| low + challenge * (high - low));
    let entry = |i: usize, j: usize| mix(matrix[i][j], matrix[i][half + j]);
    (0..half).map(|i| (0..half).map(|j| mix(entry(i, j), entry(half + i, j))).collect()).collect()
}
