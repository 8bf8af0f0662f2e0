//! The text table, which shows that the hashed names and scenarios are well-formed and sorted.
//!
//! A row is a chunk of one, in the layout that `conformance-manifest` encodes. It takes a [`Step`]
//! and gives the next, with `position` and `remaining` moved by the chunk's length. While its key
//! is tied with the key before, it looks up that key's chunk. With `d[i]` the difference of their
//! limbs, and last of their kinds,
//!
//! ```text
//! tied[i + 1] * d[i] = 0, for each limb
//! the sum over i of (tied[i] - tied[i + 1]) * d[i] = (tied[0] - tied[4]) * gap
//! ```
//!
//! So `gap` is the first difference that is not passed over, and the [tail](crate::tail) shows that
//! it is positive.
//!
//! No row reads the next. The step bus chains the rows, so they may stand in any order and in
//! several tables.

mod columns;

use alloc::vec::Vec;
use core::array::from_fn;

pub use columns::Columns;
use conformance_manifest::Layout;

use crate::builder::{Builder, Expr};
use crate::bus::{Class, Letter, Piece, Step, TAIL_STAGE, WhichManifest};
use crate::{Air, limbs};

/// The most bytes in a chunk. With a header and any shift they fill four words.
pub const CHUNK_BYTES: usize = 19;
/// The most bytes before a name in the canonical layout: a kind and a varint.
pub const HEADER_BYTES: usize = 3;

/// The chunks of a name or scenario. The last is never full, so equal chunks mean equal text.
pub fn chunks(text: &[u8]) -> impl ExactSizeIterator<Item = &[u8]> {
    let starts = (0..text.len() + 1).step_by(CHUNK_BYTES);
    starts.map(|start| &text[start..text.len().min(start + CHUNK_BYTES)])
}

/// The limbs of a chunk.
#[inline]
pub fn chunk_limbs(chunk: &[u8]) -> [u64; 3] {
    limbs(&from_fn::<u64, CHUNK_BYTES, _>(|at| chunk.get(at).map_or(0, |&byte| byte.into())))
}

/// The constraints.
pub fn air(layout: Layout, side: WhichManifest) -> Air {
    let c = &Columns::new(layout, side);
    let builder = Builder::new(c.names.clone());
    let b = &builder;
    let [active, entry, depth, kind, gap, used] =
        b.cells([c.active, c.entry, c.depth, c.kind, c.gap, c.used]);
    let [in_scenario, opens, long, remaining] =
        b.cells([c.in_scenario, c.opens, c.long, c.remaining]);
    let (bytes, tied, zero) = (b.cells(c.bytes), b.cells(c.tied), b.constant(0));

    // Stops a row from being counted twice or taken back.
    b.assert_zero("a chunk is active or spare", active * active.not());
    // These two stop a row from posing as another stage, or as one with a header of another size.
    b.assert_zero("a chunk is in a name or a scenario", in_scenario * in_scenario.not());
    b.assert_descending("only an opening chunk is long", active, &[opens, long]);

    // Stops a length outside the limits, and a varint that is not minimal.
    let short = in_scenario + Class::ShortName as u64;
    let class = short + long * (b.constant(Class::Long as u64) - short);
    b.send("a length is within its limits", side, Letter { class, value: remaining }, opens);

    let (length, full) = measure(b, c, side);
    let (start, end) = match c.header {
        Some(header) => {
            let header = b.cells(header);
            let (name_kind, short) = (kind - in_scenario, opens - long);
            let expected =
                [long * name_kind, short * name_kind + long * remaining, short * remaining + long];
            for (byte, expected) in header.into_iter().zip(expected) {
                // Stops a hashed kind or length that is not the checked one.
                b.assert_zero("a header spells the kind and length", byte - expected);
            }
            let text =
                c.place.put(b, side, active, &[&header[..], &bytes].concat()) + HEADER_BYTES as u64;
            (text - opens * (in_scenario.not() + 1) - long, text + length)
        }
        None => {
            // No row adds anything at the position after the text, which leaves the terminating
            // zero there.
            let text = c.place.put(b, side, active, &bytes);
            (text, text + length + full.not())
        }
    };

    let own = limbs(&bytes);
    compare(b, c, layout, side, own, full);
    // Stops a spare row from answering for a chunk that is in no key.
    b.assert_zero("a spare chunk answers no lookup", used * active.not());
    b.add("a chunk answers lookups", side, Piece::chunk(entry, depth, kind, own, zero), -used);

    let [kept, target] = c.kept.map_or([zero; 2], |kept| b.cells(kept));
    if side == WhichManifest::Earlier {
        // Stops a spare row from taking back the lookup of a chunk that is not kept.
        b.assert_descending("a spare chunk is not kept", active, &[kept]);
        // Stops a removed key from passing as another entry with its fingerprint.
        b.send(
            "a kept chunk is in the later key",
            WhichManifest::Later,
            Piece::chunk(target, depth, kind, own, zero),
            kept,
        );
    }

    // An entry's first row chooses what holds for the whole entry, and an opening row chooses a
    // length.
    let (continues, inherits) = (opens.not(), (opens * in_scenario.not()).not());
    let inherited = |value| if side == WhichManifest::Earlier { inherits * value } else { zero };
    let continuing = in_scenario * 2 + 1;
    let taken = Step {
        position: start,
        entry,
        depth,
        stage: continuing - opens,
        remaining: continues * remaining,
        kind: inherits * kind,
        tied: tied[0],
        gap: inherits * gap,
        kept: inherited(kept),
        target: inherited(target),
    };
    // After a name, a mechanism opens its scenario. Anything else that ends leads to the tail.
    let closing = b.constant(TAIL_STAGE) - (kind - in_scenario) * 2;
    let given = Step {
        position: end,
        entry,
        depth: depth + 1,
        stage: closing + full * (continuing - closing),
        remaining: remaining - length,
        kind,
        tied: tied[4],
        gap,
        kept,
        target,
    };
    // These two stop a row that follows no other, or that none follows.
    b.send("a chunk takes a step", side, taken, -active);
    b.send("a chunk gives a step", side, given, active);
    builder.finish()
}

