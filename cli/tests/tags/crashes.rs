//! An `attach` that dies, or whose writes fail, leaves the old proof or the new.

use std::env;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::project::{COMMAND, Ran};
use crate::publisher::{ORIGIN, Publisher, at_once};

/// A git that, once the subcommand `$AT` has run, kills its caller.
const KILLING_GIT: &str = r#"#!/bin/sh
PATH=${PATH#*:} git "$@"
status=$?
case " $* " in *" $AT "*) kill -KILL $PPID ;; esac
exit $status
"#;
const REPLACE: &str = "v1 --force --disclose shop::Order@v1 --push origin -o away/asset.proof";

/// Whether the proof in the repository, in the asset and on the remote is the new one. Each must
/// verify.
fn is_new(it: &Publisher) -> [bool; 3] {
    let root = it.snapshot_root();
    [(".", "--tag v1"), (".", "away/asset.proof"), (ORIGIN, "--tag v1")].map(|(folder, proof)| {
        it.run_in(folder, &format!("verify {proof} --root {root} --json")).exits(0).json()["disclosed"][0].is_object()
    })
}

/// A `PATH` that starts with the killing git.
fn killing_path(it: &Publisher) -> String {
    it.write("away/bin/git", KILLING_GIT);
    fs::set_permissions(it.path("away/bin/git"), Permissions::from_mode(0o755)).unwrap();
    format!("{}:{}", it.path("away/bin").display(), env::var("PATH").unwrap())
}

fn attached() -> Publisher {
    let it = Publisher::new();
    it.attach("v1 --push origin -o away/asset.proof").exits(0);
    it
}

#[test]
fn a_kill_after_any_write_leaves_whole_proofs_and_a_rerun_finishes() {
    let it = attached();
    let path = killing_path(&it);
    let steps = [
        ("--no-filters", [false; 3]),
        ("-t commit", [false; 3]),
        ("update-ref", [true, false, false]),
    ];
    for (step, expected) in steps {
        let killed = Ran::of(it.attaching("", REPLACE).env("PATH", &path).env("AT", step));
        assert_eq!((killed.code, is_new(&it)), (None, expected), "{step}: {}", killed.text);
    }
    it.attach(REPLACE).exits(0);
    assert_eq!(is_new(&it), [true; 3]);
    it.git("fsck --strict");
}

#[test]
fn a_kill_between_the_manifest_and_the_proof_is_finished_by_a_rerun() {
    let it = Publisher::new();
    let killed = Ran::of(
        it.attaching("", "v1 --push origin").env("PATH", killing_path(&it)).env("AT", "update-ref"),
    );
    assert_eq!((killed.code, it.proofs(".")), (None, String::new()));
    it.run("verify --tag v1").exits(2);
    it.attach("v1 --push origin").exits(0);
    it.run_in(&it.cloned("client", ""), "verify --tag v1 --fetch origin --absent shop::Cart@v1")
        .exits(0);
}

#[test]
fn with_no_room_to_write_the_old_proof_stays() {
    let it = attached();
    let limited = format!(
        "-c 'trap \"\" XFSZ; ulimit -f 8; exec \"$0\" attach --snapshots snaps {REPLACE}' '{COMMAND}'"
    );
    Ran::of(&mut it.command("sh", &limited)).exits(2).says("cannot store the proof");
    assert_eq!(is_new(&it), [false; 3]);
}

#[test]
fn two_at_once_in_one_repository_agree() {
    let it = attached();
    for ran in at_once([it.attaching("", REPLACE), it.attaching("", REPLACE)]) {
        ran.exits(0);
    }
    assert_eq!(is_new(&it), [true; 3]);
}
