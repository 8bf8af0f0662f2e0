//! Where `verify --tag` takes its root from.

use crate::project::Ran;
use crate::publisher::{Publisher, line};

#[test]
fn a_lightweight_copy_needs_a_root_or_the_real_tag() {
    let it = Publisher::new();
    it.attach("v1 --push origin").exits(0);
    let ci = it.cloned("ci", "--depth=1");
    it.git(&format!("-C {ci} tag --force v1 HEAD"));
    it.run_in(&ci, &format!("verify --tag v1 --fetch origin --root {}", it.snapshot_root())).exits(0);
    it.attach_in(&ci, "v1 --push origin").exits(0).says("origin: unchanged");

    let error = it.run_in(&ci, "verify --tag v1").exits(2).says("lightweight");
    it.git(&format!("-C {ci} {}", error.text.split_once("run: git ").unwrap().1));
    it.run_in(&ci, "verify --tag v1").exits(0);
}

#[test]
fn only_a_trusted_signature_over_this_name_and_line_gives_a_root() {
    let it = Publisher::new();
    let trailer = format!("Conformance-Root: {}", it.snapshot_root());
    it.attach("v1").exits(0);
    it.run("verify --tag v1").exits(0);
    it.run(&format!("verify --tag v1 --root h{}", "00".repeat(32))).exits(1);
    let no_root = |why: &str| it.run("verify --tag v1").exits(2).says("--root").says(why);

    it.git(&format!("tag --force --annotate --message '{trailer}' v1"));
    no_root("does not verify a signature");

    it.sign("v1-rc", &trailer);
    it.git("update-ref refs/tags/v1 refs/tags/v1-rc");
    no_root("signed as v1-rc");

    it.sign("v1", "Release");
    no_root("has no `Conformance-Root:` line");
    it.write("away/object", &format!("{}{trailer}\n", it.git("cat-file tag v1").stdout));
    it.git(&format!("update-ref refs/tags/v1 {}", it.git("hash-object -w -t tag away/object").stdout));
    no_root("the tag v1");

    it.sign("v1", &format!("Conformance-Root: h{}", "00".repeat(32)));
    it.run("verify --tag v1").exits(1);

    it.sign("v1", &trailer);
    it.run("verify --tag v1").exits(0);
    Ran::of(&mut it.command("ssh-keygen", "-q -t ed25519 -N '' -f away/stranger")).exits(0);
    it.write("away/signers", &format!("stranger@example.org {}", it.read("away/stranger.pub")));
    no_root("does not verify a signature");
}

#[test]
fn the_hash_comes_from_the_signed_line_or_the_caller() {
    let it = Publisher::new();
    let root = it.release("v2", &format!("# hash: hemera-0.3\n{}", line("shop::Order@v1", 1)));
    it.git("cat-file tag v2").says(&format!("Conformance-Root: {root} hemera-0.3\n"));
    it.attach("v2").exits(0);
    it.run("verify --tag v2").exits(0);
    it.run("verify --tag v2 --hash hemera-0.4").exits(2);

    it.sign("v2", &format!("Conformance-Root: {root}"));
    it.run("verify --tag v2").exits(2).says("--hash hemera-0.3");
    it.run("verify --tag v2 --hash hemera-0.3").exits(0);
}
