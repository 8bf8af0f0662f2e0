//! `bench`, run where there is no workspace.

#[allow(dead_code)]
#[path = "gate/project.rs"]
mod project;

use std::fs;

use conformance_manifest::{HashVersion, Layout, Manifest, Scheme, sample};
use project::Project;
use serde_json::{Value, json};

fn empty_folder() -> Project {
    let project = Project::new(&[]);
    fs::remove_file(project.path("Cargo.toml")).unwrap();
    project
}

fn column(report: &Value, field: &str) -> Value {
    report["results"].as_array().unwrap().iter().map(|result| result[field].clone()).collect()
}

#[test]
fn it_proves_the_manifest_that_the_seed_and_the_scheme_give() {
    let options = "--entries 20 --circuit manifest,stability --hash hemera-0.3 --layout soft3 --seed 7 --threads 1";
    let report = empty_folder().run(&format!("bench {options} --runs 1 --json")).exits(0).json();
    let scheme = Scheme { hash: HashVersion::V0_3, layout: Layout::Soft3 };
    let manifest = Manifest::new(scheme, sample::realistic(20, 7)).unwrap();
    assert_eq!(column(&report, "digest"), json!([manifest.root().digest, manifest.root().digest]));
    assert_eq!(column(&report, "circuit"), json!(["manifest", "stability"]));
    assert_eq!(column(&report, "proof"), json!(["small", "small"]));
    assert_eq!(column(&report, "threads"), json!([1, 1]));

    let [single, stability] = [0, 1].map(|index| &report["results"][index]);
    assert_eq!(single["hashed_bytes"], manifest.encoded_len());
    assert!(stability["permutations"].as_u64() > single["permutations"].as_u64());
    for field in
        ["prove_seconds", "verify_seconds", "first_verify_seconds", "hash_seconds", "proof_bytes"]
    {
        assert!(single[field].as_f64().unwrap() > 0.0, "{field}");
    }
    let phases: f64 =
        single["phases"].as_array().unwrap().iter().map(|it| it["seconds"].as_f64().unwrap()).sum();
    assert!((phases - single["prove_seconds"].as_f64().unwrap()).abs() < 1e-9);
}

#[test]
#[cfg(feature = "peers")]
fn all_engines_prove_one_message_side_by_side() {
    let project = empty_folder();
    let mut bench = project.command(
        project::COMMAND,
        "bench --all-engines --permutations 3 --runs 1 --plot bars.svg --json",
    );
    // No peer is narrower than this, however the tests were compiled.
    let report = project::Ran::of(bench.env("CONFORMANCE_VECTORS", "scalar")).exits(0).json();
    assert_eq!(column(&report, "engine"), json!(["whir", "whir", "winterfell", "fri", "fri3"]));
    assert_eq!(column(&report, "proof"), json!(["small", "fast", null, null, null]));
    assert!(
        report["results"][0]["proof_bytes"].as_u64() < report["results"][1]["proof_bytes"].as_u64()
    );
    assert_eq!(column(&report, "permutations"), json!(vec![3; 5]));
    assert_eq!(column(&report, "digest"), json!(vec![&report["results"][0]["digest"]; 5]));
    assert!(
        column(&report, "security_bits")
            .as_array()
            .unwrap()
            .iter()
            .all(|bits| bits.as_u64().unwrap() >= 127)
    );
    assert_eq!(
        project.read("bars.svg").matches("winterfell").count(),
        if cfg!(unix) { 5 } else { 4 }
    );
}

#[test]
#[cfg(all(feature = "peers", target_arch = "x86_64", not(target_feature = "avx2")))]
fn a_peer_runs_only_if_our_prover_has_no_wider_vectors() {
    let ran = empty_folder().run("bench --engine whir,fri --permutations 3 --runs 1");
    match conformance_prover::vector_path() {
        "scalar" => ran.exits(0),
        ours => {
            ran.exits(2).says("fri was compiled for scalar").says(ours).says("target-cpu=native")
        }
    };
}

#[test]
#[cfg(not(feature = "peers"))]
fn a_build_without_peers_says_how_to_get_them() {
    empty_folder()
        .run("bench --all-engines --permutations 3")
        .exits(2)
        .says("has no winterfell")
        .says("default features");
}

#[test]
fn several_sizes_share_a_table_and_a_line() {
    let project = empty_folder();
    let ran = project
        .run("bench --circuit sponge --entries 1 2,2 --runs 2 --plot lines.svg")
        .exits(0)
        .says("spread");
    let entries = ran.stdout.lines().find(|line| line.starts_with("entries ")).unwrap();
    assert_eq!(entries.split_whitespace().collect::<Vec<_>>(), ["entries", "1", "2"]);
    let plot = project.read("lines.svg");
    assert!(plot.contains("<polyline") && !plot.contains("NaN"), "{plot}");
}

#[test]
fn what_cannot_be_measured_is_refused_with_its_cause() {
    let project = empty_folder();
    for (options, cause) in [
        ("--entries 0", "--entries 0 is out of range"),
        ("--entries 100,99999999999", "--entries 99999999999 is out of range"),
        ("--permutations 262145", "1 to 262144 permutations"),
        ("--circuit manifest --engine fri", "fri proves only the sponge"),
        ("--circuit stability --permutations 4", "sized in entries"),
        ("--proof tiny", "expected small or fast"),
        ("--runs 0", "--runs"),
        ("--threads 0", "--threads"),
        ("--plot Cargo.lock", "must end in .svg"),
        ("--plot missing/plot.svg", "its folder does not exist"),
    ] {
        project.run(&format!("bench {options}")).exits(2).says(cause);
    }
}
