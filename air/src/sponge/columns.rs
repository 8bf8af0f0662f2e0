//! The columns and public values of the sponge table.

use alloc::vec::Vec;
use core::array::from_fn;

use conformance_hemera::rounds::PartialSbox;
use conformance_hemera::sponge::RATE;
use conformance_hemera::{HashVersion, WIDTH};

use crate::Column;
use crate::builder::Names;

/// The columns. A row is one permutation.
#[derive(Clone, Debug)]
pub struct Columns {
    /// The name of each column.
    pub names: Vec<&'static str>,
    /// The blocks of the message before this row.
    pub block: Column,
    /// 1 from the table's last block on. The rows after that block repeat its permutation.
    pub done: Column,
    /// The block's words.
    pub words: [Column; RATE],
    /// The permutation's input.
    pub input: [Column; WIDTH],
    /// The S-box inputs of each full round but the first, whose own are linear in `input`.
    pub full: Vec<[Column; WIDTH]>,
    /// The S-box input of each partial round.
    pub partial: Vec<Column>,
    /// The S-box output of each partial round, if it is an inverse.
    pub inverse: Vec<Column>,
}

impl Columns {
    /// The columns for one version of the hash.
    pub fn new(hash: HashVersion) -> Self {
        let profile = hash.profile();
        let inverses =
            if profile.partial_sbox == PartialSbox::Inverse { profile.partial_rounds } else { 0 };
        let mut names = Names::default();
        Self {
            block: names.one("block"),
            done: names.one("done"),
            words: names.array("words"),
            input: names.array("input"),
            full: (1..profile.full_rounds).map(|_| names.array("full")).collect(),
            partial: (0..profile.partial_rounds).map(|_| names.one("partial")).collect(),
            inverse: (0..inverses).map(|_| names.one("inverse")).collect(),
            names: names.0,
        }
    }
}

/// The public values. A long message runs through several tables, each starting where the last one
/// ended.
#[derive(Clone, Copy, Debug)]
pub struct Public<T> {
    /// The first row's block.
    pub first_block: T,
    /// The table's last block, which is within its height.
    pub last_block: T,
    /// The state before the first block.
    pub start: [T; WIDTH],
    /// The state after the last block.
    pub end: [T; WIDTH],
    /// 1 if the last block is the message's last.
    pub closes: T,
    /// The message's length.
    pub length: T,
    /// What the last block adds to the length lane so that it holds the length, or 0 if the table
    /// does not close.
    pub adjustment: T,
    /// 1 for each word of the last block that holds nothing but padding. Only the bare sponge reads
    /// it.
    pub is_padding: [T; RATE],
    /// The value of each such word.
    pub padding: [T; RATE],
}

impl<T: Copy> Public<T> {
    /// Takes the values from `next`, in the order of [`values`](Self::values).
    pub fn read(mut next: impl FnMut() -> T) -> Self {
        Self {
            first_block: next(),
            last_block: next(),
            closes: next(),
            length: next(),
            adjustment: next(),
            start: from_fn(|_| next()),
            end: from_fn(|_| next()),
            is_padding: from_fn(|_| next()),
            padding: from_fn(|_| next()),
        }
    }

    /// The values, in order.
    pub fn values(&self) -> Vec<T> {
        let scalars =
            [self.first_block, self.last_block, self.closes, self.length, self.adjustment];
        [&scalars[..], &self.start, &self.end, &self.is_padding, &self.padding].concat()
    }
}
