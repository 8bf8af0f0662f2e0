//! Every valid manifest has a proof.

use std::collections::BTreeSet;

use conformance_circuits::{
    Circuit, MAX_LABEL_BYTES, MAX_LISTED, ProofFile, StatementError, log_heights, verify_sponge,
};
use conformance_manifest::{
    Digest, Entry, HashVersion, Key, Kind, Query, Root, Scheme, Tier, sample,
};
use conformance_prover::{
    Phase, ProofFormat, ProveError, Request, memory_needed, prove, prove_sponge, statement,
};

use crate::{full, holds, manifest};

fn assert_proved(request: &Request<'_>) {
    let proof = prove(request, |_| {}).unwrap();
    let file = ProofFile::decode(&proof.bytes).unwrap();
    assert_eq!(file.verify(), Ok(()), "{:?}", request.manifest.scheme());
    assert_eq!(file.statement, statement(request).unwrap());
    assert_eq!(file.statement.manifest.root, request.manifest.root());
    assert_eq!(file.statement.manifest.counts, request.manifest.counts());
}

fn assert_proved_in_all_schemes(entries: &[Entry]) {
    Scheme::ALL
        .into_iter()
        .for_each(|scheme| assert_proved(&Request::new(&manifest(scheme, entries.to_vec()))));
}

fn entry(name: &[u8], scenario: Option<&[u8]>) -> Entry {
    Entry {
        key: Key::from_bytes(name, scenario).unwrap(),
        tier: Tier::Epsilon,
        fingerprint: Digest([0xff; 32]),
    }
}

#[test]
fn one_entry_of_either_kind() {
    assert_proved_in_all_schemes(&[entry(&[0xff; 4], None)]);
    assert_proved_in_all_schemes(&[Entry {
        tier: Tier::Alpha,
        fingerprint: Digest([0; 32]),
        ..entry(b"    ", Some(b" "))
    }]);
}

#[test]
fn only_one_kind() {
    for kind in Kind::ALL {
        let entries = sample::realistic(60, 1).into_iter().filter(|entry| entry.key.kind() == kind);
        assert_proved_in_all_schemes(&entries.take(5).collect::<Vec<_>>());
    }
}

#[test]
fn keys_that_are_prefixes_of_each_other() {
    // The lengths straddle a limb and a chunk.
    let text = |length: usize| vec![b'a'; length];
    let names = [4, 7, 8, 18, 19, 20, 38].map(|length| entry(&text(length), None));
    let scenarios = [1, 18, 19, 20].map(|length| entry(&text(19), Some(&text(length))));
    let splits = [entry(b"abcd", Some(b"ef")), entry(b"abcde", Some(b"f")), entry(b"abcdef", None)];
    assert_proved_in_all_schemes(&[&names[..], &scenarios, &splits].concat());
}

#[test]
fn lengths_around_127_and_255() {
    for length in [126, 127, 128, 129, 254, 255] {
        let text = vec![b'~'; length];
        assert_proved_in_all_schemes(&[
            entry(&text, None),
            entry(b"name", Some(&text)),
            entry(&text, Some(&text)),
        ]);
    }
}

#[test]
fn counts_around_128() {
    for count in [127, 128, 129] {
        let entries: Vec<_> =
            (0..count).map(|index| entry(format!("{index:04}").as_bytes(), None)).collect();
        assert_proved_in_all_schemes(&entries);
    }
}

#[test]
fn every_length_modulo_a_block() {
    for scheme in Scheme::ALL {
        let manifests: Vec<_> = (4..60)
            .map(|length| manifest(scheme, vec![entry(&vec![b'x'; length], None)]))
            .collect();
        assert_eq!(
            manifests
                .iter()
                .map(|manifest| manifest.encoded_len() % 56)
                .collect::<BTreeSet<_>>()
                .len(),
            56
        );
        manifests.iter().for_each(|manifest| assert_proved(&Request::new(manifest)));
    }
}

#[test]
fn random_manifests_with_disclosure_and_stability() {
    for seed in 0..if full() { 400 } else { 16 } {
        let entries = sample::awkward(1 + seed as usize % 5, seed);
        let old = manifest(Scheme::ALL[seed as usize / 4 % 4], entries.clone());
        let new = manifest(Scheme::ALL[seed as usize % 4], sample::successor(&entries, 2, seed));
        let disclose = [Query::Key(entries[0].key.clone())];
        assert_proved(&Request::new(&new).since(&old).disclose(&disclose));
    }
}

