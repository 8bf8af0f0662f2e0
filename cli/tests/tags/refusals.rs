//! Hosts that refuse a push, drop refs, or take pushes at another address.

use crate::project::Ran;
use crate::publisher::{ORIGIN, Publisher, at_once};

const ONLY_SIGNED: &str = r#"#!/bin/sh
while read -r old new ref; do git cat-file commit "$new" | grep -q ^gpgsig || exit 1; done
"#;

fn hook(it: &Publisher, name: &str, script: &str) {
    it.write(&format!("{ORIGIN}/hooks/{name}"), script);
    Ran::of(&mut it.command("chmod", &format!("+x {ORIGIN}/hooks/{name}"))).exits(0);
}

#[test]
fn a_remote_that_wants_signed_commits_gets_them() {
    let it = Publisher::new();
    hook(&it, "pre-receive", ONLY_SIGNED);
    it.attach("v1 --push origin").exits(2).says("git config commit.gpgSign true");
    it.git("config commit.gpgSign true");
    let jobs = ["one", "two"].map(|name| {
        let clone =
            it.cloned(name, "-c commit.gpgSign=true -c gpg.format=ssh -c user.signingKey=../key");
        let mut job = it.attaching(&clone, "v1 --push origin");
        job.env("GIT_COMMITTER_NAME", name);
        job
    });
    for ran in at_once(jobs) {
        ran.exits(0);
    }
    it.attach("v1 --push origin").exits(0).says("origin: unchanged").omits("replaced");
    assert_eq!(it.proofs("."), it.proofs(ORIGIN));

    it.git(&format!("-C {ORIGIN} update-ref -d refs/conformance/v1"));
    it.git("update-ref -d refs/conformance/v1");
    it.git("config user.signingKey away/lost");
    it.attach("v1").exits(0).says("left unsigned");
    it.git("config user.signingKey away/key");
    it.attach("v1 --push origin").exits(0).says("origin: created");
    it.git("verify-commit refs/conformance/v1");
}

#[test]
fn where_the_refs_cannot_go_the_assets_answer() {
    let it = Publisher::new();
    hook(&it, "update", "#!/bin/sh\nexit 1\n");
    let attach = "v1 --push origin -o away/a.proof --export away/a.manifest";
    it.attach(attach).exits(2).says("release assets").says("--export");
    it.attach("v1 -o away/a.proof --export ./away/a.proof").exits(2).says("the same file");

    let client = it.cloned("client", "--depth=1");
    let verify = |args: &str| it.run_in(&client, &format!("verify --tag v1 {args}"));
    verify("--fetch origin").exits(2).says("mirror").says("verify --tag v1 FILE");
    verify("../a.proof").exits(0);
    verify("../a.manifest --absent shop::Cart@v1").exits(0);
    verify("../a.manifest --absent shop::Order@v1").exits(1);
    verify("../a.manifest --since v1 --since-export ../a.manifest").exits(0);
    it.run("prove --snapshots snaps --proof fast --label 'v0 0' -o away/other.proof").exits(0);
    verify("../other.proof").exits(1).says("is labelled `v0 0`");

    // A host that takes one ref of a push leaves the other to a rerun.
    hook(&it, "update", "#!/bin/sh\ntest $1 = refs/conformance/v1\n");
    it.attach(attach).exits(2);
    verify("--fetch origin --absent shop::Cart@v1").exits(2).says("has no manifest");
    hook(&it, "update", "#!/bin/sh\n");
    it.attach(attach).exits(0);
    verify("--fetch origin --absent shop::Cart@v1").exits(0);
}

#[test]
fn a_push_is_judged_by_where_it_goes() {
    let it = Publisher::new();
    it.attach("v1 --push origin").exits(0);
    let url = |name: &str| it.path(&it.cloned(name, "--bare")).display().to_string();
    let [one, two, three] = ["one", "two", "three"].map(url);
    for url in [&one, &two] {
        it.git(&format!("config --add remote.origin.pushurl '{url}'"));
    }
    it.attach("v1 --push origin").exits(0).says("origin: created");
    it.attach("v1 --push origin").exits(0).omits("created");

    it.git(&format!("config 'url.{three}.pushInsteadOf' '{one}'"));
    it.attach(&format!("v1 --push '{one}'")).exits(0).says("created");
    for folder in ["away/one", "away/two", "away/three"] {
        assert_eq!(it.proofs(folder), it.proofs(ORIGIN));
    }
}
