//! The table's constraints, written once for both libraries. Those of the rounds are
//! `conformance-air`'s.

use conformance_air::permutation::Row;
use conformance_hemera::WIDTH;
use conformance_hemera::sponge::{DIGEST_LANES, LENGTH_LANE, RATE};

use crate::table::{INPUT, IS_LAST, LEFT, LEFT_INVERSE, PeerTable};

/// A library's view of two neighbouring rows.
pub trait Frame: Row {
    fn digest(&self, lane: usize) -> Self::Value;
    fn next(&self, column: usize) -> Self::Value;
    /// Like `require_zero`, but not from the last row to the first.
    fn require_zero_between_rows(&mut self, x: Self::Value);
}

/// The cells of the first row that the statement fixes, each as its column and its value.
pub fn first_row(table: &PeerTable) -> Vec<(usize, u64)> {
    let is_last = table.permutations() == 1;
    let length = if is_last { table.length as u64 } else { 0 };
    let capacity = (RATE..WIDTH).map(|lane| (lane, if lane == LENGTH_LANE { length } else { 0 }));
    let input = table
        .padding()
        .filter(|_| is_last)
        .chain(capacity)
        .map(|(lane, value)| (INPUT + lane, value));
    input.chain([(LEFT, table.permutations() as u64 - 1), (IS_LAST, is_last.into())]).collect()
}

/// All other constraints.
#[inline(always)]
pub fn evaluate<F: Frame>(table: &PeerTable, frame: &mut F) {
    let state = table.permutation().constrain(frame);

    for (lane, output) in state[..DIGEST_LANES].iter().enumerate() {
        frame.require_zero(frame.cell(IS_LAST) * (output.clone() - frame.digest(lane)));
    }

    // Stops a prover from marking no row as the last, which would leave the digest free, or marking
    // another.
    let (left, is_last, one) = (frame.next(LEFT), frame.next(IS_LAST), frame.constant(1));
    frame.require_zero_between_rows(left.clone() + one.clone() - frame.cell(LEFT));
    frame
        .require_zero_between_rows(left.clone() * frame.next(LEFT_INVERSE) + is_last.clone() - one);
    frame.require_zero_between_rows(left * is_last.clone());

    // Stops a block from reaching the capacity, and the last block from having another length or
    // padding.
    for (lane, output) in state.iter().enumerate().skip(RATE) {
        let mut carried = output.clone();
        if lane == LENGTH_LANE {
            carried =
                carried + is_last.clone() * (frame.constant(table.length as u64) - output.clone());
        }
        frame.require_zero_between_rows(frame.next(INPUT + lane) - carried);
    }
    for (lane, word) in table.padding() {
        let absorbed = frame.next(INPUT + lane) - state[lane].clone();
        frame.require_zero_between_rows(is_last.clone() * (absorbed - frame.constant(word)));
    }
}

/// The degree of each constraint of [`evaluate`], in order.
pub fn degrees(table: &PeerTable) -> Vec<usize> {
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

impl Row for Degrees {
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

    fn cell(&self, _column: usize) -> OfDegree {
        OfDegree(1)
    }

    fn require_zero(&mut self, x: OfDegree) {
        self.0.push(x.0);
    }
}

impl Frame for Degrees {
    fn digest(&self, _lane: usize) -> OfDegree {
        OfDegree(0)
    }

    fn next(&self, _column: usize) -> OfDegree {
        OfDegree(1)
    }

    fn require_zero_between_rows(&mut self, x: OfDegree) {
        self.0.push(x.0);
    }
}
