//! Whole proofs: made, verified, damaged and frozen. `CONFORMANCE_FULL=1` runs every case in place
//! of a sample.

mod damage;
mod frozen;
mod manifests;
mod transcript;

use conformance_circuits::ProofFile;
use conformance_manifest::{Entry, Manifest, Query, Scheme, sample};
use conformance_prover::{Request, prove};

fn full() -> bool {
    std::env::var_os("CONFORMANCE_FULL").is_some()
}

/// Whether the bytes prove their own statement, which is weaker than proving the caller's.
fn holds(bytes: &[u8]) -> bool {
    ProofFile::decode(bytes).is_ok_and(|file| file.verify().is_ok())
}

fn manifest(scheme: Scheme, entries: Vec<Entry>) -> Manifest {
    Manifest::new(scheme, entries).unwrap()
}

/// A small proof in which every part of a statement occurs.
fn proof_of_everything() -> Vec<u8> {
    let mut entries = sample::realistic(4, 3);
    entries[0].tier = conformance_manifest::Tier::Delta;
    let old = manifest(Scheme::ALL[3], entries.clone());
    let new = manifest(Scheme::ALL[0], entries.split_off(1));
    let disclose = [Query::Key(new.entries()[1].key.clone())];
    let proof =
        prove(&Request::new(&new).since(&old).disclose(&disclose).label("v1"), |_| {}).unwrap();
    assert_eq!(proof.statement.since.unwrap().broken.len(), 1);
    assert!(holds(&proof.bytes));
    proof.bytes
}
