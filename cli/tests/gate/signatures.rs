//! The epsilon ceremony.

use std::fs::{self, File};

use crate::project::{COMMAND, ENCODINGS, Project, Ran};

const SIGNERS: &str = "conformance/allowed_signers";
const SIGN: &str = "bless --tier=epsilon --key keys/owner";

/// One epsilon entry, with `keys/owner` allowed to sign and `keys/other` not.
fn guarded() -> Project {
    let project = Project::blessed(&[("a", "epsilon|a::One|1; alpha|a::f@v1/x|1")]);
    project.make_keys(&["owner", "other"]);
    project.run("init --signer keys/owner.pub").exits(0);
    project.against_base().exits(0);
    project.land("first signer");
    project
}

fn set(project: &Project, value: u8) {
    project.entries("a", &format!("epsilon|a::One|{value}; alpha|a::f@v1/x|1"));
}

fn change(project: &Project, value: u8) {
    set(project, value);
    project.run(SIGN).exits(0);
}

#[test]
fn a_change_needs_a_signature_that_ssh_keygen_accepts() {
    let project = guarded();
    set(&project, 2);
    let before = project.files("");
    project.run("bless --tier=epsilon --key keys/other").exits(2).says("is not in the base's");
    project.run("init --signer keys/owner").exits(2).says("private key");
    assert_eq!(project.files(""), before);
    change(&project, 2);
    project.against_base().exits(0);

    let line = project.strip(ENCODINGS, "# signed: ");
    project.against_base().fails(&["missing-signature"]);
    let (message, base64) = line["# signed: ".len()..].trim().rsplit_once(' ').unwrap();
    project.write("keys/message", message);
    project.write(
        "keys/sig",
        &format!("-----BEGIN SSH SIGNATURE-----\n{base64}\n-----END SSH SIGNATURE-----\n"),
    );
    let mut verify = project.command(
        "ssh-keygen",
        &format!("-Y verify -f {SIGNERS} -I owner -n conformance -s keys/sig"),
    );
    Ran::of(verify.stdin(File::open(project.path("keys/message")).unwrap())).exits(0);
}

