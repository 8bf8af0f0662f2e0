//! The constants and test vectors of `docs/formats.md`.

use conformance_hemera::hash;
use conformance_hemera::rounds::DIAGONAL;
use conformance_verifier::{Entry, HashVersion, Layout, Root, verify_manifest};

const PAGE: &str = include_str!("../../docs/formats.md");

fn block(name: &str) -> &'static str {
    PAGE.split("```").find_map(|block| block.strip_prefix(name)?.strip_prefix('\n')).unwrap()
}

fn rows<const N: usize>(text: &str) -> Vec<[&str; N]> {
    text.lines().map(|line| Vec::from_iter(line.split_whitespace()).try_into().unwrap()).collect()
}

fn word(text: &str) -> u64 {
    u64::from_str_radix(text, 16).unwrap()
}

#[test]
fn the_constants_are_those_of_the_hash() {
    assert_eq!(Vec::from_iter(block("diagonal").split_whitespace().map(word)), DIAGONAL);
    let constants = rows(block("constants"));
    assert_eq!(constants.len(), 8);
    for [version, index, value] in constants {
        let index: usize = index.trim_matches(['C', '[', ']']).parse().unwrap();
        assert_eq!(version.parse::<HashVersion>().unwrap().profile().constants[index], word(value));
    }
}

#[test]
fn the_digests_are_those_of_the_hash() {
    let digests = rows(block("digests"));
    assert_eq!(digests.len(), 12);
    for [version, length, digest] in digests {
        let message = Vec::from_iter(0..length.parse::<u8>().unwrap());
        assert_eq!(hash(version.parse().unwrap(), &message).to_string(), digest);
    }
}

#[test]
fn the_exports_hold_the_entries_under_their_roots() {
    let entries: Vec<Entry> = block("entries").lines().map(|line| line.parse().unwrap()).collect();
    for layout in Layout::ALL {
        let (export, roots) = block(layout.name()).split_once("\n\n").unwrap();
        let export = hex::decode(export.replace('\n', "")).unwrap();
        assert_eq!(roots.lines().count(), HashVersion::ALL.len());
        for [hash, digest] in rows(roots) {
            let root = Root { hash: hash.parse().unwrap(), digest: digest.parse().unwrap() };
            let release = verify_manifest(root, &export).unwrap();
            assert_eq!(
                (release.scheme().layout, release.disclosed().len()),
                (layout, entries.len())
            );
            entries.iter().for_each(|entry| assert_eq!(release.require(entry), Ok(entry)));
        }
    }
}
