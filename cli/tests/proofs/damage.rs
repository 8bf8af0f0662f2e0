//! Files that are not the proof that was made.

use std::fs::{self, File};

use conformance_verifier::{Error, FileError, verify_conformance};

use crate::{ROOT, digest, proved};

/// The format version follows the magic.
const VERSION_AT: usize = 8;

#[test]
fn a_damaged_proof_exits_1() {
    let project = proved();
    let proof = project.bytes("plain.proof");
    let flipped = |at: usize| [&proof[..at], &[proof[at] ^ 1], &proof[at + 1..]].concat();
    let longer = [&proof[..], &[0]].concat();
    for damaged in
        [vec![], proof[..proof.len() - 1].into(), longer, flipped(0), flipped(proof.len() / 2)]
    {
        fs::write(project.path("damaged"), damaged).unwrap();
        project.run(&format!("verify --root {ROOT} damaged")).exits(1).says("refused: ");
    }
    File::create(project.path("damaged")).unwrap().set_len(1 << 36).unwrap();
    project.run(&format!("verify --root {ROOT} damaged")).exits(1).says("limit");
}

#[test]
fn a_huge_number_anywhere_in_the_statement_is_refused() {
    let (proof, root) = (proved().bytes("plain.proof"), digest(ROOT));
    for at in VERSION_AT + 4..200 {
        let mut damaged = proof.clone();
        damaged[at..at + 7].fill(0xff);
        assert!(verify_conformance(root, &damaged).unwrap_err().is_refusal(), "byte {at}");
    }
}

#[test]
fn a_newer_format_is_not_called_invalid() {
    let project = proved();
    let mut proof = project.bytes("plain.proof");
    proof[VERSION_AT] = 99;
    let error = verify_conformance(digest(ROOT), &proof).unwrap_err();
    assert!(matches!(error, Error::File(FileError::NewerFormat { .. })), "{error}");
    fs::write(project.path("newer"), proof).unwrap();
    project.run(&format!("verify --root {ROOT} newer")).exits(2).says("99").says("newer");
}
