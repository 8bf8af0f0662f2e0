//! The claims about the stack, and the first fold, without lifting the cells into the extension.
//!
//! Each claim gives the dot product of a *weighting*, such as eq(point, row), with a *slot*: an
//! aligned run of the stack that is as long as the weighting, such as a column. A random
//! combination of the claims is one dot product, of the stack with a vector W of weights.
//!
//! The first fold's sumcheck binds only the variables that choose a part. So it needs only
//!
//! ```text
//! M[i][j] = the dot product of part i of W with part j of the stack
//! ```
//!
//! and W, which is as long as the stack, is never written out: M follows from the dot products of
//! each weighting with the slots at the same place in every part. The idea is that of the
//! small-value sumcheck, <https://eprint.iacr.org/2025/1117>.

use std::collections::BTreeMap;

use conformance_circuits::engine::EF;
use p3_field::PrimeCharacteristicRing;

use super::product::{Quadratic, add_multiple};
use super::stack::Stack;
use crate::field::{Ext, Vector, dot, inlined, kernel, parallel, prefetch, zeros};

/// A weighting, and its dot products with the slots that the first fold needs.
pub struct Weighting<V> {
    weights: Vec<Ext<V>>,
    slots_per_part: usize,
    /// For each place in a part that a claim is about, the dot product there in each filled part.
    dots: BTreeMap<usize, Vec<EF>>,
    /// Each slot that is claimed so far, with the claim's factor in the combination.
    claims: Vec<(usize, EF)>,
}

impl<V: Vector> Weighting<V> {
    /// For claims about `slots`.
    pub fn new(
        stack: &Stack<'_>,
        weights: Vec<Ext<V>>,
        slots: impl Iterator<Item = usize>,
    ) -> Self {
        /// The cells of a slot that meet the same weights, while those stay in cache.
        const RUN: usize = 1024;
        let slot_len = V::LANES * weights.len();
        let slots_per_part = stack.part_len / slot_len;
        assert!(slots_per_part > 0, "the parameters keep each column within one part");
        let mut places: Vec<usize> = slots.map(|slot| slot % slots_per_part).collect();
        places.sort_unstable();
        places.dedup();
        let in_part = |part: usize| places.iter().map(move |place| part * slots_per_part + place);
        let needed: Vec<usize> = (0..stack.filled_parts()).flat_map(in_part).collect();

        let run = RUN.min(slot_len);
        let add_run = |sums: &mut Vec<Ext<V>>, index: usize| {
            let weights = &weights[index * run / V::LANES..];
            for (at, (sum, slot)) in sums.iter_mut().zip(&needed).enumerate() {
                let to_next_slot = needed.get(at + 1).map_or(0, |next| (next - slot) * slot_len);
                let start = slot * slot_len + index * run;
                for (offset, cells) in stack.runs(start..start + run) {
                    let weights = &weights[offset / V::LANES..];
                    let term = inlined!(|at: usize| {
                        prefetch(cells, to_next_slot + at * V::LANES);
                        (weights[at], V::load(&cells[at * V::LANES..]))
                    });
                    kernel!(V, *sum = dot(*sum, cells.len() / V::LANES, term));
                }
            }
        };
        let shares =
            parallel::fold(0..slot_len / run, 1, || vec![Ext::zero(); needed.len()], add_run);

        let mut dots = BTreeMap::<usize, Vec<EF>>::new();
        for (at, slot) in needed.iter().enumerate() {
            let dot = shares.iter().map(|sums| sums[at].sum_lanes()).sum();
            dots.entry(slot % slots_per_part).or_default().push(dot);
        }
        Self { weights, slots_per_part, dots, claims: Vec::new() }
    }

    /// Its dot product with one of the slots that it was made for. The padding has zero.
    pub fn dot(&self, slot: usize) -> EF {
        let (part, place) = (slot / self.slots_per_part, slot % self.slots_per_part);
        self.dots[&place].get(part).copied().unwrap_or_default()
    }

