//! The tail table, which ends each entry: its tier and fingerprint, its count, and its place in the
//! order.
//!
//! A row takes the [`Step`] that the key's last chunk gave, and requires of it
//!
//! ```text
//! tied = 0    and    gap = 1 + (seven bytes, big-endian)
//! ```
//!
//! Limbs are below 2^56, so a negative difference is near the field's order and has no such form.
//! The key is therefore greater than the one before, as `conformance-manifest` requires. In the
//! earlier manifest of a stability proof, `enforced - kept` is how often the entry is listed as
//! broken.

mod columns;

pub use columns::{Columns, Fate};

use crate::builder::Builder;
use crate::bus::{
    BROKEN_DEPTH, Class, Letter, Piece, Step, TAIL_DEPTH, TAIL_STAGE, Tally, WhichManifest,
};
use crate::{Air, limbs};

/// The bytes of a tail: a tier and a fingerprint.
pub const TAIL_BYTES: usize = 1 + 32;

/// The constraints.
pub fn air(side: WhichManifest) -> Air {
    let c = Columns::new(side);
    let builder = Builder::new(c.names.clone());
    let b = &builder;
    let [active, entry, depth, kind, tier, used] =
        b.cells([c.active, c.entry, c.depth, c.kind, c.tier, c.used]);
    let (fingerprint, gap) = (b.cells(c.fingerprint), b.cells(c.gap));
    let [zero, one, class] = [0, 1, Class::Byte as u64].map(|value| b.constant(value));
    let assert_byte = |name, value| b.send(name, side, Letter { class, value }, one);

    // Stops a row from being counted twice or taken back.
    b.assert_zero("a tail is active or spare", active * active.not());
    // Stops a word of more than seven bytes, and one fingerprint that reads as two.
    fingerprint.into_iter().for_each(|value| assert_byte("a fingerprint is bytes", value));
    // Stops a gap of zero, which is an equal key, and a negative one, which wraps the field.
    gap.into_iter().for_each(|value| assert_byte("a gap is positive", value));
    let position = c.place.put(b, side, active, &[&[tier][..], &fingerprint].concat());

    let piece =
        Piece { entry, depth: b.constant(TAIL_DEPTH), tag: tier, limbs: limbs(&fingerprint) };
    // Stops a spare row from answering for a tail that no entry has.
    b.assert_zero("a spare tail answers no lookup", used * active.not());
    b.add("a tail answers lookups", side, piece, -used);

    let [enforced, kept, target] =
        c.fate.map_or([zero; 3], |fate| b.cells([fate.enforced, fate.kept, fate.target]));
    // Stops false counts, and a kind or tier that does not exist.
    b.send("an entry is counted", side, Tally { kind, tier, enforced }, active);
    if let Some(fate) = c.fate {
        let raise = b.cell(fate.raise);
        // Stops a spare row from taking back a break, or the lookup of a tail that is not kept.
        b.assert_descending("only an enforced entry is kept", active, &[enforced, kept]);
        // Stops a demotion.
        assert_byte("a kept tier is no lower", raise);
        // Stops a changed fingerprint.
        b.send(
            "a kept tail is in the later entry",
            WhichManifest::Later,
            Piece { entry: target, tag: tier + raise, ..piece },
            kept,
        );
        // Stops a break from going unlisted.
        let broken = Piece { entry, depth: b.constant(BROKEN_DEPTH), tag: zero, limbs: [zero; 5] };
        b.send("an enforced entry is kept or listed", side, broken, enforced - kept);
    }

    let ([gap], stage) = (limbs(&gap), b.constant(TAIL_STAGE));
    // A key that is still tied equals the one before, or is a prefix of it.
    let taken = Step {
        position,
        entry,
        depth,
        stage,
        remaining: zero,
        kind,
        tied: zero,
        gap: gap + 1,
        kept,
        target,
    };
    // These two stop a row that follows no other, or that none follows.
    b.send("a tail takes a step", side, taken, -active);
    b.send(
        "a tail gives a step",
        side,
        Step::between(position + TAIL_BYTES as u64, entry + 1, [zero, one]),
        active,
    );
    builder.finish()
}
