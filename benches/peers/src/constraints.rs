//! The table's constraints, written once for both libraries.

use std::array::from_fn;
use std::ops::Sub;

use conformance_hemera::WIDTH;
use conformance_hemera::rounds::{Lane, PartialSbox, Walk, seventh};
use conformance_hemera::sponge::{DIGEST_LANES, LENGTH_LANE, RATE};

use crate::table::{Degree, INPUT, IS_LAST, LEFT, LEFT_INVERSE, ROUNDS, Table};

/// A library's view of two neighbouring rows.
pub trait Frame {
    type Value: Lane + Sub<Output = Self::Value>;

    fn constant(&self, value: u64) -> Self::Value;
    fn add_round_constant(&self, x: Self::Value, index: usize) -> Self::Value;
    fn scale(&self, x: Self::Value, lane: usize) -> Self::Value;
    fn digest(&self, lane: usize) -> Self::Value;
    fn cell(&self, column: usize) -> Self::Value;
    fn next(&self, column: usize) -> Self::Value;
    fn require_zero(&mut self, x: Self::Value);
    /// Like `require_zero`, but not from the last row to the first.
    fn require_zero_between_rows(&mut self, x: Self::Value);
}

/// The cells of the first row that the statement fixes, each as its column and its value.
pub fn first_row(table: &Table) -> Vec<(usize, u64)> {
    let is_last = table.permutations() == 1;
    let length = if is_last { table.length as u64 } else { 0 };
    let capacity = (RATE..WIDTH).map(|lane| (lane, if lane == LENGTH_LANE { length } else { 0 }));
    let input = table.padding().filter(|_| is_last).chain(capacity).map(|(lane, value)| (INPUT + lane, value));
    input.chain([(LEFT, table.permutations() as u64 - 1), (IS_LAST, is_last.into())]).collect()
}

/// All other constraints.
#[inline(always)]
pub fn evaluate<F: Frame>(table: &Table, frame: &mut F) {
    let mut state = from_fn(|lane| frame.cell(INPUT + lane));
    table.hash.profile().permute(&mut Rounds { table, frame, column: ROUNDS }, &mut state);

    for (lane, output) in state[..DIGEST_LANES].iter().enumerate() {
        frame.require_zero(frame.cell(IS_LAST) * (output.clone() - frame.digest(lane)));
    }

    // Stops a prover from marking no row as the last, which would leave the digest free, or marking another.
    let (left, is_last, one) = (frame.next(LEFT), frame.next(IS_LAST), frame.constant(1));
    frame.require_zero_between_rows(left.clone() + one.clone() - frame.cell(LEFT));
    frame.require_zero_between_rows(left.clone() * frame.next(LEFT_INVERSE) + is_last.clone() - one);
    frame.require_zero_between_rows(left * is_last.clone());

    // Stops a block from reaching the capacity, and the last block from having another length or padding.
    for (lane, output) in state.iter().enumerate().skip(RATE) {
        let mut carried = output.clone();
        if lane == LENGTH_LANE {
            carried = carried + is_last.clone() * (frame.constant(table.length as u64) - output.clone());
        }
        frame.require_zero_between_rows(frame.next(INPUT + lane) - carried);
    }
    for (lane, word) in table.padding() {
        let absorbed = frame.next(INPUT + lane) - state[lane].clone();
        frame.require_zero_between_rows(is_last.clone() * (absorbed - frame.constant(word)));
    }
}

/// Walks the rounds, tying each committed cell to the value that it stands for.
struct Rounds<'a, F> {
    table: &'a Table,
    frame: &'a mut F,
    column: usize,
}

impl<F: Frame> Rounds<'_, F> {
    #[inline(always)]
    fn take_cell(&mut self) -> F::Value {
        self.column += 1;
        self.frame.cell(self.column - 1)
    }

    #[inline(always)]
    fn commit(&mut self, value: F::Value) -> F::Value {
        let cell = self.take_cell();
        self.frame.require_zero(value - cell.clone());
        cell
    }

    #[inline(always)]
    fn seventh(&mut self, x: F::Value) -> F::Value {
        if self.table.degree == Degree::Seven {
            return seventh(x);
        }
        let cube = self.commit(x.clone() * x.clone() * x.clone());
        cube.clone() * cube * x
    }
}

impl<F: Frame> Walk for Rounds<'_, F> {
    type Lane = F::Value;

    #[inline(always)]
    fn add_constant(&self, x: F::Value, index: usize) -> F::Value {
        self.frame.add_round_constant(x, index)
    }

    #[inline(always)]
    fn scale(&self, x: F::Value, lane: usize) -> F::Value {
        self.frame.scale(x, lane)
    }

    #[inline(always)]
    fn partial_sbox(&mut self, _round: usize, x: F::Value) -> F::Value {
        if self.table.hash.profile().partial_sbox == PartialSbox::Seventh {
            let output = self.seventh(x);
            return self.commit(output);
        }
        // The first stops a wrong inverse, and the second a nonzero inverse of zero.
        let inverse = self.take_cell();
        let miss = x.clone() * inverse.clone() - self.frame.constant(1);
        self.frame.require_zero(x * miss.clone());
        self.frame.require_zero(inverse.clone() * miss);
        inverse
    }

    #[inline(always)]
    fn full_sbox(&mut self, _round: usize, _lane: usize, x: F::Value) -> F::Value {
        self.seventh(x)
    }

    #[inline(always)]
    fn after_full_round(&mut self, round: usize, state: &mut [F::Value; WIDTH]) {
        if self.table.commits_state_after(round) {
            for lane in state {
                *lane = self.commit(lane.clone());
            }
        }
    }
}

/// The degree of each constraint of [`evaluate`], in order.
pub fn degrees(table: &Table) -> Vec<usize> {
    let mut degrees = Degrees(Vec::new());
    evaluate(table, &mut degrees);
    degrees.0
}

struct Degrees(Vec<usize>);

/// An expression, of which only the degree is kept.
#[derive(Clone)]
struct OfDegree(usize);

macro_rules! degree_of {
    ($operator:ident, $method:ident, $combine:path) => {
        impl std::ops::$operator for OfDegree {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                Self($combine(self.0, other.0))
            }
        }
    };
}
degree_of!(Add, add, usize::max);
degree_of!(Sub, sub, usize::max);
degree_of!(Mul, mul, usize::saturating_add);

impl Frame for Degrees {
    type Value = OfDegree;

    fn constant(&self, _value: u64) -> OfDegree {
        OfDegree(0)
    }

    fn add_round_constant(&self, x: OfDegree, _index: usize) -> OfDegree {
        x
    }

    fn scale(&self, x: OfDegree, _lane: usize) -> OfDegree {
        x
    }

    fn digest(&self, _lane: usize) -> OfDegree {
        OfDegree(0)
    }

    fn cell(&self, _column: usize) -> OfDegree {
        OfDegree(1)
    }

    fn next(&self, _column: usize) -> OfDegree {
        OfDegree(1)
    }

    fn require_zero(&mut self, x: OfDegree) {
        self.0.push(x.0);
    }

    fn require_zero_between_rows(&mut self, x: OfDegree) {
        self.0.push(x.0);
    }
}
