//! Taking the gate costs a crate nothing.

use std::fs;

use crate::project::{CHECKOUT, COMMAND, ENCODINGS, Project, Ran};

/// Tests that stop compiling once a crate with more `PartialEq` impls, such as `serde_json`, is
/// linked.
const INFERRING_TESTS: &str = "
#[test]
fn types_are_inferred() {
    assert_eq!(&b\"\"[..], []);
    assert_eq!(2usize, [1, 1].iter().sum());
    assert_eq!(1u64, 1u8.into());
    assert_eq!(true, \"true\".parse().unwrap());
}
";

/// Writes a library that has no gate. `more` continues its `[package]`.
fn library(project: &Project, name: &str, more: &str, source: &str) {
    let manifest = format!("[package]\nname = '{name}'\nversion = '7.0.0'\n{more}\n");
    project.write(&format!("{name}/Cargo.toml"), &manifest);
    project.write(&format!("{name}/src/lib.rs"), source);
}

fn cargo(project: &Project, args: &str) -> Ran {
    Ran::of(&mut project.command(env!("CARGO"), args))
}

fn contents(project: &Project) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    let all =
        walkdir::WalkDir::new(project.path("")).sort_by_file_name().into_iter().map(Result::unwrap);
    all.map(|it| (it.path().into(), fs::read(it.path()).unwrap_or_default())).collect()
}

#[test]
fn crates_of_many_shapes_ship_and_test_as_before() {
    let members = [
        ("bare", "conformance"),
        ("unended", "conformance"),
        ("conformance", "conformance_harness"),
        ("neighbour", "conformance_harness"),
        ("with_module", "conformance_harness"),
        ("renamed", "guard"),
    ];
    let project = Project::new(&members.map(|(name, _)| name));
    let halts = "#![no_std]\n#[cfg(not(test))]\n#[panic_handler]\nfn halt(_: &core::panic::PanicInfo) -> ! { loop {} }\n";
    library(
        &project,
        "bare",
        "edition = '2018'\nrust-version = '1.60'",
        &format!("{halts}{INFERRING_TESTS}"),
    );
    library(&project, "unended", "edition = '2018'", "// no line end");
    library(&project, "conformance", "edition = '2021'", "pub fn own() {}\r\n");
    let uses_member = "edition = '2021'\n[dependencies]\nconformance.path = '../conformance'";
    library(&project, "neighbour", uses_member, "pub use conformance::own;\n");
    let module = "mod conformance { pub fn own() {} }\n#[cfg(test)]\nmod tests { use super::*; use conformance::own; #[test] fn runs() { own() } }\n";
    library(&project, "with_module", "edition = '2024'", module);
    let renames = format!(
        "edition = '2021'\n[dev-dependencies]\nguard = {{ package = 'conformance', path = '{CHECKOUT}/harness' }}"
    );
    library(&project, "renamed", &renames, "");

    let shipped = || cargo(&project, "tree --workspace --edges normal,build").exits(0).stdout;
    let before = shipped();
    // The source is that of the member which has one.
    project.run("init --offline").exits(0);
    project.run("init --offline").exits(0).says("nothing to do");
    assert_eq!(shipped(), before);
    assert!(
        project
            .read("conformance/src/lib.rs")
            .ends_with("\r\n#[cfg(test)]\r\nconformance_harness::gate!();\r\n")
    );

    for (name, harness) in members {
        let entry = format!(
            "#[cfg_attr(test, derive({harness}::Conformant))]\n\
             #[cfg_attr(test, conformant(name = \"{name}::Id@v1\", tier = gamma, sample = Id(7)))]\n\
             pub struct Id(pub u8);\n"
        );
        let root = format!("{name}/src/lib.rs");
        project.write(&root, &(project.read(&root) + &entry));
    }
    project.run("bless --tier=gamma").exits(0);
    project.run("check").exits(0).says("6 entries in 6 crates");
    cargo(&project, "test --workspace --lib").exits(0).says("types_are_inferred ... ok");
    cargo(&project, "check --package bare --config profile.dev.panic=\\\"abort\\\"").exits(0);
    cargo(&project, "package --package bare --allow-dirty --no-verify").exits(0);
}

#[test]
fn a_failed_init_changes_nothing() {
    let project = Project::new(&["first", "second"]);
    library(&project, "first", "edition = '2021'", "");
    library(&project, "second", "edition = '2021'", "");
    project.write("second/conformance", "a file where the folder would go");
    let before = contents(&project);
    for (options, words) in [
        (String::new(), "--git URL, or with --path DIR"),
        ("--path first".into(), "not a checkout"),
        (format!("--git 'file://{}'", project.path("nowhere").display()), "cannot add conformance"),
        (format!("--ship-trait --path '{CHECKOUT}'"), "nothing was changed"),
    ] {
        project.run(&format!("init --offline {options}")).exits(2).says(words);
        assert!(contents(&project) == before, "{options}");
    }

    fs::remove_file(project.path("second/conformance")).unwrap();
    project.run(&format!("init --offline --ship-trait --path '{CHECKOUT}'")).exits(0);
    cargo(&project, "tree --package first --edges normal").exits(0).says("conformance-encoding");
}

#[test]
fn init_writes_the_repository_and_commit_that_the_command_was_installed_from() {
    let origin = Project::new(&["conformance", "cli"]);
    library(&origin, "conformance", "", "");
    let version = env!("CARGO_PKG_VERSION");
    origin.write(
        "cli/Cargo.toml",
        &format!("[package]\nname = 'cargo-conformance'\nversion = '{version}'\n"),
    );
    origin.write("cli/src/main.rs", "fn main() {}");
    origin.commit("start");
    let (url, commit) =
        (format!("file://{}", origin.path("").display()), origin.git("rev-parse HEAD").stdout);

    let project = Project::new(&["a", "b"]);
    fs::remove_file(project.path("Cargo.lock")).unwrap();
    library(&project, "a", "", "");
    library(&project, "b", "", "");
    // Cargo calls even a `file://` repository the network. Neither workspace needs a registry.
    let run = |program: &str, args: &str| {
        let mut command = project.command(program, args);
        command.env("CARGO_HOME", origin.path("home")).env_remove("CARGO_NET_OFFLINE");
        Ran::of(command.env("CARGO_TARGET_DIR", origin.path("target"))).exits(0)
    };
    let home = origin.path("home");
    run(
        env!("CARGO"),
        &format!("install --debug --git '{url}' --root '{}' cargo-conformance", home.display()),
    );
    let installed = home.join(format!("bin/cargo-conformance{}", std::env::consts::EXE_SUFFIX));
    fs::remove_file(&installed).unwrap();
    fs::hard_link(COMMAND, &installed).unwrap();

    run(installed.to_str().unwrap(), "init --package a");
    // A command that knows no source follows the other member.
    run(COMMAND, "init --package b");
    for manifest in ["a/Cargo.toml", "b/Cargo.toml"].map(|path| project.read(path)) {
        assert!(
            manifest.contains("git = \"file://") && manifest.contains(commit.trim()),
            "{manifest}"
        );
        assert!(!manifest.contains("[dependencies]"), "{manifest}");
    }
}

#[test]
fn cargo_test_check_and_manifest_read_the_same_settings() {
    let project = Project::blessed(&[("a", "gamma|x@v1|1")]);
    let (workspace, package) = (project.read("Cargo.toml"), project.read("a/Cargo.toml"));
    let cargo_test = || cargo(&project, "test --package a --lib");
    let all_refuse = |words: &str| {
        project.run("check").exits(2).says(words);
        project.run("manifest").exits(2).says(words);
        cargo_test().exits(101).says(words);
    };

    project.write(
        "Cargo.toml",
        &format!("{workspace}[workspace.metadata.conformance]\nLayout = 'soft3'\n"),
    );
    all_refuse("`Layout` under [workspace.metadata.conformance] has no effect");
    project.run("manifest --snapshots .").exits(2).says("`Layout`");

    project.write("Cargo.toml", &workspace);
    project.write(
        "a/Cargo.toml",
        &format!("{package}[package.metadata.conformance]\nlayout = 'soft3'\n"),
    );
    all_refuse("write `layout` under [workspace.metadata.conformance]");

    project.write("a/Cargo.toml", &package);
    project.write(
        "Cargo.toml",
        &format!("{workspace}[workspace.metadata.conformance]\nhash = 'hemera-0.3'\n"),
    );
    project.run("check").fails(&["drift"]);
    cargo_test().exits(101).says("error[drift]");
    project.run("bless --tier=gamma").exits(0);
    project.strip(ENCODINGS, "# hash:");
    cargo_test().exits(0);
}
