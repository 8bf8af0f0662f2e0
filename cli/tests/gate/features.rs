//! Which features the gate builds with: those that entries need, and those that ship.

use crate::project::{Project, SCRIPTED};

/// A mechanism `a::NAME@v1` that gives `value`. `options` continue its attribute.
pub fn entry(name: &str, options: &str, value: &str) -> String {
    format!(
        "#[cfg(test)] #[conformance::mechanism(name = \"a::{name}@v1\", tier = gamma, scenarios = [(\"x\", ())] \
         {options})] #[allow(dead_code)] fn {name}((): ()) -> Vec<u8> {{ {value} }}\n"
    )
}

pub const GATE: &str = "#[cfg(test)]\nconformance::gate!();\n";

/// Writes a crate `dep` with no gate. Its version differs with its source, as [`Project::source`]
/// has it.
fn dependency(project: &Project, source: &str, features: &str) {
    project.source("dep", source, &format!("[features]\n{features}"));
    project.edit("dep/Cargo.toml", "conformance.path", "# conformance.path");
}

#[test]
fn entries_under_opt_in_negated_and_exclusive_features_are_built() {
    let read = |name: &str| format!("std::fs::read(\"{name}\").unwrap()");
    let source = [
        format!(
            "{GATE}#[cfg(all(feature = \"one\", feature = \"two\"))] compile_error!(\"one or two\");\n"
        ),
        entry("one", ", cfg(feature = \"one\")", &read("one")),
        entry("two", ", cfg(feature = \"two\")", &read("two")),
        entry("bare", ", cfg(not(feature = \"one\"))", &read("bare")),
    ];
    let project = Project::new(&["a"]);
    project.source("a", &source.concat(), "[features]\ndefault = ['one']\none = []\ntwo = []");
    let set_all = |value| ["a/one", "a/two", "a/bare"].map(|file| project.write(file, value));
    set_all("1");
    project.run("bless --tier=gamma").exits(0);
    project.run("bless --tier=gamma --no-default-features -F two").exits(0);

    set_all("2");
    project.run("check --features=").fails(&["drift"]).says("2 unchecked");
    let drifted = project.run("check").fails(&["drift", "drift", "drift"]).omits("unchecked");
    project.run(&drifted.offer("to accept")).exits(0).says("changed  a::bare@v1");

    // The default feature becomes opt-in.
    project.edit("a/Cargo.toml", "default = ['one']", "default = []");
    project.run("check").fails(&["drift", "drift"]).says("a::one@v1");
}

#[test]
fn a_feature_build_that_fails_or_gives_other_bytes_is_no_pass() {
    let source = [
        format!("{GATE}#[cfg(feature = \"y\")] compile_error!(\"broken\");\n"),
        entry("always", "", "vec![cfg!(feature = \"x\").into()]"),
        entry("extra", ", cfg(feature = \"x\")", "vec![1]"),
    ];
    let project = Project::new(&["a"]);
    project.source("a", &source.concat(), "[features]\nx = []\ny = []");
    project.run("bless --tier=gamma -F x").exits(0);
    project
        .run("check")
        .fails(&["drift", "features-differ"])
        .says("gives other bytes with --features=x");
    project.edit("a/conformance/mechanism.snap", "feature = \"x\"", "feature = \"y\"");
    project.run("check").exits(2).says("broken").says("add `--features=`");
}

const MOCKABLE: &str = "pub const LIMIT: u8 = if cfg!(feature = \"mock\") { 0 } else { 1 };";

#[test]
fn a_feature_that_only_the_tests_give_a_path_dependency_fails_until_declared() {
    let project = Project::new(&["a", "dep"]);
    dependency(&project, MOCKABLE, "mock = []");
    let more = "dep.path = '../dep'\n[dev-dependencies.dep]\npath = '../dep'\nfeatures = ['mock']";
    project.source("a", &format!("{GATE}{}", entry("limit", "", "vec![dep::LIMIT]")), more);
    project.run("bless --tier=gamma").exits(1).says("test-only-feature");
    let failed = project.run("check").fails(&["test-only-feature"]).says("tested with `dep/mock`");

    // The first resolver gives the feature to every build here, but still not to the crate's users.
    project.edit("Cargo.toml", "resolver = \"3\"", "resolver = \"1\"");
    project.run("check --locked").fails(&["test-only-feature"]).says("tested with `dep/mock`");
    project.members(&["a", "dep"]);

    let setting =
        failed.stdout.split('`').find(|part| part.starts_with("neutral-features")).unwrap();
    let manifest = project.read("a/Cargo.toml");
    project
        .write("a/Cargo.toml", &format!("{manifest}[package.metadata.conformance]\n{setting}\n"));
    project.run("check").exits(0);
}

#[test]
fn a_member_is_judged_without_the_features_that_other_members_turn_on() {
    let project = Project::new(&["a", "b", "dep"]);
    dependency(&project, MOCKABLE, "mock = []");
    let source = format!("{GATE}{}", entry("limit", "", "vec![dep::LIMIT]"));
    project.source("a", &source, "dep = { path = '../dep', features = ['mock'] }");
    project.source("b", SCRIPTED, "dep = { path = '../dep', features = ['mock'] }");
    project.entries("b", "gamma|b::One|1");
    project.run("bless --tier=gamma").exits(0);

    project.edit("a/Cargo.toml", "features = ['mock']", "features = []");
    let drifted =
        project.run("check").fails(&["drift"]).says("note[features-differ]").says("dep/mock");
    project.run(&drifted.offer("to accept")).exits(0);
    project.run("check").exits(0);
}

#[test]
fn a_published_crates_feature_that_stops_shipping_fails_and_an_ordinary_one_passes() {
    let project = Project::new(&["a"]);
    let more = "hex = { version = '0.4', default-features = false, features = ['serde'] }\n\
                [dev-dependencies.hex]\nversion = '0.4'\nfeatures = ['serde', 'std']";
    project.source("a", SCRIPTED, more);
    project.entries("a", "gamma|a::One|1");
    project.run("bless --tier=gamma").exits(0);
    assert!(project.read("a/conformance/shipped-features").ends_with("\nhex/serde\n"));
    project.land("start");

    project.edit("a/Cargo.toml", "features = ['serde'] }", "features = [] }");
    project.run("bless --tier=epsilon").exits(1);
    project.run("check").fails(&["test-only-feature"]).says("`hex/serde`").says("used to ship");
    project.write("a/conformance/shipped-features", "");
    project.run("check").fails(&["test-only-feature"]);
}
