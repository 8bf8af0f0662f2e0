//! Where `verify --tag` takes its root from.

use crate::project::Ran;
use crate::publisher::{Publisher, line};

#[test]
fn a_lightweight_copy_needs_a_root_or_the_real_tag() {
    let it = Publisher::new();
    it.attach("v1 --push origin").exits(0);
    let ci = it.cloned("ci", "--depth=1");
    it.git(&format!("-C {ci} tag --force v1 HEAD"));
    it.run_in(&ci, &format!("verify --tag v1 --fetch origin --root {}", it.snapshot_root()))
        .exits(0);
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
    it.git(&format!(
        "update-ref refs/tags/v1 {}",
        it.git("hash-object -w -t tag away/object").stdout
    ));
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
fn the_hash_comes_from_the_signed_line_and_none_means_0_4() {
    let it = Publisher::new();
    let root = it.release("v2", &format!("# hash: hemera-0.3\n{}", line("shop::Order@v1", 1)));
    it.git("cat-file tag v2").says(&format!("Conformance-Root: {root} hemera-0.3\n"));
    it.attach("v2").exits(0);
    it.run("verify --tag v2").exits(0);
    it.run("verify --tag v2 --hash hemera-0.4").exits(2);

    it.sign("v2", &format!("Conformance-Root: {root}"));
    it.run("verify --tag v2").exits(2);
    it.run("verify --tag v2 --hash hemera-0.3").exits(2).says("hemera-0.4`");
    it.run(&format!("verify --tag v2 --root {root} --hash hemera-0.3")).exits(0);
    it.attach("v2").exits(2).says("correct the tag");
    it.git("cat-file tag v1").says(" hemera-0.4\n");
}

#[test]
fn a_signer_can_be_required_of_both_tags() {
    let it = Publisher::new();
    it.make_keys(&["colleague"]);
    it.write(
        "away/signers",
        &format!(
            "{}colleague@example.org {}",
            it.read("away/signers"),
            it.read("keys/colleague.pub")
        ),
    );
    it.git("config user.signingKey keys/colleague");
    it.release("v2", &line("shop::Order@v1", 1));
    it.attach("v2 --since v1").exits(0);

    let key = Ran::of(&mut it.command("ssh-keygen", "-l -f keys/colleague.pub")).stdout;
    let verify = format!("verify --tag v2 --signer {}", key.split(' ').nth(1).unwrap());
    it.run(&verify).exits(0);
    it.run(&format!("{verify} --since v1"))
        .exits(2)
        .says("the tag v1: it is signed by publisher@example.org");
    it.run(&format!("{verify} --since v1 --signer publisher@example.org")).exits(0);
    let root = it.snapshot_root();
    it.run(&format!("{verify} --root {root}")).exits(0);
    it.run(&format!("verify --tag v2 --root {root} --signer publisher@example.org")).exits(2);
    it.run(&format!("{verify} --root h{}", "00".repeat(32))).exits(2).says("not the --root given");
}

/// Answers git as gpg does for a good signature by a key of this trust. It leaves no agent running,
/// as gpg would.
const GPG: &str = r#"#!/bin/sh
cat > /dev/null
case " $* " in
*" --verify "*) printf '[GNUPG:] %s\n' NEWSIG 'GOODSIG F00D publisher@example.org' \
    'VALIDSIG F00DF00D 2027-01-01 1 0 4 0 22 8 00 F00DF00D' "TRUST_$(cat away/trust) 0 pgp" ;;
*) printf '\n[GNUPG:] SIG_CREATED D\n' >&2; printf -- '-----BEGIN PGP SIGNATURE-----\n\n-----END PGP SIGNATURE-----\n' ;;
esac
"#;

#[test]
fn a_key_in_the_keyring_counts_only_if_the_client_chose_it() {
    let it = Publisher::new();
    it.attach("v1").exits(0);
    it.write("away/gpg", GPG);
    Ran::of(&mut it.command("chmod", "+x away/gpg")).exits(0);
    it.git("config gpg.openpgp.program away/gpg");
    it.git(&format!(
        "-c gpg.format=openpgp tag --force --sign -m 'Conformance-Root: {}' v1",
        it.snapshot_root()
    ));
    it.write("away/trust", "ULTIMATE");
    it.git("verify-tag v1");
    it.run("verify --tag v1").exits(2).says("F00DF00D").says("--signer");

    it.git("config --unset gpg.ssh.allowedSignersFile");
    it.run("verify --tag v1").exits(0);
    it.write("away/trust", "UNDEFINED");
    it.run("verify --tag v1").exits(2).says("not certified");
    it.run("verify --tag v1 --signer publisher@example.org").exits(2);
    it.run("verify --tag v1 --signer 'f00d f00d'").exits(0);
}
