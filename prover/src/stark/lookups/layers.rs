//! Evaluating the circuit that sums the fractions.
//!
//! A layer has half as many fractions as the one below it. Its gate i adds fraction i of that
//! layer's first half to fraction i of its second half:
//!
//! ```text
//! n0 / d0 + n1 / d1 = (n0 d1 + n1 d0) / (d0 d1)
//! ```
//!
//! A layer is stored as the inputs of the gates above it, which is how its sumcheck reads it.

use conformance_circuits::engine::EF;

use super::leaves::{Fraction, Leaf, Leaves};
use crate::field::{Ext, Factor, Sum, Vector, kernel, parallel};

/// The values that a gate takes in: n0, d0, n1 and d1.
pub const GATE_WIDTH: usize = 4;

/// The inputs of a gate in each lane.
pub type Gate<V> = [Ext<V>; GATE_WIDTH];

/// The vectors of leaves that are computed at a time.
pub const fn run_len<V: Vector>() -> usize {
    256 / V::LANES
}

/// Room for `N` runs of leaves.
pub fn leaf_runs<V: Vector, const N: usize>() -> [Vec<Leaf<V>>; N] {
    std::array::from_fn(|_| vec![Leaf::padding(); run_len::<V>()])
}

/// The values of some gates, gate by gate.
pub fn as_gates<V>(values: &mut [Ext<V>]) -> &mut [Gate<V>] {
    values.as_chunks_mut().0
}

#[inline(always)]
fn add<V: Vector, N: Factor<V>>(a: Fraction<N, V>, b: Fraction<N, V>) -> [Ext<V>; 2] {
    let numerator = Sum::zero().plus(b.denominator, a.numerator).plus(a.denominator, b.numerator);
    [numerator.reduce(), a.denominator * b.denominator]
}

/// Writes the outputs of some gates as one input, 0 or 1, of each gate `above`.
fn feed<V: Vector>(gates: &[Gate<V>], above: &mut [Gate<V>], input: usize) {
    let fraction = |numerator: Ext<V>, denominator: Ext<V>| Fraction { numerator, denominator };
    kernel!(V, {
        for (&[n0, d0, n1, d1], above) in gates.iter().zip(above) {
            [above[2 * input], above[2 * input + 1]] = add(fraction(n0, d0), fraction(n1, d1));
        }
    });
}

/// The leaves, and the gates that take them in.
#[derive(Clone, Copy)]
pub struct Bottom<'a> {
    pub leaves: &'a Leaves<'a>,
    /// The vectors of gates, which is half the leaves with their padding.
    pub gates: usize,
}

impl Bottom<'_> {
    /// Computes at most a run of the gates above these, from vector `first` on.
    pub fn gates_above<V: Vector>(
        self,
        first: usize,
        out: &mut [Gate<V>],
        runs: &mut [Vec<Leaf<V>>; 2],
    ) {
        let [left, right] = runs.each_mut().map(|run| &mut run[..out.len()]);
        for input in 0..2 {
            let gate = input * self.gates / 2 + first;
            self.leaves.read(gate, left);
            if self.leaves.is_padding::<V>(self.gates + gate) {
                for (out, left) in out.iter_mut().zip(&*left) {
                    [out[2 * input], out[2 * input + 1]] = left.lift();
                }
                continue;
            }
            self.leaves.read(self.gates + gate, right);
            kernel!(V, {
                for (at, out) in out.iter_mut().enumerate() {
                    [out[2 * input], out[2 * input + 1]] = add(left[at], right[at]);
                }
            });
        }
    }
}

/// Every layer but the two largest, which are computed from the leaves when they are needed.
pub struct Layers<'a, V> {
    /// From the largest, down to one with two vectors of gates.
    pub packed: Vec<&'a mut [Gate<V>]>,
    /// The rest, down to the single gate whose output is the sum.
    pub small: Vec<Vec<[EF; GATE_WIDTH]>>,
}

impl<'a, V: Vector> Layers<'a, V> {
    /// `room` holds half as many gates as `bottom` has.
    pub fn new(bottom: Bottom<'_>, mut room: &'a mut [Gate<V>]) -> Self {
        let mut take =
            |gates: usize| room.split_off_mut(..gates).expect("each layer is half the last");
        let run = run_len::<V>();

        let mut top = take(bottom.gates / 4);
        let (half, scratch) = (top.len(), || (leaf_runs(), vec![[Ext::zero(); GATE_WIDTH]; run]));
        parallel::fold(
            top.chunks_mut(run).enumerate(),
            1,
            scratch,
            |(leaves, below), (index, out)| {
                for input in 0..2 {
                    bottom.gates_above(input * half + index * run, &mut below[..out.len()], leaves);
                    feed(below, out, input);
                }
            },
        );

        let mut packed = Vec::new();
        while top.len() > 2 {
            let above = take(top.len() / 2);
            let (low, high) = top.split_at(above.len());
            parallel::for_each(above.chunks_mut(run).enumerate(), 4, |(index, out)| {
                feed(&low[index * run..], out, 0);
                feed(&high[index * run..], out, 1);
            });
            packed.push(std::mem::replace(&mut top, above));
        }

        let lanes =
            |&gate: &Gate<V>| (0..V::LANES).map(move |lane| gate.map(|value| value.lane(lane)));
        let mut small = vec![layer_above(&top.iter().flat_map(lanes).collect::<Vec<_>>())];
        while let Some(gates) = small.last().filter(|gates| gates.len() > 1) {
            small.push(layer_above(gates));
        }
        packed.push(top);
        Self { packed, small }
    }
}

/// The numerator and denominator that one gate gives.
pub fn output([n0, d0, n1, d1]: [EF; GATE_WIDTH]) -> [EF; 2] {
    [n0 * d1 + n1 * d0, d0 * d1]
}

fn layer_above(gates: &[[EF; GATE_WIDTH]]) -> Vec<[EF; GATE_WIDTH]> {
    let (low, high) = gates.split_at(gates.len() / 2);
    let gate = |(&low, &high): (&[EF; GATE_WIDTH], &[EF; GATE_WIDTH])| {
        let ([n0, d0], [n1, d1]) = (output(low), output(high));
        [n0, d0, n1, d1]
    };
    low.iter().zip(high).map(gate).collect()
}