#[test]
fn a_signature_covers_each_part_of_its_change() {
    let project = guarded();
    change(&project, 2);
    let signed = project.read(ENCODINGS);
    // The entry and the message are demoted together, which the signer never saw.
    project.entries("a", "alpha|a::One|2; alpha|a::f@v1/x|1");
    project.edit(ENCODINGS, "tier=epsilon", "tier=alpha");
    project.edit(ENCODINGS, r#""new":{"tier":"epsilon""#, r#""new":{"tier":"alpha""#);
    project.against_base().fails(&["missing-signature"]);

    // Another project has the same entry and the same signer.
    project.git("checkout .");
    project.edit(SIGNERS, "# project: ", "# project: another-");
    project.land("another project");
    set(&project, 2);
    project.write(ENCODINGS, &signed);
    project.against_base().fails(&["missing-signature"]);
}

#[test]
fn a_signature_cannot_be_replayed_after_a_signed_return() {
    let project = guarded();
    change(&project, 2);
    let first = project.read(ENCODINGS);
    change(&project, 1);
    change(&project, 3);
    project.against_base().exits(0);
    change(&project, 1);
    project.land("there and back");

    let signatures = project.strip(ENCODINGS, "# signed: ");
    set(&project, 2);
    project.write(ENCODINGS, &format!("{first}{signatures}"));
    project.against_base().fails(&["missing-signature"]);
}

#[test]
fn a_signature_cannot_be_replayed_after_a_revert() {
    let project = guarded();
    change(&project, 2);
    project.land("change");
    project.git("revert --no-edit HEAD");
    project.against_base().fails(&["dropped-signature", "missing-signature"]);

    // The revert lands all the same, and the crate moves, so no file of today ever held the
    // signature.
    project.git("mv a moved");
    project.members(&["moved"]);
    project.land("move");
    project.entries("moved", "epsilon|a::One|2; alpha|a::f@v1/x|1");
    project.write(
        "moved/conformance/encoding.snap",
        &project.git(&format!("show HEAD~2:{ENCODINGS}")).stdout,
    );
    project.git("checkout --quiet -b side");
    project.commit("replay");
    let refused = project.against_base().fails(&["missing-signature"]);

    project.clone_shallow();
    project.git("-C shallow fetch --quiet --depth=1 origin main:base");
    project.fetch_as_told(project.run_in("shallow", "check --against base"));

    project.run(&refused.offer("to accept").replace("SSH_KEY_FILE", "keys/owner")).exits(0);
    project.against_base().exits(0);
}

#[test]
fn a_revert_passes_once_it_is_signed() {
    let project = guarded();
    change(&project, 2);
    project.land("change");
    project.git("revert --no-edit HEAD");
    project.run(&format!("{SIGN} --against base")).exits(0).says("restored").says("signed");
    project.against_base().exits(0);
}

#[test]
fn after_a_signed_demotion_the_lower_ceremony_applies() {
    let project = guarded();
    project.entries("a", "delta|a::One|1; alpha|a::f@v1/x|1");
    project.run(SIGN).exits(0);
    project.commit("demote");
    project.entries("a", "delta|a::One|2; alpha|a::f@v1/x|1");
    project.run("bless --tier=delta").exits(0);
    project.against_base().fails(&["missing-marker"]);
    project.commit("change [conformance:delta]");
    project.against_base().exits(0);
}

#[test]
fn deleting_the_file_needs_a_signature() {
    let project = guarded();
    project.entries("a", "alpha|a::f@v1/x|1");
    fs::remove_file(project.path(ENCODINGS)).unwrap();
    project.against_base().fails(&["missing-signature"]);
    project.run(SIGN).exits(0);
    project.against_base().exits(0);
}

#[test]
fn only_a_signer_of_the_base_changes_the_signers() {
    let project = guarded();
    let signers = project.read(SIGNERS);
    fs::remove_file(project.path(SIGNERS)).unwrap();
    project.against_base().fails(&["missing-signature"]);
    project.write(SIGNERS, &format!("\u{feff}{}", signers.replace('\n', "\r\n")));
    project.against_base().exits(0);

    project.run("init --signer keys/other.pub").exits(0);
    project.commit("add myself");
    set(&project, 2);
    project.run("bless --tier=epsilon --key keys/other").exits(0);
    project.against_base().fails(&["missing-signature", "missing-signature"]);
    project.run(&format!("{SIGN} --against base")).exits(0);
    project.against_base().exits(0);
}

fn signer(project: &Project, name: &str) -> String {
    format!("{name} {}", project.read(&format!("keys/{name}.pub")))
}

#[test]
fn a_signer_who_was_signed_in_since_the_base_counts() {
    let project = guarded();
    let owner_alone = project.read(SIGNERS);
    project.write(SIGNERS, &signer(&project, "other"));
    project.run(SIGN).exits(0);
    project.commit("hand over");
    set(&project, 2);
    project.run("bless --tier=epsilon --key keys/other").exits(0);
    project.commit("change");
    project.against_base().exits(0);

    // Now only the history has the list that admitted the change.
    project.write(SIGNERS, &owner_alone);
    project.run("bless --tier=epsilon --key keys/other").exits(0);
    project.against_base().exits(0);

    // Once that has landed, the other key is retired, even for one who commits its list again for a
    // while.
    project.land("hand back");
    project.write(SIGNERS, &signer(&project, "other"));
    project.commit("return");
    set(&project, 3);
    project.run("bless --tier=epsilon --key keys/other").exits(0);
    project.against_base().fails(&["missing-signature", "missing-signature"]);
    project.write(SIGNERS, &owner_alone);
    project.against_base().fails(&["missing-signature"]);
}

#[test]
fn a_key_may_be_listed_for_another_namespace_first() {
    let project = guarded();
    let key = project.read("keys/owner.pub");
    project
        .write(SIGNERS, &format!("a namespaces=\"git\" {key}b namespaces=\"conformance\" {key}"));
    project.land("two lines");
    change(&project, 2);
    project.against_base().exits(0);
}

#[cfg(unix)]
#[test]
fn an_ssh_keygen_that_cannot_verify_is_no_refusal() {
    use std::os::unix::fs::PermissionsExt;

    let project = guarded();
    change(&project, 2);
    project.write("keys/ssh-keygen", "#!/bin/sh\necho 'unknown option -- Y' >&2\nexit 1\n");
    fs::set_permissions(project.path("keys/ssh-keygen"), fs::Permissions::from_mode(0o755))
        .unwrap();
    let path = format!("{}:{}", project.path("keys").display(), std::env::var("PATH").unwrap());
    Ran::of(project.command(COMMAND, "check --against base").env("PATH", path))
        .exits(2)
        .says("unknown option");
}

#[test]
fn a_signature_that_only_two_merges_ever_held_is_spent() {
    let project = guarded();
    let unsigned = project.read(ENCODINGS);
    change(&project, 2);
    let signed = project.read(ENCODINGS);
    project.git("checkout --quiet .");
    for (value, text) in [(2, &signed), (1, &unsigned)] {
        project.git("checkout --quiet -B side");
        project.commit("side");
        project.git("checkout --quiet main");
        project.git("merge --quiet --no-ff --no-commit side");
        set(&project, value);
        project.write(ENCODINGS, text);
        project.land("merge");
    }
    set(&project, 2);
    project.write(ENCODINGS, &signed);
    project.against_base().fails(&["missing-signature"]);
}

/// One epsilon entry and two keys, with no signers at the base.
fn unguarded() -> Project {
    let project = Project::blessed(&[("a", "epsilon|a::One|1; alpha|a::f@v1/x|1")]);
    project.make_keys(&["owner", "other"]);
    project
}

#[test]
fn trust_can_begin_since_the_base_with_a_signer_who_landed_first() {
    let project = unguarded();
    project.run("init --signer keys/owner.pub").exits(0);
    project.commit("first signer");
    change(&project, 2);
    project.commit("change");
    project.against_base().exits(0).says("trust began in this range");

    // From then on the signers are guarded like any others.
    project.write(SIGNERS, &signer(&project, "other"));
    project.commit("take over");
    set(&project, 3);
    project.run("bless --tier=epsilon --key keys/other").exits(0);
    project.against_base().fails(&["missing-signature"; 2]);
}

#[test]
fn a_signature_that_lands_with_the_first_signer_must_be_made_again() {
    let project = unguarded();
    project.run("init --signer keys/owner.pub").exits(0);
    set(&project, 2);
    project.run(SIGN).fails(&["missing-signature"]).says("commit that");
    project.commit("squashed");
    let refused = project.against_base().fails(&["missing-signature"]);
    project.run(&refused.offer("to accept").replace("SSH_KEY_FILE", "keys/owner")).exits(0);
    project.against_base().exits(0);
}

#[test]
fn signers_that_admit_nobody_are_refused_and_can_be_replaced() {
    let project = unguarded();
    let key = project.read("keys/owner.pub");
    let for_git = format!("me@example.org namespaces=\"git\" {key}");
    let utf16: String = format!("me {key}").chars().flat_map(|c| [c, '\0']).collect();
    for text in [
        &key,
        &format!("me {}", &key[..60]),
        &for_git,
        &utf16,
        "ssh-ed25519 me@example.org namespaces=\"git\"",
    ] {
        project.write(SIGNERS, &format!("# project: p\n{text}"));
        for command in ["check", "bless", "init --signer keys/owner.pub"] {
            project.run(command).exits(2).says("allowed_signers:2:").says("init --signer");
        }
    }
    project.land("locked out");
    fs::remove_file(project.path(SIGNERS)).unwrap();
    project.write("keys/git", &for_git);
    project.run("init --signer keys/git").exits(2).says("keys/git:1:");
    project.run("init --signer keys/owner.pub").exits(0);
    project.commit("mend");
    change(&project, 2);
    project.against_base().exits(0);
}

#[test]
fn a_workspace_that_joins_another_keeps_its_entries_and_its_signers_must_agree() {
    let project = guarded();
    fs::create_dir(project.path("rust")).unwrap();
    project.git("mv a conformance Cargo.toml rust");
    project.members(&["b"]);
    project.edit("Cargo.toml", "resolver", "exclude = [\"rust\"]\nresolver");
    project.source("b", crate::project::SCRIPTED, "");
    project.entries("b", "alpha|b::One|1");
    project.run("init --signer keys/other.pub").exits(0);
    project.git("add --all");
    project.git("commit --quiet --amend --message 'two workspaces'");
    project.run("bless");
    project.land("two workspaces");

    project.git("rm -r --quiet rust/Cargo.toml rust/conformance");
    project.members(&["b", "rust/a"]);
    project.entries("rust/a", "epsilon|a::One|2; alpha|a::f@v1/x|1");
    project.run("bless --tier=epsilon").exits(1).says("--key");
    project
        .run("bless --tier=epsilon --key keys/other")
        .fails(&["missing-signature"])
        .says("allowed signers");
    project.run(SIGN).exits(0);
    project.against_base().exits(0);
}
