//! Real proofs of random pairs, with random keys, against a plain comparison of sets.

use std::collections::BTreeSet;

use conformance_manifest::{Entry, Manifest, Scheme, Tier, sample};
use conformance_prover::{Request, prove};
use conformance_verifier::{Lookup, Query, Stability, StabilityError, verify_stability};

fn agrees_with_plain_sets(seed: usize) {
    let pool = sample::awkward(24, seed as u64);
    let earlier = &pool[..6 + 3 * seed];
    let later = sample::successor(earlier, 5 * (seed % 4), seed as u64);
    let old = Manifest::new(Scheme::ALL[seed % 4], earlier.to_vec()).unwrap();
    let new = Manifest::new(Scheme::ALL[(seed + seed / 2 + 1) % 4], later.clone()).unwrap();
    let about = |Entry { key, .. }: &Entry| {
        [
            Query::Key(key.clone()),
            Query::Name(key.name().into()),
            Query::Prefix(key.name()[..4].into()),
        ]
    };
    let queries: Vec<_> = pool.iter().flat_map(about).collect();
    let disclose: Vec<_> = queries.iter().skip(seed).step_by(19).cloned().collect();

    let request = Request::new(&new).since(&old).disclose(&disclose);
    let proof = prove(&request, |_| {}).unwrap().bytes;
    let (release, broken) = match verify_stability(old.root(), new.root(), &proof) {
        Ok(release) => (release, Vec::new()),
        Err(StabilityError::Broken(broken)) => {
            (broken.release().clone(), broken.entries().to_vec())
        }
        Err(error) => panic!("{error}"),
    };

    let kept = |was: &Entry| {
        later.iter().any(|now| {
            now.key == was.key && now.fingerprint == was.fingerprint && now.tier >= was.tier
        })
    };
    let lost: BTreeSet<_> =
        earlier.iter().filter(|was| was.tier >= Tier::Gamma && !kept(was)).collect();
    assert_eq!(broken.iter().collect::<BTreeSet<_>>(), lost);
    assert_eq!(release.stability() == Stability::Kept, lost.is_empty());
    for query in &queries {
        let truth: BTreeSet<_> = later.iter().filter(|entry| query.matches(&entry.key)).collect();
        match release.query(query) {
            Lookup::Present(found) => assert_eq!(BTreeSet::from_iter(found), truth, "{query}"),
            Lookup::Absent => assert!(truth.is_empty(), "{query}"),
            Lookup::Undisclosed => assert!(!disclose.contains(query), "{query}"),
        }
    }
}

#[test]
fn verified_answers_agree_with_plain_sets() {
    (0..6).for_each(agrees_with_plain_sets);
}
