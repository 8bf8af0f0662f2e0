//! Each rule of the corpus matrix, failing for exactly its own reason.

use std::fs;

use conformance_manifest::{HashVersion, Root};
use serde_json::{Value, json};

use crate::project::{MECHANISMS, Project, Ran};

const SOURCE: &str = concat!("#![cfg(test)]\n", include_str!("scripted_corpus.rs"));
const MATRIX: &str = "a/conformance/conformance-matrix.json";
const DETAILS: &str = "a/conformance/conformance-matrix.details.json";

const VECTORS: &str = "bad|ok|E1,k,x; good|ok|whole";
const RECORD: &str = r#"{ "code": "E1", "kind": "k", "artifact": "x", "issue": 7 }"#;

/// A corpus whose refusals issue 7 tracks.
fn tracked(vectors: &str) -> Project {
    let project = Project::with_source(SOURCE);
    project.entries("a", vectors);
    project.run("bless --tier=gamma").exits(1).says("missing-disposition");
    project.edit(MATRIX, "null", "7");
    project.land("start");
    project
}

/// Checks the matrix with one edit, and then undoes it.
fn check_edited(project: &Project, from: &str, to: &str) -> Ran {
    let before = project.read(MATRIX);
    project.edit(MATRIX, from, to);
    let ran = project.run("check");
    project.write(MATRIX, &before);
    ran
}

fn check_script(project: &Project, script: &str) -> Ran {
    project.entries("a", script);
    project.run("check")
}

fn cells(project: &Project) -> Value {
    serde_json::from_str::<Value>(&project.read(MATRIX)).unwrap()["vectors"].take()
}

#[test]
fn writing_the_table_is_not_passing_it() {
    let project = Project::with_source(SOURCE);
    project.entries("a", "bad|ok|E1,k,x'+E1,k,x+E1,k,x");
    project.run("check").fails(&["unrecorded", "unrecorded", "missing-matrix"]);
    project.run("bless").exits(1);
    project.run("bless --tier=gamma --dry-run").fails(&["missing-disposition"]);
    assert!(!project.path("a/conformance").exists());

    project.run("bless --tier=gamma").fails(&["missing-disposition"]).says(&format!("{MATRIX}:10"));
    assert_eq!(project.read(MATRIX).lines().nth(9).unwrap().trim(), RECORD.replace('7', "null"));
    let details: Value = serde_json::from_str(&project.read(DETAILS)).unwrap();
    assert_eq!(
        details["bad"]["run"],
        json!([{ "code": "E1", "kind": "k", "artifact": "x", "count": 3, "details": ["about x", "about x'"] }])
    );
    Ran::of(&mut project.command(env!("CARGO"), "test --lib"))
        .exits(101)
        .says("error[missing-disposition]");

    // As another editor would save it.
    project.edit(MATRIX, "null", "7");
    project.write(MATRIX, &format!("\u{feff}{}", project.read(MATRIX).replace('\n', "\r\n\t")));
    let passing = project.files("");
    project.run("check --strict").exits(0);
    project.run("bless --tier=gamma").exits(0);
    assert_eq!(project.files(""), passing);
}

#[test]
fn a_refusing_loader_hides_the_later_surfaces_only_if_nothing_loaded() {
    let project = tracked("part|E1,,x|E2,,y; none|FATAL,,x|ok; idle|ok|n/a");
    project.run("check").exits(0);
    let outcomes =
        ["part", "none", "idle"].map(|vector| cells(&project)[vector]["run"]["outcome"].clone());
    assert_eq!(outcomes, ["refused", "n/a:not-loaded", "n/a:no-work"]);
}

