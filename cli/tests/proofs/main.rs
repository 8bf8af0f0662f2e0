//! Tests of `manifest`, `show`, `diff`, `prove`, `verify` and `inspect`, and of the verifier on
//! real proofs.

mod chains;
mod clients;
mod damage;
mod disclosure;
mod exports;
#[cfg(unix)]
mod input_output;
#[cfg(unix)]
mod lineage;
#[allow(dead_code)]
#[path = "../gate/project.rs"]
mod project;
mod properties;
mod prove;
#[cfg(unix)]
mod revisions;
mod snapshots;
mod stability;
#[cfg(target_os = "linux")]
mod writes;

use std::fs;
use std::sync::LazyLock;

use conformance_manifest::{Digest, Entry, HashVersion, Kind, sample};
use project::{CHECKOUT, Project};

const ROOT: &str = "h8c566af035dbcf174d9dc53071f08c45824a4f331a81e72eb89858ea778eece5";
const PREVIOUS_ROOT: &str = "h9bef6974a54f09935cfd838851dfc29f6a4e5474f5dd1fb42c0a2c63de5f62ac";

/// A project with the example releases in `new` and `old`.
fn example() -> Project {
    let project = Project::new(&[]);
    for (folder, fixture) in [("new", "example"), ("old", "example-previous")] {
        for file in Kind::ALL.map(Kind::file_name) {
            let text = fs::read_to_string(format!("{CHECKOUT}/fixtures/{fixture}/{file}")).unwrap();
            project.write(&format!("{folder}/{file}"), &text);
        }
    }
    project
}

/// The example with `plain.proof`, which discloses nothing and has no label.
fn proved() -> Project {
    static PROOF: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let project = example();
        project.run("prove --snapshots new -o plain.proof").exits(0);
        project.bytes("plain.proof")
    });
    let project = example();
    fs::write(project.path("plain.proof"), &*PROOF).unwrap();
    project
}

fn digest(text: &str) -> Digest {
    text.parse().unwrap()
}

impl Project {
    fn bytes(&self, path: &str) -> Vec<u8> {
        fs::read(self.path(path)).unwrap()
    }

    fn snapshots(&self, folder: &str, entries: &[Entry], hash: HashVersion) {
        for kind in Kind::ALL {
            self.write(
                &format!("{folder}/{}", kind.file_name()),
                &sample::snapshot_file(entries, kind, hash),
            );
        }
    }

    /// The snapshot line of a key in `new`.
    fn line(&self, key: &str) -> String {
        self.run(&format!("show --snapshots new '{key}'")).exits(0).stdout.trim_end().into()
    }

    fn root_of(&self, options: &str) -> String {
        self.run(&format!("manifest --snapshots {options}")).exits(0).stdout.trim_end().into()
    }
}

impl project::Ran {
    /// The arguments of the `verify` command that `prove` printed.
    fn verify_args(&self) -> String {
        self.stdout
            .lines()
            .last()
            .unwrap()
            .trim()
            .strip_prefix("cargo conformance ")
            .unwrap()
            .into()
    }
}
