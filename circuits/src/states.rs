//! The sponge tables of one message, and the states at which they meet.

use alloc::vec;
use alloc::vec::Vec;
use core::array::from_fn;

use conformance_air::bus::WhichManifest;
use conformance_air::sponge::{self, Public};
use conformance_air::{F, Role, Table};
use conformance_hemera::sponge::{BLOCK_BYTES, WORD_BYTES, block_count, digest};
use conformance_hemera::{State, WIDTH};
use conformance_manifest::{Digest, Root};
use p3_field::PrimeCharacteristicRing;
use serde::{Deserialize, Serialize};

use crate::{Rejected, cache, log_heights};

/// What the prover tells of a message's sponge. The tables take it as public values, and so prove
/// it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SpongeStates {
    /// The state after each table's last block.
    pub ends: Vec<State>,
    /// What the message's last block adds to the length lane.
    pub adjustment: F,
}

impl SpongeStates {
    /// As many states as `length` bytes need, ending in the zero digest.
    pub fn blank(length: usize) -> Self {
        Self {
            ends: vec![[F::ZERO; WIDTH]; log_heights(block_count(length)).len()],
            adjustment: F::ZERO,
        }
    }

    /// The digest that the last state holds, or `None` if there is no state.
    pub fn digest(&self) -> Option<Digest> {
        self.ends.last().map(digest)
    }

    /// The tables that hash `length` bytes to `root`.
    pub(crate) fn tables(
        &self,
        root: Root,
        length: usize,
        side: Option<WhichManifest>,
    ) -> Result<Vec<Table>, Rejected> {
        let (blocks, marker) = (block_count(length), length % BLOCK_BYTES);
        let log_heights = log_heights(blocks);
        // A state's digest is canonical, so a root with a word at or above the field's order
        // matches none.
        if self.ends.len() != log_heights.len() || self.digest() != Some(root.digest) {
            return Err(Rejected::SpongeStates);
        }
        let role = Role::Sponge(root.hash, side);
        let air = cache::air(role, || sponge::air(root.hash, side));
        let (mut first_block, mut start) = (0, [F::ZERO; WIDTH]);
        let table = |(log_height, &end): (usize, &State)| {
            let end_block = blocks.min(first_block + (1 << log_height));
            let closes = end_block == blocks;
            let public = Public {
                first_block: F::from_usize(first_block),
                last_block: F::from_usize(end_block - 1),
                start,
                end,
                closes: F::from_bool(closes),
                length: F::from_usize(length),
                adjustment: if closes { self.adjustment } else { F::ZERO },
                is_padding: from_fn(|word| F::from_bool(closes && WORD_BYTES * word >= marker)),
                padding: from_fn(|word| F::from_bool(WORD_BYTES * word == marker)),
            };
            (first_block, start) = (end_block, end);
            Table { public: public.values(), ..Table::new(role, air.clone(), log_height) }
        };
        Ok(log_heights.into_iter().zip(&self.ends).map(table).collect())
    }
}
