//! Computing one coset of a committed matrix, and hashing its rows.
//!
//! The [transform](super::ntt) goes in three stages, each on as much as one cache holds:
//!
//! 1. down each whole column, until it is split into *strips*;
//! 2. down each column of one strip, until that is split into *blocks*;
//! 3. across the columns of one block, whose rows are then hashed.

use p3_blake3::Blake3;
use p3_symmetric::CryptographicHasher;

use super::codeword::{Matrix, Shape};
use super::tree::Digest;
use crate::field::{LINE_CELLS, Vector, kernel, parallel, prefetch};

const STRIP_ROWS: usize = 1024;
const BLOCK_ROWS: usize = 64;
/// The cells that are worth a task of their own.
const TASK_CELLS: usize = 1 << 14;

/// Writes the hash of each row of a coset. `room` holds its columns meanwhile.
pub fn hash<V: Vector>(
    matrix: &Matrix<'_, V>,
    coset: usize,
    room: &mut [V],
    leaves: &mut [Digest],
) {
    let shape = matrix.shape;
    let strip_rows = STRIP_ROWS.min(shape.length);
    let strips = shape.length / strip_rows;

    let columns = room.chunks_exact_mut(shape.stride() / V::LANES).enumerate();
    parallel::for_each(columns, TASK_CELLS.div_ceil(shape.length), |(column, values)| {
        let values = &mut values[..shape.length / V::LANES];
        (matrix.read_column)(column, values);
        matrix.twiddles.split(values, coset, strips.ilog2() as usize);
    });

    let leaves = leaves.chunks_exact_mut(strip_rows).enumerate();
    let scratch = || Strip::new(shape, strip_rows);
    parallel::fold(leaves, 1, scratch, |strip, (index, leaves)| {
        strip.load(matrix, coset * strips + index, &room[index * strip_rows / V::LANES..]);
        strip.hash(matrix, coset * strips + index, leaves);
    });
}

/// One thread's room for the last two stages.
struct Strip<V> {
    rows: usize,
    block_rows: usize,
    /// The vectors from one of `columns` to the next.
    stride: usize,
    columns: Vec<V>,
    /// One block, row by row.
    block: Vec<V>,
    /// The same as bytes, with the zeros of the unfilled columns.
    words: Vec<[u8; 8]>,
}

impl<V: Vector> Strip<V> {
    fn new(shape: Shape, rows: usize) -> Self {
        let (block_rows, stride) = (BLOCK_ROWS.min(rows), (rows + LINE_CELLS) / V::LANES);
        let columns = vec![V::zero(); shape.filled * stride];
        let block = vec![V::zero(); block_rows * shape.filled.div_ceil(V::LANES)];
        Self {
            rows,
            block_rows,
            stride,
            columns,
            block,
            words: vec![[0; 8]; block_rows * shape.width],
        }
    }

    /// Copies a strip from the start of each column of a coset, and splits it into blocks.
    fn load(&mut self, matrix: &Matrix<'_, V>, strip: usize, coset: &[V]) {
        let (length, coset_stride) = (self.rows / V::LANES, matrix.shape.stride() / V::LANES);
        let levels = (self.rows / self.block_rows).ilog2() as usize;
        for (values, source) in
            self.columns.chunks_exact_mut(self.stride).zip(coset.chunks(coset_stride))
        {
            values[..length].copy_from_slice(&source[..length]);
            for line in (0..length).step_by(LINE_CELLS / V::LANES) {
                prefetch(source, coset_stride + line);
            }
            matrix.twiddles.split(&mut values[..length], strip, levels);
        }
    }

    /// Splits each block into its rows, and hashes those.
    fn hash(&mut self, matrix: &Matrix<'_, V>, strip: usize, leaves: &mut [Digest]) {
        let (blocks, levels) = (self.rows / self.block_rows, self.block_rows.ilog2() as usize);
        for (index, leaves) in leaves.chunks_exact_mut(self.block_rows).enumerate() {
            let columns = &self.columns[index * self.block_rows / V::LANES..];
            transpose(matrix.shape, self.stride, columns, &mut self.block);
            matrix.twiddles.split(&mut self.block, strip * blocks + index, levels);
            serialize(matrix.shape, &self.block, &mut self.words);
            Blake3.hash_many(self.words.as_flattened(), leaves);
        }
    }
}

/// Fills `rows`, whose lanes are consecutive columns, from columns that lie `stride` vectors apart.
fn transpose<V: Vector>(shape: Shape, stride: usize, columns: &[V], rows: &mut [V]) {
    kernel!(V, {
        let row_vectors = shape.filled.div_ceil(V::LANES);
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
                        [square[2 * at], square[2 * at + 1]] =
                            before[at].interleave(before[at + V::LANES / 2]);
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