    /// Puts the claim about a slot into the combination.
    pub fn claim(&mut self, slot: usize, factor: EF) {
        self.claims.push((slot, factor));
    }
}

/// The matrix M, on which the first fold's sumcheck runs. The claimed sum is its trace.
pub struct PartProducts(Vec<Vec<EF>>);

impl PartProducts {
    pub fn new<V: Vector>(weightings: &[Weighting<V>], parts: usize) -> Self {
        let row = |part: usize| {
            let mut row = EF::zero_vec(parts);
            for Weighting { slots_per_part, dots, claims, .. } in weightings {
                for &(slot, factor) in
                    claims.iter().filter(|(slot, _)| slot / slots_per_part == part)
                {
                    let same_place = &dots[&(slot % slots_per_part)];
                    row.iter_mut().zip(same_place).for_each(|(entry, &dot)| *entry += factor * dot);
                }
            }
            row
        };
        Self(parallel::map(0..parts, 8, row))
    }
}

impl Quadratic for PartProducts {
    fn round(&self) -> [EF; 2] {
        let (m, half) = (&self.0, self.0.len() / 2);
        let leading = |i: usize| m[i][i] - m[i][half + i] - m[half + i][i] + m[half + i][half + i];
        [(0..half).map(|i| m[i][i]).sum(), (0..half).map(leading).sum()]
    }

    /// Binds the leading variable of both indices.
    fn bind(&mut self, challenge: EF) {
        let (m, half) = (&self.0, self.0.len() / 2);
        let mix = |low: EF, high: EF| low + challenge * (high - low);
        let in_row = |i: usize, j: usize| mix(m[i][j], m[i][half + j]);
        let row = |i: usize| (0..half).map(|j| mix(in_row(i, j), in_row(half + i, j))).collect();
        self.0 = (0..half).map(row).collect();
    }
}

/// The sum of the parts of W, each times its factor.
pub fn fold_weights<V: Vector>(
    weightings: Vec<Weighting<V>>,
    factors: &[EF],
    part_len: usize,
) -> Vec<Ext<V>> {
    let mut folded = zeros(part_len / V::LANES);
    for Weighting { weights, slots_per_part, mut claims, .. } in weightings {
        let place = |&(slot, _): &(usize, EF)| slot % slots_per_part;
        claims.sort_unstable_by_key(place);
        for claims in claims.chunk_by(|a, b| place(a) == place(b)) {
            let scaled =
                claims.iter().map(|&(slot, factor)| factor * factors[slot / slots_per_part]);
            let out = &mut folded[place(&claims[0]) * weights.len()..][..weights.len()];
            add_multiple(out, &weights, scaled.sum());
        }
    }
    folded
}

/// The sum of the stack's parts, each times its factor.
pub fn fold_cells<V: Vector>(stack: &Stack<'_>, factors: &[EF]) -> Vec<Ext<V>> {
    /// The cells of each part that are gathered at a time.
    const RUN: usize = 512;
    let (run, parts) = (RUN.min(stack.part_len) / V::LANES, stack.filled_parts());
    // The extra vector keeps the parts' runs off each other's cache sets.
    let stride = run + 1;
    let mut folded = zeros(stack.part_len / V::LANES);
    let runs = folded.chunks_exact_mut(run).enumerate();
    let scratch = || vec![V::zero(); parts * stride];
    parallel::fold(runs, 1, scratch, |gathered, (index, out)| {
        for (part, gathered) in gathered.chunks_exact_mut(stride).enumerate() {
            stack.read(part * stack.part_len + index * run * V::LANES, &mut gathered[..run]);
        }
        kernel!(V, {
            for (at, out) in out.iter_mut().enumerate() {
                let term = inlined!(|part: usize| (
                    Ext::splat(factors[part]),
                    gathered[part * stride + at]
                ));
                *out = dot(Ext::zero(), parts, term);
            }
        });
    });
    folded
}
