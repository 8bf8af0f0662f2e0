//! The sponge table, which shows that some words hash to the root: one permutation a row, chained.
//!
//! ```text
//! input of the first row = start state + its words
//! input of the next row  = permute(this row's input) + the next row's words
//! end state              = permute(the last block's input)
//! ```
//!
//! The message's last block also sets one lane to the length. This is the sponge of
//! [`conformance_hemera::sponge`]. Each row takes its words off the [`Word`] bus.

mod columns;
mod rounds;

use core::array::from_fn;

pub use columns::{Columns, Public};
use conformance_hemera::sponge::{LENGTH_LANE, RATE};
use conformance_hemera::{HashVersion, WIDTH};

use crate::builder::{Builder, Expr};
use crate::bus::{WhichManifest, Word};
use crate::{Air, Column, Input};

/// The constraints. With a side, the words are that manifest's. With none, any words before the
/// padding will do.
pub fn air(hash: HashVersion, side: Option<WhichManifest>) -> Air {
    let columns = Columns::new(hash);
    let builder = Builder::new(columns.names.clone());
    let b = &builder;
    let mut indices = 0..;
    let public = Public::read(|| b.input(Input::Public(indices.next().unwrap_or_default())));
    let next = |column: Column| b.input(Input::Next(column));
    let (first, last) = (b.input(Input::First), b.input(Input::Last));
    let (block, done, words) =
        (b.cell(columns.block), b.cell(columns.done), b.cells(columns.words));
    let (next_block, next_done, next_words) =
        (next(columns.block), next(columns.done), columns.words.map(next));
    let (input, not_last, not_done) = (b.cells(columns.input), last.not(), done.not());

    // These two stop blocks from being skipped, repeated or reordered.
    b.assert_zero("the first row has the first block", first * (block - public.first_block));
    b.assert_zero("each row has the next block", not_last * (next_block - block - 1));
    // These three stop the chain from ending early, never ending, or starting again.
    b.assert_zero(
        "the sponge is not done before it starts",
        first * done * (block - public.last_block),
    );
    b.assert_zero(
        "the sponge ends at its last block alone",
        (next_done - done) * (next_block - public.last_block),
    );
    b.assert_zero("the sponge ends", last * not_done);

    let output = rounds::permute(b, hash.profile(), &columns);

    let before = absorbed_into(input, words, done * public.adjustment);
    let next_before =
        absorbed_into(columns.input.map(next), next_words, next_done * public.adjustment);
    for lane in 0..WIDTH {
        // Stops a start state chosen so that other words reach the same root.
        b.assert_zero(
            "the first row starts from the start state",
            first * (before[lane] - public.start[lane]),
        );
        // Stops a break in the chain, and a root that is not the chain's end.
        let expected = not_done * next_before[lane] + done * public.end[lane];
        b.assert_zero(
            "a row's output starts the next row or is the end state",
            output[lane] - expected,
        );
    }
    // Stops the adjustment, which the prover chooses, from putting anything else in the lane.
    let length_lane = input[LENGTH_LANE] - public.length;
    b.assert_zero("the last block holds the length", done * public.closes * length_lane);

    for (offset, word) in words.into_iter().enumerate() {
        if let Some(side) = side {
            // Stops words other than the checked list's from being hashed. Nothing gives a spare
            // row any to take.
            b.add(
                "the sponge absorbs the words",
                side,
                Word { index: block * RATE as u64 + offset as u64 },
                -word,
            );
        } else {
            // Stops a last block that does not end where the length says.
            let padding = (word - public.padding[offset]) * public.is_padding[offset];
            b.assert_zero("the last block ends in padding", done * padding);
        }
    }
    builder.finish()
}

/// The state to which adding `words` and `adjustment` gives `input`.
fn absorbed_into<'a>(
    input: [Expr<'a>; WIDTH],
    words: [Expr<'a>; RATE],
    adjustment: Expr<'a>,
) -> [Expr<'a>; WIDTH] {
    from_fn(|lane| match lane {
        ..RATE => input[lane] - words[lane],
        LENGTH_LANE => input[lane] - adjustment,
        _ => input[lane],
    })
}
