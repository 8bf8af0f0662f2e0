//! Changes to real types, through the derive.

use crate::project::{ENCODINGS, Project};

fn source(items: &str) -> String {
    format!(
        "#![allow(dead_code)]\nuse conformance_encoding::Conformant;\n#[cfg(test)]\nconformance::gate!();\n{items}"
    )
}

const BEFORE: &str = r#"
#[derive(Conformant)]
#[conformant(name = "a::Set@v1", tier = gamma, sample = Self([1, 256].into()))]
struct Set(std::collections::BTreeSet<u16>);

#[derive(Conformant)]
#[conformant(name = "a::Letter@v1", tier = gamma, sample = Self::A, samples = [("b", Self::B), ("c", Self::C)])]
enum Letter { A, B, C }

#[derive(Conformant)]
#[conformant(name = "a::Point@v1", tier = gamma, sample = Self { x: 1, y: 2 })]
struct Point { x: u8, y: u8 }

#[derive(Conformant)]
#[conformant(name = "a::Count@v1", tier = gamma, sample = Self(7))]
struct Count(u32);
"#;

#[test]
fn a_wider_field_swapped_fields_and_a_lost_variant_are_drift_shown_in_bytes() {
    let project = Project::with_source(&source(BEFORE));
    project.run("bless --tier=gamma").exits(0);
    assert!(
        project.read("a/conformance/encoding.bytes").contains("  5:0200010100\n"),
        "a set is in byte order"
    );
    let edits = [
        ("u32", "u64"),
        ("x: u8, y: u8", "y: u8, x: u8"),
        ("A, B, C", "A, C"),
        ("(\"b\", Self::B), ", ""),
    ];
    project.source(
        "a",
        &edits.iter().fold(source(BEFORE), |text, (from, to)| text.replace(from, to)),
        "",
    );
    project
        .run("check")
        .fails(&["drift", "stale", "drift", "drift"])
        .says("old  07 00 00 00\n  new  07 00 00 00 00 00 00 00\n")
        .says("old  01 02\n  new  02 01\n")
        .says("a::Letter@v1 :: \"c\" (gamma) has drifted")
        .says("--> a/src/lib.rs:");
}

#[test]
fn samples_that_would_miss_those_changes_are_refused() {
    let weak = BEFORE
        .replace(", samples = [(\"b\", Self::B), (\"c\", Self::C)]", "")
        .replace("y: 2", "y: 1");
    let project = Project::with_source(&source(&weak));
    project
        .run("bless --tier=gamma")
        .exits(1)
        .says("error[weak-sample]: a::Letter@v1: the variant `a::Letter::B` has no sample")
        .says("no sample tells the fields `x` and `y`");
    assert!(!project.path(ENCODINGS).exists());
}

#[test]
fn a_float_a_usize_or_a_heap_is_a_compile_error_that_says_why() {
    let fields = ["Vec<f32>", "Real", "usize", "std::collections::BinaryHeap<u8>"];
    let item = |(n, field)| {
        format!(
            "#[derive(Conformant, Default)] #[conformant(name = \"a::T{n}\", tier = alpha)] struct T{n}({field});\n"
        )
    };
    let items: String = (0..).zip(fields).map(item).collect();
    Project::with_source(&source(&format!("type Real = f64;\n{items}")))
        .run("check")
        .exits(2)
        .says("`f32` has no canonical encoding")
        .says("floats are forbidden, since equal values can differ in their bits")
        .says("`f64` has no canonical encoding")
        .says("`usize` has no canonical encoding")
        .says("have no fixed width")
        .says("`BinaryHeap<u8>` has no canonical encoding")
        .says("has no fixed order");
}

const CONDITIONAL: &str = r#"
#[derive(Conformant)]
#[conformant(name = "a::Always@v1", tier = gamma, sample = Self(1))]
struct Always(u8);

#[cfg(feature = "x")]
#[derive(Conformant)]
#[conformant(name = "a::Told@v1", tier = gamma, sample = Self(2), cfg(feature = "x"))]
struct Told(u8);

#[cfg(feature = "x")]
#[derive(Conformant)]
#[conformant(name = "a::Untold@v1", tier = gamma, sample = Self(3))]
struct Untold(u8);
"#;

#[test]
fn an_entry_that_is_not_compiled_stays_only_under_its_recorded_condition() {
    let project = Project::new(&["a"]);
    project.source("a", &source(CONDITIONAL), "[features]\nx = []");
    project.run("bless --tier=gamma --features x").exits(0);
    project
        .run("check --features=")
        .fails(&["stale"])
        .says("a::Untold@v1 (gamma) is recorded but missing");
    project.run("bless --tier=gamma --prune --features=").exits(0).says("1 change blessed");

    // As a Windows machine would have recorded it.
    let foreign = if cfg!(windows) { "unix" } else { "windows" };
    let line = format!("a::Far@v1  tier=gamma  h{}", "0".repeat(64));
    project.write(
        ENCODINGS,
        &format!("{}# cfg({foreign}): a::Far@v1\n{line}\n", project.read(ENCODINGS)),
    );
    project.land("start");
    let root = project.root();
    project
        .run("check --strict --features=")
        .exits(0)
        .says("a::Told@v1 (gamma) is unchecked")
        .says("2 unchecked");
    project.run("bless --tier=epsilon --features=").exits(0);
    assert_eq!(project.root(), root);

    project.edit(ENCODINGS, "cfg(feature = \"x\")", &format!("cfg({foreign})"));
    project
        .run("check -F x")
        .fails(&["condition-changed", "unrecorded", "unapproved"])
        .says("--features=x");
    project.against_base().fails(&["unapproved"]);
    project.edit(
        ENCODINGS,
        &format!("cfg({foreign}): a::Told"),
        "cfg(feature = \"gone\"): a::Told",
    );
    project.run("check").fails(&["stale", "unapproved"]);

    project.git("checkout a/conformance");
    project.run("bless --features= --prune a::Far@v1").exits(0).says("0 changes");
    project
        .run("bless --features= --prune --tier=gamma a::Far@v1")
        .exits(0)
        .says("removed  a::Far@v1");
    project.run("check --against base --features=").exits(0);
}
