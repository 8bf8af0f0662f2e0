//! What an entry seems to guard, it guards; and the macros work however a crate depends on them.

use crate::project::{CHECKOUT, ENCODINGS, Project};

const GATE: &str = "#![allow(dead_code)]\nuse conformance_encoding::Conformant;\n#[cfg(test)]\nconformance::gate!();\n";

const FORMATS: &str = r#"
#[derive(serde::Serialize, Conformant)]
#[conformant(name = "a::Json@v1", tier = gamma, sample = Self(1))]
struct Json(u8);

#[derive(Conformant)]
#[conformant(name = "a::Code@v1", tier = gamma, sample = Self::A, samples = [("b", Self::B)], partial)]
enum Code { A = 10, B = 30 }

#[derive(Conformant)]
#[conformant(name = "a::Draft@v1", tier = beta, sample = Self::A)]
enum Draft { A = 10 }
"#;

#[test]
fn a_plain_derive_on_another_format_needs_one_word_which_moves_no_fingerprint() {
    let serde = "serde = { version = \"1\", features = [\"derive\"] }";
    let project = Project::new(&["a"]);
    project.source("a", &format!("{GATE}{FORMATS}"), serde);
    project
        .run("bless --tier=gamma")
        .fails(&["other-format", "other-format", "unrecorded", "unrecorded", "unrecorded"])
        .says("`a::Json` implements `serde::Serialize`")
        .says("`a::Code` has explicit discriminants")
        .says("`encode_with = FUNCTION`, or add `canonical`");
    project.source(
        "a",
        &format!("{GATE}{}", FORMATS.replace("gamma,", "gamma, canonical,")),
        serde,
    );
    project.run("bless --tier=gamma").exits(0);
    assert!(project.read("a/conformance/encoding.bytes").contains("  1:01\n"));
}

const SIDE: &str = r#"
#[derive(conformance_encoding::Conformant)]
#[conformant(name = "b::Side@v1", tier = gamma, sample = Self::Buy, samples = [("sell", Self::Sell)])]
pub enum Side { Buy, Sell }
"#;

const ORDER: &str = r#"
#[derive(Conformant)]
#[conformant(name = "a::Order@v1", tier = gamma, sample = Self(b::Side::Buy))]
struct Order(b::Side);
"#;

#[test]
fn only_a_recorded_type_answers_for_itself_and_one_that_no_gate_sees_is_reported() {
    let project = Project::new(&["a", "b"]);
    project.source("a", &format!("{GATE}{ORDER}"), "b.path = '../b'");
    project.source("b", SIDE, "");
    project.edit("b/Cargo.toml", &format!("conformance.path = '{CHECKOUT}/harness'"), "");
    project
        .run("bless --tier=gamma")
        .fails(&["weak-sample", "unrecorded", "ungated"])
        .says("the variant `b::Side::Sell` has no sample; b::Side@v1 would answer for this")
        .says("cargo conformance init -p b");
    assert!(!project.path(ENCODINGS).exists());

    project.source("b", &format!("#[cfg(test)]\nconformance::gate!();{SIDE}"), "");
    project.run("bless --tier=gamma").exits(0);
    project.run("check -p a").exits(0);

    project.write(
        "a/src/main.rs",
        "// #[conformant(name = \"a comment\")]\nmod cli { mod wire; }\nfn main() {}",
    );
    project.write("a/src/cli/wire.rs", &SIDE.replace("b::", "a::"));
    project
        .run("check")
        .fails(&["ungated"])
        .says("wire.rs:3")
        .says("move it to the target that has `gate!`");
}

const DEV_ONLY: &str = r#"#![no_std]
#![deny(warnings)]
pub mod conformance {}
pub type Result = ();

#[cfg_attr(test, derive(guard::Encode))]
pub struct Part(pub u16);

#[cfg_attr(test, derive(guard::Conformant))]
#[cfg_attr(test, conformant(name = "a::Whole@v2", tier = gamma, sample = Self(Part(1), 0.5)))]
#[cfg_attr(test, conformant(name = "a::Whole@v1", tier = gamma, sample = Self(Part(1), 0.5), encode_with = wire))]
pub struct Whole(pub Part, #[cfg_attr(test, conformant(skip))] pub f32);

pub fn wire(whole: &Whole) -> [u8; 4] { whole.1.to_be_bytes() }

#[cfg_attr(test, guard::mechanism(name = "a::double@v1", tier = gamma, scenarios = [("one", 1)]))]
pub fn double(value: u8) -> u8 { value * 2 }

pub struct ByHand;

#[cfg(test)]
#[guard::register]
impl guard::Conformant for ByHand {
    const NAME: &'static str = "a::ByHand@v1";
    const TIER: guard::Tier = guard::Tier::Gamma;
    fn canonical_encoding(&self) -> guard::Vec<u8> { [7].into() }
    fn snapshot_instance() -> Self { Self }
}

#[derive(bytes::Conformant)]
#[conformant(name = "a::Shipped@v1", tier = gamma, sample = Self(1))]
pub struct Shipped(pub u8);

#[cfg(test)]
guard::gate!();
"#;

#[test]
fn the_macros_work_under_other_names_in_a_no_std_crate_of_2018_named_conformance() {
    let project = Project::with_source(DEV_ONLY);
    project.edit("a/Cargo.toml", "2024\"", "2018\"\n[lib]\nname = \"conformance\"");
    project.edit("a/Cargo.toml", "conformance.path", "guard.package = 'conformance'\nguard.path");
    project.edit(
        "a/Cargo.toml",
        "conformance-encoding.path",
        "bytes.package = 'conformance-encoding'\nbytes.path",
    );
    project.run("bless --tier=gamma").exits(0).says("5 changes blessed");
    assert!(project.read("a/conformance/encoding.bytes").contains("  4:3f000000\n"));
}
