//! Lists that are not strictly sorted.

use conformance_manifest::Layout;

use super::{Forgery, SPARE, forgery};
use crate::forgery::kit::Part::{Tail, Text};
use crate::forgery::kit::{Draft, beta, limb};

const POSITIVE: &str = "a gap is positive";
const DIFFERS: &str = "the limb that ends a tie differs by the gap";

fn unsorted(d: &mut Draft) -> &mut Draft {
    d.spell(&[beta("bbbb"), beta("aaaa")])
}

/// The second key is compared with a blank one.
fn after_blank(d: &mut Draft) {
    unsorted(d).gap(1, limb("aaaa")).text.set(1, "previous", &[]);
}

pub fn all() -> Vec<Forgery> {
    [gaps(), ties(), kinds()].into_iter().flatten().collect()
}

fn gaps() -> Vec<Forgery> {
    vec![
        forgery("a negative gap wraps the field", |d| {
            _ = unsorted(d).gap(1, limb("aaaa") - limb("bbbb"))
        })
        .without(Tail, POSITIVE),
        forgery("a key equals the one before, with a gap of zero", |d| {
            d.spell(&[beta("abcd"), beta("abcd")]).gap(1, 0).text.set(1, "tied", &[1]);
        })
        .without(Tail, POSITIVE),
        forgery("the gap is not the difference", |d| _ = unsorted(d).gap(1, 1))
            .without(Text, DIFFERS),
        forgery("a name is a prefix of the one before", |d| {
            _ = d.spell(&[beta("abcde"), beta("abcd")]).gap(1, 1)
        })
        .without(Text, DIFFERS),
        forgery("a name is the whole first chunk of the one before", |d| {
            d.spell(&[beta("nineteen bytes long!"), beta("nineteen bytes long")]).gap(1, 1);
        })
        .without(Text, DIFFERS),
        forgery("scenarios are out of order", |d| {
            _ = d.spell(&[beta("abcd/y"), beta("abcd/x")]).gap(1, 1)
        })
        .without(Text, DIFFERS),
        forgery("the tail has another gap than its key", |d| {
            _ = unsorted(d).tail.set(1, "gap", &[])
        })
        .freeing(Text, "a chunk gives a step"),
    ]
}

fn ties() -> Vec<Forgery> {
    vec![
        forgery("a key equals the one before, and stays tied", |d| {
            _ = d.spell(&[beta("abcd/x"), beta("abcd/x")])
        })
        .freeing(Tail, "a tail takes a step"),
        forgery("a key is never tied", |d| _ = unsorted(d).gap(1, 1).text.set(1, "tied", &[]))
            .freeing(Text, "a chunk takes a step"),
        forgery("the second limb decides though the first is less", |d| {
            d.spell(&[beta("aaaaaabc"), beta("aaaaaaad")]).gap(1, 1 << 48).text.set(
                1,
                "tied",
                &[1, 1],
            );
        })
        .without(Text, "tied limbs are equal"),
        forgery("a tie resumes, so that the third limb outweighs the first", |d| {
            d.spell(&[beta("aaaaaabcccccccd"), beta("aaaaaaaccccccce")]);
            d.gap(1, (1 << 32) - 1).text.set(1, "tied", &[1, 0, 1]);
        })
        .without(Text, "a tie is ones and then zeros"),
        forgery("the key before is made up", after_blank)
            .freeing(Text, "a tied chunk looks up the key before"),
        forgery("a spare row answers as the key before", |d| {
            after_blank(d);
            d.text.set(SPARE, "used", &[1]);
        })
        .without(Text, "a spare chunk answers no lookup"),
    ]
}

fn kinds() -> Vec<Forgery> {
    vec![
        forgery("an encoding follows a mechanism of its name", |d| {
            d.spell(&[beta("abcd/x"), beta("abcd")]).gap(1, -1);
        })
        .layout(Layout::Canonical)
        .without(Tail, POSITIVE),
        forgery("kind decides between names that differ in their second chunks", |d| {
            d.spell(&[beta("nineteen bytes longz"), beta("nineteen bytes longa/x")]);
            d.gap(1, 1).text.set(2, "tied", &[1, 1, 1, 1]).set(3, "tied", &[]);
        })
        .layout(Layout::Canonical)
        .without(Text, "kind decides only after a whole name"),
        forgery("each of two entries hides in the other kind's section", |d| {
            d.spell(&[beta("aaaa/x"), beta("bbbb")]).gap(1, limb("bbbb"));
            d.text.set(0, "previous_kind", &[0]).set(2, "previous", &[]).set(
                2,
                "previous_kind",
                &[1],
            );
        })
        .layout(Layout::Soft3)
        .without(Text, "a key follows one of its own kind"),
    ]
}
