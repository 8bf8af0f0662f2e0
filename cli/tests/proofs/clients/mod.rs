//! Runs the commands and the examples of `docs/clients.md`.

#[rustfmt::skip]
mod examples;

use crate::project::{CHECKOUT, Project};

const PAGE: &str = include_str!("../../../../docs/clients.md");

fn blocks(language: &str) -> Vec<&'static str> {
    PAGE.split("```").filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

#[test]
fn the_examples_are_those_of_the_page() {
    assert_eq!(blocks("rust").join("\n"), include_str!("examples.rs"));
}

#[test]
fn the_examples_hold_for_the_files_that_the_page_makes() {
    let project = Project::new(&[]);
    let script = blocks("sh")
        .concat()
        .replace("\\\n", "")
        .replace("fixtures/", &format!("'{CHECKOUT}'/fixtures/"));
    for line in script.lines() {
        project.run(line.strip_prefix("cargo ").unwrap()).exits(0);
    }
    let release = project.bytes("release.proof");
    examples::check_the_root(&release).unwrap();
    examples::require_an_entry(&release).unwrap();
    examples::look_up_keys(&release).unwrap();
    examples::move_to_a_new_root(&release).unwrap();
    examples::choose_the_hash(&release).unwrap();
    examples::accept_some_breaks(&project.bytes("rollback.proof")).unwrap();
    examples::compare_two_releases(
        &project.bytes("release.manifest"),
        &project.bytes("previous.manifest"),
    )
    .unwrap();
    examples::follow_a_chain(&release, &project.bytes("rollback.proof")).unwrap();
    examples::set_limits(&release).unwrap();
    examples::do_without_a_proof(&project.bytes("release.manifest")).unwrap();
}
