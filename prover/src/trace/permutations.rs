//! The sponge table's columns for the permutation: its input, and each S-box's.
//!
//! The chain has found every row's input, so the rows are now independent. Each has a lane.

use std::array::from_fn;
use std::marker::PhantomData;
use std::ops::{Add, Mul};

use conformance_air::sponge::Columns;
use conformance_air::{Column, F, MIN_LOG_HEIGHT};
use conformance_hemera::rounds::{DIAGONAL, PartialSbox, Profile, Walk, seventh};
use conformance_hemera::{HashVersion, State, WIDTH};
use p3_field::{Field, PrimeCharacteristicRing, batch_multiplicative_inverse};

use crate::field::{Task, Vector, all_lanes, kernel, load_all};

/// The rows that are permuted together, and share each inversion.
const ROWS: usize = 1 << MIN_LOG_HEIGHT;

/// Fills a row of `cells` for each input.
pub struct Permutations<'a, 'b> {
    pub hash: HashVersion,
    pub columns: &'a Columns,
    pub inputs: &'a [State],
    pub cells: &'a mut [&'b mut [F]],
}

impl Task for Permutations<'_, '_> {
    type Output = ();

    fn run<V: Vector>(self) {
        // An array's length cannot be computed from a generic type.
        if const { V::LANES == 8 } {
            self.fill::<V, { ROWS / 8 }>();
        } else if const { V::LANES == 4 } {
            self.fill::<V, { ROWS / 4 }>();
        } else {
            self.fill::<V, ROWS>();
        }
    }
}

impl Permutations<'_, '_> {
    fn fill<V: Vector, const N: usize>(self) {
        let Self { hash, columns, inputs, cells } = self;
        for (index, inputs) in inputs.as_chunks::<ROWS>().0.iter().enumerate() {
            let lane = |lane: usize| Lane::<V, N>::new(inputs.each_ref().map(|input| input[lane]));
            let mut state: [Lane<V, N>; WIDTH] = from_fn(lane);
            let first = ROWS * index;
            let mut recorder =
                Recorder { profile: hash.profile(), columns, cells, first, lane: PhantomData };
            columns
                .input
                .iter()
                .zip(&state)
                .for_each(|(&column, lane)| recorder.record(column, lane));
            kernel!(V, hash.profile().permute(&mut recorder, &mut state));
        }
    }
}

/// One lane of the state, in [`ROWS`] rows.
///
/// Each operation is a kernel of its own, since the round functions use some within closures.
#[derive(Clone, Copy)]
struct Lane<V, const N: usize>([V; N]);

impl<V: Vector, const N: usize> Lane<V, N> {
    fn new(values: [F; ROWS]) -> Self {
        let mut vectors = [V::zero(); N];
        load_all(&values, &mut vectors);
        Self(vectors)
    }

    #[inline(always)]
    fn splat(value: u64) -> Self {
        Self([V::splat(F::new(value)); N])
    }

    #[inline(always)]
    fn values(&self) -> &[F] {
        all_lanes(&self.0)
    }

    /// 1 / x, and 0 for 0.
    fn inverse(self) -> Self {
        let values = self.values();
        let nonzero: [F; ROWS] =
            from_fn(|row| if values[row].is_zero() { F::ONE } else { values[row] });
        let inverses = batch_multiplicative_inverse(&nonzero);
        Self::new(from_fn(|row| if values[row].is_zero() { F::ZERO } else { inverses[row] }))
    }
}

impl<V: Vector, const N: usize> Add for Lane<V, N> {
    type Output = Self;

    #[inline(always)]
    fn add(mut self, other: Self) -> Self {
        kernel!(V, {
            for at in 0..N {
                self.0[at] = self.0[at] + other.0[at];
            }
        });
        self
    }
}

impl<V: Vector, const N: usize> Mul for Lane<V, N> {
    type Output = Self;

    #[inline(always)]
    fn mul(mut self, other: Self) -> Self {
        kernel!(V, {
            for at in 0..N {
                self.0[at] = self.0[at] * other.0[at];
            }
        });
        self
    }
}

/// Walks the permutation, and writes what the table holds of it.
struct Recorder<'a, 'b, B> {
    profile: Profile,
    columns: &'a Columns,
    cells: &'a mut [&'b mut [F]],
    /// The batch's first row in `cells`.
    first: usize,
    lane: PhantomData<B>,
}

impl<V: Vector, const N: usize> Recorder<'_, '_, Lane<V, N>> {
    #[inline(always)]
    fn record(&mut self, column: Column, lane: &Lane<V, N>) {
        self.cells[column][self.first..][..ROWS].copy_from_slice(lane.values());
    }
}

impl<V: Vector, const N: usize> Walk for Recorder<'_, '_, Lane<V, N>> {
    type Lane = Lane<V, N>;

    #[inline(always)]
    fn add_constant(&self, x: Self::Lane, index: usize) -> Self::Lane {
        x + Lane::splat(self.profile.constants[index])
    }

    #[inline(always)]
    fn scale(&self, x: Self::Lane, lane: usize) -> Self::Lane {
        x * Lane::splat(DIAGONAL[lane])
    }

    #[inline(always)]
    fn full_sbox(&mut self, round: usize, lane: usize, x: Self::Lane) -> Self::Lane {
        if let Some(stored) = round.checked_sub(1) {
            self.record(self.columns.full[stored][lane], &x);
        }
        seventh(x)
    }

    #[inline(always)]
    fn partial_sbox(&mut self, round: usize, x: Self::Lane) -> Self::Lane {
        self.record(self.columns.partial[round], &x);
        if self.profile.partial_sbox == PartialSbox::Seventh {
            return seventh(x);
        }
        let inverse = x.inverse();
        self.record(self.columns.inverse[round], &inverse);
        inverse
    }
}
