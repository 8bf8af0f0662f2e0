//! History that cannot be rewritten is repaired by a later commit.

use std::fs;

use crate::project::{ENCODINGS, Project};

fn change(project: &Project, value: u8, message: &str) {
    project.entries("a", &format!("delta|a::One|{value}; delta|a::Two|1"));
    project.run("bless --tier=delta").exits(0);
    project.commit(message);
}

fn delta() -> Project {
    Project::blessed(&[("a", "delta|a::One|1; delta|a::Two|1")])
}

#[test]
fn a_marker_that_a_squash_dropped_is_supplied_by_a_later_marked_commit() {
    let project = delta();
    change(&project, 2, "squashed");
    project.git("tag v2");
    let repair =
        project.run("attach v2 --since base").fails(&["missing-marker"]).offer("to accept");
    project.commit("an empty commit confirms nothing [conformance:delta]");
    project.against_base().fails(&["missing-marker"]);

    project.run(&repair).exits(0).says("confirmed  a::One").says("put [conformance:delta]");
    project.against_base().fails(&["missing-marker"]).says("not committed yet");
    project.commit("the repair is squashed too");
    project.run(&project.against_base().fails(&["missing-marker"]).offer("to accept")).exits(0);
    project.commit("repair [conformance:delta]");
    project.against_base().exits(0);

    // It covers neither a later change nor another entry.
    project.entries("a", "delta|a::One|3; delta|a::Two|2");
    project.run("bless --tier=delta").exits(0);
    project.commit("both");
    project.run(&project.against_base().fails(&["missing-marker"; 2]).offer("to accept")).exits(0);
    project.commit("repair one [conformance:delta]");
    project.against_base().fails(&["missing-marker"]).says("a::Two");
}

#[test]
fn an_earlier_change_that_was_taken_back_is_repaired_too() {
    let project = delta();
    change(&project, 2, "there");
    change(&project, 1, "and back");
    project.against_base().exits(0);
    change(&project, 3, "meant [conformance:delta]");
    project.run(&project.against_base().fails(&["missing-marker"]).offer("to accept")).exits(0);
    project.commit("repair [conformance:delta]");
    change(&project, 4, "again [conformance:delta]");
    project.against_base().exits(0);
}

#[test]
fn a_merge_cannot_bring_back_a_state_from_before_the_base() {
    let project = delta();
    project.git("branch old");
    change(&project, 2, "second [conformance:delta]");
    project.git("tag --force base");
    change(&project, 3, "third [conformance:delta]");
    project.git("checkout --quiet old");
    project.commit("stale work");
    project.git("merge --strategy=ours --message merge main");
    project.run("bless --tier=delta --against base --dry-run").exits(0).says("confirmed");
    project.against_base().fails(&["unapproved", "missing-marker"]);
}

#[test]
fn commits_that_cannot_be_read_are_judged_with_the_next_that_can() {
    let project = delta();
    project.write("Cargo.toml", "[workspace\n");
    project.commit("broken");
    project.members(&["a", "later"]);
    project.commit("lists a member that the next commit adds");
    project.members(&["a"]);
    change(&project, 2, "change [conformance:delta]");
    project.against_base().exits(0);

    project.entries("a", "delta|a::One|3; delta|a::Two|1");
    project.run("bless --tier=delta").exits(0);
    project.write("Cargo.toml", "[workspace\n");
    project.commit("change");
    project.members(&["a"]);
    project.commit("mend");
    project.against_base().fails(&["missing-marker"]);
}

#[test]
fn a_shallow_clone_cannot_hide_an_unmarked_commit_behind_a_marked_one() {
    let project = delta();
    change(&project, 2, "unmarked");
    change(&project, 3, "marked [conformance:delta]");
    project.clone_shallow();
    project.git("-C shallow fetch --quiet --depth=2 origin main");
    project.git("-C shallow fetch --quiet --depth=1 origin tag base");
    project.fetch_as_told(project.run_in("shallow", "check --against base"));
    project.run_in("shallow", "check --against base").fails(&["missing-marker"]);
}

#[cfg(unix)]
#[test]
fn a_marked_change_passes_behind_a_symbolic_link() {
    let project = delta();
    fs::rename(project.path("a/conformance"), project.path("snapshots")).unwrap();
    std::os::unix::fs::symlink("../snapshots", project.path("a/conformance")).unwrap();
    project.land("link");
    change(&project, 2, "change [conformance:delta]");
    project.against_base().exits(0);
    change(&project, 3, "change");
    project.against_base().fails(&["missing-marker"]);
}

#[test]
fn bless_new_only_adds_and_a_bless_that_breaks_entries_counts_them() {
    let project = Project::blessed(&[("a", "gamma|a::One|1; gamma|a::Two|1; gamma|a::Three|1")]);
    project.entries("a", "gamma|a::One|2; epsilon|a::New|1");
    project.run("bless --new").exits(0).says("1 change blessed, 3 more outside").omits("broken");
    assert!(
        ["a::New", "a::Two", "a::Three"].iter().all(|name| project.read(ENCODINGS).contains(name))
    );
    project.run("check").fails(&["drift", "stale", "stale"]);
    assert!(
        project.run("bless --tier=gamma").exits(0).stdout.ends_with("3 enforced entries broken\n")
    );
}

#[cfg(unix)]
#[test]
fn a_printed_command_works_when_pasted_and_touches_only_its_entry() {
    let entries = |value| {
        format!("gamma|ptr::*|{value}; gamma|ptr::near|{value}; gamma|zero\u{200c}width|{value}")
    };
    let project = Project::blessed(&[("a", &entries(1))]);
    project.entries("a", &entries(2));
    for left in [3, 2, 1] {
        let offer = project.run("check").fails(&["drift"; 3][..left]).offer("to accept");
        let mut shell = project.command("sh", "-c");
        crate::project::Ran::of(shell.arg(format!("'{}' {offer}", crate::project::COMMAND)))
            .exits(0);
    }
    project.run("check").exits(0);
}
