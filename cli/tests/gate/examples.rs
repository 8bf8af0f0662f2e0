//! `fixtures/workspace` and the manual.

use std::path::Path;

use crate::project::{CHECKOUT, Project};

#[test]
fn a_plain_bless_of_the_example_changes_nothing_enforced() {
    let (project, example) = (Project::new(&[]), Path::new(CHECKOUT).join("fixtures/workspace"));
    let sources =
        walkdir::WalkDir::new(&example).into_iter().filter_entry(|it| it.file_name() != "target");
    for file in sources
        .map(Result::unwrap)
        .filter(|it| it.file_type().is_file() && it.file_name() != "Cargo.lock")
    {
        let path = file.path().strip_prefix(&example).unwrap().to_str().unwrap();
        project.write(path, &std::fs::read_to_string(file.path()).unwrap());
    }
    project.edit("Cargo.toml", "../..", &CHECKOUT.replace('\\', "/"));
    // The fixture itself is built in the same target folder, under its own version.
    for member in ["frame", "ledger"] {
        project.edit(&format!("{member}/Cargo.toml"), "0.1.0", "0.1.1");
    }
    let enforced = || {
        let files = ["encoding", "mechanism"]
            .map(|kind| project.read(&format!("ledger/conformance/{kind}.snap")));
        let is_enforced =
            |line: &&str| ["gamma", "delta", "epsilon"].iter().any(|tier| line.contains(tier));
        files.concat().lines().filter(is_enforced).map(String::from).collect::<Vec<_>>()
    };
    let before = enforced();
    project.edit("ledger/src/lib.rs", "* 3 / 1000", "* 4 / 1000");
    project.edit("ledger/src/lib.rs", "\"rent\"", "\"food\"");
    project.run("bless").fails(&["drift"]).says("changed  ledger::fee@v1 :: \"large\" (alpha)");
    assert_eq!(enforced(), before);
}

#[test]
fn the_manual_lists_every_code() {
    let manual = ["gate", "matrix"]
        .map(|page| std::fs::read_to_string(format!("{CHECKOUT}/docs/{page}.md")).unwrap());
    for code in conformance_gate::finding::Code::ALL {
        assert!(manual.concat().contains(&format!(" `{}`", code.name())), "{code:?}");
    }
}
