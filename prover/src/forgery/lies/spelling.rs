//! Bytes that are not a list of well-formed entries, and counts that are not theirs.

use conformance_air::F;
use conformance_air::bus::WhichManifest;
use conformance_manifest::Layout;
use p3_field::{Field, PrimeCharacteristicRing};

use super::{Forgery, ON_BUS, SPARE, forgery};
use crate::forgery::kit::Part::{Alphabet, Steps, Tail, Tallies, Text};
use crate::forgery::kit::{Draft, PINNED, beta, gamma, limb};
use crate::trace::list::Record;

const LIMITS: &str = "a length is within its limits";
const COUNTED: &str = "an entry is counted";

/// Writes a chunk of fewer than five bytes.
fn rewrite(d: &mut Draft, row: usize, chunk: &str) {
    let bytes: Vec<i64> = chunk.bytes().map(i64::from).collect();
    d.text.set(row, "bytes", &bytes).set(row, "fives", &[]).set(row, "ones", &vec![1; chunk.len()]);
}

/// Writes a further row of the first entry, which is empty and opens nothing.
fn continue_at(d: &mut Draft, row: usize, depth: i64, position: usize) {
    d.text.rows[row].fill(F::ZERO);
    for name in ["active", "kind", "gap"] {
        d.text.cells(row, name)[0] = d.text.cells(0, name)[0];
    }
    d.text.set(row, "depth", &[depth]).place(row, position);
}

pub fn all() -> Vec<Forgery> {
    [text(), rows(), counts()].into_iter().flatten().collect()
}

fn text() -> Vec<Forgery> {
    vec![
        forgery("a name has a control byte", |d| _ = d.spell(&[beta("ab\x1fcd")]))
            .without(Text, "a byte is text within the length and zero past it")
            .without(Alphabet, PINNED)
            .freeing(Alphabet, ON_BUS),
        forgery("a byte stands past a scenario's length", |d| {
            d.spell(&[beta("abcd/x")]).text.add(1, "bytes", &[0, 0x20]);
        })
        .without(Text, "a byte is text within the length and zero past it"),
        forgery("a name has three bytes", |d| _ = d.spell(&[beta("abc"), beta("defgh")]))
            .without(Text, LIMITS),
        forgery("a scenario is empty", |d| _ = d.spell(&[beta("abcd/")])).without(Text, LIMITS),
        forgery("a name has 256 bytes", |d| {
            _ = d.spell(&[Record { name: &[b'n'; 256], ..beta("") }])
        })
        .layout(Layout::Soft3)
        .without(Text, LIMITS),
        forgery("a spare row takes back the lookup of a length", |d| {
            d.spell(&[beta("abc"), beta("defgh")]).text.set(SPARE, "opens", &[-1]).set(
                SPARE,
                "remaining",
                &[3],
            );
            if d.claim.layout == Layout::Canonical {
                d.text.set(SPARE, "header", &[0, 0, -3]);
            }
        })
        .without(Text, "only an opening chunk is long"),
        forgery("a scenario stands five bytes late", |d| {
            let late = [[0; 5], [0x20; 5]].concat();
            d.spell(&[beta("abcd/vwxyz")]).text.set(1, "bytes", &late).set(1, "fives", &[0, 1]);
        })
        .without(Text, "a length's fives are ones and then zeros"),
        forgery("a scenario stands one byte late", |d| {
            d.spell(&[beta("abcd/x")]).text.set(1, "bytes", &[0, 0x20]).set(1, "ones", &[0, 1]);
        })
        .without(Text, "a length's remainder is ones and then zeros"),
        forgery("the hashed kind is neither", |d| {
            _ = d.spell(&[beta("abcd")]).text.set(0, "header", &[0, 2, 4])
        })
        .layout(Layout::Canonical)
        .without(Text, "a header spells the kind and length"),
    ]
}

