//! A proof, a chain of proofs and two manifests, against each other and a plain comparison of sets.

use std::collections::BTreeSet;

use conformance_manifest::sample;
use conformance_prover::{ProofFormat, Request, prove_as};
use conformance_verifier::{
    Digest, Entry, Error, HashVersion, Key, Limits, Manifest, Measure, Query, Scheme,
    StabilityError, Tier, Unmet, Verified, compare_manifests, verify_chain, verify_stability,
};

fn prove(old: &Manifest, new: &Manifest, disclose: &[Query]) -> Vec<u8> {
    let request = Request::new(new).since(old).disclose(disclose);
    prove_as(ProofFormat::Fast, &request, |_| {}).unwrap().bytes
}

/// The release, and the keys that are listed as broken.
fn opened(checked: Result<Verified, StabilityError>) -> (Verified, BTreeSet<Key>) {
    match checked {
        Ok(release) => (release, BTreeSet::new()),
        Err(StabilityError::Broken(it)) => {
            (it.release().clone(), it.entries().iter().map(|it| it.key.clone()).collect())
        }
        Err(error) => panic!("{error}"),
    }
}

fn unproved(checked: Result<Verified, StabilityError>) -> Error {
    let Err(StabilityError::Unproved(error)) = checked else { panic!("{checked:?}") };
    error
}

fn lost(old: &Manifest, new: &Manifest) -> BTreeSet<Key> {
    let keeps = |now: &Entry, was: &Entry| {
        (&now.key, now.fingerprint) == (&was.key, was.fingerprint) && now.tier >= was.tier
    };
    let enforced = old.entries().iter().filter(|was| was.tier >= Tier::Gamma);
    enforced
        .filter(|was| !new.entries().iter().any(|now| keeps(now, was)))
        .map(|was| was.key.clone())
        .collect()
}

/// Requires that whatever `release` says of a query, the two manifests say too. Gives how often it
/// said "kept".
fn count_agreed_keeps(release: &Verified, whole: &Verified, queries: &[Query]) -> usize {
    let mut keeps = 0;
    for asked in queries.chunks(1) {
        let (known, may_be_more) = release.known(&asked[0]);
        let all = whole.known(&asked[0]).0;
        assert!(
            known.iter().all(|entry| all.contains(entry))
                && (may_be_more || known.len() == all.len())
        );
        assert!(release.require_unbroken(asked).is_err() || whole.require_unbroken(asked).is_ok());
        match release.require_kept(asked) {
            Ok(()) => {
                assert_eq!(whole.require_kept(asked), Ok(()), "{}", asked[0]);
                keeps += 1;
            }
            Err(unmet) => assert!(!unmet.is_refusal(), "{unmet}"),
        }
    }
    keeps
}

#[test]
fn no_two_ways_of_asking_contradict_each_other() {
    let mut keeps = 0;
    for seed in 0..3 {
        let mut history = vec![sample::awkward(14, seed)];
        for step in 0..3 {
            history.push(sample::successor(
                &history[step],
                (seed as usize + step) % 4 * 2,
                seed + step as u64,
            ));
        }
        let about = |Entry { key, .. }: &Entry| {
            [Query::Key(key.clone()), Query::Prefix(key.name()[..2].into())]
        };
        let queries: Vec<_> = history.iter().flatten().flat_map(about).collect();
        let disclose: Vec<_> = queries.iter().step_by(7).cloned().collect();
        let release = |index: usize| {
            Manifest::new(Scheme::ALL[(index + seed as usize) % 2], history[index].clone())
        };
        let releases = [0, 1, 2, 3].map(|index| release(index).unwrap());
        let steps: Vec<_> =
            releases.windows(2).map(|pair| prove(&pair[0], &pair[1], &disclose)).collect();
        let steps: Vec<&[u8]> = steps.iter().map(Vec::as_slice).collect();

        for (from, to) in [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)] {
            let (old, new) = (&releases[from], &releases[to]);
            let (whole, broken) =
                opened(compare_manifests(old.root(), &old.encode(), new.root(), &new.encode()));
            assert_eq!(broken, lost(old, new));

            let (chained, listed) = opened(verify_chain(old.root(), new.root(), &steps[from..to]));
            let lost_on_the_way =
                releases[from..=to].windows(2).flat_map(|pair| lost(&pair[0], &pair[1]));
            assert_eq!(listed, lost_on_the_way.collect());
            assert!(listed.is_superset(&broken));
            keeps += count_agreed_keeps(&chained, &whole, &queries);

            if to - from == 3 {
                let (direct, listed) =
                    opened(verify_stability(old.root(), new.root(), &prove(old, new, &disclose)));
                assert_eq!(listed, broken);
                keeps += count_agreed_keeps(&direct, &whole, &queries);
            }
        }
    }
    assert!(keeps > 0);
}

