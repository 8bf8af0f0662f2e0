//! The input fixes every other cell: each is tied to those before it, whatever a forger puts after
//! it.

use std::cell::Cell;

use conformance_air::F;
use conformance_air::hemera::rounds::DIAGONAL;
use conformance_air::hemera::{HashVersion, WIDTH};
use conformance_air::permutation::{Permutation, Row};
use p3_field::PrimeCharacteristicRing;

use crate::{DEGREES, state};

/// A row of numbers, which notes how far the constraints had read when the first of them failed.
struct Checked<'a> {
    hash: HashVersion,
    cells: &'a [F],
    last_read: Cell<usize>,
    failed_at: Option<usize>,
}

impl Row for Checked<'_> {
    type Value = F;

    fn constant(&self, value: u64) -> F {
        F::new(value)
    }

    fn add_round_constant(&self, x: F, index: usize) -> F {
        x + F::new(self.hash.profile().constants[index])
    }

    fn scale(&self, x: F, lane: usize) -> F {
        x * F::new(DIAGONAL[lane])
    }

    fn cell(&self, column: usize) -> F {
        self.last_read.set(self.last_read.get().max(column));
        self.cells[column]
    }

    fn require_zero(&mut self, x: F) {
        if x != F::ZERO {
            self.failed_at.get_or_insert(self.last_read.get());
        }
    }
}

#[test]
fn a_false_cell_fails_a_constraint_that_reads_no_later_cell() {
    for (hash, degree) in
        HashVersion::ALL.into_iter().flat_map(|hash| DEGREES.map(|degree| (hash, degree)))
    {
        let permutation = Permutation::new(hash, degree, 0);
        let failure = |cells: &[F]| {
            let mut row = Checked { hash, cells, last_read: Cell::new(0), failed_at: None };
            let _output = permutation.constrain(&mut row);
            row.failed_at
        };
        let honest = permutation.trace(&[state(1)], |_, _| {}).values;
        assert_eq!(failure(&honest), None);
        for column in WIDTH..permutation.width() {
            let mut forged = honest.clone();
            forged[column] += F::ONE;
            assert_eq!(failure(&forged), Some(column), "{hash}, {degree:?}");
        }
    }
}
