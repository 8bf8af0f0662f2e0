//! What `attach` stores, and when it will not.

use std::fs;

use crate::publisher::{ORIGIN, Publisher, line};

#[test]
fn the_proof_is_a_parentless_commit_and_a_rerun_changes_nothing() {
    let it = Publisher::new();
    let first = it.attach("v1 --push origin -o away/asset.proof --json").exits(0).json();
    assert_eq!([&first["stored"], &first["pushed"]], ["created", "created"]);
    assert_eq!(first["label"], format!("v1 {}", it.id(".", "HEAD")));
    it.git("cat-file commit refs/conformance/v1")
        .omits("parent")
        .says("<conformance@invalid> 946684800 +0000");
    assert_eq!(
        it.id(".", "refs/conformance/v1:conformance.proof") + "\n",
        it.git("hash-object away/asset.proof").stdout
    );
    let root = it.snapshot_root();
    let manifest = format!("refs/conformance-manifests/{root}");
    it.git(&format!("-C {ORIGIN} cat-file commit {manifest}"))
        .omits("parent")
        .says(&format!("\n\nManifest {root}\n"));
    it.run("manifest --snapshots snaps --export away/exported").exits(0);
    let blob = it.id(ORIGIN, &format!("{manifest}:conformance.manifest")) + "\n";
    assert_eq!(blob, it.git("hash-object away/exported").stdout);
    it.git(&format!("-C {ORIGIN} fsck --strict"));

    let before = it.proofs(".");
    let again = it.attach("refs/tags/v1 --push origin -o away/again.proof --json").exits(0).json();
    assert_eq!([&again["stored"], &again["pushed"]], ["unchanged", "unchanged"]);
    assert_eq!([it.proofs("."), it.proofs(ORIGIN)], [before.clone(), before]);
    assert_eq!(
        fs::read(it.path("away/again.proof")).unwrap(),
        fs::read(it.path("away/asset.proof")).unwrap()
    );
    it.run(first["verify_command"].as_str().unwrap().strip_prefix("cargo conformance ").unwrap())
        .exits(0);
}

#[test]
fn settings_and_the_work_tree_do_not_reach_the_proof() {
    let it = Publisher::new();
    let settings = "-c core.autocrlf=true -c i18n.commitEncoding=latin1 -c user.name=other";
    let (windows, bare) = (it.cloned("windows", settings), it.cloned("bare", "--bare"));
    assert!(it.read(&format!("{windows}/snaps/encoding.snap")).contains("\r\n"));
    it.write("snaps/encoding.snap", &line("shop::Other@v1", 9));
    it.git("branch v1");
    for folder in [".", &windows, &bare] {
        it.attach_in(folder, "v1").exits(0);
        assert_eq!(it.proofs(folder), it.proofs("."));
    }
}

#[test]
fn another_proof_is_replaced_only_by_force() {
    let it = Publisher::new();
    it.attach("v1 --push origin").exits(0);
    let (before, other) = (it.proofs(ORIGIN), it.cloned("other", ""));
    it.attach("v1 --disclose 'shop::*'")
        .exits(2)
        .says("here already holds another proof")
        .says("--force");
    it.attach_in(&other, "v1 --disclose 'shop::*' --push origin")
        .exits(2)
        .says("on origin already holds");
    assert_eq!([it.proofs("."), it.proofs(ORIGIN), it.proofs(&other)], [&before, &before, ""]);

    it.attach_in(&other, "v1 --disclose 'shop::*' --push origin --force")
        .exits(0)
        .says("origin: replaced");
    it.run("verify --tag v1 --fetch origin --absent shop::Cart@v1")
        .exits(0)
        .says("here holds another");
    assert_eq!(it.proofs("."), before);
}

#[test]
fn a_moved_tag_is_refused_naming_both_commits() {
    let it = Publisher::new();
    it.attach("v1 --push origin").exits(0);
    let (old, stale) = (it.id(".", "HEAD"), it.cloned("stale", ""));
    let root = it.release("v1", &line("shop::Order@v1", 1));
    let (new, fresh) = (it.id(".", "HEAD"), it.cloned("fresh", ""));

    it.attach("v1").exits(2).says(&old).says(&new);
    it.attach_in(&fresh, "v1 --push origin").exits(2).says(&old).says(&new);
    it.attach_in(&stale, "v1 --push origin --force").exits(2).says(&old).says(&new);
    it.run("verify --tag v1").exits(1).says(&old).says(&new);
    it.run_in(&fresh, &format!("verify --tag v1 --fetch origin --root {root}"))
        .exits(1)
        .says(&old)
        .says(&new);
    it.run_in(&stale, "verify --tag v1 --fetch origin").exits(2).says(&old).says(&new);
}

#[test]
fn stability_is_proved_from_the_earlier_tag() {
    let it = Publisher::new();
    let old = it.snapshot_root();
    it.release("release/v2", &(line("shop::Order@v1", 2) + &line("shop::Cart@v1", 3)));
    it.attach("release/v2 --since v1").exits(0).says(&format!("--since-root {old}"));
    it.run("verify --tag release/v2").exits(0);
    let verdict =
        it.run(&format!("verify --tag release/v2 --since-root {old} --json")).exits(1).json();
    assert_eq!(verdict["broken"][0]["name"], "shop::Order@v1");
}

#[test]
fn a_root_that_the_tag_contradicts_is_not_attached() {
    let it = Publisher::new();
    it.attach("v1 --layout soft3").exits(2).says(&it.snapshot_root()).says("--layout");
    it.release("v2", &line("shop::Order@v1", 2));
    it.attach("v2 --since v1 --since-hash hemera-0.3").exits(2).says("the tag v1 says");
    assert_eq!(it.proofs("."), "");
}

#[test]
fn only_a_tag_will_do_and_no_name_acts_as_an_option() {
    let it = Publisher::new();
    it.git("branch refs/tags/v9");
    for name in ["main", "HEAD", "v9"] {
        it.attach(name).exits(2).says("has no tag").says("git fetch");
    }
    for name in ["v1^", "'v*'", "'v1 x'", "../heads/main", "''", "-- --all"] {
        it.attach(name).exits(2).says("not the name of a tag");
    }
    it.attach("v1 '--push=--upload-pack=touch away/ran'").exits(2);
    it.run("verify --tag v1 '--fetch=--upload-pack=touch away/ran'").exits(2);
    assert!(!it.path("away/ran").exists());
    it.run("attach v1 --snapshots elsewhere").exits(2).says("found no encoding.snap");
    assert_eq!(it.proofs("."), "");
}

#[test]
fn a_proof_in_either_format_is_kept_unless_the_other_is_asked_for() {
    let it = Publisher::new();
    let version = || fs::read(it.path("away/asset.proof")).unwrap()[8];
    it.attach("v1 --proof fast --push origin").exits(0);
    let before = it.proofs(ORIGIN);
    it.attach("v1 --push origin -o away/asset.proof").exits(0).says("origin: unchanged");
    assert_eq!((version(), it.proofs(ORIGIN)), (1, before));

    it.attach("v1 --proof small").exits(2).says("already holds another proof").says("--force");
    it.attach("v1 --proof small --force -o away/asset.proof").exits(0).says("replaced");
    assert_eq!(version(), 2);
    it.run("verify --tag v1").exits(0);
}
