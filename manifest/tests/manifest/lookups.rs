use conformance_manifest::{
    Entry, Excerpt, Key, Kind, Layout, Lookup, Manifest, Query, Tier, sample,
};

use crate::{entry, manifest};

fn excerpt(manifest: &Manifest, positions: impl IntoIterator<Item = u32>) -> Excerpt {
    let entries = positions.into_iter().map(|at| (at, manifest.entries()[at as usize].clone()));
    Excerpt::new(manifest.scheme().layout, manifest.counts(), entries)
}

/// The answer by a plain scan of every entry.
fn truth<'a>(manifest: &'a Manifest, query: &Query) -> Lookup<Vec<&'a Entry>> {
    let matches = |entry: &&Entry| match query {
        Query::Key(key) => entry.key == *key,
        Query::Name(name) => entry.key.name() == name,
        Query::Prefix(prefix) => entry.key.name().starts_with(prefix),
    };
    let found: Vec<_> = manifest.entries().iter().filter(matches).collect();
    if found.is_empty() { Lookup::Absent } else { Lookup::Present(found) }
}

/// Small manifests, some of one kind only, each with queries for keys that it has and keys that it
/// lacks.
fn cases(seeds: u64) -> Vec<(Manifest, Vec<Query>)> {
    let mut cases = Vec::new();
    for seed in 0..seeds {
        let pool = sample::awkward(12, seed);
        let mut queries =
            vec![Query::Prefix(vec![]), Query::Name(b"    ".into()), Query::Prefix(vec![0xff])];
        for Entry { key, .. } in &pool {
            let name = key.name();
            queries.extend([
                Query::Key(key.clone()),
                Query::Key(Key::from_bytes(name, None).unwrap()),
            ]);
            queries.extend([
                Query::Name(name.into()),
                Query::Prefix(name.into()),
                Query::Prefix(name[..3].into()),
            ]);
        }
        let one_kind = |entry: &&Entry| seed % 3 != 0 || entry.key.kind() == pool[0].key.kind();
        let entries: Vec<_> =
            pool.iter().filter(one_kind).take(1 + seed as usize % 7).cloned().collect();
        cases.extend(Layout::ALL.map(|layout| (manifest(layout, &entries), queries.clone())));
    }
    cases
}

#[test]
fn a_disclosure_answers_its_queries_as_a_scan_does() {
    for (manifest, queries) in cases(100) {
        for asked in queries.chunks(1).chain(queries.chunks(4)) {
            let positions = manifest.disclosure(asked);
            assert!(positions.is_sorted_by(|a, b| a < b));
            let excerpt = excerpt(&manifest, positions);
            for query in asked {
                assert_eq!(excerpt.query(query), truth(&manifest, query), "{query}");
            }
        }
    }
}

#[test]
fn no_choice_of_entries_gives_a_false_answer() {
    let mut undisclosed = 0;
    for (manifest, queries) in cases(28) {
        let count = manifest.entries().len() as u32;
        for subset in 0..1u32 << count {
            let excerpt = excerpt(&manifest, (0..count).rev().filter(|at| subset >> at & 1 == 1));
            for query in &queries {
                match excerpt.query(query) {
                    Lookup::Undisclosed => undisclosed += 1,
                    answer => {
                        assert_eq!(answer, truth(&manifest, query), "{query} from {subset:b}")
                    }
                }
            }
        }
    }
    assert!(undisclosed > 0);
}

#[test]
fn a_whole_manifest_leaves_nothing_undisclosed() {
    for (manifest, queries) in cases(20) {
        let whole = Excerpt::from(manifest.clone());
        for query in &queries {
            assert_eq!(whole.query(query), truth(&manifest, query));
            if let Query::Key(key) = query {
                assert_eq!(
                    whole.lookup(key),
                    manifest.get(key).map_or(Lookup::Absent, Lookup::Present)
                );
            }
        }
    }
}

#[test]
fn under_soft3_a_name_must_be_bracketed_in_both_kinds() {
    let keys = ["aaaa", "cccc", r#"aaaa :: "s""#, r#"bbbb :: "s""#, r#"cccc :: "s""#];
    let manifest = manifest(Layout::Soft3, &keys.map(|key| entry(key, Tier::Gamma, 0)));
    let encodings = excerpt(&manifest, 0..manifest.counts().kind(Kind::Encoding) as u32);
    assert_eq!(encodings.lookup(&"bbbb".parse().unwrap()), Lookup::Absent);
    assert_eq!(encodings.query(&"bbbb".parse().unwrap()), Lookup::Undisclosed);
}

#[test]
fn a_disclosure_lists_only_matches_and_their_neighbours() {
    let keys = ["aaaa", "bbb1", "bbb2", "cccc", r#"dddd :: "s""#, "eeee"];
    let manifest = manifest(Layout::Canonical, &keys.map(|key| entry(key, Tier::Gamma, 0)));
    for (query, positions) in
        [("bbb*", &[0, 1, 2, 3][..]), (keys[4], &[4]), ("cccd", &[3, 4]), ("zzzz", &[5])]
    {
        assert_eq!(manifest.disclosure(&[query.parse().unwrap()]), positions, "{query}");
    }
    assert!(manifest.disclosure(&[]).is_empty());
}
