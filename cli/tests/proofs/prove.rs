//! One manifest, from snapshots to a verdict.

use serde_json::json;

use crate::project::{COMMAND, Project, Ran};
use crate::{PREVIOUS_ROOT, ROOT, example, proved};

#[test]
fn verify_says_what_was_proved() {
    let project = proved();
    project
        .run(&format!("verify --root {ROOT} plain.proof"))
        .exits(0)
        .says("127 bits")
        .says("20 (10 encodings");
    let report =
        project.run(&format!("verify --json --root '{ROOT}\r' plain.proof")).exits(0).json();
    let expected = json!({
        "passed": true, "verified": true, "root": ROOT, "hash": "hemera-0.4", "layout": "canonical", "entries": 20,
        "kinds": { "encoding": 10, "mechanism": 10 },
        "tiers": { "alpha": 1, "beta": 1, "gamma": 8, "delta": 6, "epsilon": 4 },
        "security_bits": 127, "label": null, "disclosed": [], "requirements": [],
        "stability": "unclaimed", "since": null, "broken": null, "source": "proof", "unchecked_breaks": null,
    });
    assert_eq!(report, expected);
}

#[test]
fn the_root_never_comes_from_the_proof() {
    let project = proved();
    project.run("verify plain.proof").exits(2).says("--root");
    let refused =
        project.run(&format!("verify --json --root {PREVIOUS_ROOT} plain.proof")).exits(1).json();
    assert_eq!((&refused["passed"], &refused["verified"]), (&json!(false), &json!(false)));
    project.run(&format!("verify --root {ROOT} missing.proof")).exits(2).says("missing.proof");
}

#[test]
fn the_older_hash_must_be_asked_for_and_the_printed_command_does() {
    let project = example();
    let options = "--snapshots new --hash hemera-0.3 --layout soft3";
    let made = project
        .run(&format!(r#"prove {options} --label="-it's \$1" --output='-my file'"#))
        .exits(0);
    project
        .run(&made.verify_args())
        .exits(0)
        .says("hemera-0.3, soft3")
        .says("met         --label -it's $1");

    let root = project.root_of(options.trim_start_matches("--snapshots"));
    project.run(&format!("verify --root {root} './-my file'")).exits(2).says("`--hash hemera-0.3`");
    project
        .run(&format!("verify --root {root} --hash hemera-0.3 --label other './-my file'"))
        .exits(1);
}

#[test]
fn a_proof_without_a_label_does_not_meet_one() {
    proved().run(&format!("verify --root {ROOT} --label '' plain.proof")).exits(1).says("no label");
}

#[test]
fn the_number_of_threads_leaves_the_bytes() {
    let project = proved();
    for threads in ["1", "3"] {
        let mut command = project.command(COMMAND, "prove --snapshots new -o again.proof");
        Ran::of(command.env("RAYON_NUM_THREADS", threads)).exits(0).omits("proving");
        assert!(project.bytes("again.proof") == project.bytes("plain.proof"), "{threads} threads");
    }
}

#[test]
fn inspect_marks_its_claims_as_unverified() {
    let project = proved();
    project.run("inspect plain.proof").exits(0).says("UNVERIFIED").says(ROOT).omits("bits");
    assert_eq!(project.run("inspect --json plain.proof").exits(0).json()["verified"], false);
    project.run("inspect new/encoding.snap").exits(2);
}

#[test]
fn a_destination_that_cannot_or_must_not_be_written_is_refused() {
    let project = example();
    for (output, cause) in
        [("new", "a folder"), ("no/such.proof", "does not exist"), ("new/encoding.snap", "`.snap`")]
    {
        project.run(&format!("prove --snapshots new -o {output}")).exits(2).says(cause);
    }
    assert_eq!(project.root_of("new"), ROOT);
}

#[test]
fn in_a_workspace_the_members_of_a_revision_are_the_earlier_manifest() {
    let project = Project::blessed(&[("a", "alpha|a::loose|1; gamma|a::firm|1")]);
    project.entries("a", "alpha|a::loose|2; gamma|a::firm|1");
    let earlier = project.root();
    project.run("bless").exits(0);
    let made = project.run("prove --since base -o out.proof").exits(0).says(project.root().trim());
    project.run(&made.verify_args()).exits(0).says("nothing broken").says(earlier.trim());
}