#[test]
fn a_gap_always_fails_and_cannot_be_blessed() {
    let project = tracked(VECTORS);
    let before = project.files("a/conformance");
    for (good, code, words) in [
        ("ok|panic", "gap", "gap:panicked"),
        ("ok|untyped", "gap", "gap:untyped-refusal"),
        ("ok|,,x", "gap", "gap:untyped-refusal"),
        ("ok|partial", "gap", "gap:partial-result"),
        ("ok|ok; @expect|good|run|E1", "gap", "gap:unmet-expectation"),
        ("ok|ok; @expect|typo|run|E1", "gap", "gap:unmet-expectation"),
        ("ok|E1,,", "refusal-without-artifact", "good / run"),
        ("ok|E1,,*", "refusal-without-artifact", "good / run"),
    ] {
        project.entries("a", &format!("bad|ok|E1,k,x; good|{good}"));
        project.run("bless --tier=epsilon").fails(&[code]).says(words);
    }
    assert_eq!(project.files("a/conformance"), before);
    check_script(&project, "bad|ok|E1,k,x; good|nothing|ok")
        .exits(1)
        .says("good / load\" is gap:partial-result");
    project.entries("a", "bad|ok|E1,k,x; good|ok|partial");
    check_edited(&project, "\"supported\" }\n", "\"gap:partial-result\" }\n").fails(&["gap"]);
    project.entries("a", VECTORS);
    check_edited(&project, "\"supported\" }\n", "\"gap:x\" }\n").fails(&["gap"]);
}

#[test]
fn an_expected_refusal_is_exempt_and_covers_no_other() {
    let project =
        tracked("mixed|ok|E1,k,x+E2,,y; only|ok|E2,,y; @expect|mixed|run|E2; @expect|only|run|E2");
    project.run("check").exits(0);
    assert_eq!(cells(&project)["only"]["run"], json!({ "outcome": "expected-refusal" }));
    assert_eq!(
        cells(&project)["mixed"]["run"]["refusals"],
        json!([serde_json::from_str::<Value>(RECORD).unwrap()])
    );
    check_edited(
        &project,
        "\"expected-refusal\"",
        &format!("\"expected-refusal\", \"refusals\": [{RECORD}]"),
    )
    .fails(&["records-on-unrefused-cell"]);
}

#[test]
fn the_matrix_must_have_the_shape_of_the_corpus() {
    let project = tracked(VECTORS);
    let good_run = ",\n      \"run\": { \"outcome\": \"supported\" }";
    for (from, to, codes) in [
        ("\"good\"", "\"other\"", &["missing-row", "stale-row"][..]),
        (good_run, "", &["missing-column"]),
        (good_run, &format!("{good_run}{}", good_run.replace("run", "walk")), &["stale-column"]),
        (good_run, &good_run.replace("supported", "n/a:why"), &["changed-cell"]),
        ("Count\": 2", "Count\": 3", &["too-few-vectors"]),
        ("Version\": \"1\"", "Version\": \"0\"", &["corpus-version"]),
    ] {
        check_edited(&project, from, to).fails(codes);
    }
    check_script(&project, &format!("{VECTORS}; good|ok|ok")).fails(&["duplicate-key"; 2]);
    check_script(&project, "").fails(&["too-few-vectors"]);

    project
        .run(
            &check_script(&project, &format!("{VECTORS}; @version|2"))
                .fails(&["corpus-version"])
                .offer("to accept"),
        )
        .exits(0);
    project.entries("a", "bad|ok|E1,k,x; @version|2");
    project.run("bless --tier=gamma").fails(&["too-few-vectors"]);
    assert!(cells(&project).get("good").is_none());

    project.source("a", crate::project::SCRIPTED, "");
    project.entries("a", "alpha|a::One|1");
    project.run("bless --tier=gamma").fails(&["stale-matrix"]);
}

