//! A repository with a bare `origin` and a signing key. Clones of it go under `away/`, which git
//! ignores.

use std::ops::Deref;
use std::process::Command;

use crate::project::{Project, Ran};

pub const ORIGIN: &str = "away/origin.git";

pub struct Publisher(Project);

impl Deref for Publisher {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.0
    }
}

pub fn line(name: &str, byte: u8) -> String {
    format!("{name}  tier=gamma  h{}\n", format!("{byte:02x}").repeat(32))
}

impl Publisher {
    pub fn of(project: Project) -> Self {
        project.write(".git/info/exclude", "/away\n");
        project.git(&format!("init --quiet --bare --initial-branch=main {ORIGIN}"));
        project.git(&format!("remote add origin '{}'", project.path(ORIGIN).display()));
        Ran::of(&mut project.command("ssh-keygen", "-q -t ed25519 -N '' -f away/key")).exits(0);
        project.write(
            "away/signers",
            &format!("publisher@example.org {}", project.read("away/key.pub")),
        );
        project.git("config gpg.format ssh");
        project.git(&format!("config user.signingKey '{}'", project.path("away/key").display()));
        let publisher = Self(project);
        publisher.trust(".");
        publisher
    }

    /// With snapshots in `snaps/`, released as `v1`.
    pub fn new() -> Self {
        let publisher = Self::of(Project::new(&[]));
        publisher.release("v1", &line("shop::Order@v1", 1));
        publisher
    }

    /// Commits these snapshot lines under a signed tag that states their root, and pushes. Returns
    /// the root.
    pub fn release(&self, tag: &str, lines: &str) -> String {
        self.write("snaps/encoding.snap", lines);
        self.commit(tag);
        self.sign(
            tag,
            &format!(
                "Release\n\n{}",
                self.run("manifest --snapshots snaps --trailer").exits(0).stdout
            ),
        );
        self.snapshot_root()
    }

    pub fn sign(&self, tag: &str, message: &str) {
        self.git(&format!("tag --force --sign --message '{message}' {tag}"));
        self.git(&format!("push --quiet --force origin main refs/tags/{tag}"));
    }

    pub fn snapshot_root(&self) -> String {
        self.run("manifest --snapshots snaps").exits(0).stdout.trim().into()
    }

    pub fn attach(&self, args: &str) -> Ran {
        self.attach_in("", args)
    }

    pub fn attach_in(&self, folder: &str, args: &str) -> Ran {
        Ran::of(&mut self.attaching(folder, args))
    }

    /// `attach --snapshots snaps`, with no cargo to be found.
    pub fn attaching(&self, folder: &str, args: &str) -> Command {
        let mut command =
            self.command(crate::project::COMMAND, &format!("attach --snapshots snaps {args}"));
        command.current_dir(self.path(folder)).env("CARGO", "no such program");
        command
    }

    /// Clones the remote, trusting the publisher's key, and returns the folder.
    pub fn cloned(&self, name: &str, options: &str) -> String {
        let folder = format!("away/{name}");
        self.git(&format!(
            "clone --quiet {options} 'file://{}' {folder}",
            self.path(ORIGIN).display()
        ));
        self.trust(&folder);
        folder
    }

    fn trust(&self, folder: &str) {
        self.git(&format!(
            "-C {folder} config gpg.ssh.allowedSignersFile '{}'",
            self.path("away/signers").display()
        ));
    }

    pub fn id(&self, folder: &str, revision: &str) -> String {
        self.git(&format!("-C {folder} rev-parse --verify {revision}")).stdout.trim().into()
    }

    /// Every proof ref in a repository.
    pub fn proofs(&self, folder: &str) -> String {
        self.git(&format!("-C {folder} for-each-ref refs/conformance")).stdout
    }
}

/// Starts all the commands before it waits for any.
pub fn at_once<const N: usize>(commands: [Command; N]) -> [Ran; N] {
    let threads = commands.map(|mut command| std::thread::spawn(move || Ran::of(&mut command)));
    threads.map(|thread| thread.join().unwrap())
}