#[test]
fn tables_that_are_split_over_two_heights() {
    let entries = sample::realistic(4300, 2);
    let manifest = manifest(Scheme::default(), entries);
    let claim = statement(&Request::new(&manifest)).unwrap().manifest;
    for rows in [claim.length / 56 + 1, claim.key_rows, 4300] {
        assert_eq!(log_heights(rows as usize).len(), 2);
    }
    assert_proved(&Request::new(&manifest));
}

#[test]
fn a_few_disclosures_add_under_a_tenth_to_a_large_proofs_cells() {
    let manifest = manifest(Scheme::default(), sample::realistic(10_000, 2));
    let keys: Vec<_> = manifest
        .entries()
        .iter()
        .step_by(1000)
        .map(|entry| Query::Key(entry.key.clone()))
        .collect();
    let cells = |disclose| {
        let mut statement = statement(&Request::new(&manifest).disclose(disclose)).unwrap();
        statement.manifest.root.digest = Digest::default();
        Circuit::unhashed(ProofFormat::default(), &statement).unwrap().cells()
    };
    assert!((cells(&[]) + 1..cells(&[]) * 11 / 10).contains(&cells(&keys)));
}

#[test]
fn the_bare_sponge_proves_its_own_digest_and_length() {
    for (hash, other) in
        [(HashVersion::V0_3, HashVersion::V0_4), (HashVersion::V0_4, HashVersion::V0_3)]
    {
        for length in [0, 55, 56, 63, 16 * 56 - 1, 16 * 56] {
            let message = vec![0xff; length];
            let (digest, proof) =
                prove_sponge(ProofFormat::default(), hash, &message, |_| {}).unwrap();
            assert_eq!(digest, Root::of(hash, &message).digest);
            assert_eq!(verify_sponge(hash, digest, length, &proof), Ok(()));
            assert!(verify_sponge(hash, digest, length + 1, &proof).is_err());
            assert!(verify_sponge(other, digest, length, &proof).is_err());
            assert!(verify_sponge(hash, Digest::default(), length, &proof).is_err());
        }
    }
}

#[test]
fn a_proof_is_the_same_on_any_number_of_threads() {
    let manifest = manifest(Scheme::default(), sample::realistic(60, 4));
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| prove(&Request::new(&manifest), |_| {}).unwrap().bytes)
    };
    let proof = on(1);
    assert!(holds(&proof));
    assert!(proof == on(2) && proof == on(7));
}

#[test]
fn the_phases_are_reported_in_order() {
    use Phase::*;
    let mut phases = Vec::new();
    prove(&Request::new(&manifest(Scheme::default(), sample::realistic(1, 1))), |phase| {
        phases.push(phase)
    })
    .unwrap();
    assert_eq!(phases, [Hash, Trace, Commit, Lookups, Zerocheck, Open]);
}

#[test]
fn a_request_over_a_limit_is_refused_before_anything_is_hashed() {
    let manifest = manifest(Scheme::default(), sample::realistic(MAX_LISTED + 1, 1));
    let refusal =
        |request: Request<'_>| prove(&request, |phase| assert_eq!(phase, Phase::Hash)).unwrap_err();
    let (label, all) = ("x".repeat(MAX_LABEL_BYTES + 1), ["*".parse().unwrap()]);
    assert_eq!(
        refusal(Request::new(&manifest).label(label.as_str())),
        ProveError::Statement(StatementError::LabelTooLong(MAX_LABEL_BYTES + 1))
    );
    assert_eq!(
        refusal(Request::new(&manifest).disclose(&all)),
        ProveError::Statement(StatementError::TooManyListed(MAX_LISTED + 1))
    );
    assert_eq!(
        memory_needed(ProofFormat::Fast, &Request::new(&manifest).disclose(&all)),
        Err(ProveError::Statement(StatementError::TooManyListed(MAX_LISTED + 1)))
    );
    let message = vec![0; conformance_manifest::MAX_ENCODED_BYTES + 1];
    assert_eq!(
        prove_sponge(ProofFormat::Fast, manifest.scheme().hash, &message, |_| panic!("work began")),
        Err(ProveError::MessageTooLong(message.len()))
    );
}