fn rows() -> Vec<Forgery> {
    vec![
        forgery("zeros follow the last entry", |d| d.spell(&[beta("abcd")]).claim.length += 3)
            .freeing(Tail, "a tail gives a step")
            .freeing(Steps, ON_BUS)
            .without(Steps, PINNED),
        forgery("a name ends before its length does", |d| {
            d.spell(&[beta("abc"), beta("defgh")]).text.set(0, "remaining", &[4]);
            if d.claim.layout == Layout::Canonical {
                d.text.set(0, "header", &[0, 0, 4]);
            }
        })
        .freeing(Text, "a chunk gives a step"),
        forgery("a mechanism goes from its name to its tail", |d| {
            d.spell(&[beta("abcd")]).claim.counts.0.reverse();
            d.tail.set(0, "kind", &[1]);
            d.text.set(0, "kind", &[1]);
            match d.claim.layout {
                Layout::Canonical => d.text.set(0, "header", &[0, 1, 4]),
                Layout::Soft3 => d.text.set(0, "previous_kind", &[1]),
            };
        })
        .freeing(Tail, "a tail takes a step"),
        forgery("a mechanism skips its scenario through a row that is half in it", |d| {
            d.spell(&[beta("abcd/x")]).claim.length = 40;
            d.tail.set(0, "depth", &[3]).place(0, 7);
            let places = if d.claim.layout == Layout::Canonical { [4, 4] } else { [5, 6] };
            for (row, in_scenario) in [(1, F::ONE.halve()), (2, F::ONE)] {
                continue_at(d, row, row as i64, places[row - 1]);
                d.text.cells(row, "in_scenario")[0] = in_scenario;
            }
        })
        .without(Text, "a chunk is in a name or a scenario"),
        forgery(
            "a row that counts minus once reopens a name, whose start passes as all of it",
            |d| {
                d.spell(&[gamma("abcdef")]).list(0, gamma("abcd")).gap(0, limb("abcd"));
                for row in [1, 2] {
                    continue_at(d, row, 0, 4);
                    d.text.set(row, "remaining", &[2]);
                }
                d.text.set(1, "active", &[-1]).set(1, "shift", &[]).cells(1, "word")[0] =
                    F::new(4) * F::new(7).inverse();
                rewrite(d, 0, "abcd");
                rewrite(d, 2, "ef");
            },
        )
        .without(Text, "a chunk is active or spare"),
        forgery("a tail that counts minus once takes back a false fingerprint", |d| {
            // This puts the tail at the start of a word.
            let record = gamma(if d.claim.layout == Layout::Canonical { "abcd" } else { "abcdef" });
            d.publish(&[record]);
            for (row, active, fingerprint) in [(1, -1, 7), (2, 1, 9)] {
                d.tail.rows[row] = d.tail.rows[0].clone();
                d.tail.set(row, "active", &[active]).set(row, "tier", &[1]).set(
                    row,
                    "fingerprint",
                    &[fingerprint; 32],
                );
                if d.side() == WhichManifest::Earlier {
                    d.tail.set(row, "enforced", &[0]);
                }
            }
        })
        .without(Tail, "a tail is active or spare"),
    ]
}

fn counts() -> Vec<Forgery> {
    vec![
        forgery("an entry is counted at another tier", |d| {
            d.spell(&[beta("abcd")]).claim.counts.0[0].swap(1, 4)
        })
        .freeing(Tail, COUNTED)
        .freeing(Tallies, ON_BUS)
        .without(Tallies, PINNED),
        forgery("an encoding's tail is counted as a mechanism's", |d| {
            d.spell(&[beta("abcd")]).claim.counts.0.reverse();
            d.tail.set(0, "kind", &[1]);
        })
        .layout(Layout::Canonical)
        .freeing(Tail, "a tail takes a step"),
        forgery("there is a sixth tier", |d| _ = d.spell(&[Record { tier: 5, ..beta("abcd") }]))
            .freeing(Tail, COUNTED),
    ]
}
