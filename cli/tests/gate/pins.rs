//! Pins on a dependency, which is never built: its source does not compile.

use std::fs;

use crate::project::{COMMAND, Project, Ran};

const PINS: &str = "a/conformance/pins/shop.pins";

/// Writes the package `shop` in `folder`, with entries given as `TIER KEY VALUE; ...`.
fn write_shop(project: &Project, folder: &str, version: &str, entries: &str) {
    let manifest = format!("[package]\nname = 'shop'\nversion = '{version}'\nedition = '2021'\n");
    project.write(&format!("{folder}/Cargo.toml"), &manifest);
    project.write(&format!("{folder}/src/lib.rs"), "compile_error!(\"never built\");");
    let mut files = [String::new(), String::new()];
    for entry in entries.split("; ") {
        let [tier, key, value] = entry.split(' ').collect::<Vec<_>>()[..] else {
            panic!("bad entry")
        };
        let key = key
            .split_once('/')
            .map_or(key.into(), |(name, scenario)| format!("{name} :: \"{scenario}\""));
        files[usize::from(key.ends_with('"'))] +=
            &format!("{key}  tier={tier}  h{}\n", value.repeat(64));
    }
    for (kind, text) in ["encoding", "mechanism"].into_iter().zip(files) {
        project.write(&format!("{folder}/conformance/{kind}.snap"), &text);
    }
}

/// A crate `a` with no gate.
fn client(dependencies: &str) -> Project {
    let project = Project::new(&["a"]);
    project.edit(
        "Cargo.toml",
        "resolver",
        "exclude = ['remote', 'old', 'vendor', 'facade']\nresolver",
    );
    project.write(".gitignore", "/remote\n/home\n");
    project.write("a/src/lib.rs", "");
    depend(&project, dependencies);
    project
}

fn depend(project: &Project, dependencies: &str) {
    project.write(
        "a/Cargo.toml",
        &format!("[package]\nname = 'a'\nedition = '2021'\n[dependencies]\n{dependencies}\n"),
    );
}

#[test]
fn cargo_update_fails_the_check_only_when_it_moves_a_pinned_entry() {
    let project = client("");
    depend(&project, &format!("shop.git = 'file://{}'", project.path("remote").display()));
    let run = |program: &str, args: &str| {
        Ran::of(project.command(program, args).env("CARGO_HOME", project.path("home")))
    };
    let publish = |version: &str, entries: &str| {
        write_shop(&project, "remote", version, entries);
        for args in ["init --quiet", "add --all", "commit --quiet --message release"] {
            project.git(&format!("-C remote {args}"));
        }
        let mut update = project.command(env!("CARGO"), "update");
        Ran::of(update.env("CARGO_HOME", project.path("home")).env("CARGO_NET_OFFLINE", "false"))
            .exits(0);
    };
    publish(
        "1.0.0",
        "gamma pay::Coin 1; delta pay::fee/a 1; delta pay::fee/b 1; gamma ui::Page 1; beta pay::Draft 1",
    );
    run(COMMAND, "pin shop pay::Draft").exits(2).says("no enforced entry matches");
    run(COMMAND, "pin shop 'pay::*'").exits(0).says("3 pins on shop");
    run(COMMAND, "check --offline --locked").exits(0).says("3 pins");
    run(COMMAND, "manifest").exits(2).says("no encoding.snap");

    publish(
        "1.1.0",
        "delta pay::Coin 1; delta pay::fee/a 1; delta pay::fee/b 1; gamma ui::Page 2; beta pay::Draft 2",
    );
    run(COMMAND, "check").exits(0);
    publish("1.2.0", "beta pay::Coin 1; delta pay::fee/a 2; gamma ui::Page 3");
    let broken = run(COMMAND, "check")
        .fails(&["broken-pin"; 2])
        .says("shop 1.2.0 (")
        .says("pinned at 1.0.0 (");
    let broken = broken
        .says("demoted pay::Coin (gamma)")
        .says("changed pay::fee :: \"a\"")
        .says("broke 1 more");
    run(COMMAND, &broken.offer("to accept")).exits(0).says("1 removed");
    let broken = run(COMMAND, "check --release").fails(&["broken-pin"]).says("pinned at 1.0.0");
    run(COMMAND, &broken.offer("to accept")).exits(0).says("0 added, 1 changed, 1 removed");
    run(COMMAND, "check").exits(0).says("1 pin");
    assert!(!project.read(PINS).contains("ui::Page"));
}

#[test]
fn renamed_optional_indirect_and_registry_dependencies_are_found() {
    let project = client(
        "shop = { version = '2', optional = true }\nshop1 = { package = 'shop', path = '../old' }\n\
         facade.path = '../facade'",
    );
    write_shop(&project, "old", "1.0.0", "gamma shop::Order 1");
    write_shop(&project, "vendor/shop", "2.0.0", "gamma shop::Order 2");
    project.write("vendor/shop/.cargo-checksum.json", r#"{"files": {}}"#);
    project.write(
        ".cargo/config.toml",
        "source.crates-io.replace-with = 'local'\nsource.local.directory = 'vendor'",
    );
    project.write("facade/src/lib.rs", "");
    project.write(
        "facade/Cargo.toml",
        "[package]\nname = 'facade'\nedition = '2021'\n[dependencies]\nshop = '2'",
    );
    project.run("pin shop").exits(0).says("for 2.0.0");
    project.run("pin shop1").exits(0).says("for 1.0.0");
    project.run("pin facade").exits(2).says("ships no");
    project.run("pin shpo").exits(2).says("no selected package depends on");
    project.run("check").exits(0).says("2 pins");

    // It is still reached through the facade, but the other version is gone.
    depend(&project, "facade.path = '../facade'");
    project.run(&project.run("check").fails(&["stale-pin"]).offer("to accept")).exits(0);
    assert!(!project.path("a/conformance/pins/shop1.pins").exists());
    fs::remove_dir_all(project.path("vendor/shop/conformance")).unwrap();
    project.run("check").fails(&["stale-pin"]).says("ships no snapshots");

    project.write(PINS, &format!("{}<<<<<<< ours\n", project.read(PINS)));
    project.run("check").exits(2).says("shop.pins:5:");
}
