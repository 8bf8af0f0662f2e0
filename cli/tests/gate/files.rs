//! Snapshot files as editors and merges leave them.

use crate::project::{ENCODINGS, MECHANISMS, Project, Ran};

#[test]
fn crlf_and_a_bom_change_nothing_but_values_keep_their_line_ends() {
    let project = Project::blessed(&[(
        "a",
        r"gamma|a::text/dos|a\r\n; gamma|a::text/unix|a\n; gamma|a::One|1",
    )]);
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
    assert!(
        project
            .read(MECHANISMS)
            .contains("\na::f@v1 :: \"é \"x\" :: # tier=alpha\"  tier=gamma  h")
    );
    project.entries("a", &entry(2));
    project
        .run(&project.run("check").fails(&["drift"]).says("old  31").offer("to accept"))
        .exits(0);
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
    let project = merged("* merge=text");
    let conflicted = project.read(ENCODINGS);
    let line = conflicted.lines().position(|line| line.starts_with("<<<<<<<")).unwrap() + 1;
    for command in ["check", "manifest"] {
        project
            .run(command)
            .exits(2)
            .says(&format!("encoding.snap:{line}: unresolved merge conflict"));
    }
    let refused = project.run("bless").exits(1).says("--tier=gamma");
    assert_eq!(project.read(ENCODINGS), conflicted);
    project.run(&refused.offer("to accept")).exits(0).says("repaired");
    project.run("check --strict --against side").exits(0);
    assert!(!project.read("a/conformance/encoding.bytes").contains("<<<<<<<"));
}

#[test]
fn a_key_left_twice_by_a_union_merge_names_both_lines() {
    let project = merged("");
    let text = project.read(ENCODINGS);
    let lines: Vec<_> =
        (1..).zip(text.lines()).filter(|(_, line)| line.starts_with("a::One")).collect();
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

#[test]
fn two_branches_that_bless_different_entries_merge_cleanly_and_pass() {
    let start = "gamma|a::B1|1; gamma|a::D1|1; epsilon|a::F1|1";
    let project = Project::blessed(&[("a", start)]);
    project.make_keys(&["owner"]);
    project.run("init --signer keys/owner.pub").exits(0);
    project.land("signer");
    let edits = [
        ("change the first", "B1|1", "B1|2"),
        ("add before the second", "gamma|a::D1", "gamma|a::C1|1; gamma|a::D1"),
        ("change the second", "D1|1", "D1|2"),
        ("sign the last", "F1|1", "F1|2"),
        ("append", "epsilon", "gamma|a::G1|1; epsilon"),
        ("append at the same place", "epsilon", "gamma|a::H1|1; epsilon"),
    ];
    let mut entries = start.to_string();
    for (index, (message, from, to)) in edits.into_iter().enumerate() {
        project.git(&format!("checkout --quiet -b side{index} base"));
        project.entries("a", &start.replace(from, to));
        project.run("bless --tier=epsilon --key keys/owner").exits(0);
        project.git("checkout --quiet a/entries.txt");
        project.commit(message);
        project.git("checkout --quiet main");
        // Only two additions at one place need the attributes, which some hosts ignore when they
        // merge.
        project.write(".git/info/attributes", if index < 5 { "* merge=text" } else { "" });
        project.git(&format!("merge --quiet --no-edit side{index}"));
        entries = entries.replace(from, to);
    }
    project.entries("a", &entries);
    project.run("check --strict --against base").exits(0).says("6 entries");
}

#[test]
fn a_file_over_its_limit_is_refused_unread() {
    let project = Project::blessed(&[("a", "gamma|a::One|1")]);
    std::fs::create_dir(project.path("conformance")).unwrap();
    for path in [
        MECHANISMS,
        "a/conformance/mechanism.bytes",
        "conformance/approvals",
        "conformance/allowed_signers",
    ] {
        std::fs::File::create(project.path(path)).unwrap().set_len(1500 << 20).unwrap();
        for command in ["check", "bless"] {
            project.run(command).exits(2).says(path).says("MiB");
        }
        std::fs::remove_file(project.path(path)).unwrap();
    }
}

#[test]
fn entries_that_fit_no_manifest_are_refused_by_the_gate_too() {
    let project = Project::blessed(&[("a", "alpha|a::One|1")]);
    let (long, fingerprint) = ("x".repeat(245), "0".repeat(64));
    let lines =
        (0..28_000).map(|n| format!("{long} :: \"{long}{n}\"  tier=alpha  h{fingerprint}\n"));
    project.write(MECHANISMS, &lines.collect::<String>());
    for command in ["manifest", "check", "bless --new"] {
        project.run(command).exits(2);
    }
    project.run("bless").exits(0);
    project.run("check").exits(0);
}
