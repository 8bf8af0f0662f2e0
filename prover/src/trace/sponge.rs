//! The sponge table. One thread runs the chain of states, and others fill rows behind it.

use std::mem::take;

use conformance_air::F;
use conformance_air::bus::WhichManifest;
use conformance_air::sponge::Columns;
use conformance_circuits::SpongeStates;
use conformance_hemera::sponge::{LENGTH_LANE, RATE, absorb, block, block_count};
use conformance_hemera::{HashVersion, State, WIDTH, permute};
use p3_field::PrimeCharacteristicRing;

use super::permutations::Permutations;
use crate::field::{Path, Trace, touch_pages};

/// The tables that hash a message. `hashed` is called when the chain is done.
pub fn traces(
    hash: HashVersion,
    message: &[u8],
    side: Option<WhichManifest>,
    hashed: impl FnOnce() + Send,
) -> (Vec<Trace>, SpongeStates) {
    let (columns, blocks) = (&Columns::new(hash), block_count(message.len()));
    let mut traces = Trace::holding(blocks, columns.names.len());
    // Where there are two tables, the last row of the first.
    let joint = (traces.len() > 1).then(|| (1 << traces[0].log_height) - 1);
    let output = |mut input: State| {
        permute(hash, &mut input);
        input
    };
    let path = Path::current();
    let fill = &|first: usize, inputs: &[State], cells: &mut [&mut [F]]| {
        touch_pages(first, cells);
        for (at, row) in (first..first + cells[0].len()).enumerate() {
            cells[columns.block][at] = F::from_usize(row);
            cells[columns.done][at] = F::from_bool(row + 1 >= blocks || Some(row) == joint);
            // The bare sponge checks its padding in every row from the last block on.
            let has_words = row < blocks || side.is_none();
            let words =
                if has_words { block(message, row.min(blocks - 1)) } else { [F::ZERO; RATE] };
            columns.words.iter().zip(words).for_each(|(&column, word)| cells[column][at] = word);
        }
        path.run(Permutations { hash, columns, inputs, cells });
    };

    let mut chain = SpongeStates { ends: Vec::new(), adjustment: F::from_usize(message.len()) };
    let mut pieces = Trace::pieces(&mut traces).into_iter().peekable();
    rayon::scope(|scope| {
        let (mut inputs, mut last, mut row) = (Vec::new(), [F::ZERO; WIDTH], 0);
        let end = absorb(hash, message, |&input| {
            if Some(row) == joint {
                chain.ends.push(output(input));
            }
            if row + 2 == blocks {
                chain.adjustment -= output(input)[LENGTH_LANE];
            }
            (last, row) = (input, row + 1);
            inputs.push(input);
            if let Some((first, mut cells)) =
                pieces.next_if(|(_, cells)| cells[0].len() == inputs.len())
            {
                let inputs = take(&mut inputs);
                scope.spawn(move |_| fill(first, &inputs, &mut cells));
            }
        });
        chain.ends.push(end);
        hashed();
        for (first, mut cells) in pieces {
            let mut inputs = take(&mut inputs);
            inputs.resize(cells[0].len(), last);
            scope.spawn(move |_| fill(first, &inputs, &mut cells));
        }
    });
    (traces, chain)
}
