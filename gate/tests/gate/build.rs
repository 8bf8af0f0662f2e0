//! Choosing builds, and judging the features that only tests have.

use conformance_gate::build::features::Resolved;
use conformance_gate::build::plan::{FeatureTable, choices};
use conformance_gate::build::shipped::{FeatureAudit, parse};
use conformance_manifest::Tier;

fn options_for(condition: &str) -> Vec<String> {
    let rows =
        [("default", "std fast"), ("std", ""), ("fast", ""), ("full", "std dep:x"), ("extra", "")];
    let implied = |list: &str| list.split_whitespace().map(String::from).collect();
    let table: FeatureTable =
        rows.into_iter().map(|(name, list)| (name.into(), implied(list))).collect();
    let found = choices(&condition.parse().unwrap(), &table, &["unix".parse().unwrap()]);
    found.iter().map(|choice| choice.options().join(" ")).collect()
}

#[test]
fn the_build_nearest_to_the_default_one_comes_first() {
    assert_eq!(options_for(r#"any(windows, feature = "extra")"#)[0], "--features=extra");
    assert_eq!(
        options_for(r#"all(unix, feature = "extra", feature = "full")"#)[0],
        "--features=extra,full"
    );
    let without_std = ["--no-default-features --features=fast", "--no-default-features"];
    assert_eq!(options_for(r#"not(feature = "std")"#), without_std);
}

#[test]
fn a_condition_that_no_features_meet_has_no_build() {
    let contradiction = r#"all(feature = "full", not(feature = "std"))"#;
    for condition in [r#"all(windows, feature = "extra")"#, r#"feature = "gone""#, contradiction] {
        assert!(options_for(condition).is_empty(), "{condition}");
    }
}

/// The review of a crate that ships `dependency` with some features and is tested with others.
fn review(dependency: &str, shipped: &str, tested: &str) -> FeatureAudit {
    let tree = |features| format!("0||a v1.0.0 (/a)\n1|{features}|{dependency}\n");
    let shipped = Resolved::parse_shipped(&tree(shipped)).unwrap();
    let test_only = shipped.added(&shipped, &Resolved::parse(&tree(tested)).unwrap());
    FeatureAudit { shipped, test_only, ..FeatureAudit::default() }
}

#[test]
fn only_a_doubtful_test_only_feature_fails() {
    for (dependency, feature, findings) in [
        ("serde v1.0.0", "default,std,derive", 0),
        ("tokio v1.0.0", "full,test-util", 0),
        ("serde_json v1.0.0", "raw_value", 0),
        ("serde_json v1.0.0", "preserve_order", 1),
        ("clock v1.0.0 (/my (old) code/clock)", "mock", 1),
        ("macros v1.0.0 (proc-macro) (/macros)", "mock", 1),
        ("conformance-encoding v1.0.0 (/encoding)", "serde", 0),
    ] {
        assert_eq!(
            review(dependency, "", feature).findings("a", Tier::Gamma).len(),
            findings,
            "{dependency}"
        );
    }
}

#[test]
fn blessing_keeps_a_feature_listed_while_the_tests_hide_its_loss() {
    let blessed = review("codec v1.0.0", "wide", "wide").file(&[].into()).unwrap();
    let hidden = FeatureAudit { recorded: parse(&blessed), ..review("codec v2.0.0", "", "wide") };
    assert_eq!(hidden.findings("a", Tier::Gamma).len(), 1);
    assert_eq!(hidden.file(&[].into()), Some(blessed.clone()));

    let gone = FeatureAudit { recorded: parse(&blessed), ..review("codec v1.0.0", "", "") };
    assert!(gone.findings("a", Tier::Gamma).is_empty());
    assert_eq!(gone.file(&["codec"].into()), None);
}

#[test]
fn a_macros_copy_of_a_crate_does_not_count_as_shipped() {
    let tree = |features| {
        format!(
            "0||a v1.0.0 (/a)\n1||m v1.0.0 (proc-macro)\n2|preserve_order|serde_json v1.0.0\n\
             1|{features}|serde_json v1.0.0\n"
        )
    };
    let shipped = Resolved::parse_shipped(&tree("")).unwrap();
    assert_eq!(
        shipped.added(&shipped, &Resolved::parse(&tree("preserve_order")).unwrap()).len(),
        1
    );
}
