//! `--since`, `--since-root` and `diff`.

use conformance_manifest::{HashVersion, sample};
use conformance_verifier::MAX_LISTED;
use serde_json::json;

use crate::{PREVIOUS_ROOT, ROOT, example, proved};

#[test]
fn additions_promotions_and_churn_break_nothing() {
    let project = example();
    let made = project
        .run("prove --snapshots new --since-snapshots old --disclose pay::Card@v1 -o proof")
        .exits(0);
    let card = project.line("pay::Card@v1");
    let report =
        project.run(&format!("{} --json --expect '{card}'", made.verify_args())).exits(0).json();
    assert_eq!((&report["stability"], &report["broken"]), (&json!("kept"), &json!([])));
    project.run("diff old new").exits(0).says("promoted  shop::Receipt@v1  (beta -> gamma)");

    let alone = format!("verify --root {ROOT} proof");
    project.run(&alone).exits(0).says("NOT CHECKED").says("--since-root").omits(PREVIOUS_ROOT);
    let report = project.run(&format!("{alone} --json")).json();
    assert_eq!((&report["stability"], &report["broken"]), (&json!("unchecked"), &json!(null)));

    project
        .run(&format!("verify --root {PREVIOUS_ROOT} --since-root {ROOT} proof"))
        .exits(1)
        .says("refused");
    project
        .run(&format!("verify --root {ROOT} --since-root {ROOT} proof"))
        .exits(2)
        .says(PREVIOUS_ROOT);
}

#[test]
fn a_revision_is_read_from_git_and_each_break_is_listed_as_diff_lists_it() {
    let project = example();
    project.git("config core.autocrlf true");
    project.land("release");
    project.edit("new/encoding.snap", "h5b", "h5c");
    project.edit("new/encoding.snap", "shop::Money@v1  tier=epsilon", "shop::Money@v1  tier=delta");
    project.edit("new/mechanism.snap", "\"declined\"", "\"refused\"");

    let made =
        project.run("prove --snapshots new --since base --since-hash hemera-0.3 -o proof").exits(0);
    let verify = made.verify_args();
    project.run(&verify).exits(1).says("3 enforced entries NOT SHOWN TO BE KEPT");
    let broken = project.run(&format!("{verify} --json")).exits(1).json()["broken"].take();
    let names: Vec<_> = broken.as_array().unwrap().iter().map(|entry| &entry["name"]).collect();
    assert_eq!(names, ["pay::Card@v1", "pay::charge@v1", "shop::Money@v1"]);
    assert_eq!(project.run("diff --json --snapshots new base").exits(1).json()["broken"], broken);

    project
        .run(&verify.replace("--since-hash hemera-0.3", ""))
        .exits(2)
        .says("`--since-hash hemera-0.3`");
    project.run("prove --snapshots new --since nowhere -o proof").exits(2).says("`nowhere`");
}

#[test]
fn a_proof_of_one_manifest_cannot_tell_stability() {
    proved()
        .run(&format!("verify --root {ROOT} --since-root {ROOT} plain.proof"))
        .exits(2)
        .says("prove --since");
}

#[test]
fn too_many_listed_entries_are_refused() {
    let project = example();
    project.snapshots("many", &sample::realistic(MAX_LISTED * 3 / 2, 1), HashVersion::V0_4);
    for options in ["--snapshots many --disclose '*'", "--snapshots new --since-snapshots many"] {
        project.run(&format!("prove {options} -o proof")).exits(2).says(&MAX_LISTED.to_string());
    }
}
