//! `--disclose`, `--expect` and `--absent`, from a proof and from an exported manifest.

use conformance_manifest::{Digest, Entry, HashVersion, Key, Tier};

use crate::{PREVIOUS_ROOT, ROOT, example};

#[test]
fn a_proof_answers_what_it_discloses_and_an_export_answers_all() {
    let project = example();
    let keys = r#"--disclose 'pay::*' --disclose shop::Order@v3 --disclose 'shop::total@v1 :: "empty cart"'"#;
    project
        .run(&format!("prove --snapshots new {keys} -o proof"))
        .exits(0)
        .says("absent      shop::Order@v3");
    project.run("manifest --snapshots new --export export").exits(0);

    let expect = |line: &str| format!("--expect '{line}'");
    let (card, hello) = (project.line("pay::Card@v1"), project.line("wire::Hello@v1"));
    for (demands, from_proof, from_export) in [
        (expect(&card), 0, 0),
        (expect(&project.line(r#"shop::total@v1 :: "empty cart""#)), 0, 0),
        (expect(&card.replace("delta", "gamma")), 0, 0),
        (expect(&card.replace("delta", "epsilon")), 1, 1),
        (expect(&card.replace("h5b", "h5c")), 1, 1),
        (expect(&card.replace("Card", "Coin")), 1, 1),
        (expect(&hello), 2, 0),
        ("--absent shop::Order@v3 --absent 'pay::Z*'".into(), 0, 0),
        (r#"--absent 'pay::charge@v1 :: "reversed"'"#.into(), 0, 0),
        ("--absent pay::charge@v1".into(), 1, 1),
        ("--absent 'shop::*'".into(), 1, 1),
        ("--absent wire::Hello@v1".into(), 2, 1),
        ("--absent wire::Hello@v2".into(), 2, 0),
        (format!("{} --absent pay::Card@v1", expect(&hello)), 1, 1),
    ] {
        project.run(&format!("verify --root {ROOT} {demands} proof")).exits(from_proof);
        project.run(&format!("verify --root {ROOT} {demands} export")).exits(from_export);
    }
    let open = project
        .run(&format!("verify --json --root {ROOT} {} proof", expect(&hello)))
        .exits(2)
        .json();
    assert!(
        open["passed"] == false
            && open["verified"] == true
            && open["requirements"][0]["met"].is_null()
    );
    project.run(&format!("verify --root {PREVIOUS_ROOT} export")).exits(1);
    project
        .run(&format!("verify --root {ROOT} --since-root {PREVIOUS_ROOT} export"))
        .exits(2)
        .says("prove --since");
}

#[test]
fn names_and_labels_cannot_steer_the_terminal() {
    let project = example();
    let key = Key::encoding("evil\u{9b}2J\u{202e}").unwrap();
    project.snapshots(
        "evil",
        &[Entry { key, tier: Tier::Gamma, fingerprint: Digest([1; 32]) }],
        HashVersion::V0_4,
    );
    let made =
        project.run("prove --snapshots evil --disclose '*' --label 'a\u{9b}b' -o proof").exits(0);
    let verified =
        project.run(&format!("verify --root {} proof", project.root_of("evil"))).exits(0);
    for ran in [made, verified, project.run("inspect proof")] {
        assert!(ran.says(r"evil\u{9b}2J\u{202e}").text.is_ascii());
    }
}