#[test]
fn records_match_exactly_and_only_in_their_own_cell() {
    let project = tracked(VECTORS);
    let moved = ["stale-record", "unrecorded-refusal"];
    let vague = ["code-only-record", "unrecorded-refusal"];
    for (from, to, codes) in [
        (RECORD, "", &["unrecorded-refusal"][..]),
        (RECORD, &format!("{RECORD}, {}", RECORD.replace("E1", "E2")), &["stale-record"]),
        (RECORD, &format!("{RECORD}, {RECORD}"), &["duplicate-record"]),
        ("\"E1\"", "\"e1\"", &moved),
        ("\"kind\": \"k\", ", "", &moved),
        ("\"x\"", "\"x \"", &moved),
        ("\"x\"", "\"x*\"", &vague),
        ("\"artifact\": \"x\", ", "", &vague),
        (
            "\"supported\" }\n",
            &format!("\"supported\", \"refusals\": [{RECORD}] }}\n"),
            &["records-on-unrefused-cell"],
        ),
    ] {
        check_edited(&project, from, to).fails(codes);
    }
    for script in ["bad|E1,k,x|E1,k,x; good|ok|ok", "bad|ok|E1,k,x; good|ok|E1,k,x"] {
        check_script(&project, script)
            .fails(&["drift", "changed-cell", "unrecorded-refusal"])
            .says("about x");
    }
}

#[test]
fn a_refusal_has_exactly_one_disposition() {
    let project = tracked(VECTORS);
    for to in ["\"issue\": null", "\"issue\": 0", "\"issue\": -7", "\"byDesign\": \" \""] {
        check_edited(&project, "\"issue\": 7", to).fails(&["missing-disposition"]);
    }
    check_edited(&project, "7 }", "7, \"byDesign\": \"why\" }").fails(&["conflicting-disposition"]);
}

#[test]
fn by_design_must_match_the_allow_list_in_every_part() {
    let project = tracked(VECTORS);
    project.edit(MATRIX, "\"issue\": 7", "\"byDesign\": \"why\"");
    let allowing =
        |allowance: &str| check_script(&project, &format!("{VECTORS}; @allow|{allowance}"));
    let exact = "bad|run|E1,k,x|why";
    allowing(exact).exits(0);
    for (from, to) in
        [("bad", "good"), ("run", "load"), ("E1", "E2"), (",k", ","), (",x", ",*"), ("why", "Why")]
    {
        allowing(&exact.replace(from, to)).fails(&["unauthorized-by-design"]);
    }
    allowing(&format!("{exact}; @bar|other")).exits(0);
    allowing(&format!("{exact}; @bar|k")).fails(&["kind-needs-issue"]);
}

#[test]
fn an_issue_can_be_reserved_for_codes_and_a_code_for_an_issue() {
    let project = tracked(VECTORS);
    check_script(&project, &format!("{VECTORS}; @reserve|7|E1|E2; @reserve|8; @assign|E1|7"))
        .exits(0);
    for rule in ["@reserve|7|E2", "@reserve|7", "@assign|E1|8"] {
        check_script(&project, &format!("{VECTORS}; {rule}")).fails(&["reserved-issue"]);
    }
}

#[test]
fn unknown_duplicate_and_mistyped_fields_are_schema_errors() {
    let project = tracked(VECTORS);
    for (from, to, words) in [
        ("\"corpus\"", "\"note\": 1, \"corpus\"", ":3: schema error: unknown field `note`"),
        ("\"refused\"", "\"refused\", \"issue\": 7", ":9: schema error: unknown field `issue`"),
        ("\"issue\"", "\"isue\"", ":10: schema error: unknown field `isue`"),
        ("7 }", "7, \"issue\": 7 }", ":10: schema error: duplicate field `issue`"),
        ("\"run\"", "\"load\"", ":9: schema error: duplicate field `load`"),
        ("\"good\"", "\"bad\"", ":13: schema error: duplicate field `bad`"),
        ("7 }", "7.5 }", ":10: schema error"),
        ("7 }", "\"7\" }", ":10: schema error"),
        ("\"refused\"", "\"n/a:\"", ":9: schema error: an outcome is"),
        ("    \"good\"", "<<<<<<< HEAD\n\"good\"", ":13: unresolved merge conflict"),
        (
            "\"format\": 1",
            "\"format\": 2, \"more\": 1",
            ": the matrix has format 2, so a newer release made it",
        ),
    ] {
        check_edited(&project, from, to).exits(2).says(&format!("conformance-matrix.json{words}"));
    }
    project.write(MATRIX, "{");
    project.run("bless --tier=gamma").exits(2);
    assert_eq!(project.read(MATRIX), "{");
}

