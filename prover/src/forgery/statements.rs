//! Forgeries that pair true traces with another statement.

use conformance_air::F;
use conformance_circuits::{Circuit, ProofFile, Rejected, SpongeStates, Statement};
use conformance_hemera::sponge::{BLOCK_BYTES, digest};
use conformance_manifest::{HashVersion, Layout, Manifest, Root, Scheme};
use p3_field::PrimeField64;

use super::kit::check::is_accepted;
use super::kit::{FORMAT, entry, gamma};
use super::lies::hashing::inverting_zero;
use crate::trace::list::Record;
use crate::{Request, prove, statement, trace};

fn manifest(scheme: Scheme, record: Record<'_>) -> Manifest {
    Manifest::new(scheme, vec![entry(record)]).unwrap()
}

fn proved(request: &Request<'_>) -> ProofFile {
    let file = ProofFile::decode(&prove(request, |_| ()).unwrap().bytes).unwrap();
    assert_eq!(file.verify(), Ok(()));
    file
}

#[test]
fn swapping_the_roots_does_not_turn_a_promotion_into_a_kept_demotion() {
    for scheme in Scheme::ALL {
        let [old, new] = [2, 3].map(|tier| manifest(scheme, Record { tier, ..gamma("abcd") }));
        let request = Request { since: Some(&old), ..Request::new(&new) };
        let mut file = proved(&request);
        let Statement { manifest, since, .. } = &mut file.statement;
        std::mem::swap(manifest, &mut since.as_mut().unwrap().manifest);
        file.chains.reverse();
        assert!(matches!(file.verify(), Err(Rejected::Engine(_))));

        let witness = trace::witness(&request, &statement(&request).unwrap(), || ());
        let swapped = Circuit::new(FORMAT, &file.statement, &file.chains).unwrap();
        let traces = witness.traces(&swapped);
        assert!(!is_accepted(&swapped, &traces));
    }
}

#[test]
fn a_label_cannot_be_changed_or_dropped() {
    let manifest = manifest(Scheme::default(), gamma("abcd"));
    let mut file = proved(&Request { label: Some("v1"), ..Request::new(&manifest) });
    for label in [Some("v2"), Some(""), None] {
        file.statement.label = label.map(String::from);
        assert!(matches!(file.verify(), Err(Rejected::Engine(_))));
    }
}

/// Only one digest in 2^30 has a word small enough for an alias, so this one is made up and no
/// trace reaches it.
#[test]
fn a_root_word_above_the_field_has_no_circuit() {
    let mut statement =
        statement(&Request::new(&manifest(Scheme::default(), gamma("abcd")))).unwrap();
    for lane in 0..4 {
        for held in [5, 5 + F::ORDER_U64] {
            let mut chain = SpongeStates::blank(statement.manifest.length as usize);
            chain.ends[0][lane] = F::new(held);
            for (word, expected) in [(5, None), (5 + F::ORDER_U64, Some(Rejected::SpongeStates))] {
                statement.manifest.root.digest = Default::default();
                statement.manifest.root.digest.0[8 * lane..][..8]
                    .copy_from_slice(&word.to_le_bytes());
                assert_eq!(
                    Circuit::new(FORMAT, &statement, std::slice::from_ref(&chain)).err(),
                    expected
                );
            }
        }
    }
}

#[test]
fn a_true_inverse_of_zero_is_proved() {
    for layout in Layout::ALL {
        let record = Record { fingerprint: &inverting_zero(layout), ..gamma("abcd") };
        let manifest = manifest(Scheme { hash: HashVersion::V0_3, layout }, record);
        assert_eq!(proved(&Request::new(&manifest)).statement.manifest.root, manifest.root());
    }
}

#[test]
fn a_second_sponge_table_starts_where_the_first_ends() {
    let (hash, length) = (HashVersion::V0_3, BLOCK_BYTES << 12);
    let [(first, own), (second, other)] =
        [1, 2].map(|byte| trace::sponge::traces(hash, &vec![byte; length], None, || ()));
    let circuit = |chain: &SpongeStates| {
        Circuit::sponge(FORMAT, Root { hash, digest: digest(&chain.ends[1]) }, length, chain)
            .unwrap()
    };
    assert!(is_accepted(&circuit(&other), &second));

    let spliced = [first[0].clone(), second[1].clone()];
    for joint in [own.ends[0], other.ends[0]] {
        assert!(!is_accepted(
            &circuit(&SpongeStates { ends: vec![joint, other.ends[1]], ..other.clone() }),
            &spliced
        ));
    }
}
