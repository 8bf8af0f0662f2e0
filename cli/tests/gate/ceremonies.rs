//! `check --against`, up to delta.

use std::fs;

use crate::project::{ENCODINGS, Project};

#[test]
fn code_and_snapshot_edited_together_need_the_flag_of_the_base() {
    let project = Project::blessed(&[("a", "beta|a::Soft|1; gamma|a::Hard|1")]);
    project.entries("a", "beta|a::Soft|2; gamma|a::Hard|2");
    project.run("bless --tier=gamma").exits(0);
    project.against_base().exits(0).says("warning[beta-changed]");

    project.strip(ENCODINGS, "# approved");
    project.commit("by hand");
    project.run("check").exits(0);
    project.run(&project.against_base().fails(&["unapproved"]).offer("to accept")).exits(0);
    project.against_base().exits(0);
}

#[test]
fn a_tier_lowered_by_hand_takes_the_ceremony_of_the_higher_tier() {
    for (tier, codes) in [
        ("gamma", &["unapproved"][..]),
        ("delta", &["unapproved", "missing-marker"]),
        ("epsilon", &["missing-signature"]),
    ] {
        let project = Project::blessed(&[("a", &format!("{tier}|a::One|1"))]);
        project.entries("a", "alpha|a::One|1");
        project.run("bless").fails(&["tier-changed"]);
        project.edit(ENCODINGS, tier, "alpha");
        project.run("bless").fails(&codes[..1]);
        project.commit("lower");
        project.against_base().fails(codes);
    }
}

#[test]
fn additions_and_promotions_pass_against_the_base() {
    let project = Project::blessed(&[("a", "delta|a::One|1")]);
    project.entries("a", "epsilon|a::One|1; epsilon|a::Two|2");
    project.run("bless --tier=epsilon").exits(0);
    project.against_base().exits(0);
}

#[test]
fn the_marker_must_be_on_the_commit_that_makes_the_delta_change() {
    let project = Project::blessed(&[("a", "delta|a::One|1; alpha|a::Two|1")]);
    project.git("checkout --quiet -b side");
    project.entries("a", "delta|a::One|2; alpha|a::Two|1");
    project.run("bless --tier=delta").exits(0);
    project.against_base().fails(&["missing-marker"]).says("not committed yet");
    project.commit("change");
    project.entries("a", "delta|a::One|2; alpha|a::Two|2");
    project.run("bless").exits(0);
    project.commit("another [conformance:delta]");
    project.against_base().fails(&["missing-marker"]).says("made the change");
    project.entries("a", "delta|a::One|3; alpha|a::Two|2");
    project.run("bless --tier=delta").exits(0);
    project.commit("a later change [conformance:delta]");
    project.against_base().fails(&["missing-marker"]);

    project.git("reset --soft base");
    project.commit("change\n\n[conformance:delta]");
    project.against_base().exits(0);
    project.git("checkout --quiet main");
    project.commit("meanwhile");
    project.git("merge --no-ff --message merge side");
    project.against_base().exits(0);
}

#[test]
fn dropping_a_crate_removes_its_entries() {
    let project = Project::blessed(&[("a", "gamma|a::One|1"), ("b", "delta|b::One|1")]);
    project.members(&["a"]);
    project.commit("drop b [conformance:delta]");
    project
        .run(&project.against_base().fails(&["unapproved"]).says("is removed").offer("to accept"))
        .exits(0);
    fs::remove_dir_all(project.path("b")).unwrap();
    project.commit("approve");
    project.against_base().exits(0);
}

#[test]
fn a_base_that_the_clone_lacks_is_never_an_empty_baseline() {
    let project = Project::blessed(&[("a", "gamma|a::One|1")]);
    project.run("check --against nowhere").exits(2);
    project.git("checkout --quiet -b side");
    project.entries("a", "alpha|a::One|1");
    project.edit(ENCODINGS, "gamma", "alpha");
    project.commit("lower");
    project.clone_shallow();
    project.fetch_as_told(project.run_in("shallow", "check --against origin/main"));
    project.run_in("shallow", "check --against origin/main").fails(&["unapproved"]);
}

#[test]
fn a_workspace_below_the_top_of_its_repository_is_judged_and_cannot_shed_its_base() {
    let project = Project::blessed(&[("a", "delta|a::One|1")]);
    fs::create_dir(project.path("rust")).unwrap();
    for name in ["a", "Cargo.toml", "Cargo.lock"] {
        fs::rename(project.path(name), project.path(&format!("rust/{name}"))).unwrap();
    }
    project.run_in("rust", "check --against base").exits(0).omits("every entry is new");
    project.edit(&format!("rust/{ENCODINGS}"), "delta", "alpha");
    project.entries("rust/a", "alpha|a::One|1");
    project.run_in("rust", "check").fails(&["unapproved"]);
    project.edit(&format!("rust/{ENCODINGS}"), "alpha", "delta");
    project.land("move");
    project.entries("rust/a", "delta|a::One|2");
    project.run_in("rust", "check --github").says(&format!("::error file=rust/{ENCODINGS},"));
    project.run_in("rust", "bless --tier=delta").exits(0);
    project.commit("change [conformance:delta]");
    project.run_in("rust", "check --against base").exits(0);
}
