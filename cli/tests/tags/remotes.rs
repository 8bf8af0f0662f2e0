//! Pushing and fetching proofs.

use crate::project::Ran;
use crate::publisher::{ORIGIN, Publisher, at_once, line};

#[test]
fn jobs_at_once_lose_no_proof() {
    let it = Publisher::new();
    it.release("v2", &line("shop::Order@v1", 2));
    let jobs = [("one", "v1"), ("two", "v2"), ("twin", "v2")];
    for ran in at_once(
        jobs.map(|(name, tag)| it.attaching(&it.cloned(name, ""), &format!("{tag} --push origin"))),
    ) {
        ran.exits(0);
    }
    for tag in ["v1", "v2"] {
        it.run(&format!("verify --tag {tag} --fetch origin")).exits(0);
    }
}

#[test]
fn of_two_different_proofs_at_once_exactly_one_wins() {
    let it = Publisher::new();
    let options = ["v1 --push origin", "v1 --push origin --disclose shop::Order@v1"];
    let clones = [it.cloned("one", ""), it.cloned("two", "")];
    let ran = at_once([0, 1].map(|job| it.attaching(&clones[job], options[job])));
    let winner = ran.iter().position(|ran| ran.code == Some(0)).unwrap();
    assert_eq!(ran[1 - winner].code, Some(2));
    assert_eq!(it.proofs(ORIGIN), it.proofs(&clones[winner]));
}

#[test]
fn fetching_adds_the_missing_refs_and_nothing_else() {
    let it = Publisher::new();
    it.release("v2", &line("shop::Order@v1", 2));
    it.release("v3", &line("shop::Order@v1", 3));
    it.attach("v2 --push origin").exits(0);

    let full = it.cloned("full", "-c fetch.prune=true -c fetch.pruneTags=true");
    it.git(&format!("-C {full} tag mine"));
    let state =
        || (it.read(&format!("{full}/.git/config")), it.git(&format!("-C {full} tag")).stdout);
    let before = state();
    it.run_in(&full, "verify --tag v2").exits(2).says("--fetch origin");
    it.run_in(&full, "verify --tag v2 --fetch origin").exits(0);
    it.run_in(&full, "verify --tag v2").exits(0);
    it.git(&format!("-C {full} rev-parse --is-shallow-repository")).says("false");
    assert_eq!(state(), before);

    let shallow = it.cloned("shallow", "--depth=1");
    it.run_in(&shallow, "verify --tag v2 --fetch origin").exits(0).says("publisher@example.org");
    assert_eq!(it.git(&format!("-C {shallow} rev-list --count v2")).stdout, "1\n");
    it.run_in(&shallow, "verify --tag v3 --fetch origin")
        .exits(2)
        .says("origin has no proof for v3");
    it.run_in(&shallow, "verify --tag v4 --fetch origin")
        .exits(2)
        .says("neither this clone nor origin");
}

#[test]
fn pushing_sends_only_the_proof() {
    let it = Publisher::new();
    it.git("config push.followTags true");
    it.git("tag --annotate --message private v2");
    it.attach("v2 --push origin").exits(0).says("git push origin refs/tags/v2");
    it.git(&format!("-C {ORIGIN} for-each-ref")).says("refs/conformance/v2").omits("refs/tags/v2");
}

#[test]
fn a_mirror_can_push_and_its_hook_sees_an_ordinary_git() {
    let it = Publisher::new();
    let mirror = it.cloned("mirror", "--mirror");
    let hook = format!("{mirror}/hooks/pre-push");
    it.write(&hook, "#!/bin/sh\ngit log --format=%s main -- '*.snap' > seen\n");
    Ran::of(&mut it.command("chmod", &format!("+x {hook}"))).exits(0);
    it.attach_in(&mirror, "v1 --push origin").exits(0);
    assert_eq!(it.proofs(ORIGIN), it.proofs(&mirror));
    assert_eq!(it.read(&format!("{mirror}/seen")), "v1\n");
}

#[test]
fn whatever_else_the_ref_holds_is_not_accepted() {
    let it = Publisher::new();
    it.attach("v1").exits(0);
    it.sign("twin", &format!("Conformance-Root: {}", it.snapshot_root()));
    it.git("update-ref refs/conformance/twin refs/conformance/v1");
    it.run("verify --tag twin").exits(1).says("is labelled `v1 ");

    it.git("update-ref refs/conformance/v1 HEAD");
    it.run("verify --tag v1").exits(2).says("cannot read refs/conformance/v1");
    it.run("manifest --snapshots snaps --export conformance.proof").exits(0);
    it.git("add conformance.proof");
    it.commit("an export has no label");
    it.git("update-ref refs/conformance/v1 HEAD");
    it.run("verify --tag v1").exits(1);
}
