//! Seeded entries for tests and benchmarks. A seed gives the same entries on every machine.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::{Digest, Entry, Key, Kind, Tier, snapshot};

const CRATES: [&str; 8] = ["net", "vm", "store", "wire", "keys", "graph", "mint", "sync"];
const ITEMS: [&str; 8] = ["Block", "hash", "Vote", "apply", "Frame", "sign", "root", "Link"];
const CASES: [&str; 8] =
    ["empty", "one-item", "max-len", "nested", "two-peers", "wraps", "bad-tag", "replayed"];

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    *items.choose(rng).expect("no list here is empty")
}

fn entry(rng: &mut Rng, key: Key, tiers: &[Tier]) -> Entry {
    Entry { key, tier: pick(rng, tiers), fingerprint: Digest(rng.random()) }
}

fn key(name: &str, scenario: Option<&str>) -> Key {
    Key::new(name, scenario).expect("generated keys follow the snapshot rule")
}

/// `count` entries like those of real workspaces, unsorted: 61 encoded bytes on average, about one
/// in six an encoding, a few scenarios to each mechanism, and most at gamma.
pub fn realistic(count: usize, seed: u64) -> Vec<Entry> {
    use Tier::{Alpha, Beta, Delta, Epsilon, Gamma};
    let tiers = [Alpha, Beta, Gamma, Gamma, Gamma, Gamma, Gamma, Gamma, Delta, Epsilon];
    let rng = &mut Rng::seed_from_u64(seed);
    let mut entries = Vec::with_capacity(count);
    while entries.len() < count {
        let name = format!("{}::{}{:06x}@v1", pick(rng, &CRATES), pick(rng, &ITEMS), entries.len());
        if rng.random_ratio(2, 5) {
            entries.push(entry(rng, key(&name, None), &tiers));
            continue;
        }
        for case in 0..rng.random_range(1..=6u32) {
            let scenario = format!("{}{case}", pick(rng, &CASES));
            entries.push(entry(rng, key(&name, Some(&scenario)), &tiers));
        }
    }
    entries.truncate(count);
    entries
}

/// `count` entries, unsorted, whose keys are hard on a parser or a circuit: prefixes of each other,
/// one name in both kinds, the lowest and highest characters, and lengths at 4, 127, 128 and 255.
pub fn awkward(count: usize, seed: u64) -> Vec<Entry> {
    let rng = &mut Rng::seed_from_u64(seed);
    let mut keys = BTreeSet::new();
    let mut entries = Vec::with_capacity(count);
    let mut name = String::from("aaaa");
    while entries.len() < count {
        if rng.random_ratio(2, 3) {
            name = awkward_text(
                rng,
                &[4, 4, 5, 6, 7, 8, 14, 15, 33, 127, 128, 254, 255],
                &["a", "b", "!", "é", "~"],
            );
        }
        let scenario = awkward_text(
            rng,
            &[1, 1, 2, 3, 7, 8, 127, 128, 255],
            &["a", " ", "\"", "#", "\u{10ffff}"],
        );
        let key = key(&name, rng.random_ratio(2, 3).then_some(&scenario));
        if keys.insert(key.clone()) {
            entries.push(entry(rng, key, &Tier::ALL));
        }
    }
    entries
}

/// A run of `a` with up to two of its characters replaced, so that any two texts share a long
/// prefix.
fn awkward_text(rng: &mut Rng, lengths: &[u32], pieces: &[&str]) -> String {
    let len = pick(rng, lengths);
    let mut text = "a".repeat(len as usize);
    for _ in 0..rng.random_range(0..=2u32) {
        let piece = pick(rng, pieces);
        let end = if rng.random() { len } else { rng.random_range(1..=len) } as usize;
        if let Some(start) =
            end.checked_sub(piece.len()).filter(|&start| text.get(start..end).is_some())
        {
            text.replace_range(start..end, piece);
        }
    }
    text
}

/// A later release of `entries`, after `edits` edits. Each removes, changes, moves to a random tier
/// or adds one entry. The first entry is never removed, and no key repeats.
pub fn successor(entries: &[Entry], edits: usize, seed: u64) -> Vec<Entry> {
    let rng = &mut Rng::seed_from_u64(seed);
    let mut later = entries.to_vec();
    for edit in 0..edits {
        let index = rng.random_range(0..later.len().max(1) as u32) as usize;
        match (rng.random_range(0..4u32), later.get_mut(index)) {
            (0, Some(_)) if index > 0 => drop(later.swap_remove(index)),
            (1, Some(entry)) => entry.fingerprint = Digest(rng.random()),
            (2, Some(entry)) => entry.tier = pick(rng, &Tier::ALL),
            _ => {
                let name =
                    format!("{}::new{:08x}_{edit}@v1", pick(rng, &CRATES), rng.random::<u32>());
                let key = key(&name, rng.random::<bool>().then_some("added"));
                later.push(entry(rng, key, &Tier::ALL));
            }
        }
    }
    later
}

/// The text of the snapshot file that holds those of `entries` that are of one kind.
pub fn snapshot_file(entries: &[Entry], kind: Kind, hash: crate::HashVersion) -> String {
    let mut entries: Vec<_> = entries.iter().filter(|entry| entry.key.kind() == kind).collect();
    entries.sort();
    [snapshot::hash_header(hash)]
        .into_iter()
        .chain(entries.into_iter().map(Entry::line))
        .map(|line| line + "\n")
        .collect()
}
