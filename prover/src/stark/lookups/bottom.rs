//! The [sumcheck](super::sumcheck) of the bottom layer, whose gates take in the leaves.
//!
//! This layer is the largest, so its first rounds read the leaves themselves. Their numerators are
//! of the base field, and many gates have only padding as their second input. The gates are stored
//! only once those rounds have at least halved them.

use conformance_circuits::engine::EF;
use p3_field::PrimeCharacteristicRing;

use super::layers::{Bottom, GATE_WIDTH, Gate, leaf_runs, run_len};
use super::leaves::{Fraction, Leaf, Leaves};
use super::sumcheck::{Reduced, Sumcheck, mix};
use crate::field::{Ext, Factor, SplitEq, Sum, Vector, eq_table, kernel, parallel};
use crate::stark::rows::Rows;

/// The most blocks that [`block_rounds`] cuts the gates into.
const MAX_BLOCKS: usize = 16;

/// `room` holds half as many gates as the layer has.
pub fn prove<V: Vector>(
    mut sumcheck: Sumcheck<'_, '_>,
    bottom: Bottom<'_>,
    room: &mut [Gate<V>],
) -> Reduced {
    let Bottom { leaves, gates } = bottom;
    let with_two_leaves = leaves.filled() / V::LANES - gates;
    let blocks = (gates / with_two_leaves.next_power_of_two()).clamp(2, MAX_BLOCKS);
    if blocks == 2 {
        sumcheck.round(first_round::<V>(&sumcheck, bottom));
    } else {
        block_rounds::<V>(&mut sumcheck, bottom, blocks);
    }

    let (lambda, factors, block_len) =
        (sumcheck.lambda, eq_table(&sumcheck.challenges), gates / blocks);
    let rows = Rows::packed(room[..block_len].as_flattened_mut(), GATE_WIDTH);
    sumcheck.finish(rows, leaf_runs, |runs, first, out| {
        for input in 0..2 {
            let starts = (input * gates + first..).step_by(block_len);
            bind_leaves(leaves, starts, &factors, runs, out, input);
        }
        mix(out, lambda);
    })
}

/// a = n0 + lambda d0.
#[inline(always)]
fn mixed<V: Vector>(leaf: Leaf<V>, lambda: Ext<V>) -> Ext<V> {
    leaf.numerator.lift().plus(leaf.denominator, lambda)
}

/// a d1 + d0 n1, for a gate that takes in two leaves.
#[inline(always)]
fn gate_value<V: Vector>(left: Leaf<V>, right: Leaf<V>, lambda: Ext<V>) -> Ext<V> {
    let first = Sum::zero().plus(mixed(left, lambda), right.denominator);
    first.plus(left.denominator, right.numerator).reduce()
}

#[inline(always)]
fn difference<V: Vector>(low: Leaf<V>, high: Leaf<V>) -> Leaf<V> {
    Fraction {
        numerator: high.numerator - low.numerator,
        denominator: high.denominator - low.denominator,
    }
}

/// The first round's quadratic at zero, and its leading coefficient.
fn first_round<V: Vector>(
    sumcheck: &Sumcheck<'_, '_>,
    Bottom { leaves, gates }: Bottom<'_>,
) -> [EF; 2] {
    let (eq, lambda) = (SplitEq::<V>::new(&sumcheck.point[1..], run_len::<V>()), sumcheck.lambda);
    eq.sum(0..eq.blocks(), leaf_runs::<V, 4>, |runs, block, out| {
        let first = block * out.len();
        let [left, left_high, right, right_high] = runs.each_mut().map(|run| &mut run[..out.len()]);
        leaves.read(first, left);
        if leaves.is_padding::<V>(gates + first) {
            // With n1 = 0 and d1 = 1 in both gates of a pair, their value is a, which is linear.
            return kernel!(V, {
                for (out, &left) in out.iter_mut().zip(&*left) {
                    *out = [mixed(left, Ext::splat(lambda)), Ext::zero()];
                }
            });
        }
        leaves.read(gates / 2 + first, left_high);
        leaves.read(gates + first, right);
        leaves.read(gates + gates / 2 + first, right_high);
        kernel!(V, {
            let lambda = Ext::splat(lambda);
            for (at, out) in out.iter_mut().enumerate() {
                out[0] = gate_value(left[at], right[at], lambda);
                let left_step = difference(left[at], left_high[at]);
                out[1] = gate_value(left_step, difference(right[at], right_high[at]), lambda);
            }
        });
    })
}