fn release(hash: HashVersion, entries: &[(&str, Tier, u8)]) -> Manifest {
    let entry = |&(name, tier, byte)| Entry {
        key: Key::encoding(name).unwrap(),
        tier,
        fingerprint: Digest([byte; 32]),
    };
    Manifest::new(Scheme { hash, ..Scheme::default() }, entries.iter().map(entry).collect())
        .unwrap()
}

#[test]
fn a_chain_claims_no_more_than_its_proofs_show() {
    let (gamma, hash) = (Tier::Gamma, HashVersion::V0_4);
    let first = release(hash, &[("back", gamma, 1), ("beta", Tier::Beta, 1), ("same", gamma, 1)]);
    let second = release(hash, &[("back", gamma, 2), ("late", gamma, 1), ("same", gamma, 1)]);
    let third = release(hash, &[("back", gamma, 1), ("beta", gamma, 2), ("same", gamma, 1)]);
    let (one, two) = (prove(&first, &second, &[]), prove(&second, &third, &["*".parse().unwrap()]));
    let (old_root, root) = (first.root(), third.root());

    let Err(StabilityError::Broken(broken)) = verify_chain(old_root, root, &[&one, &two]) else {
        panic!()
    };
    assert!(!broken.is_established());
    assert_eq!(broken.to_string(), "2 enforced entries are not shown to be kept");
    let kept = |name: &str| broken.release().require_kept(&[name.parse().unwrap()]);
    assert!(matches!(kept("back"), Err(Unmet::NotShownKept(_))));
    for never_enforced in ["beta", "typo"] {
        assert!(matches!(kept(never_enforced), Err(Unmet::NotShownEnforced(_))));
    }
    assert!(compare_manifests(old_root, &first.encode(), root, &third.encode()).is_ok());

    for incomplete in [&[][..], &[&two[..]], &[&two, &one], &[&one, &one, &two]] {
        assert!(!unproved(verify_chain(old_root, root, incomplete)).is_refusal());
    }
    assert!(!unproved(verify_chain(root, root, &[&one, &two])).is_refusal());
    assert!(unproved(verify_chain(old_root, old_root, &[&one, &two])).is_refusal());
    let mut damaged = one.clone();
    damaged[one.len() / 2] ^= 1;
    let error = unproved(verify_chain(old_root, root, &[&damaged, &two]));
    assert!(matches!(error, Error::InChain { index: 0, .. }) && error.is_refusal());

    let error =
        unproved(Limits::default().with_max_listed(4).verify_chain(old_root, root, &[&one, &two]));
    assert_eq!(
        *error.innermost(),
        Error::OverLimit { measure: Measure::Listed, found: 5, limit: 4 }
    );
    assert!(
        !Limits::default().with_max_bytes(100).verify_any(root, &two).unwrap_err().is_refusal()
    );
}

#[test]
fn only_the_caller_admits_the_older_hash_into_a_chain() {
    let [older, newer] = HashVersion::ALL.map(|hash| release(hash, &[("same", Tier::Gamma, 1)]));
    let (down, up) = (prove(&newer, &older, &[]), prove(&older, &newer, &[]));
    let error = unproved(verify_chain(newer.root(), newer.root(), &[&down, &up]));
    assert_eq!(*error.innermost(), Error::UnchosenHash(HashVersion::V0_3));
    assert!(verify_chain(older.root(), newer.root(), &[&up, &down, &up]).is_ok());
    let error = unproved(verify_chain(older.root().digest, newer.root(), &[&up, &down, &up]));
    assert_eq!(*error.innermost(), Error::UnchosenHash(HashVersion::V0_3));
    let same = prove(&newer, &newer, &[]);
    let error = unproved(verify_chain(older.root().digest, newer.root(), &[&up, &same]));
    assert!(matches!(error, Error::WrongHash { .. }), "{error}");
}
