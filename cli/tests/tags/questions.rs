//! Which files answer a client, and what it is told when one is missing or wrong.

use crate::publisher::{ORIGIN, Publisher, line};

#[test]
fn only_what_the_question_needs_is_fetched() {
    let it = Publisher::new();
    let first = it.snapshot_root();
    let second = it.release("v2", &(line("shop::Order@v1", 1) + &line("shop::Cart@v1", 2)));
    let third = it.release("v3", &(line("shop::Order@v1", 1) + &line("shop::Cart@v1", 3)));
    it.attach("v2 --since v1 --disclose shop::Gone@v1 --push origin").exits(0);
    it.attach("v3 --since v2 --push origin").exits(0);

    let client = it.cloned("client", "--depth=1");
    let verify = |args: &str| it.run_in(&client, &format!("verify --fetch origin --tag {args}"));
    let manifests =
        || it.git(&format!("-C {client} for-each-ref refs/conformance-manifests")).stdout;
    verify("v2 --since v1 --absent shop::Gone@v1").exits(0);
    assert_eq!(manifests(), "");
    let label = format!("v3 {}", it.id(".", "HEAD"));
    verify(&format!("v3 --absent shop::Gone@v1 --label '{label}'"))
        .exits(0)
        .says("does not disclose");
    verify("v3 --absent shop::Gone@v1 --label other").exits(1);
    assert!(manifests().contains(&third) && manifests().lines().count() == 1);

    // Without the earlier manifest, a proof since another root is no answer, and one that lists a
    // break is a no.
    let manifest_ref = |root: &str| format!("refs/conformance-manifests/{root}");
    for root in [&first, &second] {
        it.git(&format!("-C {ORIGIN} update-ref -d {}", manifest_ref(root)));
    }
    verify("v3 --since v1").exits(2).says(&format!("with the root {second}"));
    verify("v3 --since v2").exits(1).says("has no manifest");

    // Another manifest under that root is refused, and attaching again mends it.
    it.git(&format!("-C {ORIGIN} update-ref {} {}", manifest_ref(&first), manifest_ref(&third)));
    verify("v3 --since v1").exits(1).says("refused");
    it.attach("v1 --push origin").exits(0).says("origin: replaced");
    verify(&format!("v3 --since-root {first}")).exits(0);

    it.git(&format!(
        "-C {client} tag --force --annotate --message 'Conformance-Root: {first}' v1 v1^{{}}"
    ));
    verify("v3 --since v1")
        .exits(2)
        .says("--since-root")
        .says("does not verify a signature on the tag v1");
}

#[test]
fn a_release_with_more_breaks_than_a_proof_can_list_is_attached() {
    let it = Publisher::new();
    let most = conformance_verifier::MAX_LISTED;
    it.release("v2", &(0..=most).map(|index| line(&format!("t{index}@v1"), 1)).collect::<String>());
    it.release("v3", &line("shop::Order@v1", 1));
    it.attach("v3 --since v2 --proof fast")
        .exits(0)
        .says("NOT PROVED: 16385 enforced entries broke");
    let verdict = it.run("verify --tag v3 --since v2 --json").exits(1).json();
    assert_eq!(verdict["broken"].as_array().unwrap().len(), most + 1);
}
