//! Committing to a matrix whose columns are Reed-Solomon codewords. Each row is a leaf of a tree.
//!
//! Column c holds a polynomial's values on a subgroup: row r has the value at g^r, where g is the
//! subgroup's generator. The matrix is many times larger than its polynomials, so it is never
//! held whole. One coset at a time is computed, hashed and forgotten, and the few rows that the
//! verifier asks for are [computed again](super::rows).

use conformance_air::F;
use p3_blake3::Blake3;
use p3_symmetric::CryptographicHasher;

use super::ntt::Twiddles;
use super::rows;
use super::tree::{Commitment, Digest, Paths, Tree};
use crate::field::{Vector, Workspace, kernel, parallel, zeros};

/// The rows that go through the transform's last levels together, and are then hashed.
const BLOCK_ROWS: usize = 64;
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
    fn stride(self) -> usize {
        self.length + BLOCK_ROWS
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
        let matrix = Matrix { shape, twiddles: Twiddles::new(shape.height.ilog2() as usize), read_column };
        let mut leaves: Vec<Digest> = zeros(shape.height);

        // Each share of the cosets has its own room, which it uses for one after another.
        let shares = shape.cosets_at_once();
        let room = shape.filled * shape.stride() / V::LANES;
        let rooms = workspace.take::<V>(shares * room).chunks_exact_mut(room);
        let cosets_per_share = shape.height / shape.length / shares;
        let leaves_of_shares = leaves.chunks_exact_mut(shape.height / shares);
        parallel::for_each(rooms.zip(leaves_of_shares).enumerate(), 1, |(share, (room, leaves))| {
            let cosets = (share * cosets_per_share..).zip(leaves.chunks_exact_mut(shape.length));
            cosets.for_each(|(coset, leaves)| matrix.hash_coset(coset, room, leaves));
        });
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

impl<V: Vector> Matrix<'_, V> {
    /// Writes the hash of each row of a coset.
    ///
    /// The first levels of the transform work down each column. The last ones work across the
    /// columns, on a block of rows that then stays in cache until it is hashed.
    fn hash_coset(&self, coset: usize, room: &mut [V], leaves: &mut [Digest]) {
        /// The cells that are worth a task of their own.
        const TASK_CELLS: usize = 1 << 14;
        let shape = self.shape;
        let rows = BLOCK_ROWS.min(shape.length);
        let blocks = shape.length / rows;

        let columns = room.chunks_exact_mut(shape.stride() / V::LANES).enumerate();
        parallel::for_each(columns, TASK_CELLS.div_ceil(shape.length), |(column, values)| {
            let values = &mut values[..shape.length / V::LANES];
            (self.read_column)(column, values);
            self.twiddles.split(values, coset, blocks.ilog2() as usize);
        });

        let row_vectors = shape.filled.div_ceil(V::LANES);
        let scratch = || (vec![V::zero(); rows * row_vectors], vec![[0; 8]; rows * shape.width]);
        let leaves = leaves.chunks_exact_mut(rows).enumerate();
        parallel::fold(leaves, 8, scratch, |(values, words), (block, leaves)| {
            transpose(shape, &room[block * rows / V::LANES..], values);
            self.twiddles.split(values, coset * blocks + block, rows.ilog2() as usize);
            serialize(shape, values, words);
            Blake3.hash_many(words.as_flattened(), leaves);
        });
    }
}

/// Fills `rows`, whose lanes are consecutive columns, from the first cells of each of `columns`.
fn transpose<V: Vector>(shape: Shape, columns: &[V], rows: &mut [V]) {
    kernel!(V, {
        let (stride, row_vectors) = (shape.stride() / V::LANES, shape.filled.div_ceil(V::LANES));
        for across in 0..row_vectors {
            for (down, rows) in rows.chunks_exact_mut(V::LANES * row_vectors).enumerate() {
                let mut square = [V::zero(); 8];
                for (lane, vector) in square[..V::LANES].iter_mut().enumerate() {
                    let column = across * V::LANES + lane;
                    if column < shape.filled {
                        *vector = columns[column * stride + down];
                    }
                }
                // Each perfect shuffle moves one bit of the row's index into the lane's.
                for _ in 0..V::LANES.ilog2() {
                    let before = square;
                    for at in 0..V::LANES / 2 {
                        [square[2 * at], square[2 * at + 1]] = before[at].interleave(before[at + V::LANES / 2]);
                    }
                }
                for (row, &vector) in square[..V::LANES].iter().enumerate() {
                    rows[row * row_vectors + across] = vector;
                }
            }
        }
    });
}

/// Writes rows as the engine hashes them. The words of the unfilled columns stay zero.
fn serialize<V: Vector>(shape: Shape, rows: &[V], words: &mut [[u8; 8]]) {
    kernel!(V, {
        let rows = rows.chunks_exact(shape.filled.div_ceil(V::LANES));
        for (row, words) in rows.zip(words.chunks_exact_mut(shape.width)) {
            let whole_vectors = shape.width / V::LANES;
            for (vector, words) in row.iter().zip(words.chunks_exact_mut(V::LANES)) {
                vector.write_bytes(words);
            }
            if let Some(last) = row.get(whole_vectors) {
                last.write_bytes(&mut words[whole_vectors * V::LANES..]);
            }
        }
    });
}
