//! `attach` behind the gate, and the release script that users copy.

use std::env;
use std::fs;
use std::path::Path;

use crate::project::{CHECKOUT, COMMAND, MECHANISMS, Project, Ran};
use crate::publisher::{ORIGIN, Publisher, line};

fn publisher() -> Publisher {
    let it = Publisher::of(Project::blessed(&[("a", "delta|a::One|1")]));
    tag(&it, "v1");
    it
}

fn tag(it: &Publisher, name: &str) {
    it.commit(name);
    it.sign(name, &it.run("manifest --trailer").exits(0).stdout);
}

#[test]
fn the_checkout_must_be_the_tag_and_pass_the_gate() {
    let it = publisher();
    for flag in ["assume-unchanged", "skip-worktree"] {
        it.git(&format!("update-index --{flag} a/entries.txt"));
        it.run("attach v1").exits(2).says("overlook edits to a/entries.txt");
        it.git(&format!("update-index --no-{flag} a/entries.txt"));
    }
    it.write("a/src/extra.rs", "");
    it.run("attach v1").exits(2).says("dirty").says("?? a/src/extra.rs");
    it.commit("more");
    it.run("attach v1").exits(2).says(&it.id(".", "HEAD")).says(&it.id(".", "v1^{}"));

    it.entries("a", "delta|a::One|2");
    tag(&it, "drifted");
    it.run("attach drifted").fails(&["drift"]);

    it.run("bless --tier=delta").exits(0);
    it.run("attach drifted").exits(2).says("dirty");

    tag(&it, "v2");
    it.run("attach v2 --since v1").exits(1).says("[conformance:delta]");
    assert_eq!(it.proofs("."), "");
    for _ in 0..2 {
        it.run("attach v2 -o asset.bin").exits(0).says("passed");
    }

    it.write(".git/info/exclude", "/away\nasset.bin\nmechanism.snap\n");
    it.write(MECHANISMS, &line("a::Ignored :: \"by git\"", 1));
    it.run("attach v2").exits(2).says("not those of v2");
}

#[test]
fn the_script_proves_a_release_from_a_ci_checkout_and_a_client_verifies_it() {
    let it = publisher();
    let path =
        format!("{}:{}", Path::new(COMMAND).parent().unwrap().display(), env::var("PATH").unwrap());
    let script = |tag: &str| {
        let ci = it.cloned(tag, &format!("--depth=1 --no-tags --branch {tag}"));
        it.git(&format!("-C {ci} tag --force {tag} HEAD"));
        fs::copy(it.path("Cargo.lock"), it.path(&format!("{ci}/Cargo.lock"))).unwrap();
        let mut script = it.command(
            "bash",
            &format!("'{CHECKOUT}/examples/release/attach-proof.sh' {tag} --json"),
        );
        Ran::of(script.current_dir(it.path(&ci)).env("PATH", &path)).exits(0).json()
    };
    let first = script("v1");
    assert_eq!(first["stability"], "unclaimed");

    it.entries("a", "delta|a::One|1; gamma|a::Two|1");
    it.run("bless --tier=gamma").exits(0);
    tag(&it, "v2");
    assert_eq!(script("v2")["since"]["root"], first["root"]);
    assert_eq!(it.proofs(ORIGIN).lines().count(), 2);

    let client = it.cloned("client", "--depth=1");
    it.run_in(&client, &format!("verify --tag v2 --fetch origin --since-root {}", first["root"]))
        .exits(0);
}
