//! The engine's Merkle tree (`p3_merkle_tree::MerkleTreeMmcs`), over leaves in bit-reversed order.
//!
//! That is the order in which the transform gives the rows. In it, node j of a level is the hash
//! of node j of the level below and node j of that level's second half.

use conformance_air::F;
use conformance_circuits::engine::Mmcs;
use p3_blake3::Blake3;
use p3_symmetric::CryptographicHasher;
use p3_util::reverse_bits_len;

use crate::field::{parallel, zeros};

/// The root, as the engine reads it.
pub type Commitment = <Mmcs as p3_commit::Mmcs<F>>::Commitment;
/// The nodes that lead from some leaves to the root.
pub type Paths = <Mmcs as p3_commit::Mmcs<F>>::MultiProof;
/// A leaf or a node.
pub type Digest = [u8; 32];

/// The levels just above the leaves that are not kept. They would be nearly half of the tree, and
/// an opening needs only a few of their nodes.
const DROPPED_LEVELS: usize = 3;
/// The nodes that are hashed side by side.
const RUN: usize = 64;

pub struct Tree {
    /// From the leaves up to the root. A dropped level is empty.
    levels: Vec<Vec<Digest>>,
}

impl Tree {
    /// For a power of two of leaves.
    pub fn new(leaves: Vec<Digest>) -> Self {
        let depth = leaves.len().ilog2() as usize;
        let mut tree = Self { levels: vec![leaves] };
        for level in 1..=depth {
            let is_kept = level > DROPPED_LEVELS;
            let mut nodes = zeros(if is_kept { 1 << (depth - level) } else { 0 });
            let runs = nodes.chunks_mut(RUN).enumerate();
            parallel::for_each(runs, 8, |(run, out)| tree.compute(level, RUN * run, out));
            tree.levels.push(nodes);
        }
        tree
    }

    /// The bytes of a tree with this many leaves.
    pub fn memory(leaves: usize) -> usize {
        size_of::<Digest>() * (leaves + (leaves >> DROPPED_LEVELS))
    }

    pub fn commitment(&self) -> Commitment {
        Commitment::new(vec![self.node(self.levels.len() - 1, 0)])
    }

    /// The siblings that the verifier cannot compute from these rows: level by level, ascending.
    pub fn paths(&self, rows: &[usize]) -> Paths {
        let depth = self.levels.len() - 1;
        let mut known = rows.to_vec();
        known.sort_unstable();
        let mut siblings = Vec::new();
        for level in 0..depth {
            known.dedup();
            let alone =
                known.chunk_by(|a, b| a / 2 == b / 2).filter(|children| children.len() == 1);
            siblings
                .extend(alone.map(|child| (level, reverse_bits_len(child[0] ^ 1, depth - level))));
            known.iter_mut().for_each(|node| *node /= 2);
        }
        Paths {
            sibling_hashes: parallel::map(siblings.into_iter(), RUN, |(level, index)| {
                self.node(level, index)
            }),
        }
    }

    fn node(&self, level: usize, index: usize) -> Digest {
        self.levels[level].get(index).copied().unwrap_or_else(|| {
            let mut node = [Digest::default()];
            self.compute(level, index, &mut node);
            node[0]
        })
    }

    /// Hashes up to [`RUN`] nodes of a level, from node `first` on.
    fn compute(&self, level: usize, first: usize, out: &mut [Digest]) {
        let (below, count) = (&self.levels[level - 1], out.len());
        let half = self.levels[0].len() >> level;
        let mut pairs = [[Digest::default(); 2]; RUN];
        for side in 0..2 {
            let start = side * half + first;
            let children = if below.is_empty() {
                self.compute(level - 1, start, out);
                &*out
            } else {
                &below[start..][..count]
            };
            pairs.iter_mut().zip(children).for_each(|(pair, child)| pair[side] = *child);
        }
        Blake3.hash_many(pairs[..count].as_flattened().as_flattened(), out);
    }
}
