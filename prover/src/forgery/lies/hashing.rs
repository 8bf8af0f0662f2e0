//! Roots that are not the hash of the list.

use std::array::from_fn;

use conformance_air::F;
use conformance_air::sponge::Columns;
use conformance_hemera::HashVersion;
use conformance_hemera::sponge::LENGTH_LANE;
use conformance_manifest::Layout;
use p3_field::PrimeCharacteristicRing;

use super::{Forgery, ON_BUS, forgery, sponge_forgery};
use crate::forgery::kit::Part::{Sponge, Tail, Text, Words};
use crate::forgery::kit::{Block, CHAINED, Draft, FULL_ROUND, PARTIAL_ROUND, PINNED, gamma};
use crate::trace::list::Record;

const ENDS_ONCE: &str = "the sponge ends at its last block alone";

fn three_blocks(d: &mut Draft) -> &mut Draft {
    d.publish(&[Record { name: &from_fn::<u8, 128, _>(|at| b'a' + at as u8), ..gamma("") }])
}

/// Adds one to the draft's column in some row.
fn slip(d: &mut Draft, row: usize) {
    let column = d.column;
    three_blocks(d).hash(move |s| s.slip = Some((row, column, |x| x + F::ONE)));
}

/// A manifest whose first inverse under hemera 0.3 is that of zero. Its third word is a root of the
/// polynomial that the four rounds before make of it, and the first byte was counted up until some
/// root had seven bytes.
pub fn inverting_zero(layout: Layout) -> [u8; 32] {
    let start: &[u8] = match layout {
        Layout::Canonical => &[75, 0, 0, 0, 0, 0, 250, 28, 101, 90, 178, 217, 133],
        Layout::Soft3 => &[238, 0, 0, 0, 0, 0, 0, 0, 71, 140, 202, 112, 135, 209, 244],
    };
    from_fn(|at| start.get(at).copied().unwrap_or_default())
}

pub fn all() -> Vec<Forgery> {
    [permutation(), chain(), words()].into_iter().flatten().collect()
}

fn permutation() -> Vec<Forgery> {
    vec![
        sponge_forgery("a full round has another input", |d| slip(d, 0))
            .in_each("full")
            .without(Sponge, FULL_ROUND),
        sponge_forgery("a partial round has another input", |d| slip(d, 0))
            .in_each("partial")
            .without(Sponge, PARTIAL_ROUND),
        sponge_forgery("zero passes as an inverse", |d| {
            let column = d.column;
            three_blocks(d).hash(move |s| s.slip = Some((0, column, |_| F::ZERO)));
        })
        .hash(HashVersion::V0_3)
        .in_each("inverse")
        .without(Sponge, "only zero has no inverse"),
        sponge_forgery("one passes as the inverse of zero", |d| {
            let column = Columns::new(HashVersion::V0_3).inverse[0];
            d.publish(&[Record { fingerprint: &inverting_zero(d.claim.layout), ..gamma("abcd") }]);
            d.hash(move |s| s.slip = Some((0, column, |_| F::ONE)));
        })
        .hash(HashVersion::V0_3)
        .without(Sponge, "the inverse of zero is zero"),
    ]
}

