//! Proving and verifying from exported manifests, and what a client is told.

use std::fs;

use conformance_manifest::{Manifest, Scheme, sample};
use serde_json::json;

use crate::project::Project;
use crate::{PREVIOUS_ROOT, ROOT, example, proved};

/// The example with `new.manifest` and `old.manifest`.
fn exported() -> Project {
    let project = example();
    for name in ["new", "old"] {
        project.run(&format!("manifest --snapshots {name} --export {name}.manifest")).exits(0);
    }
    project
}

#[test]
fn two_manifests_establish_what_broke() {
    let project = exported();
    let forward =
        format!("verify --root {ROOT} --since-root {PREVIOUS_ROOT} --since-export old.manifest");
    project
        .run(&format!("{forward} new.manifest --absent pay::Coin@v1"))
        .exits(0)
        .says("the two manifests");
    let report = project.run(&format!("{forward} new.manifest --json")).json();
    assert_eq!((&report["source"], &report["stability"]), (&json!("manifest"), &json!("kept")));
    project.run(&format!("{forward} old.manifest")).exits(1).says("refused");
    project.run(&format!("{forward} new.manifest new.manifest")).exits(2).says("one more file");

    let back = format!("verify --root {PREVIOUS_ROOT} --since-root {ROOT}");
    project
        .run(&format!("{back} --since-export new.manifest old.manifest"))
        .exits(1)
        .says("the release broke");
    project
        .run(&format!("{back} --since-export old.manifest old.manifest"))
        .exits(1)
        .says("the earlier manifest");
    for misplaced in ["old.manifest", "new.manifest old.manifest"] {
        project.run(&format!("{back} {misplaced}")).exits(2).says("--since-export");
    }
}

#[test]
fn anyone_proves_from_exports_and_a_client_follows_the_proofs() {
    let project = exported();
    let prove = |new: &str, old: &str, name: &str| {
        let args = format!(
            "conformance prove --proof fast --from-export {new} --since-export {old} -o {name}"
        );
        let mut command = project.command(env!("CARGO_BIN_EXE_cargo-conformance"), &args);
        crate::project::Ran::of(
            command.args(["--disclose", "pay::*"]).env("PATH", "").env_remove("CARGO"),
        )
        .exits(0)
    };
    let made = prove("new.manifest", "old.manifest", "forward");
    let report = project
        .run(&format!("{} --absent pay::Coin@v1 --json", made.verify_args()))
        .exits(0)
        .json();
    assert_eq!((&report["source"], &report["root"]), (&json!("proof"), &json!(ROOT)));
    prove("old.manifest", "new.manifest", "back").says("BROKEN");
    prove("new.manifest", "new.manifest", "again");

    let since = format!("verify --root {ROOT} --since-root {PREVIOUS_ROOT}");
    project.run(&format!("{since} forward again")).exits(0).says("nothing broken");
    project
        .run(&format!("{since} forward back forward"))
        .exits(1)
        .says("not shown to be kept")
        .omits("BROKEN");
    project.run(&format!("{since} again forward")).exits(2).says("oldest first");
    project
        .run(&format!("{since} again"))
        .exits(2)
        .says(&format!("starts from the earlier root {ROOT}"));
    project
        .run(&format!("{since} --since-export old.manifest forward"))
        .exits(2)
        .says("is a proof");
    project.run(&format!("verify --root {ROOT} forward again")).exits(2).says("--since-root");

    let unchecked = format!("verify --root {PREVIOUS_ROOT} back");
    let count =
        project.run(&format!("{unchecked} --json")).json()["unchecked_breaks"].as_u64().unwrap();
    let expected =
        format!("ok: only the root was checked; the file lists {count} breaks since {ROOT}");
    assert_eq!(project.run(&unchecked).exits(0).stdout.lines().last(), Some(&*expected));

    project
        .run("prove --from-export forward -o proof")
        .exits(2)
        .says("forward: the file is a proof");
    project
        .run("prove --from-export new.manifest --layout soft3 -o proof")
        .exits(2)
        .says("canonical layout");
}

#[test]
fn a_mistyped_key_is_never_absent() {
    let project = exported();
    let verify = format!("verify --root {ROOT} new.manifest");
    let line = project.line("pay::charge@v1 :: \"declined\"");
    for key in [&line, "pay::charge@v1 :: declined", "pay::charge@v1 :: “declined”", "pay::*@v1"]
    {
        for command in [&format!("{verify} --absent"), "show --snapshots new"] {
            project.run(&format!("{command} '{key}'")).exits(2).says("PREFIX*");
        }
    }
    project.run(&format!("{verify} --absent 'exact:\"pay::*@v1\"'")).exits(0);
    project
        .run(&format!("{verify} --expect '{}'", line.replace('"', "")))
        .exits(1)
        .says("quotes are missing");
}

#[test]
fn every_one_of_many_absent_keys_is_answered() {
    let (project, manifest) =
        (example(), Manifest::new(Scheme::default(), sample::realistic(16_000, 1)).unwrap());
    fs::write(project.path("many"), manifest.encode()).unwrap();
    let args = format!("conformance verify --json --root {} many", manifest.root());
    let mut command = project.command(env!("CARGO_BIN_EXE_cargo-conformance"), &args);
    command.args(manifest.entries().iter().map(|entry| format!("--absent={}", entry.key)));
    let report = crate::project::Ran::of(&mut command).exits(1).json();
    let requirements = report["requirements"].as_array().unwrap();
    assert_eq!(
        requirements.iter().filter(|requirement| requirement["met"] == false).count(),
        16_000
    );
}

#[test]
fn a_damaged_download_is_explained_in_plain_words() {
    let project = proved();
    let proof = project.bytes("plain.proof");
    let lines = || proof.split(|&byte| byte == b'\n');
    let to_crlf = Vec::from_iter(lines()).join(&b"\r\n"[..]);
    let to_lf =
        Vec::from_iter(lines().map(|line| line.strip_suffix(b"\r").unwrap_or(line))).join(&b'\n');
    let mut flipped = proof.clone();
    flipped[proof.len() / 2] ^= 1;
    for (file, words) in [
        (to_crlf, "line endings were converted"),
        (to_lf, "line endings were converted"),
        (flipped, "damaged"),
        (b"<!DOCTYPE html>\n<title>404 Not Found</title>\n".into(), "web page"),
    ] {
        fs::write(project.path("download"), file).unwrap();
        for since in ["", &format!("--since-root {PREVIOUS_ROOT}")] {
            project
                .run(&format!("verify --root {ROOT} {since} download"))
                .exits(1)
                .says(words)
                .says("again")
                .omits("{");
        }
    }
}
