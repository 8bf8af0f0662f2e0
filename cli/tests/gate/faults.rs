//! Code that gives no trustworthy bytes is never a pass and never blessed.

use crate::project::{COMMAND, Project, Ran};

#[test]
fn a_mechanism_that_panics_exits_hangs_or_varies_stops_its_crate() {
    let project = Project::blessed(&[("a", "alpha|a::f@v1/x|1; alpha|a::g@v1/y|1")]);
    let before = project.files("a/conformance");
    for (value, code, words) in [
        ("panic", "panicked", "out of cheese"),
        ("exit", "crashed", "ended the process"),
        ("hang", "timed-out", "no result in 1s"),
        ("process id", "nondeterministic", "differs between two runs"),
        ("counter", "nondeterministic", "differs between two runs"),
    ] {
        project.entries("a", &format!("alpha|a::g@v1/y|2; alpha|a::f@v1/x|{value}"));
        for args in ["check", "bless --tier=epsilon --prune"] {
            let mut command = project.command(COMMAND, args);
            command.envs((value == "hang").then_some(("CONFORMANCE_TIMEOUT", "1")));
            Ran::of(&mut command).fails(&[code]).says(words);
        }
        assert_eq!(project.files("a/conformance"), before);
    }
}

#[test]
fn a_key_that_cannot_be_recorded_is_a_fault() {
    let project = Project::blessed(&[("a", "alpha|a::One|1")]);
    project.entries("a", "alpha|a::One|1; alpha|a::f@v1/\x1b[2J|1");
    project.run("bless").fails(&["bad-key"]).omits("\x1b");
    project.entries("a", "alpha|a::One|1; alpha|a::One|1");
    project.run("bless").fails(&["duplicate-key"]);
}

#[test]
fn a_crate_that_does_not_compile_cannot_be_judged() {
    let project = Project::blessed(&[("a", "alpha|a::One|1")]);
    project.source("a", "fn (", "");
    let before = project.files("");
    for args in ["check", "bless --tier=epsilon --prune"] {
        project.run(args).exits(2).says("unclosed delimiter").says("nothing was compared");
    }
    assert_eq!(project.files(""), before);
}

#[test]
fn when_no_registration_is_found_nothing_is_deleted_unasked() {
    let project = Project::blessed(&[("a", "alpha|a::One|1; alpha|a::Two|2; beta|a::Three|3")]);
    project.entries("a", "");
    let before = project.files("");
    let offer = project
        .run("check")
        .fails(&["nothing-registered"])
        .says("3 recorded, none found")
        .offer("to accept");
    project.run("bless --tier=epsilon").fails(&["nothing-registered"]);
    assert_eq!(project.files(""), before);
    project.run(&offer).exits(0).says("3 changes blessed");
    assert!(project.files("a/conformance").keys().all(|file| file.ends_with(".gitattributes")));
    project.run("check").exits(2).says("no entries");
}

const ENDLESS: &str = r#"#![cfg(test)]
conformance::gate!();
#[conformance::mechanism(name = "a::f@v1", tier = alpha, scenarios = [("x", ())])]
fn f(_: ()) -> Vec<u8> {
    let line = "x".repeat(1 << 16);
    loop {
        match std::env::var("FLOOD").unwrap().as_str() {
            "stdout" => println!("{line}"),
            "stderr" => eprintln!("{line}"),
            _ => return vec![0; 257 << 20],
        }
    }
}
"#;

#[test]
fn a_mechanism_that_prints_for_ever_or_gives_too_much_is_stopped_at_the_limit() {
    let project = Project::with_source(ENDLESS);
    for (flood, limit) in [("stdout", "64 MiB"), ("stderr", "64 MiB"), ("result", "256 MiB")] {
        let mut command = project.command(COMMAND, "bless");
        Ran::of(command.env("FLOOD", flood))
            .fails(&["too-large"])
            .says("a::f@v1 :: \"x\"")
            .says(limit);
    }
}
