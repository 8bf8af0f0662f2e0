//! A proof is bound to all of its statement, and to its kind.

use std::collections::BTreeSet;
use std::sync::Arc;

use conformance_circuits::{
    Circuit, Claim, Listed, MAGIC, ProofFile, SpongeProof, SpongeStates, Statement, verify_sponge,
};
use conformance_hemera::sponge::digest_lanes;
use conformance_manifest::{HashVersion, Key, Layout, Scheme, Tier, sample};
use conformance_prover::{ProofFormat, Request, prove, prove_as, prove_sponge};
use p3_challenger::CanSample;

use crate::{holds, manifest, proof_of_everything};

fn challenge(circuit: &Circuit) -> [u8; 32] {
    circuit.transcript().sample_array()
}

fn circuit(statement: &Statement) -> Circuit {
    let chain = |(_, claim, _): (_, &Claim, _)| {
        let mut chain = SpongeStates::blank(claim.length as usize);
        chain.ends[0][..4].copy_from_slice(&digest_lanes(&claim.root.digest).unwrap());
        chain
    };
    Circuit::new(
        ProofFormat::default(),
        statement,
        &statement.sides().map(chain).collect::<Vec<_>>(),
    )
    .unwrap()
}

/// The statement with each field changed in turn.
fn neighbours(statement: &Statement) -> Vec<Statement> {
    let of_claim: [fn(&mut Claim); 5] = [
        |claim| claim.root.digest.0[0] ^= 1,
        |claim| claim.root.hash = HashVersion::ALL[1 - claim.root.hash as usize],
        |claim| claim.layout = Layout::ALL[1 - claim.layout as usize],
        |claim| claim.length += 1,
        |claim| claim.key_rows -= 1,
    ];
    let of_listed: [fn(&mut Listed); 5] = [
        |listed| listed.position = u32::from(listed.position == 0),
        |listed| listed.entry.key = Key::from_bytes(b"other", listed.entry.key.scenario()).unwrap(),
        |listed| {
            listed.entry.key = Key::from_bytes(listed.entry.key.name(), Some(b"other")).unwrap()
        },
        |listed| listed.entry.tier = Tier::ALL[(listed.entry.tier as usize + 1) % 5],
        |listed| listed.entry.fingerprint.0[31] ^= 1,
    ];
    let mut all = Vec::new();
    let mut add = |change: &dyn Fn(&mut Statement)| {
        all.push(statement.clone());
        change(all.last_mut().unwrap());
    };
    type Part = fn(&mut Statement) -> (&mut Claim, &mut Vec<Listed>);
    let parts: [Part; 2] = [
        |statement| (&mut statement.manifest, &mut statement.disclosed),
        |statement| {
            statement.since.as_mut().map(|since| (&mut since.manifest, &mut since.broken)).unwrap()
        },
    ];
    for part in parts {
        of_claim.iter().for_each(|change| add(&|statement| change(part(statement).0)));
        of_listed.iter().for_each(|change| add(&|statement| change(&mut part(statement).1[0])));
        (0..10).for_each(|at| add(&|statement| part(statement).0.counts.0[at / 5][at % 5] += 1));
        add(&|statement| part(statement).1.clear());
    }
    add(&|statement| statement.since = None);
    add(&|statement| {
        std::mem::swap(
            &mut statement.manifest.root,
            &mut statement.since.as_mut().unwrap().manifest.root,
        )
    });
    [None, Some(""), Some("v2")]
        .iter()
        .for_each(|label| add(&|statement| statement.label = label.map(String::from)));
    all
}

#[test]
fn every_field_of_the_statement_changes_the_challenges() {
    let file = ProofFile::decode(&proof_of_everything()).unwrap();
    let mut challenges = BTreeSet::from([challenge(&circuit(&file.statement))]);
    for statement in neighbours(&file.statement) {
        assert!(challenges.insert(challenge(&circuit(&statement))), "{statement:?}");
        assert!(!holds(&ProofFile { statement, ..file.clone() }.encode()));
    }
}

#[test]
fn the_constraints_change_the_challenges() {
    let honest = circuit(&ProofFile::decode(&proof_of_everything()).unwrap().statement);
    for table in 0..honest.tables.len() {
        let mut weakened = honest.clone();
        Arc::make_mut(&mut weakened.tables[table].air).constraints.pop();
        assert_ne!(challenge(&weakened), challenge(&honest), "table {table}");
    }
}

#[test]
fn a_proof_of_the_bare_sponge_is_no_proof_of_a_manifest_nor_the_reverse() {
    let manifest = manifest(Scheme::default(), sample::realistic(2, 1));
    let (root, bytes) = (manifest.root(), manifest.encode());
    let whole = ProofFile::decode(&prove(&Request::new(&manifest), |_| {}).unwrap().bytes).unwrap();
    let (_, bare) = prove_sponge(whole.format, root.hash, &bytes, |_| {}).unwrap();
    assert_eq!(verify_sponge(root.hash, root.digest, bytes.len(), &bare), Ok(()));
    assert!(!holds(&bare));

    let (SpongeProof { proof, .. }, _) =
        bincode::serde::decode_from_slice(&bare[MAGIC.len()..], bincode::config::legacy()).unwrap();
    assert!(!holds(&ProofFile { proof, ..whole.clone() }.encode()));
    let posing =
        SpongeProof { format: whole.format, chain: whole.chains[0].clone(), proof: whole.proof };
    assert!(verify_sponge(root.hash, root.digest, bytes.len(), &posing.encode()).is_err());
}

#[test]
fn neither_format_passes_as_the_other() {
    let manifest = manifest(Scheme::default(), sample::realistic(2, 1));
    let files = ProofFormat::ALL.map(|format| {
        let bytes = prove_as(format, &Request::new(&manifest), |_| {}).unwrap().bytes;
        assert_eq!(bytes[MAGIC.len()..][..4], format.version().to_le_bytes());
        assert!(holds(&bytes));
        ProofFile::decode(&bytes).unwrap()
    });
    let [small, fast] = &files;
    assert!(small.encode().len() < fast.encode().len());
    for (file, other) in [(small, fast), (fast, small)] {
        assert!(!holds(&ProofFile { format: other.format, ..file.clone() }.encode()));
    }

    // The version alone tells them apart, before the engine absorbs any parameter.
    let [small, fast] =
        files.map(|file| Circuit::new(file.format, &file.statement, &file.chains).unwrap());
    assert_ne!(challenge(&small), challenge(&fast));
}
