//! What `check` reports at each tier, and what `bless` touches.

use serde_json::json;

use crate::project::{ENCODINGS, Project, Ran};

fn tiers(value: u8) -> String {
    ["alpha", "beta", "gamma", "delta", "epsilon"]
        .map(|tier| format!("{tier}|a::{tier}|{value}"))
        .join("; ")
}

#[test]
fn drift_is_silent_then_a_warning_then_a_failure_and_check_writes_nothing() {
    let project = Project::blessed(&[("a", &tiers(1))]);
    project.entries("a", &tiers(2));
    let before = project.files("");
    project
        .run("--check")
        .fails(&["drift"; 3])
        .says("warning[drift]: a::beta")
        .omits("a::alpha")
        .omits("\x1b");
    project.run("check --strict --color=always").exits(1).says("a::alpha").says("\x1b[");
    project.run("bless --tier=epsilon --dry-run").exits(0).says("5 changes would be blessed");
    assert_eq!(project.files(""), before);

    project.run("--bless").fails(&["drift"; 3]).says("2 changes blessed");
    project.run("bless --tier=gamma").fails(&["drift"; 2]);
    project
        .run("bless --tier=delta")
        .fails(&["drift"])
        .says("put [conformance:delta] in the commit message");
    project.run("bless --tier=epsilon").fails(&["drift"]).says("--key");
}

#[test]
fn findings_have_a_place_a_code_and_a_command_in_every_format() {
    let project = Project::blessed(&[("a", "gamma|a::Gone|1; gamma|a::Moved|1")]);
    project.entries("a", "gamma|a::Moved|12; gamma|a::New,%0A|1");
    let report = project.run("check --json").exits(1).json();
    let brief =
        |at: usize| ["code", "file", "line"].map(|field| report["findings"][at][field].clone());
    assert_eq!(
        json!([brief(0), brief(1), brief(2)]),
        json!([["stale", ENCODINGS, 6], ["drift", ENCODINGS, 9], ["unrecorded", ENCODINGS, null]])
    );
    assert_eq!(report["findings"][1]["fix"], "cargo conformance bless -p a --tier=gamma a::Moved");
    assert!(report["findings"][2]["fix"].as_str().unwrap().contains(" --new "));
    assert_eq!(report["findings"][1]["bytes"]["new"], "31 32");
    let annotated =
        Ran::of(project.command(crate::project::COMMAND, "check").env("GITHUB_ACTIONS", "true"))
            .says(&format!(
                "\n::error file={ENCODINGS},line=9,title=drift::a::Moved (gamma) has drifted%0A"
            ))
            .says("title=unrecorded::a::New,%250A");
    project.run(&annotated.offer("to accept every change")).exits(0);
    project.against_base().exits(0);
}

#[test]
fn plain_cargo_test_runs_the_same_check() {
    let project = Project::blessed(&[("a", "beta|a::Soft|1; gamma|a::Hard|1")]);
    let test = || Ran::of(&mut project.command(env!("CARGO"), "test --lib"));
    project.entries("a", "beta|a::Soft|2; gamma|a::Hard|1");
    test().exits(0).says("warning[drift]: a::Soft");
    project.entries("a", "beta|a::Soft|1; gamma|a::Hard|2");
    test().exits(101).says("error[drift]: a::Hard").says("bless -p a --tier=gamma a::Hard");
}

#[test]
fn bless_touches_only_the_chosen_package_and_the_files_that_change() {
    let project =
        Project::blessed(&[("a", "beta|a::One|1; beta|a::f@v1/x|1"), ("b", "beta|b::One|1")]);
    let untouched = || (project.files("b/conformance"), project.files(crate::project::MECHANISMS));
    project.entries("b", "beta|b::One|2");
    let before = untouched();
    for (value, selection) in [(2, "-p a"), (3, "--workspace --exclude b"), (4, "'a::O*'")] {
        project.entries("a", &format!("beta|a::One|{value}; beta|a::f@v1/x|1"));
        project.run(&format!("bless {selection}")).exits(0).says("1 change blessed");
        assert_eq!(untouched(), before);
    }
    project.run("bless a::Typo").exits(2).says("no entry matches");
    project.run("bless -p c").exits(2).says("no member");
}

#[test]
fn an_entry_moves_between_crates_without_a_ceremony() {
    let project =
        Project::blessed(&[("a", "gamma|a::One|1; gamma|x::Moves|1"), ("b", "gamma|b::One|1")]);
    let root = project.root();
    project.entries("b", "gamma|b::One|1; gamma|x::Moves|1");
    project.run("check").fails(&["duplicate-key", "unrecorded"]);
    project.run("bless -p b --tier=gamma").exits(2).says("nothing was written");
    project.entries("a", "gamma|a::One|1");
    project.run("bless --tier=gamma").exits(0);
    project.against_base().exits(0);
    assert_eq!(project.root(), root);
}

#[test]
fn bless_moves_a_workspace_to_another_hash_only_as_a_whole() {
    let project = Project::blessed(&[("a", "beta|a::Soft|1; gamma|a::Hard|1")]);
    let before = project.files("");
    project.run("bless --hash=hemera-0.3").exits(1).says("only when every entry");
    assert_eq!(project.files(""), before);
    project.run("bless --hash=hemera-0.3 --tier=gamma").exits(0);
    assert!(project.read(ENCODINGS).contains("# hash: hemera-0.3"));
    project.run("check --strict").exits(0);
}
