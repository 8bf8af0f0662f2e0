//! Committing to a matrix whose columns are Reed-Solomon codewords. Each row is a leaf of a tree.
//!
//! Column c holds a polynomial's values on a subgroup: row r has the value at g^r, where g is the
//! subgroup's generator. The matrix is many times larger than its polynomials, so it is never
//! held whole. One [coset] at a time is computed, hashed and forgotten, and the few rows that the
//! verifier asks for are [computed again](super::rows).

use conformance_air::F;

use super::ntt::Twiddles;
use super::tree::{Commitment, Digest, Paths, Tree};
use super::{coset, rows};
use crate::field::{LINE_CELLS, Vector, Workspace, parallel, zeros};

/// Small cosets are computed several at a time, in at most this much memory.
const SMALL_COSETS_BYTES: usize = 8 << 20;

/// The size of a matrix.
#[derive(Clone, Copy)]
pub struct Shape {
    /// The columns.
    pub width: usize,
    /// The first columns, after which all are zero.
    pub filled: usize,
    /// The coefficients of each column's polynomial, which is also the rows of a coset.
    pub length: usize,
    /// The rows.
    pub height: usize,
}

impl Shape {
    /// The cells from one column of a coset to the next. The gap keeps them off each other's cache
    /// sets.
    pub fn stride(self) -> usize {
        self.length + LINE_CELLS
    }

    /// The cosets that are computed at once, which is a power of two.
    fn cosets_at_once(self) -> usize {
        let fitting = SMALL_COSETS_BYTES / (size_of::<F>() * self.filled * self.stride());
        let useful = (4 * rayon::current_num_threads()).min(self.height / self.length);
        1 << fitting.clamp(1, useful).ilog2()
    }

    /// The bytes of workspace that committing takes.
    pub fn workspace_bytes(self) -> usize {
        size_of::<F>() * self.filled * self.stride() * self.cosets_at_once()
    }
}

/// Writes one column's coefficients, with consecutive ones in the lanes.
pub type ReadColumn<'a, V> = Box<dyn Fn(usize, &mut [V]) + Send + Sync + 'a>;

/// A matrix that can be computed from its polynomials.
pub struct Matrix<'a, V> {
    pub shape: Shape,
    pub twiddles: Twiddles,
    pub read_column: ReadColumn<'a, V>,
}

/// A matrix and its tree.
pub struct Codeword<'a, V> {
    matrix: Matrix<'a, V>,
    tree: Tree,
}

impl<'a, V: Vector> Codeword<'a, V> {
    pub fn new(shape: Shape, read_column: ReadColumn<'a, V>, workspace: &mut Workspace) -> Self {
        assert!(shape.length >= V::LANES, "the parameters leave each polynomial at least a vector");
        let matrix =
            Matrix { shape, twiddles: Twiddles::new(shape.height.ilog2() as usize), read_column };
        let mut leaves: Vec<Digest> = zeros(shape.height);

        // Each share of the cosets has its own room, which it uses for one after another.
        let shares = shape.cosets_at_once();
        let room = shape.filled * shape.stride() / V::LANES;
        let rooms = workspace.take::<V>(shares * room).chunks_exact_mut(room);
        let cosets_per_share = shape.height / shape.length / shares;
        let leaves_of_shares = leaves.chunks_exact_mut(shape.height / shares);
        parallel::for_each(
            rooms.zip(leaves_of_shares).enumerate(),
            1,
            |(share, (room, leaves))| {
                let cosets =
                    (share * cosets_per_share..).zip(leaves.chunks_exact_mut(shape.length));
                cosets.for_each(|(coset, leaves)| coset::hash(&matrix, coset, room, leaves));
            },
        );
        Self { matrix, tree: Tree::new(leaves) }
    }

    pub fn commitment(&self) -> Commitment {
        self.tree.commitment()
    }

    /// The filled columns of some rows, and the paths that show them.
    pub fn open(self, rows: &[usize]) -> (Vec<Vec<F>>, Paths) {
        let paths = self.tree.paths(rows);
        drop(self.tree);
        (rows::compute(&self.matrix, rows), paths)
    }
}
