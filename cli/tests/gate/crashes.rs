//! A `bless` that is killed, runs out of room or meets another leaves each file whole.
#![cfg(unix)]

use std::thread;

use crate::project::{COMMAND, MECHANISMS, Project, Ran};

/// Blesses under a file size limit that the new `mechanism.snap` passes. Unless its signal is
/// ignored, the limit kills the command in the middle of that write.
fn bless_past_a_size_limit(prelude: &str) -> Ran {
    let project = Project::blessed(&[("a", "beta|a::One|1; beta|a::f@v1/x|1")]);
    let old = project.read(MECHANISMS) + &format!("# {}\n", "remark".repeat(1 << 20));
    project.write(MECHANISMS, &old);
    project.entries("a", "beta|a::One|2; beta|a::f@v1/x|2");
    let script = format!("{prelude} ulimit -c 0; ulimit -f 4096; exec \"$0\" bless");
    let ran = Ran::of(project.command("sh", "-c").args([&script, COMMAND]));

    assert!(project.read(MECHANISMS) == old);
    project.run("check --strict").fails(&["drift"]).says("a::f@v1");
    project.run("bless").exits(0);
    project.run("check --strict").exits(0);
    assert_eq!(project.files("a/conformance").len(), 5, "a temporary file was left");
    ran
}

#[test]
fn a_kill_in_the_middle_of_a_write_leaves_the_old_file() {
    assert_eq!(bless_past_a_size_limit("").code, None);
}

#[test]
fn a_write_that_finds_no_room_leaves_the_old_file() {
    bless_past_a_size_limit("trap '' XFSZ;").exits(2).says("cannot write").says("mechanism.snap");
}

#[test]
fn several_at_once_each_keep_their_change_to_one_file() {
    let entries = |value| [0, 1, 2, 3].map(|n| format!("beta|a::N{n}|{value}")).join("; ");
    let project = &Project::blessed(&[("a", &entries(1))]);
    project.entries("a", &entries(2));
    thread::scope(|scope| {
        for n in 0..4 {
            scope.spawn(move || {
                project.run(&format!("bless a::N{n}")).exits(0).says("1 change blessed")
            });
        }
    });
    project.run("check --strict").exits(0);
}