/// Runs the rounds that choose among some equal blocks of gates, of which only the first has
/// second inputs that are not padding.
///
/// Let b be the block, y the gate within it, and first(b) the multilinear polynomial that is 1 in
/// block 0 and 0 in the others. Then n1 = first(b) n1(0, y) and d1 = 1 + first(b) (d1(0, y) - 1),
/// so a gate's value is
///
/// ```text
/// a(b, y) + first(b) * [a(b, y) (d1(0, y) - 1) + d0(b, y) n1(0, y)]
/// ```
///
/// Both a and the bracket are linear in b, so each can be summed over y once, as A(b) and B(b).
/// What is left, A(b) + first(b) B(b), is the value of one gate for each block.
fn block_rounds<V: Vector>(
    sumcheck: &mut Sumcheck<'_, '_>,
    Bottom { leaves, gates }: Bottom<'_>,
    blocks: usize,
) {
    let (rounds, lambda) = (blocks.ilog2() as usize, sumcheck.lambda);
    let eq = SplitEq::<V>::new(&sumcheck.point[rounds..], run_len::<V>());
    let gate_of_block = |block: usize| -> [EF; GATE_WIDTH] {
        let [a, bracket] = eq.sum(0..eq.blocks(), leaf_runs::<V, 2>, |runs, run, out| {
            let first = run * out.len();
            let [left, right] = runs.each_mut().map(|run| &mut run[..out.len()]);
            leaves.read(block * gates / blocks + first, left);
            leaves.read(gates + first, right);
            kernel!(V, {
                for (at, out) in out.iter_mut().enumerate() {
                    let a = mixed(left[at], Ext::splat(lambda));
                    let bracket = Sum::zero().plus(a, right[at].denominator - Ext::one());
                    *out = [a, bracket.plus(left[at].denominator, right[at].numerator).reduce()];
                }
            });
        });
        [a, EF::from_bool(block == 0), bracket, EF::ONE]
    };
    let gates: Vec<[EF; GATE_WIDTH]> = parallel::map(0..blocks, 1, gate_of_block);
    let mut rows = Rows::<V>::copies(gates.as_flattened(), GATE_WIDTH);
    sumcheck.rounds(&mut rows, rounds, || (), |(), _, _| ());
}

/// Writes one input of each gate: the sum of the runs of leaves at `starts`, times their factors.
///
/// The factors add up to 1, so this is the first run plus a multiple of each difference from it.
fn bind_leaves<V: Vector>(
    leaves: &Leaves<'_>,
    starts: impl Iterator<Item = usize>,
    factors: &[EF],
    runs: &mut [Vec<Leaf<V>>; 2],
    out: &mut [Gate<V>],
    input: usize,
) {
    let [first, other] = runs.each_mut().map(|run| &mut run[..out.len()]);
    for (block, start) in starts.take(factors.len()).enumerate() {
        let is_padding = leaves.is_padding::<V>(start);
        if block == 0 {
            leaves.read(start, first);
            kernel!(V, {
                for (out, first) in out.iter_mut().zip(&*first) {
                    [out[2 * input], out[2 * input + 1]] = first.lift();
                }
            });
        } else {
            leaves.read(start, other);
            // All runs after padding are the same padding, so one step takes them all.
            let factor =
                if is_padding { factors[block..].iter().copied().sum() } else { factors[block] };
            kernel!(V, {
                let factor = Ext::splat(factor);
                for (at, out) in out.iter_mut().enumerate() {
                    let step = difference(first[at], other[at]);
                    out[2 * input] = out[2 * input].plus(factor, step.numerator);
                    out[2 * input + 1] = out[2 * input + 1].plus(step.denominator, factor);
                }
            });
        }
        if is_padding {
            return;
        }
    }
}
