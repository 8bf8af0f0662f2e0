//! Which revision plain `check` judges ceremonies against.

use std::fs;

use crate::project::{COMMAND, ENCODINGS, Project, Ran};

/// A branch on which an epsilon entry was demoted by hand, in code and snapshot alike.
fn tampered() -> Project {
    let project = Project::blessed(&[("a", "epsilon|a::One|1")]);
    project.git("checkout --quiet -b side");
    project.entries("a", "alpha|a::One|1");
    project.edit(ENCODINGS, "epsilon", "alpha");
    project
}

fn check_with(project: &Project, folder: &str, variable: &str, value: &str) -> Ran {
    Ran::of(
        project.command(COMMAND, "check").current_dir(project.path(folder)).env(variable, value),
    )
}

#[test]
fn the_base_is_the_head_and_then_the_merge_base_with_the_default_branch() {
    let project = tampered();
    project.run("check").fails(&["missing-signature"]).says("judged against HEAD");
    project.commit("lower");
    project.run("check").exits(0).says("only for uncommitted changes");
    project.run("prove --since base -o proof").fails(&["missing-signature"]);

    project.git("remote add origin .");
    project.git("branch --move main trunk");
    project.git("fetch --quiet origin");
    project.git("remote set-head origin trunk");
    let report = project.run("check --json").exits(1).json();
    assert_eq!(
        [&report["base"]["revision"], &report["base"]["reason"]],
        ["origin/trunk", "merge-base"]
    );
    project.run("prove -o proof").fails(&["missing-signature"]);
}

#[test]
fn a_pull_request_is_judged_against_its_target_or_says_how_to_fetch_it() {
    let project = tampered();
    project.commit("lower");
    project.clone_shallow();
    // A tag does not stand in for the branch.
    project.git("-C shallow tag origin/main");
    check_with(&project, "shallow", "CI_DEFAULT_BRANCH", "main").exits(2).says("git fetch");
    project.fetch_as_told(check_with(&project, "shallow", "GITHUB_BASE_REF", "main"));
    for variable in ["GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME"] {
        check_with(&project, "shallow", variable, "main")
            .fails(&["missing-signature"])
            .says("pull request's target");
    }
}

#[test]
fn a_pull_request_that_is_behind_answers_only_for_its_own_changes() {
    let project = Project::blessed(&[("a", "gamma|a::One|1; alpha|a::Two|1")]);
    project.entries("a", "gamma|a::One|2; gamma|a::Two|1");
    project.run("bless --tier=gamma").exits(0);
    project.commit("the target moves on");
    project.git("update-ref refs/remotes/origin/main HEAD");
    project.git("checkout --quiet -b side base");
    check_with(&project, "", "GITHUB_BASE_REF", "main").exits(0);
    // The target has since promoted this entry, and its tier is the one that counts.
    project.entries("a", "gamma|a::One|1; alpha|a::Two|2");
    project.run("bless").exits(0);
    check_with(&project, "", "GITHUB_BASE_REF", "main")
        .fails(&["unapproved"])
        .says("merge or rebase");
}

#[test]
fn a_blessed_delta_change_can_be_checked_before_it_is_committed() {
    let project = Project::blessed(&[("a", "delta|a::One|1")]);
    project.entries("a", "delta|a::One|2");
    project.run("bless --tier=delta").exits(0);
    project.run("check").exits(0).says("warning[missing-marker]");
    project.run("prove -o proof").fails(&["missing-marker"]);
}

#[test]
fn a_head_that_cannot_be_read_is_not_a_missing_one() {
    let project = tampered();
    let branch = project.read(".git/refs/heads/side");
    for damage in ["1234567890123456789012345678901234567890\n", "not an id\n"] {
        project.write(".git/refs/heads/side", damage);
        project.run("bless").exits(2);
        project.run("check").exits(2);
    }
    project.write(".git/refs/heads/side", &branch);
    project.write(".git/config", "[broken");
    project.run("bless").exits(2);

    fs::remove_dir_all(project.path(".git")).unwrap();
    project.run("check").exits(0).says("ceremonies: not judged");
    check_with(&project, "", "GITHUB_BASE_REF", "main").exits(2);
}
