//! Two exported manifests, a client's limits, and files that met with an accident.

use std::collections::BTreeSet;

use conformance_manifest::sample;
use conformance_verifier::{
    Entry, Error, HashVersion, Limits, Manifest, Measure, Mishap, Query, Scheme, Side, Source,
    StabilityError, Tier, Unmet, compare_manifests, verify_manifest,
};

fn manifest(seed: u64) -> Manifest {
    Manifest::new(Scheme::default(), sample::realistic(60, seed)).unwrap()
}

fn unproved(error: StabilityError) -> Error {
    let StabilityError::Unproved(error) = error else { panic!("{error}") };
    error
}

#[test]
fn two_manifests_agree_with_plain_sets() {
    let mut seen = BTreeSet::new();
    for seed in 0..64 {
        let earlier = sample::awkward(12, seed);
        let later = sample::successor(&earlier, seed as usize % 9, seed);
        let old = Manifest::new(Scheme::ALL[seed as usize % 4], earlier.clone()).unwrap();
        let new = Manifest::new(Scheme::ALL[seed as usize / 4 % 4], later.clone()).unwrap();
        let enforced = || earlier.iter().filter(|was| was.tier >= Tier::Gamma);
        let is_kept = |was: &Entry| {
            later.iter().any(|now| {
                now.key == was.key && now.fingerprint == was.fingerprint && now.tier >= was.tier
            })
        };
        let lost: BTreeSet<_> = enforced().filter(|was| !is_kept(was)).collect();

        let release = match compare_manifests(old.root(), &old.encode(), new.root(), &new.encode())
        {
            Ok(release) if lost.is_empty() => release,
            Err(StabilityError::Broken(broken)) if !lost.is_empty() && broken.is_established() => {
                assert_eq!(BTreeSet::from_iter(broken.entries()), lost);
                broken.release().clone()
            }
            other => panic!("seed {seed}: {other:?}"),
        };
        assert_eq!(release.source(), Source::Manifest);
        for Entry { key, .. } in earlier.iter().chain(&later) {
            let name = key.name();
            for query in
                [Query::Key(key.clone()), Query::Name(name.into()), Query::Prefix(name[..3].into())]
            {
                let was_enforced = enforced().any(|was| query.matches(&was.key));
                let broke = lost.iter().any(|was| query.matches(&was.key));
                let queries = [query];
                assert_eq!(release.require_unbroken(&queries).is_err(), broke);
                match release.require_kept(&queries) {
                    Ok(()) => assert!(was_enforced && !broke),
                    Err(Unmet::Broken(entry)) => {
                        assert!(lost.contains(&*entry) && queries[0].matches(&entry.key))
                    }
                    Err(Unmet::NotEnforced(_)) => assert!(!was_enforced),
                    Err(other) => panic!("{other}"),
                }
                seen.insert((was_enforced, broke));
            }
        }
    }
    assert_eq!(seen.len(), 3);
}

#[test]
fn nothing_is_kept_without_an_earlier_release() {
    let manifest = manifest(1);
    let release = verify_manifest(manifest.root(), &manifest.encode()).unwrap();
    assert_eq!(release.require_kept(&["*".parse().unwrap()]), Err(Unmet::StabilityUnchecked));
    assert_eq!(release.require_unbroken(&[]), Err(Unmet::StabilityUnchecked));
}

#[test]
fn each_manifest_must_have_its_own_root_and_hash() {
    let (old, new) = (manifest(1), manifest(2));
    let error = unproved(
        compare_manifests(old.root(), &new.encode(), new.root(), &new.encode()).unwrap_err(),
    );
    assert!(matches!(error, Error::EarlierManifest(_)) && error.is_refusal(), "{error}");
    let error = unproved(
        compare_manifests(old.root(), &old.encode(), new.root(), &old.encode()).unwrap_err(),
    );
    assert!(
        matches!(error, Error::WrongRoot { side: Side::Current, .. }) && error.is_refusal(),
        "{error}"
    );

    let old =
        Manifest::new(Scheme { hash: HashVersion::V0_3, ..Scheme::default() }, old.into_entries())
            .unwrap();
    let error = unproved(
        compare_manifests(old.root().digest, &old.encode(), new.root(), &new.encode()).unwrap_err(),
    );
    assert!(matches!(error, Error::WrongHash { side: Side::Earlier, .. }), "{error}");
}

#[test]
fn a_file_over_the_clients_limit_is_not_called_wrong() {
    let (root, bytes) = (manifest(1).root(), manifest(1).encode());
    let within = Limits::default().with_max_bytes(bytes.len()).with_max_listed(0);
    assert!(within.compare_manifests(root, &bytes, root, &bytes).is_ok());
    let error = within.with_max_bytes(100).verify_manifest(root, &bytes).unwrap_err();
    assert_eq!(error, Error::OverLimit { measure: Measure::Bytes, found: bytes.len(), limit: 100 });

    let longer = [&bytes[..], &[0]].concat();
    for (old, new) in [(&longer, &bytes), (&bytes, &longer)] {
        let error = unproved(within.compare_manifests(root, old, root, new).unwrap_err());
        assert!(
            matches!(error.innermost(), Error::OverLimit { .. }) && !error.is_refusal(),
            "{error}"
        );
    }
}

#[test]
fn an_accident_is_named() {
    let (root, bytes) = (manifest(1).root(), manifest(1).encode());
    let converted = Vec::from_iter(bytes.split(|&byte| byte == b'\n')).join(&b"\r\n"[..]);
    for (file, expected) in [
        (&converted[..], Mishap::LineEndings),
        (b"", Mishap::Empty),
        (b"\n<!DOCTYPE html><title>404</title>", Mishap::WebPage),
        (b"Not Found", Mishap::Text),
        (b"\x1f\x8b\x08\0", Mishap::Compressed),
        (b"CONF\r\n\x1a\n\x01\0\0\0", Mishap::Proof),
    ] {
        let error = verify_manifest(root, file).unwrap_err();
        assert!(matches!(error, Error::Mishap { mishap, .. } if mishap == expected), "{error}");
        assert_eq!(error.is_refusal(), expected != Mishap::Proof);
    }
}
