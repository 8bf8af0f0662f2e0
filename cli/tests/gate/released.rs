//! Workspaces as release 0.1 wrote them, in `fixtures/release-0.1`.

use std::fs;
use std::path::Path;

use crate::project::{CHECKOUT, ENCODINGS, Project, SCRIPTED};

/// Lays one revision of the fixture over the project, and returns its root.
fn lay(project: &Project, revision: &str) -> String {
    let top = Path::new(CHECKOUT).join("fixtures/release-0.1").join(revision);
    for file in walkdir::WalkDir::new(&top)
        .into_iter()
        .map(Result::unwrap)
        .filter(|it| it.file_type().is_file())
    {
        let path = file.path().strip_prefix(&top).unwrap().to_str().unwrap();
        project.write(path, &fs::read_to_string(file.path()).unwrap());
    }
    project.read("root.txt")
}

#[test]
fn its_approvals_and_signatures_count_before_and_after_bless_lays_the_files_out_anew() {
    let project = Project::new(&["a"]);
    project.source("a", SCRIPTED, "");
    assert_eq!(lay(&project, "before"), project.root());
    project.land("before");
    // Entries at each enforced tier change, one is removed, and a second signer is signed in and
    // signs.
    let root = lay(&project, "after");
    project.commit("after [conformance:delta]");
    project.run("check --strict --against base").exits(0);

    project.run("bless").exits(0).says("0 changes");
    assert!(!project.read(ENCODINGS).contains("# blessed:"));
    assert_eq!(project.root(), root);
    project.run("check --strict --against base").exits(0);

    project.write("conformance/approvals", "");
    project.against_base().fails(&["missing-signature"; 2]);
}