/// Checks the chunk's bytes against its length. Returns the length, and 1 if the chunk is full.
fn measure<'a>(b: &'a Builder, c: &Columns, side: WhichManifest) -> (Expr<'a>, Expr<'a>) {
    let (active, fives, ones) = (b.cell(c.active), b.cells(c.fives), b.cells(c.ones));
    // These two stop text with holes in it, or with bytes past its length.
    b.assert_descending("a length's fives are ones and then zeros", active, &fives);
    b.assert_descending("a length's remainder is ones and then zeros", active, &ones);

    let reaches: Vec<Expr<'a>> = [active].into_iter().chain(fives).collect();
    let one = b.constant(1);
    for (five, bytes) in b.cells(c.bytes).chunks(5).enumerate() {
        let passes = reaches.get(five + 1).copied();
        let ends_here = passes.map_or(reaches[five], |passes| reaches[five] - passes);
        for (at, &value) in bytes.iter().enumerate() {
            const { assert!(Class::Blank as u8 == 0 && Class::Text as u8 == 1) };
            let class =
                b.sum(passes.into_iter().chain(ones.get(at).map(|&within| ends_here * within)));
            // Stops a control byte, a byte that spills into its neighbour, and a byte past the
            // length.
            b.send(
                "a byte is text within the length and zero past it",
                side,
                Letter { class, value },
                one,
            );
        }
    }
    (b.sum(fives) * 5 + b.sum(ones), fives[2] * ones[3])
}

/// Compares the chunk with that of the key before. The tail requires that some limb was greater.
fn compare<'a>(
    b: &'a Builder,
    c: &Columns,
    layout: Layout,
    side: WhichManifest,
    own: [Expr<'a>; 3],
    full: Expr<'a>,
) {
    let [active, entry, depth, kind, gap] = b.cells([c.active, c.entry, c.depth, c.kind, c.gap]);
    let (tied, previous, previous_kind) =
        (b.cells(c.tied), b.cells(c.previous), b.cell(c.previous_kind));

    // Stops a blend of limbs from deciding, and a tie from resuming.
    b.assert_descending("a tie is ones and then zeros", active, &tied);
    // Stops a comparison with anything but the key before.
    let piece = Piece::chunk(entry - 1, depth, previous_kind, previous, b.constant(0));
    b.send("a tied chunk looks up the key before", side, piece, tied[0]);

    let differences =
        [own[0] - previous[0], own[1] - previous[1], own[2] - previous[2], kind - previous_kind];
    for limb in 0..3 {
        // Stops a later limb from deciding when an earlier one differs.
        b.assert_zero("tied limbs are equal", tied[limb + 1] * differences[limb]);
    }
    // Stops a tie from ending at a limb that is not greater.
    let deciding = b.sum((0..4).map(|digit| (tied[digit] - tied[digit + 1]) * differences[digit]));
    b.assert_zero(
        "the limb that ends a tie differs by the gap",
        (tied[0] - tied[4]) * gap - deciding,
    );
    match layout {
        // Stops a mechanism from following an encoding whose name is greater only in a later chunk.
        Layout::Canonical => {
            b.assert_zero("kind decides only after a whole name", (tied[3] - tied[4]) * full)
        }
        // Stops the kinds from mixing. The verifier supplies a blank key before the first of each.
        Layout::Soft3 => {
            b.assert_zero("a key follows one of its own kind", tied[0] * differences[3])
        }
    }
}
