//! Shapes of targets, runners, and builds that cargo reuses when it should not.

use std::fs::File;
use std::time::{Duration, SystemTime};

use crate::features::{GATE, entry};
use crate::project::{COMMAND, Project, Ran, SCRIPTED};

/// Replaces text in a file, and makes the file look older than any build.
fn edit_unseen(project: &Project, path: &str, from: &str, to: &str) {
    project.edit(path, from, to);
    let old = SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 29);
    File::options().write(true).open(project.path(path)).unwrap().set_modified(old).unwrap();
}

#[test]
fn a_build_from_other_sources_is_never_judged() {
    let script = r#"fn main() {
        println!("cargo::rerun-if-changed=input");
        println!("cargo::rustc-env=INPUT={}", std::fs::read_to_string("input").unwrap());
    }"#;
    let entries = [("own", "vec![1]"), ("far", "vec![dep::FAR]"), ("made", "dep::MADE.into()")];
    let source =
        entries.iter().fold(GATE.to_string(), |all, (name, value)| all + &entry(name, "", value));
    let [one, other] = [(); 2].map(|()| {
        let project = Project::new(&["a", "dep"]);
        project.source("a", &source, "dep.path = '../dep'");
        project.write(
            "dep/Cargo.toml",
            "[package]\nname = 'dep'\nversion = '9.0.0'\nedition = '2024'",
        );
        project.write(
            "dep/src/lib.rs",
            "pub const FAR: u8 = 1; pub const MADE: &str = env!(\"INPUT\");",
        );
        project.write("dep/build.rs", script);
        project.write("dep/input", "1");
        project
    });
    one.run("bless --tier=gamma").exits(0);
    other.write("a/conformance/mechanism.snap", &one.read("a/conformance/mechanism.snap"));

    edit_unseen(&other, "a/src/lib.rs", "vec![1]", "vec![2]");
    other.run("check").fails(&["drift"]).says("a::own@v1");
    edit_unseen(&other, "dep/src/lib.rs", "= 1", "= 2");
    other.run("check").fails(&["drift", "drift"]).says("a::far@v1");
    edit_unseen(&other, "dep/input", "1", "2");
    other.run("check").fails(&["drift", "drift", "drift"]).says("a::made@v1");

    // Plain cargo replaces the test binary, and leaves the stamp of the other worktree beside it.
    one.write("a/src/lib.rs", &source);
    Ran::of(&mut one.command(env!("CARGO"), "test -p a --lib --no-run")).exits(0);
    other.run("check").fails(&["drift", "drift", "drift"]);
}

#[test]
fn a_crate_that_is_switched_off_is_built_if_a_feature_does_it_and_else_unchecked() {
    let project = Project::new(&["a"]);
    let write = |condition: &str| {
        project.source("a", &format!("#![cfg({condition})]\n{SCRIPTED}"), "[features]\nx = []");
    };
    write("feature = \"x\"");
    project.entries("a", "gamma|a::One|1");
    project.run("bless --tier=gamma").exits(0).says("added  a::One");
    write("target_os = \"haiku\"");
    project.run("check").exits(0).says("is unchecked: cfg(target_os = \"haiku\")").omits("--prune");
    write("feature = \"gone\"");
    project.run("check").fails(&["nothing-registered", "stale"]);
}

#[test]
fn only_the_target_with_the_gate_is_built() {
    let project = Project::new(&["a", "b"]);
    project.source("a", SCRIPTED, "[lib]\ntest = false\n[[bin]]\nname = 'a'\ntest = false");
    project.write("a/src/main.rs", "#[cfg(test)] compile_error!(\"not a test\"); fn main() {}");
    project.source("b", SCRIPTED, "[[bin]]\nname = 'gated'\npath = 'src/gated.rs'\ntest = false");
    std::fs::rename(project.path("b/src/lib.rs"), project.path("b/src/gated.rs")).unwrap();
    project
        .write("b/src/bin/before.rs", "#[cfg(test)] compile_error!(\"not a test\"); fn main() {}");
    project.entries("a", "gamma|a::One|1");
    project.entries("b", "gamma|b::One|1");
    project.run("bless --tier=gamma").exits(0).says("2 entries in 2 crates");

    project.edit("a/Cargo.toml", "[lib]", "[lib]\nharness = false");
    project.run("check").exits(2).says("`harness = false`").says("[[test]]");
}

#[cfg(unix)]
#[test]
fn a_runner_under_which_a_test_cannot_start_itself_works() {
    let project = Project::blessed(&[("a", "gamma|a::One|1")]);
    let check_under = |script: &str| {
        project.write("runner.sh", script);
        let runner = format!(
            "[target.'cfg(unix)']\nrunner = ['sh', '{}']",
            project.path("runner.sh").display()
        );
        project.write(".cargo/config.toml", &runner);
        Ran::of(&mut project.command(COMMAND, "check"))
    };
    // As under an emulator, the test fails unless it was started as a worker.
    let emulator = "test -n \"$CONFORMANCE_WORKER\" && exec \"$@\"";
    check_under(emulator).exits(0).says("ok: 1 entry");
    project.entries("a", "gamma|a::One|process id");
    check_under(emulator).fails(&["nondeterministic"]);
    check_under("exit 0").exits(2).says("left no results");
    check_under("exit 1").exits(2).says("could not run");
    project.run("check --target no-such-platform").exits(2).says("no-such-platform");
}
