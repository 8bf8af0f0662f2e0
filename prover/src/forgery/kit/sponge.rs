//! A sponge table that hashes any blocks, and carries on from a false cell.

use std::array::from_fn;
use std::collections::BTreeSet;

use conformance_air::sponge::{self, Columns};
use conformance_air::{Air, Column, F, Id, Input, Node};
use conformance_circuits::SpongeStates;
use conformance_hemera::sponge::{LENGTH_LANE, RATE, WORD_BYTES, block_count};
use conformance_hemera::{HashVersion, State, WIDTH};
use p3_field::{Field, PrimeCharacteristicRing, PrimeField64};

use super::sheet;
use crate::trace::Trace;

pub const FULL_ROUND: &str = "a full round follows from the round before";
pub const PARTIAL_ROUND: &str = "a partial round follows from the round before";
pub const CHAINED: &str = "a row's output starts the next row or is the end state";

/// What one row absorbs.
#[derive(Clone, Copy, Default)]
pub struct Block {
    pub number: F,
    pub done: F,
    pub words: [F; RATE],
}

/// A row, a column, and what its cell holds in place of the true value.
pub type Slip = (usize, Column, fn(F) -> F);

/// The plan of a sponge table.
pub struct Sponge {
    /// One for each row. Any that a forger pushes past the table's end are dropped.
    pub blocks: Vec<Block>,
    pub slip: Option<Slip>,
    /// What is added to the root's first lane.
    pub root_slip: F,
    height: usize,
    length: usize,
}

impl Sponge {
    /// The honest plan for `length` bytes with these words.
    pub fn new(length: usize, height: usize, word: impl Fn(usize) -> F) -> Self {
        let block = |row: usize| Block {
            number: F::from_usize(row),
            done: F::from_bool(row + 1 >= block_count(length)),
            words: from_fn(|at| word(RATE * row + at)),
        };
        Self {
            blocks: (0..height).map(block).collect(),
            slip: None,
            root_slip: F::ZERO,
            height,
            length,
        }
    }

    /// The message, if the words are bytes.
    pub fn message(&self) -> Vec<u8> {
        let words = self.blocks.iter().flat_map(|block| block.words);
        words
            .flat_map(|word| word.as_canonical_u64().to_le_bytes().into_iter().take(WORD_BYTES))
            .take(self.length)
            .collect()
    }

    /// The bare sponge wants the last block's padding in each row that is done.
    pub fn repeat_padding(&mut self) {
        let last = F::from_usize(block_count(self.length) - 1);
        let words = self.blocks.iter().find(|block| block.number == last).unwrap().words;
        self.blocks
            .iter_mut()
            .filter(|block| block.done != F::ZERO)
            .for_each(|block| block.words = words);
    }

    /// Fills the table, and solves for the end state and adjustment that suit it best.
    pub fn run(&self, hash: HashVersion) -> (Trace, SpongeStates) {
        let (air, columns) = (&sponge::air(hash, None), &Columns::new(hash));
        let (mut rows, mut cells) = (Vec::new(), F::zero_vec(columns.names.len()));
        let (mut state, mut end, mut adjustment) = ([F::ZERO; WIDTH], None, F::ZERO);
        for (row, Block { number, done, words }) in
            self.blocks[..self.height].iter().copied().enumerate()
        {
            let slip = |column: Column, value: F| match self.slip {
                Some((at, of, lie)) if (at, of) == (row, column) => lie(value),
                _ => value,
            };
            if done == F::ZERO || end.is_none() {
                let before: State = state;
                state.iter_mut().zip(words).for_each(|(lane, word)| *lane += word);
                if done != F::ZERO {
                    state[LENGTH_LANE] = F::from_usize(self.length);
                }
                columns
                    .input
                    .into_iter()
                    .zip(state)
                    .for_each(|(column, lane)| cells[column] = slip(column, lane));
                state = permute(air, columns, &mut cells, slip);
                end = done.try_inverse().map(|share| {
                    adjustment = (cells[columns.input[LENGTH_LANE]] - before[LENGTH_LANE]) * share;
                    from_fn(|lane| before[lane] + (state[lane] - before[lane]) * share)
                });
            }
            (cells[columns.block], cells[columns.done]) = (number, done);
            columns.words.into_iter().zip(words).for_each(|(column, word)| cells[column] = word);
            rows.push(cells.clone());
        }
        let mut end = end.unwrap_or(state);
        end[0] += self.root_slip;
        (sheet::trace(&rows), SpongeStates { ends: vec![end], adjustment })
    }
}

/// Solves a row's rounds from the constraints themselves, each of which is a cell less what it
/// follows from. So all that comes after a slip satisfies them, however they are written. Returns
/// the output.
fn permute(air: &Air, columns: &Columns, cells: &mut [F], slip: impl Fn(Column, F) -> F) -> State {
    let named = |name| {
        air.constraints.iter().filter(move |known| known.name == name).map(|known| known.value)
    };
    let rounds: BTreeSet<Id> = named(FULL_ROUND).chain(named(PARTIAL_ROUND)).collect();
    let mut values = cells.to_vec();
    for (id, &node) in air.nodes.iter().enumerate().skip(cells.len()) {
        if let (Node::Sub(cell, from), true) = (node, rounds.contains(&id)) {
            values[cell] = slip(cell, values[from]);
            if let Some((_, &inverse)) =
                columns.partial.iter().zip(&columns.inverse).find(|(of, _)| **of == cell)
            {
                values[inverse] = slip(inverse, values[cell].try_inverse().unwrap_or_default());
            }
        }
        values.push(match node {
            Node::Input(Input::Constant(value)) => value,
            Node::Input(_) => F::ZERO,
            Node::Add(a, b) => values[a] + values[b],
            Node::Sub(a, b) => values[a] - values[b],
            Node::Mul(a, b) => values[a] * values[b],
            Node::Seventh(a) => values[a].exp_u64(7),
        });
    }
    cells.copy_from_slice(&values[..cells.len()]);
    // With the next row and the end state at zero, these constraints are the output.
    named(CHAINED).map(|id| values[id]).collect::<Vec<F>>().try_into().unwrap()
}
