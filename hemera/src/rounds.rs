//! The round functions, written once for every kind of arithmetic: field elements, vectors of
//! them, and the constraint expressions of any proof system.

use core::ops::{Add, Mul};

use crate::WIDTH;
pub use crate::constants::DIAGONAL;

/// What tells one version's permutation from another's.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Profile {
    /// Full rounds, half before the partial rounds and half after.
    pub full_rounds: usize,
    /// Partial rounds, which apply an S-box to lane 0 alone.
    pub partial_rounds: usize,
    /// The S-box of the partial rounds. That of the full rounds is always x^7.
    pub partial_sbox: PartialSbox,
    /// The 4x4 block of the external layer.
    pub block: Block,
    /// Sixteen constants for each full round, then one for each partial round.
    pub constants: &'static [u64],
}

/// The S-box of the partial rounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartialSbox {
    /// 1/x, and 0 for 0.
    Inverse,
    /// x^7.
    Seventh,
}

/// The 4x4 block of the external layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
    /// circ(2, 3, 1, 1).
    Circulant,
    /// Rows 5 7 1 3, 4 6 1 1, 1 3 5 7 and 1 1 4 6.
    Poseidon2,
}

/// A value that the rounds can compute with.
pub trait Lane: Clone + Add<Output = Self> + Mul<Output = Self> {}
impl<T: Clone + Add<Output = T> + Mul<Output = T>> Lane for T {}

/// One way to walk the permutation: computing it, recording a trace, or constraining one.
pub trait Walk {
    /// The value in each lane.
    type Lane: Lane;

    /// Returns `x + Profile::constants[index]`.
    fn add_constant(&self, x: Self::Lane, index: usize) -> Self::Lane;

    /// Returns `x * DIAGONAL[lane]`.
    fn scale(&self, x: Self::Lane, lane: usize) -> Self::Lane;

    /// Returns the partial S-box of `x`, in partial round `round`.
    fn partial_sbox(&mut self, round: usize, x: Self::Lane) -> Self::Lane;

    /// Returns `x^7`, in full round `round`.
    #[inline(always)]
    fn full_sbox(&mut self, _round: usize, _lane: usize, x: Self::Lane) -> Self::Lane {
        seventh(x)
    }

    /// Sees, and may replace, the state after full round `round`.
    #[inline(always)]
    fn after_full_round(&mut self, _round: usize, _state: &mut [Self::Lane; WIDTH]) {}
}

/// Returns `x^7`.
#[inline(always)]
pub fn seventh<T: Lane>(x: T) -> T {
    let square = x.clone() * x.clone();
    (square.clone() * x) * (square.clone() * square)
}

impl Block {
    #[inline(always)]
    pub(crate) fn apply<T: Clone + Add<Output = T>>(self, [a, b, c, d]: [T; 4]) -> [T; 4] {
        let double = |x: T| x.clone() + x;
        let (front, back) = (a.clone() + b.clone(), c.clone() + d.clone());
        match self {
            Self::Circulant => {
                let total = front.clone() + back.clone();
                let (with_b, with_d) = (total.clone() + b, total + d);
                [
                    with_b.clone() + front,
                    with_b + double(c),
                    with_d.clone() + back,
                    with_d + double(a),
                ]
            }
            Self::Poseidon2 => {
                let (with_b, with_d) = (double(b) + back.clone(), double(d) + front.clone());
                let second = double(double(front)) + with_b.clone();
                let fourth = double(double(back)) + with_d.clone();
                [with_d + second.clone(), second, with_b + fourth.clone(), fourth]
            }
        }
    }
}

impl Profile {
    /// The external layer: the block on each quarter, and then the sum of the quarters added to
    /// each.
    #[inline(always)]
    pub fn external<T: Clone + Add<Output = T>>(&self, state: &mut [T; WIDTH]) {
        for quarter in state.as_chunks_mut::<4>().0 {
            *quarter = self.block.apply(quarter.clone());
        }
        for i in 0..4 {
            let sum = (state[i].clone() + state[i + 4].clone())
                + (state[i + 8].clone() + state[i + 12].clone());
            for lane in [i, i + 4, i + 8, i + 12] {
                state[lane] = state[lane].clone() + sum.clone();
            }
        }
    }

    /// Full round `round`.
    #[inline(always)]
    pub fn full_round<W: Walk>(&self, walk: &mut W, round: usize, state: &mut [W::Lane; WIDTH]) {
        for (lane, x) in state.iter_mut().enumerate() {
            let input = walk.add_constant(x.clone(), WIDTH * round + lane);
            *x = walk.full_sbox(round, lane, input);
        }
        self.external(state);
        walk.after_full_round(round, state);
    }

    /// Partial round `round`.
    #[inline(always)]
    pub fn partial_round<W: Walk>(&self, walk: &mut W, round: usize, state: &mut [W::Lane; WIDTH]) {
        let input = walk.add_constant(state[0].clone(), WIDTH * self.full_rounds + round);
        state[0] = walk.partial_sbox(round, input);
        // Lane 0 joins the sum last, so that the rest need not wait for the S-box.
        let sum =
            state[2..].iter().fold(state[1].clone(), |sum, x| sum + x.clone()) + state[0].clone();
        for (lane, x) in state.iter_mut().enumerate() {
            *x = walk.scale(x.clone(), lane) + sum.clone();
        }
    }

    /// The whole permutation.
    #[inline(always)]
    pub fn permute<W: Walk>(&self, walk: &mut W, state: &mut [W::Lane; WIDTH]) {
        self.external(state);
        for round in 0..self.full_rounds {
            if round == self.full_rounds / 2 {
                for partial in 0..self.partial_rounds {
                    self.partial_round(walk, partial, state);
                }
            }
            self.full_round(walk, round, state);
        }
    }
}
