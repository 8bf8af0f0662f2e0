//! No choice of disclosed entries makes a client believe a false answer.

use conformance_manifest::{
    Digest, Entry, Excerpt, Key, Layout, Lookup, Manifest, Query, Scheme, Tier,
};

/// Keys that share names, are prefixes of each other, and are of both kinds.
const KEYS: [&str; 9] = [
    "name",
    r#"name :: "s""#,
    r#"name :: "st""#,
    "name x",
    "names",
    r#"names :: " ""#,
    r#"namf :: "s""#,
    "nan~",
    "~~~~",
];

/// Queries for each key, and for names and prefixes before, between and after them.
fn queries() -> Vec<Query> {
    let mut queries: Vec<Query> = KEYS.map(|key| Query::Key(key.parse().unwrap())).into();
    for name in ["aaaa", "name", "name x", "names", "namf", "nan~", "~~~~", "~~~~~"] {
        let keys = [Key::encoding(name), Key::mechanism(name, "r")];
        queries.extend(keys.map(|key| Query::Key(key.unwrap())));
        queries.push(Query::Name(name.into()));
    }
    let prefixes = [
        "", " ", "n", "nam", "name", "name ", "name\0", "name\0s", "names", "nan", "o", "~",
        "~~~~~",
    ];
    queries.extend(prefixes.map(|prefix| Query::Prefix(prefix.into())));
    queries
}

fn matches(query: &Query, key: &Key) -> bool {
    match query {
        Query::Key(wanted) => key == wanted,
        Query::Name(name) => key.name() == name,
        Query::Prefix(prefix) => key.name().starts_with(prefix),
    }
}

/// The items whose bit is set, each with its index.
fn subset<T: Clone>(items: &[T], bits: u32) -> impl Iterator<Item = (u32, T)> {
    (0..).zip(items.iter().cloned()).filter(move |(index, _)| bits >> index & 1 == 1)
}

#[test]
fn every_excerpt_of_every_manifest_answers_truly_or_not_at_all() {
    let all = KEYS.map(|key| Entry {
        key: key.parse().unwrap(),
        tier: Tier::Gamma,
        fingerprint: Digest::default(),
    });
    let (queries, mut asked) = (queries(), 0);
    for (layout, held) in Layout::ALL
        .into_iter()
        .flat_map(|layout| (1..1 << all.len()).map(move |held| (layout, held)))
    {
        let entries = subset(&all, held).map(|(_, entry)| entry).collect();
        let manifest = Manifest::new(Scheme { layout, ..Scheme::default() }, entries).unwrap();
        let everything = (1 << manifest.entries().len()) - 1;
        for disclosed in 0..=everything {
            let excerpt =
                Excerpt::new(layout, manifest.counts(), subset(manifest.entries(), disclosed));
            for query in &queries {
                let found = || manifest.entries().iter().filter(|entry| matches(query, &entry.key));
                let is_right = match excerpt.query(query) {
                    Lookup::Present(entries) => !entries.is_empty() && found().eq(entries),
                    Lookup::Absent => found().next().is_none(),
                    Lookup::Undisclosed => disclosed != everything,
                };
                assert!(is_right, "{layout}: {query} in {disclosed:b} of {held:b}");
                asked += 1;
            }
        }
    }
    println!("{asked} queries");
}
