//! Which values of a permutation are stored, and in which columns.

use alloc::vec::Vec;
use core::array::from_fn;

use conformance_hemera::rounds::{PartialSbox, Profile};
use conformance_hemera::{HashVersion, WIDTH};

use crate::Column;

/// The degree of the constraints on x^7.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SboxDegree {
    /// Each cube is stored too. The table is about twice as wide, and FRI needs a blowup of 2.
    Three,
    /// No cube is stored, and FRI needs a blowup of 8.
    Seven,
}

/// How one permutation lies in a row: after the caller's own columns come the input, and then the
/// stored values in the order in which the rounds reach them.
#[derive(Clone, Copy, Debug)]
pub struct Permutation {
    pub(super) hash: HashVersion,
    pub(super) degree: SboxDegree,
    pub(super) own_columns: usize,
    stores_output: bool,
}

impl Permutation {
    /// A permutation that starts after `own_columns` columns, and stores its output.
    pub const fn new(hash: HashVersion, degree: SboxDegree, own_columns: usize) -> Self {
        Self { hash, degree, own_columns, stores_output: true }
    }

    /// Saves the output's sixteen columns. [`constrain`](Self::constrain) then returns expressions
    /// of the S-box's degree in place of cells.
    pub const fn without_output(self) -> Self {
        Self { stores_output: false, ..self }
    }

    /// The columns of a row, the caller's own included.
    pub fn width(&self) -> usize {
        let Profile { full_rounds, partial_rounds, partial_sbox, .. } = self.hash.profile();
        let states = full_rounds - usize::from(!self.stores_output);
        let cubes = match (self.degree, partial_sbox) {
            (SboxDegree::Seven, _) => 0,
            (SboxDegree::Three, PartialSbox::Seventh) => WIDTH * full_rounds + partial_rounds,
            (SboxDegree::Three, _) => WIDTH * full_rounds,
        };
        self.own_columns + WIDTH + WIDTH * states + partial_rounds + cubes
    }

    #[inline]
    pub(super) fn stores_state_after(&self, round: usize) -> bool {
        self.stores_output || round + 1 < self.hash.profile().full_rounds
    }
}

/// The columns of a [`HemeraAir`](super::HemeraAir).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Columns {
    /// The permutation's input.
    pub input: [Column; WIDTH],
    /// The state after each full round. The last is the output.
    pub full: Vec<[Column; WIDTH]>,
    /// The S-box output of each partial round.
    pub partial: Vec<Column>,
    /// At [`SboxDegree::Three`], the cube of each value that is raised to the seventh power.
    pub cubes: Vec<Column>,
    /// The permutation's output. After a message's last block, the first four are its digest.
    pub output: [Column; WIDTH],
}

impl Columns {
    /// The columns of a permutation that stores its output.
    pub(super) fn new(permutation: &Permutation) -> Self {
        let profile = permutation.hash.profile();
        let stores_cubes = permutation.degree == SboxDegree::Three;
        let mut unused = permutation.own_columns;
        let mut take = || {
            unused += 1;
            unused - 1
        };
        let input = from_fn(|_| take());
        let mut columns =
            Self { input, full: Vec::new(), partial: Vec::new(), cubes: Vec::new(), output: input };
        for round in 0..profile.full_rounds {
            if round == profile.full_rounds / 2 {
                for _ in 0..profile.partial_rounds {
                    if stores_cubes && profile.partial_sbox == PartialSbox::Seventh {
                        columns.cubes.push(take());
                    }
                    columns.partial.push(take());
                }
            }
            if stores_cubes {
                columns.cubes.extend((0..WIDTH).map(|_| take()));
            }
            columns.output = from_fn(|_| take());
            columns.full.push(columns.output);
        }
        columns
    }
}
