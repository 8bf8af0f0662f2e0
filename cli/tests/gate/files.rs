//! Snapshot files as editors and merges leave them.

use crate::project::{ENCODINGS, MECHANISMS, Project, Ran};

#[test]
fn crlf_and_a_bom_change_nothing_but_values_keep_their_line_ends() {
    let project = Project::blessed(&[("a", r"gamma|a::text/dos|a\r\n; gamma|a::text/unix|a\n; gamma|a::One|1")]);
    let (root, text) = (project.root(), project.read(MECHANISMS));
    let fingerprints: Vec<_> = text.lines().filter_map(|line| line.split("tier=").nth(1)).collect();
    assert_ne!(fingerprints[0], fingerprints[1]);
    for file in [ENCODINGS, MECHANISMS, "a/conformance/mechanism.bytes"] {
        project.write(file, &format!("\u{feff}{}", project.read(file).replace('\n', "\r\n")));
    }
    let saved = project.files("");
    assert_eq!(project.root(), root);
    project.run("check --strict --against base").exits(0);
    project.run("bless").exits(0);
    assert_eq!(project.files(""), saved);
}

#[test]
fn an_awkward_scenario_round_trips_and_its_printed_command_works() {
    let entry = |value| format!("gamma|a::f@v1/é \"x\" :: # tier=alpha|{value}");
    let project = Project::blessed(&[("a", &entry(1))]);
    assert!(project.read(MECHANISMS).contains("\na::f@v1 :: \"é \"x\" :: # tier=alpha\"  tier=gamma  h"));
    project.entries("a", &entry(2));
    project.run(&project.run("check").fails(&["drift"]).says("old  31").offer("to accept")).exits(0);
    let blessed = project.files("");
    project.run("bless --tier=epsilon").exits(0).says("0 changes");
    project.against_base().exits(0);
    assert_eq!(project.files(""), blessed);
}

/// Two branches change one entry, one of them promoting it, and the code of `main` wins the merge.
fn merged(attributes: &str) -> Project {
    let project = Project::blessed(&[("a", "beta|a::One|1; gamma|a::Two|2")]);
    project.write(".git/info/attributes", attributes);
    for (branch, entries) in [("-b side base", "gamma|a::One|side"), ("main", "beta|a::One|main")] {
        project.git(&format!("checkout --quiet {branch}"));
        project.entries("a", &format!("{entries}; gamma|a::Two|2"));
        project.run("bless --tier=gamma").exits(0);
        project.commit("change");
    }
    Ran::of(&mut project.command("git", "-c merge.conflictStyle=diff3 merge side")).exits(1);
    project.git("checkout --ours a/entries.txt");
    project
}

#[test]
fn bless_repairs_a_merge_conflict_at_the_higher_tier_of_its_sides() {
    let project = merged("");
    let conflicted = project.read(ENCODINGS);
    let line = conflicted.lines().position(|line| line.starts_with("<<<<<<<")).unwrap() + 1;
    for command in ["check", "manifest"] {
        project.run(command).exits(2).says(&format!("encoding.snap:{line}: unresolved merge conflict"));
    }
    let refused = project.run("bless").exits(1).says("--tier=gamma");
    assert_eq!(project.read(ENCODINGS), conflicted);
    project.run(&refused.offer("to accept")).exits(0).says("repaired");
    project.run("check --strict --against side").exits(0);
    assert!(!project.read("a/conformance/encoding.bytes").contains("<<<<<<<"));
}

#[test]
fn a_key_left_twice_by_a_union_merge_names_both_lines() {
    let project = merged("*.snap merge=union");
    let text = project.read(ENCODINGS);
    let lines: Vec<_> = (1..).zip(text.lines()).filter(|(_, line)| line.starts_with("a::One")).collect();
    for command in ["check", "manifest"] {
        let places = [0, 1].map(|at| format!("encoding.snap:{}", lines[at].0));
        project.run(command).exits(2).says(&places[0]).says(&places[1]);
    }
    project.run("bless --tier=gamma").exits(0);
    project.run("check --strict").exits(0);
}

#[test]
fn a_shortened_fingerprint_is_refused() {
    let project = Project::blessed(&[("a", "gamma|a::One|1")]);
    project.write(ENCODINGS, "a::One  tier=gamma  h1f3a...c2d\n");
    for command in ["check", "bless --tier=gamma", "manifest"] {
        project.run(command).exits(2).says("encoding.snap:1:").says("64");
    }
}
