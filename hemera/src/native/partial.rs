//! The partial rounds. Lane 0 runs in a scalar register, beside the other fifteen.
//!
//! A round multiplies each lane by its diagonal entry and adds the state's total to it. So the sum
//! of lanes 1 to 15 after a round is the sum of those products plus fifteen totals, and the slow
//! sum across lanes need not wait for the S-box.

use super::word::{add, canonical, cold_path, inverse, mul, mul_add, product, reduce_sum};
use super::{Lanes, Words};
use crate::WIDTH;
use crate::rounds::DIAGONAL;

/// The diagonal, with a zero that keeps lane 0 out of the sums.
const OTHERS_DIAGONAL: Words = {
    let mut diagonal = DIAGONAL;
    diagonal[0] = 0;
    diagonal
};

const OTHERS: u64 = WIDTH as u64 - 1;

/// Returns lane 0 and the sum of the others.
#[inline(always)]
fn split(lanes: impl Lanes) -> (u64, u64) {
    let [first, others @ ..] = lanes.store();
    (first, reduce_sum(others.into_iter().map(u128::from).sum()))
}

#[inline(always)]
fn join(first: u64, others: impl Lanes) -> Words {
    let mut words = others.store();
    words[0] = first;
    words
}

/// Rounds whose S-box is x^7, each three multiplications deep.
#[inline(always)]
pub fn seventh_rounds<L: Lanes>(constants: &[u64], mut lanes: L) -> Words {
    let diagonal = L::load(&OTHERS_DIAGONAL);
    let (first, mut others) = split(lanes);
    let mut x = add(first, constants[0]);
    for round in 1..=constants.len() {
        let scaled = lanes.times(diagonal);
        let square = mul(x, x);
        let fourth = mul(square, square);
        let total = mul_add(fourth, mul(square, x), others);
        // The next input is (d + 1) x^7 + others + its constant. The factor goes in while x is
        // squared.
        let next_constant = constants.get(round).copied().unwrap_or(0);
        x = mul_add(fourth, mul(square, mul(x, DIAGONAL[0] + 1)), add(others, next_constant));
        others = reduce_sum(scaled.sum() + product(total, OTHERS));
        lanes = scaled.plus(total);
    }
    join(x, lanes)
}

/// Rounds whose S-box is 1/x. The lanes are numerators over one denominator, inverted once at the
/// end.
#[inline(always)]
pub fn inverse_rounds<L: Lanes>(constants: &[u64], mut lanes: L) -> Words {
    let diagonal = L::load(&OTHERS_DIAGONAL);
    let (mut first, mut others) = split(lanes);
    let mut denominator = 1;
    for &constant in constants {
        // The inverse of x / denominator is denominator^2 / (denominator * x), so all is widened by
        // x.
        let (mut x, mut output) =
            (mul_add(constant, denominator, first), mul(denominator, denominator));
        if canonical(x) == 0 {
            cold_path();
            (x, output) = (1, 0);
        }
        let scaled = lanes.times(diagonal);
        let total = mul_add(others, x, output);
        first = mul_add(output, DIAGONAL[0], total);
        others = mul_add(reduce_sum(scaled.sum()), x, reduce_sum(product(total, OTHERS)));
        lanes = scaled.times(L::load(&[x; WIDTH])).plus(total);
        denominator = mul(denominator, x);
    }
    let scale = inverse(denominator);
    join(mul(first, scale), lanes.times(L::load(&[scale; WIDTH])))
}
