//! Tags that release 0.1 signed and attached: `v1`, and `v2` with `--since v1`.

use crate::project::CHECKOUT;
use crate::publisher::{ORIGIN, Publisher};

#[test]
fn they_verify_as_before_and_attaching_again_adds_only_the_manifests() {
    let it = Publisher::of(crate::project::Project::new(&[]));
    let fixture = format!("{CHECKOUT}/fixtures/tags-0.1");
    it.git(&format!("-C {ORIGIN} fetch --quiet '{fixture}/releases.bundle' refs/*:refs/*"));
    it.write(
        "away/signers",
        &std::fs::read_to_string(format!("{fixture}/allowed_signers")).unwrap(),
    );
    let (client, before) = (it.cloned("client", "--depth=1"), it.proofs(ORIGIN));
    let verify = |args: &str| it.run_in(&client, &format!("verify --fetch origin --tag {args}"));

    let first = verify("v1 --json").exits(0).json();
    verify(&format!("v2 --since-root {}", first["root"])).exits(0);
    verify("v2 --since v1").exits(0);
    verify("v2 --absent shop::Gone@v1").exits(2).says("has no manifest").says("attach");
    verify("v1 --since v2").exits(2).says("says nothing about stability");

    let again =
        it.attach_in(&it.cloned("ci", ""), "v2 --since v1 --push origin --json").exits(0).json();
    assert_eq!([&again["pushed"], &again["manifests"][0]["pushed"]], ["unchanged", "created"]);
    assert_eq!(it.proofs(ORIGIN), before);
    verify("v2 --absent shop::Gone@v1").exits(0);
    verify("v1 --since v2").exits(1).says("shop::Cart@v1");
}
