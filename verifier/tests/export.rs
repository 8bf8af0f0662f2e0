//! The hash-only path. Tests that need a proof are with the command, which has the prover.

use conformance_manifest::{Manifest, sample};
use conformance_verifier::{
    Digest, Entry, Error, HashVersion, Key, Lookup, Query, Root, Scheme, Side, Stability, Tier,
    Unmet, verify_manifest,
};

fn manifest(scheme: Scheme) -> Manifest {
    Manifest::new(scheme, sample::awkward(9, 4)).unwrap()
}

#[test]
fn an_export_answers_every_lookup_under_every_scheme() {
    for manifest in Scheme::ALL.map(manifest) {
        let release = verify_manifest(manifest.root(), &manifest.encode()).unwrap();
        assert_eq!((release.scheme(), release.counts()), (manifest.scheme(), manifest.counts()));
        assert_eq!((release.security_bits(), release.stability()), (None, Stability::Unclaimed));
        for Entry { key, .. } in sample::awkward(30, 4) {
            assert_eq!(
                release.lookup(&key),
                manifest.get(&key).map_or(Lookup::Absent, Lookup::Present)
            );
        }
    }
}

#[test]
fn no_changed_or_shortened_export_is_accepted() {
    let manifest = Manifest::new(Scheme::default(), sample::realistic(3, 1)).unwrap();
    let (root, bytes) = (manifest.root(), manifest.encode());
    for at in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[at] ^= 1;
        assert!(verify_manifest(root, &changed).unwrap_err().is_refusal());
        assert!(verify_manifest(root, &bytes[..at]).unwrap_err().is_refusal());
    }
}

#[test]
fn bytes_that_hash_to_the_root_must_also_be_a_manifest() {
    let root = Root::of(HashVersion::V0_4, b"anything");
    assert!(matches!(
        verify_manifest(root, b"anything").unwrap_err().innermost(),
        Error::Manifest(_)
    ));
}

#[test]
fn a_bare_root_is_never_opened_with_the_older_hash() {
    let manifest = manifest(Scheme { hash: HashVersion::V0_3, ..Scheme::default() });
    let error = verify_manifest(manifest.root().digest.0, &manifest.encode()).unwrap_err();
    assert_eq!(
        error,
        Error::WrongHash {
            side: Side::Current,
            expected: HashVersion::V0_4,
            found: HashVersion::V0_3
        }
    );
    assert!(!error.is_refusal());
}

#[test]
fn a_requirement_says_how_it_fails() {
    let entry = Entry {
        key: Key::encoding("abcd").unwrap(),
        tier: Tier::Gamma,
        fingerprint: Digest([1; 32]),
    };
    let manifest = Manifest::new(Scheme::default(), vec![entry.clone()]).unwrap();
    let release = verify_manifest(manifest.root(), &manifest.encode()).unwrap();
    let (same, found) = (|| entry.clone(), || Box::new(entry.clone()));

    assert_eq!(release.require(&entry), Ok(&entry));
    assert_eq!(release.require(&Entry { tier: Tier::Beta, ..same() }), Ok(&entry));
    assert_eq!(
        release.require(&Entry { tier: Tier::Delta, ..same() }),
        Err(Unmet::LowerTier(found()))
    );
    assert_eq!(
        release.require(&Entry { fingerprint: Digest([2; 32]), ..same() }),
        Err(Unmet::Changed(found()))
    );
    assert_eq!(
        release.require(&Entry { key: Key::mechanism("abcd", "s").unwrap(), ..same() }),
        Err(Unmet::Absent)
    );
    assert_eq!(release.require_absent(&Query::Prefix(b"ab".into())), Err(Unmet::Present(found())));
    assert_eq!(release.require_absent(&Query::Name(b"abcde".into())), Ok(()));
    assert_eq!(release.require_label(""), Err(Unmet::Label(None)));
}
