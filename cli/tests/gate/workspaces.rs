//! Workspace shapes and `init`.

use std::fs;

use crate::project::{CHECKOUT, PROFILE, Project};

#[test]
fn each_crate_counts_once_from_any_folder_of_a_virtual_or_rooted_workspace() {
    let project = Project::blessed(&[("a", "gamma|a::One|1"), ("b", "gamma|b::One|1")]);
    let root = project.root();
    let same_from = |folders: [&str; 3]| {
        for folder in folders {
            project
                .run_in(folder, "check --against base")
                .exits(0)
                .says("ok: 2 entries in 2 crates");
            assert_eq!(project.run_in(folder, "manifest").stdout, root);
        }
    };
    same_from(["", "a", "b/src"]);

    for name in ["src", "conformance", "entries.txt", "Cargo.toml"] {
        fs::rename(project.path(&format!("a/{name}")), project.path(name)).unwrap();
    }
    project.write(
        "Cargo.toml",
        &format!("{}[workspace]\nmembers = ['.', 'b']\n{PROFILE}", project.read("Cargo.toml")),
    );
    same_from(["", "src", "b"]);
    project
        .run_in(
            "..",
            &format!("check --manifest-path '{}'", project.path("b/Cargo.toml").display()),
        )
        .exits(0);
}

#[test]
fn init_and_its_printed_steps_lead_to_a_passing_gate() {
    let project = Project::new(&["fresh"]);
    project.write("fresh/Cargo.toml", "[package]\nname = 'fresh'\nedition = '2024'\n");
    project.write("fresh/src/main.rs", "fn main() {}");
    project.run("check").exits(2).says("cargo conformance init");
    let steps = project.run(&format!("init --offline --path '{CHECKOUT}'")).exits(0);
    let initialised = project.files("");
    project.run("init").exits(0).says("nothing to do");
    assert_eq!(project.files(""), initialised);

    let (_, derive) = steps.stdout.split_once("or register a type").unwrap();
    let example: String = derive.lines().filter(|line| line.starts_with("    ")).collect();
    project.write("fresh/src/main.rs", &(project.read("fresh/src/main.rs") + &example));
    project.run("check").fails(&["unrecorded"]);
    project.run(&steps.offer("Record them with")).exits(0);
    project.run("check --locked").exits(0).says("ok: 1 entry in 1 crate");
}