#[test]
fn a_disposition_carries_over_only_from_one_identical_record() {
    let project = tracked("bad|ok|E1,k,x+E1,,twice; good|ok|ok");
    let twice = r#"{ "code": "E1", "artifact": "twice", "issue": 7 }"#;
    project.edit(MATRIX, twice, &format!("{twice}, {twice}"));
    project.entries("a", "bad|E1,k,x|E1,k,x+E1,k,y+E1,,twice; good|ok|E1,k,x");
    project.run("bless --tier=gamma").fails(&["missing-disposition"; 4]);
    assert_eq!(project.read(MATRIX).matches("\"issue\": 7").count(), 1);
    assert_eq!(
        cells(&project)["bad"]["run"]["refusals"][1],
        serde_json::from_str::<Value>(RECORD).unwrap()
    );
}

#[test]
fn each_cell_is_an_entry_so_the_root_and_the_tier_bind_it() {
    let project = tracked("one|ok|E1,k,x; two|ok|E1,k,x");
    let root = project.root();
    assert!(project.read(MECHANISMS).contains("\na::corpus@v1 :: \"one / run\"  tier=gamma  h"));
    project.entries("a", "one|ok|ok; two|ok|ok");
    let before = project.files("");
    let refused = project.run("bless").exits(1);
    assert_eq!(project.files(""), before);

    project.run(&refused.offer("to accept")).says("1 change blessed");
    assert_eq!(
        ["one", "two"].map(|it| cells(&project)[it]["run"]["outcome"].clone()),
        ["supported", "refused"]
    );
    project
        .run(
            &project
                .run("check")
                .fails(&["drift", "changed-cell", "stale-record"])
                .offer("to accept every change"),
        )
        .exits(0);
    assert_ne!(project.root(), root);
    project.against_base().exits(0);
    project.strip(MECHANISMS, "# approved");
    project.against_base().fails(&["unapproved"; 2]);
}

#[test]
fn a_client_checks_a_disclosed_cell_by_its_documented_bytes() {
    let project = tracked(VECTORS);
    project.run("prove --output proof --disclose a::corpus@v1").exits(0);
    let (root, supported) =
        (project.root(), Root::of(HashVersion::V0_4, b"\x09supported\x00").digest);
    for (vector, code) in [("good", 0), ("bad", 1)] {
        let line = format!("a::corpus@v1 :: \"{vector} / run\"  tier=gamma  {supported}");
        project.run(&format!("verify proof --root {root} --expect '{line}'")).exits(code);
    }
    project.edit(MATRIX, "7 }", "null }");
    project.run("prove --output proof").fails(&["missing-disposition"]);
}

#[test]
fn the_table_is_shown_as_text_markdown_and_json() {
    let project = tracked(VECTORS);
    project.run("matrix").exits(0).says(
        "a::corpus@v1, version 1: 2 vectors, 1 refusal, 0 untracked\n\n\
         vector  load       run\n\
         ------  ---------  ---------\n\
         bad     supported  refused\n\
         good    supported  supported\n\n\
         vector  surface  code  kind  artifact  disposition\n\
         ------  -------  ----  ----  --------  -----------\n\
         bad     run      E1    k     x         #7\n",
    );
    let cell = project.run("matrix --json").json()["matrices"][0]["cells"][1].take();
    assert_eq!(
        (&cell["key"], &cell["refusals"][0]["issue"]),
        (&json!("a::corpus@v1 :: \"bad / run\""), &json!(7))
    );

    project.edit(MATRIX, "\"x\", \"issue\": 7", r#""<b>`|\n\u001b""#);
    project
        .run("matrix --markdown")
        .says("1 untracked")
        .says(r"| `k`  | `` <b>`\|\u{a}\u{1b} `` | untracked   |");
    fs::remove_file(project.path(MATRIX)).unwrap();
    project.run("matrix").exits(2).says("register a corpus");
}
