//! Breaks that are not listed.

use conformance_air::bus::WhichManifest;

use super::{Forgery, SPARE, forgery};
use crate::forgery::kit::Part::{Tail, Text};
use crate::forgery::kit::{Draft, gamma};
use crate::trace::list::Record;

const SAME_KEY: &str = "a kept chunk is in the later key";
const SAME_TAIL: &str = "a kept tail is in the later entry";

/// Says that one entry became another.
fn kept_as<'a>(
    d: &'a mut Draft,
    earlier: Record<'static>,
    later: Record<'static>,
) -> &'a mut Draft {
    d.spell(&[earlier]).then(&[later]).keep(0, 0)
}

pub fn all() -> Vec<Forgery> {
    [removals(), keys(), tails()]
        .into_iter()
        .flatten()
        .map(|forgery| forgery.side(Some(WhichManifest::Earlier)))
        .collect()
}

fn removals() -> Vec<Forgery> {
    vec![
        forgery("a removed entry is neither kept nor listed", |d| _ = d.spell(&[gamma("abcd")]))
            .without(Tail, "an enforced entry is kept or listed"),
        forgery("a removed entry is not enforced", |d| {
            _ = d.spell(&[gamma("abcd")]).tail.set(0, "enforced", &[0])
        })
        .freeing(Tail, "an entry is counted"),
        forgery("a spare row takes back a break", |d| {
            _ = d.spell(&[gamma("abcd")]).tail.set(SPARE, "enforced", &[-1])
        })
        .without(Tail, "only an enforced entry is kept"),
    ]
}

fn keys() -> Vec<Forgery> {
    vec![
        forgery("a renamed entry is kept", |d| _ = kept_as(d, gamma("abcd"), gamma("abce")))
            .without(Text, SAME_KEY),
        forgery("a key is kept as one cut in another place", |d| {
            _ = kept_as(d, gamma("abcd/ef"), gamma("abcde/f"))
        })
        .without(Text, SAME_KEY),
        forgery("an encoding is kept as a mechanism", |d| {
            _ = kept_as(d, gamma("abcd"), gamma("abcd/x"))
        })
        .without(Text, SAME_KEY),
        forgery("two earlier entries are kept as one later", |d| {
            d.spell(&[gamma("aaaa"), gamma("bbbb")]).then(&[gamma("aaaa")]).keep(0, 0).keep(1, 0);
        })
        .without(Text, SAME_KEY),
        forgery("a tail is kept without its key", |d| {
            kept_as(d, gamma("abcd"), gamma("abce")).text.set(0, "kept", &[0]);
        })
        .freeing(Tail, "a tail takes a step"),
        forgery("a name's chunks are kept in two later entries", |d| {
            d.spell(&[gamma("nineteen bytes long, two")]);
            d.then(&[gamma("nineteen bytes long, one"), gamma("so is this one here, two")])
                .keep(0, 1);
            d.text.set(0, "target", &[0]);
        })
        .freeing(Text, "a chunk takes a step"),
        forgery("a spare row takes back the end of a name that grew", |d| {
            kept_as(d, gamma("nineteen bytes long"), gamma("nineteen bytes long!"));
            d.text.set(SPARE, "kept", &[-1]).set(SPARE, "depth", &[1]);
        })
        .without(Text, "a spare chunk is not kept"),
    ]
}

fn tails() -> Vec<Forgery> {
    const DELTA: u8 = 3;
    vec![
        forgery("a changed fingerprint is kept", |d| {
            kept_as(d, gamma("abcd"), Record { fingerprint: &[9; 32], ..gamma("abcd") });
        })
        .without(Tail, SAME_TAIL),
        forgery("a demoted entry is kept", |d| {
            _ = kept_as(d, Record { tier: DELTA, ..gamma("abcd") }, gamma("abcd"))
        })
        .without(Tail, SAME_TAIL),
        forgery("a demotion is a promotion by minus one", |d| {
            kept_as(d, Record { tier: DELTA, ..gamma("abcd") }, gamma("abcd")).tail.set(
                0,
                "raise",
                &[-1],
            );
        })
        .without(Tail, "a kept tier is no lower"),
    ]
}
