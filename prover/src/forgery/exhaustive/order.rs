//! One key can follow another in the text table exactly if it is greater, whatever ties and gap the
//! prover claims.

use std::collections::BTreeSet;

use conformance_air::F;
use conformance_air::text::{CHUNK_BYTES, chunks};
use conformance_manifest::{Key, Layout};
use p3_field::{PrimeCharacteristicRing, PrimeField64};

use super::row::{Framing, TextTable};
use crate::forgery::is_full_run;

/// The tail table lets a gap be from 1 to this.
const GREATEST_GAP: u64 = 1 << 56;
/// Where a piece has its kind, which its three limbs follow.
const KIND: usize = 2;

/// Keys that differ at the ends of limbs and chunks, by the least and the greatest bytes.
fn keys() -> Vec<Key> {
    let lengths: &[usize] =
        if is_full_run() { &[4, 7, 8, 14, 15, 18, 19, 20, 38] } else { &[7, 19, 20] };
    let mut names = vec![vec![0x20; 4], vec![0xff; CHUNK_BYTES]];
    for &length in lengths {
        names.extend([0x20, b'k', 0xff].map(|last| [vec![b'k'; length - 1], vec![last]].concat()));
    }
    let scenarios: [Option<&[u8]>; 6] =
        [None, Some(b" "), Some(b"k"), Some(&[b'k'; 19]), Some(&[b'k'; 20]), Some(&[0xff; 7])];
    names
        .iter()
        .flat_map(|name| scenarios.map(|scenario| Key::from_bytes(name, scenario).unwrap()))
        .collect()
}

/// A key's rows as the first entry, with no ties, and the piece that each offers.
struct Spelled {
    key: Key,
    rows: Vec<Vec<F>>,
    pieces: Vec<Vec<F>>,
}

fn spell(table: &TextTable, key: Key) -> Spelled {
    let mut rows = Vec::new();
    for (in_scenario, text) in (0..).zip([key.name()].into_iter().chain(key.scenario())) {
        for (index, chunk) in chunks(text).enumerate() {
            let (opens, remaining) =
                (i64::from(index == 0), (text.len() - CHUNK_BYTES * index) as i64);
            let mut row = table.row(
                Framing { in_scenario, opens, long: 0, kind: key.kind() as i64, remaining },
                chunk,
            );
            row[table.columns.depth] = F::from_usize(rows.len());
            rows.push(row);
        }
    }
    let pieces = rows.iter().map(|row| table.judge(row).unwrap().offered).collect();
    Spelled { key, rows, pieces }
}

/// Whether some ties let `second` follow `first` with this gap, and end untied as the tail
/// requires.
fn can_follow(table: &TextTable, first: &Spelled, second: &Spelled, gap: F) -> bool {
    let columns = &table.columns;
    // The values that the tie can have between two rows. An entry starts tied.
    let mut reachable = BTreeSet::from([F::ONE]);
    for (depth, row) in second.rows.iter().enumerate() {
        let mut row = row.clone();
        (row[columns.entry], row[columns.gap]) = (F::ONE, gap);
        // A tied row must look up this piece, and an untied row ignores it.
        if let Some(piece) = first.pieces.get(depth) {
            for (column, &value) in
                [columns.previous_kind].into_iter().chain(columns.previous).zip(&piece[KIND..])
            {
                row[column] = value;
            }
        }
        let after_ties = |ties: usize| {
            columns
                .tied
                .iter()
                .enumerate()
                .for_each(|(at, &column)| row[column] = F::from_bool(at < ties));
            let sent = table.judge(&row)?;
            let is_answered = sent.asked.is_none_or(|piece| first.pieces.contains(&piece));
            (is_answered && reachable.contains(&sent.taken.tied)).then_some(sent.given.tied)
        };
        reachable = (0..=columns.tied.len()).filter_map(after_ties).collect();
    }
    reachable.contains(&F::ZERO)
}

/// The gap of a tie that ends is the difference of two kinds or limbs. Any other would do no better
/// than 1.
fn gaps(first: &Spelled, second: &Spelled) -> BTreeSet<F> {
    let pairs = first.pieces.iter().zip(&second.pieces);
    let differences =
        pairs.flat_map(|(before, after)| (KIND..KIND + 4).map(|at| after[at] - before[at]));
    differences
        .chain([F::ONE])
        .filter(|gap| (1..=GREATEST_GAP).contains(&gap.as_canonical_u64()))
        .collect()
}

#[test]
fn a_key_can_follow_another_exactly_if_it_is_greater() {
    for layout in Layout::ALL {
        let table = TextTable::new(layout);
        let keys: Vec<Spelled> = keys().into_iter().map(|key| spell(&table, key)).collect();
        for (first, second) in
            keys.iter().flat_map(|first| keys.iter().map(move |second| (first, second)))
        {
            let (a, b) = (&first.key, &second.key);
            let share_a_run = layout == Layout::Canonical || a.kind() == b.kind();
            let is_greater = share_a_run && (a.name(), a.scenario()) < (b.name(), b.scenario());
            let is_accepted =
                gaps(first, second).into_iter().any(|gap| can_follow(&table, first, second, gap));
            assert_eq!(is_accepted, is_greater, "{layout}: {b} after {a}");
        }
        println!("{layout}: {} pairs", keys.len().pow(2));
    }
}
