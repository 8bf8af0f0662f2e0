//! A committed matrix: each column is a polynomial's values, and each row is a leaf of a Merkle tree.

use conformance_air::F;
use conformance_circuits::engine::{Compress, Mmcs};
use p3_blake3::Blake3;
use p3_commit::Mmcs as Tree;
use p3_field::{PackedValue, PrimeCharacteristicRing, PrimeField64};
use p3_matrix::dense::RowMajorMatrix;
use p3_merkle_tree::MerkleTreeMmcs;
use p3_symmetric::CryptographicHasher;
use p3_util::reverse_bits_len;
use rayon::prelude::*;

use super::ntt::Twiddles;
use crate::stark::field::{LANES, P};

pub type Commitment = <Mmcs as Tree<F>>::Commitment;
pub type Paths = <Mmcs as Tree<F>>::MultiProof;

/// The engine's tree over rows that are already hashed.
type Upper = MerkleTreeMmcs<u8, u8, Hashed, Compress, 2, 32>;

fn upper() -> Upper {
    Upper::new(Hashed, Compress::new(Blake3), 0)
}

#[derive(Clone, Copy)]
struct Hashed;

impl CryptographicHasher<u8, [u8; 32]> for Hashed {
    const LANES: usize = p3_blake3::LANES;

    fn hash_iter<I: IntoIterator<Item = u8>>(&self, input: I) -> [u8; 32] {
        let mut digest = [0; 32];
        digest.iter_mut().zip(input).for_each(|(out, byte)| *out = byte);
        digest
    }

    fn hash_many(&self, input: &[u8], out: &mut [[u8; 32]]) {
        out.as_flattened_mut().copy_from_slice(input);
    }
}

/// The size of a matrix.
#[derive(Clone, Copy)]
pub struct Shape {
    /// The columns.
    pub width: usize,
    /// The first columns, after which all are zero.
    pub filled: usize,
    /// The coefficients in a column.
    pub length: usize,
    /// The rows.
    pub height: usize,
}

pub struct Codeword {
    shape: Shape,
    /// As many columns in each as a vector has lanes, with the rows in bit-reversed order.
    groups: Vec<Vec<P>>,
    tree: <Upper as Tree<u8>>::ProverData<RowMajorMatrix<u8>>,
    pub commitment: Commitment,
}

impl Codeword {
    /// `read(column, start, out)` writes a column's coefficients from `start` on, where `out` holds zeros.
    pub fn new(shape: Shape, twiddles: &Twiddles, read: impl Fn(usize, usize, &mut [F]) + Sync) -> Self {
        const RUN: usize = 512;
        let group = |first: usize| {
            let mut values = P::zero_vec(shape.height);
            values[..shape.length].par_chunks_mut(RUN).enumerate().with_min_len(16).for_each(|(run, out)| {
                let mut columns = [[F::ZERO; RUN]; LANES];
                (first..shape.filled)
                    .zip(&mut columns)
                    .for_each(|(column, cells)| read(column, RUN * run, &mut cells[..out.len()]));
                out.iter_mut().enumerate().for_each(|(row, out)| *out = P::from_fn(|lane| columns[lane][row]));
            });
            twiddles.extend(&mut values, shape.length);
            values
        };
        let groups: Vec<Vec<P>> = (0..shape.filled).into_par_iter().step_by(LANES).map(group).collect();

        let digests = hash_rows(shape, &groups);
        let in_order = (0..shape.height).into_par_iter().with_min_len(1 << 12).map(|row| digests[reversed(row, shape)]);
        let (root, tree) =
            upper().commit_matrix(RowMajorMatrix::new(in_order.collect::<Vec<_>>().into_flattened(), 32));
        Self { shape, groups, tree, commitment: Commitment::new(root.roots().to_vec()) }
    }

    /// The filled columns of some rows, and the paths that show them.
    pub fn open(&self, rows: &[usize]) -> (Vec<Vec<F>>, Paths) {
        let row = |&row: &usize| -> Vec<F> {
            let cells = self.groups.iter().flat_map(|group| group[reversed(row, self.shape)].as_slice());
            cells.take(self.shape.filled).copied().collect()
        };
        (rows.iter().map(row).collect(), upper().open_multi_batch(rows, &self.tree).1)
    }
}

fn reversed(row: usize, shape: Shape) -> usize {
    reverse_bits_len(row, shape.height.ilog2() as usize)
}

fn hash_rows(shape: Shape, groups: &[Vec<P>]) -> Vec<[u8; 32]> {
    const RUN: usize = 32;
    let mut digests = vec![[0; 32]; shape.height];
    let runs = digests.par_chunks_mut(RUN).enumerate().with_min_len(16);
    runs.for_each_init(
        || vec![[0; 8]; RUN * shape.width],
        |words, (run, digests)| {
            for (first, group) in (0..).step_by(LANES).zip(groups) {
                for (row, vector) in words.chunks_exact_mut(shape.width).zip(&group[RUN * run..]) {
                    row[first..]
                        .iter_mut()
                        .zip(vector.as_slice())
                        .for_each(|(word, cell)| *word = cell.as_canonical_u64().to_le_bytes());
                }
            }
            Blake3.hash_many(words[..digests.len() * shape.width].as_flattened(), digests);
        },
    );
    digests
}
