//! `prove` when memory or disk is short, when it is killed, and when two run at once.

use std::process::Stdio;
use std::thread;
use std::time::Duration;

use conformance_manifest::{HashVersion, sample};

use crate::project::{COMMAND, Project, Ran};
use crate::{PREVIOUS_ROOT, ROOT, example, proved};

fn limited(project: &Project, limit: &str, args: &str) -> Ran {
    Ran::of(project.command("sh", "-c").arg(format!("{limit}; exec \"$0\" {args}")).arg(COMMAND))
}

#[test]
fn short_memory_gives_a_message() {
    let project = example();
    project.snapshots("large", &sample::realistic(100_000, 1), HashVersion::V0_4);
    for limit in ["ulimit -v", "ulimit -d"] {
        let limits = format!("export RAYON_NUM_THREADS=1; {limit} 400000");
        limited(&project, &limits, "prove --snapshots large -o proof")
            .exits(2)
            .says("MiB of memory")
            .says(limit);
    }
}

#[test]
fn a_limit_that_leaves_room_gives_a_proof() {
    let project = example();
    project.snapshots("some", &sample::realistic(2400, 1), HashVersion::V0_4);
    limited(&project, "ulimit -v 1200000", "prove --snapshots some -o proof").exits(0);
    let many_threads = "export RAYON_NUM_THREADS=64";
    limited(
        &project,
        &format!("{many_threads}; ulimit -v 300000"),
        "prove --snapshots new -o proof",
    )
    .exits(0);
    // No thread can start, as under a limit on processes, which does not bind root.
    let no_threads = format!("{many_threads} RUST_MIN_STACK={}", 1u64 << 50);
    limited(&project, &no_threads, "prove --snapshots new -o proof").exits(0);
}

#[test]
fn an_unwritable_folder_is_found_before_any_work() {
    example()
        .run("prove --snapshots missing -o /sys/out.proof")
        .exits(2)
        .says("its folder takes no new file");
}

#[test]
fn a_write_that_fails_midway_leaves_the_old_file_and_no_other() {
    let project = proved();
    let before = project.files("");
    limited(&project, "trap '' XFSZ; ulimit -f 8", "prove --snapshots old -o plain.proof")
        .exits(2)
        .says("cannot write");
    assert!(project.files("") == before);
}

#[test]
fn a_kill_in_the_middle_of_the_write_leaves_the_old_file_and_no_other() {
    let project = proved();
    let before = project.files("");
    assert_eq!(
        limited(&project, "ulimit -c 0; ulimit -f 8", "prove --snapshots old -o plain.proof").code,
        None
    );
    assert!(project.files("") == before);
}

#[test]
fn while_two_write_one_file_a_reader_sees_only_whole_proofs() {
    let project = proved();
    let start = |folder| {
        let mut command =
            project.command(COMMAND, &format!("prove --snapshots {folder} -o plain.proof"));
        command.stdout(Stdio::null()).spawn().unwrap()
    };
    let mut writers = ["old", "new"].map(start);
    let mut seen = std::collections::BTreeSet::new();
    while writers.iter_mut().any(|writer| writer.try_wait().unwrap().is_none()) {
        seen.insert(project.bytes("plain.proof"));
        thread::sleep(Duration::from_millis(1));
    }
    assert!(writers.iter_mut().all(|writer| writer.wait().unwrap().success()));
    seen.insert(project.bytes("plain.proof"));
    for proof in seen {
        let holds = |root: &str| {
            conformance_verifier::verify_conformance(crate::digest(root), &proof).is_ok()
        };
        assert!(holds(ROOT) || holds(PREVIOUS_ROOT));
    }
}
