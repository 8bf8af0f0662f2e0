//! Entries that are disclosed, or listed as broken, and are not where the statement says.

use conformance_air::F;
use conformance_air::text::CHUNK_BYTES;
use conformance_hemera::sponge::block;
use conformance_manifest::Manifest;
use p3_field::PrimeCharacteristicRing;

use super::{Forgery, ON_BUS, SPARE, forgery};
use crate::forgery::kit::Part::{Pieces, Tail, Text};
use crate::forgery::kit::{Draft, PINNED, beta, entry, gamma, limb};
use crate::trace::list::Record;

const ANSWERS: &str = "a chunk answers lookups";

fn other_fingerprint(d: &mut Draft) -> &mut Draft {
    d.spell(&[gamma("abcd")]).list(0, Record { fingerprint: &[9; 32], ..gamma("abcd") })
}

pub fn all() -> Vec<Forgery> {
    [keys(), tails(), neighbours()].into_iter().flatten().collect()
}

fn keys() -> Vec<Forgery> {
    vec![
        forgery("a listed entry is not there", |d| {
            _ = d.spell(&[gamma("abcd")]).list(0, gamma("abce"))
        })
        .freeing(Text, ANSWERS)
        .freeing(Pieces, ON_BUS)
        .without(Pieces, PINNED),
        forgery("a listed name splices the chunks of two", |d| {
            d.spell(&[gamma("nineteen bytes long, one"), beta("so is this one here, two")]);
            d.list(0, gamma("nineteen bytes long, two"));
        })
        .freeing(Text, ANSWERS),
        forgery("a listed name has two chunks in each other's places", |d| {
            let [true_name, listed] =
                [*b"abc", *b"acb"].map(|chunks| chunks.map(|byte| [byte; CHUNK_BYTES]).concat());
            d.spell(&[Record { name: &true_name, ..gamma("") }])
                .list(0, Record { name: &listed, ..gamma("") });
            d.text.set(1, "depth", &[2]).set(2, "depth", &[1]);
        })
        .freeing(Text, "a chunk takes a step"),
        forgery("a listed key is cut in another place", |d| {
            _ = d.spell(&[gamma("abcde/f")]).list(0, gamma("abcd/ef"))
        })
        .freeing(Text, ANSWERS),
        forgery("a mechanism is listed as an encoding", |d| {
            _ = d.spell(&[gamma("abcd/x")]).list(0, gamma("abcd"))
        })
        .freeing(Text, ANSWERS),
        forgery("a name's first chunk is listed as all of it", |d| {
            d.spell(&[gamma("nineteen bytes long!")]).list(0, gamma("nineteen bytes long"));
        })
        .freeing(Text, ANSWERS),
    ]
}

fn tails() -> Vec<Forgery> {
    vec![
        forgery("a listed entry has another fingerprint", |d| _ = other_fingerprint(d))
            .freeing(Tail, "a tail answers lookups"),
        forgery("a listed entry has another tier", |d| {
            d.spell(&[gamma("abcd")]).list(0, Record { tier: 4, ..gamma("abcd") });
        })
        .freeing(Tail, "a tail answers lookups"),
        forgery("a spare row answers for a fingerprint", |d| {
            let tail = &mut other_fingerprint(d).tail;
            tail.set(SPARE, "tier", &[2]).set(SPARE, "fingerprint", &[9; 32]).set(
                SPARE,
                "used",
                &[1],
            );
        })
        .without(Tail, "a spare tail answers no lookup"),
        forgery("a carry between bytes makes one fingerprint read as another", |d| {
            let mut read = [7; 32];
            (read[0], read[2]) = (8, 6);
            d.spell(&[gamma("abcd")]).list(0, Record { fingerprint: &read, ..gamma("abcd") });
            d.tail.add(0, "fingerprint", &[0, 256, -1]);
        })
        .without(Tail, "a fingerprint is bytes"),
    ]
}

fn neighbours() -> Vec<Forgery> {
    /// Lists the first and last of three entries as neighbours.
    fn bracket(d: &mut Draft) -> [Record<'static>; 3] {
        let records = [gamma("aaaa"), beta("bbbb"), gamma("cccc")];
        d.spell(&records).list(0, records[0]).list(1, records[2]);
        records
    }
    fn renumber(d: &mut Draft) {
        d.gap(2, limb("cccc") - limb("aaaa")).tail.set(2, "entry", &[1]);
        d.text.set(2, "entry", &[1]).set(2, "previous", &[limb("aaaa")]);
    }
    vec![
        forgery("an entry hides between two that are listed as neighbours", |d| _ = bracket(d))
            .freeing(Text, ANSWERS),
        forgery("an entry hides by sharing its position with the next", |d| {
            bracket(d);
            renumber(d);
        })
        .freeing(Text, "a chunk takes a step"),
        forgery("an entry between two neighbours is hashed, and has no rows", |d| {
            let entries = bracket(d).map(entry).to_vec();
            let message = Manifest::new(d.setting.scheme, entries).unwrap().encode();
            d.hash(move |s| {
                (0..).zip(&mut s.blocks).for_each(|(index, row)| row.words = block(&message, index))
            });
            renumber(d);
            d.text.rows[1].fill(F::ZERO);
            d.tail.rows[1].fill(F::ZERO);
            d.claim.counts.0[0][1] = 0;
        }),
    ]
}