fn chain() -> Vec<Forgery> {
    vec![
        sponge_forgery("a lane does not start at zero", |d| slip(d, 0))
            .in_each("input")
            .without(Sponge, "the first row starts from the start state"),
        sponge_forgery("a lane changes between blocks", |d| slip(d, 1))
            .in_each("input")
            .without(Sponge, CHAINED),
        sponge_forgery("a lane of the root is not the sponge's", |d| {
            _ = three_blocks(d).hash(|s| s.root_slip = F::ONE)
        })
        .without(Sponge, CHAINED),
        sponge_forgery("another length is hashed", |d| {
            d.column = Columns::new(d.claim.root.hash).input[LENGTH_LANE];
            slip(d, 2);
        })
        .without(Sponge, "the last block holds the length"),
        sponge_forgery("a block of zeros comes first", |d| {
            three_blocks(d)
                .hash(|s| s.blocks.insert(0, Block { number: F::NEG_ONE, ..Block::default() }));
        })
        .without(Sponge, "the first row has the first block"),
        forgery("two blocks change places", |d| _ = three_blocks(d).hash(|s| s.blocks.swap(0, 1))),
        sponge_forgery("a block of zeros comes between two", |d| {
            three_blocks(d)
                .hash(|s| s.blocks.insert(1, Block { number: F::new(99), ..Block::default() }));
        })
        .without(Sponge, "each row has the next block"),
        sponge_forgery("56 bytes are hashed with no block of padding", |d| {
            let framing = if d.claim.layout == Layout::Canonical { 36 } else { 34 };
            d.publish(&[Record { name: &[b'n'; 56][framing..], ..gamma("") }])
                .hash(|s| s.blocks[0].done = F::ONE);
            assert_eq!(d.claim.length, 56);
        })
        .without(Sponge, "the sponge is not done before it starts"),
        sponge_forgery("the sponge ends early", |d| {
            _ = three_blocks(d).hash(|s| s.blocks[1].done = F::ONE)
        })
        .without(Sponge, ENDS_ONCE),
        sponge_forgery("the sponge ends late", |d| {
            _ = three_blocks(d).hash(|s| s.blocks[2].done = F::ZERO)
        })
        .without(Sponge, ENDS_ONCE),
        sponge_forgery("the sponge starts again", |d| {
            _ = three_blocks(d).hash(|s| s.blocks[3].done = F::ZERO)
        }),
        sponge_forgery("the sponge never ends", |d| {
            three_blocks(d).hash(|s| s.blocks.iter_mut().for_each(|block| block.done = F::ZERO));
        }),
        sponge_forgery("the last of sixteen blocks is done twice over", |d| {
            let long = |name| Record { name, scenario: Some(&[b's'; 200]), ..gamma("") };
            d.publish(&[long(&[b'm'; 200]), long(&[b'n'; 200])])
                .hash(|s| s.blocks[15].done = F::TWO);
        })
        .without(Sponge, "the sponge ends"),
    ]
}

fn words() -> Vec<Forgery> {
    let second_marker =
        |d: &mut Draft| _ = d.publish(&[gamma("abcd")]).hash(|s| s.blocks[0].words[7] = F::ONE);
    const HASHED: &str = "a row's bytes are hashed";
    const SHIFT: &str = "a shift is ones and then zeros";
    vec![
        forgery("the hashed list has another fingerprint", |d| {
            d.publish(&[gamma("abcd")]).hash(|s| s.blocks[0].words[2] += F::ONE);
        })
        .freeing(Sponge, "the sponge absorbs the words"),
        // With the cut made, the hashed words lack whatever it would have added.
        forgery("part of the list is not hashed", |d| _ = d.publish(&[gamma("abcd")]))
            .without(Text, HASHED)
            .without(Tail, HASHED)
            .without(Words, ON_BUS),
        forgery("a marker stands where the length puts none", second_marker).without(Words, PINNED),
        sponge_forgery("a marker stands in the bare sponge's padding", second_marker)
            .side(None)
            .without(Sponge, "the last block ends in padding"),
        forgery("a chunk is hashed at a blend of shifts", |d| {
            d.publish(&[gamma("abcd")]).text.add(0, "shift", &[-1, 0, 0, 0, 0, 1]);
        })
        .without(Text, SHIFT),
        forgery("a tail is hashed at a blend of shifts", |d| {
            d.publish(&[gamma("abcd")]).tail.add(0, "shift", &[-1, 0, 0, 0, 0, 1]);
        })
        .without(Tail, SHIFT),
        forgery("a word has more than seven bytes, and the limbs are unchanged", |d| {
            d.publish(&[gamma("abcd")]).tail.add(0, "fingerprint", &[0, 1 << 50, -(1 << 58)]);
        })
        .without(Tail, "a fingerprint is bytes"),
    ]
}
