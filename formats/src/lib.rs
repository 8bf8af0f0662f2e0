//! This project's own formats, under its own gate. A change to any of them moves users' fingerprints or roots.
#![cfg(test)]

use std::collections::{BTreeMap, BTreeSet};

use ::conformance_gate::record::{Amendment, State, approval};
use conformance::mechanism;
use conformance_encoding::{Conformant, Encode, Encoder};
use conformance_manifest::snapshot::hash_header;
use conformance_manifest::{Digest, Entry, HashVersion, Key, Manifest, Scheme, Tier};

conformance::gate!();

#[derive(Conformant)]
#[conformant(name = "conformance::rules@v1", tier = delta, sample = Rules {
    integers: (1, 0x0203, -4, 5, -6),
    scalars: (true, 'é'),
    text: "a\r\n",
    array: [7, 8],
    list: vec![Some(9), None],
    set: [1, 256].into(),
    map: [("aa", 1), ("b", 2)].into(),
    variants: [Variant::Unit, Variant::Tuple(Err(10)), Variant::Named { inner: 11 }, Variant::Tuple(Ok(12))],
})]
struct Rules {
    integers: (u8, u16, i32, u64, i128),
    scalars: (bool, char),
    text: &'static str,
    array: [u16; 2],
    list: Vec<Option<u8>>,
    set: BTreeSet<u16>,
    map: BTreeMap<&'static str, u8>,
    variants: [Variant; 4],
}

#[derive(Encode)]
enum Variant {
    Unit,
    Tuple(Result<u8, u16>),
    Named { inner: u8 },
}

#[mechanism(name = "conformance::varint@v1", tier = delta, scenarios = [0, 127, 128, 16_384, u64::MAX].map(|n| (n.to_string(), n)))]
fn varint(value: u64) -> Vec<u8> {
    let mut out = Encoder::new();
    out.varint(value);
    out.finish()
}

/// Messages around the 56-byte block boundary.
#[mechanism(name = "conformance::hemera@v1", tier = delta, scenarios = HashVersion::ALL.map(|hash| (hash.name(), hash)))]
fn hemera(version: HashVersion) -> [Digest; 5] {
    [0, 55, 56, 57, 200].map(|len| conformance_hemera::hash(version, &Vec::from_iter(0..len)))
}

/// Both kinds, every tier, a name shared by both kinds, and a name whose length takes two bytes.
fn entries() -> Vec<Entry> {
    let long = "n".repeat(130);
    let keys = [
        ("b::B@v1", None),
        ("a::A@v1", Some("é \"x\" :: #")),
        ("a::A@v1", None),
        (&long, None),
        ("a::f@v1", Some("1")),
    ];
    let entry = |((name, scenario), tier): ((&str, Option<&str>), Tier)| Entry {
        key: Key::new(name, scenario).expect("the keys are well formed"),
        tier,
        fingerprint: Digest([0xa0 + tier as u8; 32]),
    };
    keys.into_iter().zip(Tier::ALL).map(entry).collect()
}

#[mechanism(
    name = "conformance::manifest@v1",
    tier = delta,
    scenarios = Scheme::ALL.map(|scheme| (format!("{}, {}", scheme.hash, scheme.layout), scheme)),
)]
fn manifest(scheme: Scheme) -> (Vec<u8>, Digest) {
    let manifest = Manifest::new(scheme, entries()).expect("the keys are distinct");
    (manifest.encode(), manifest.root().digest)
}

fn state() -> State {
    State { tier: Tier::Epsilon, fingerprint: Digest([1; 32]), condition: "all(unix, feature = \"x\")".parse().ok() }
}

#[mechanism(name = "conformance::snapshot@v1", tier = gamma, scenarios = [
    ("lines", entries().iter().map(Entry::line).collect::<Vec<_>>().join("\n")),
    ("hash header", hash_header(HashVersion::V0_4)),
    ("approval", approval(&entries()[1].key, Some(&state()))),
    ("signed message", Amendment {
        project: "project".into(),
        key: entries()[1].key.text(),
        old: state(),
        new: None,
        previous: Some(Digest([2; 32])),
        time: "2027-01-01T00:00:00.000Z".into(),
    }.message()),
])]
fn snapshot_text(text: String) -> String {
    text
}
