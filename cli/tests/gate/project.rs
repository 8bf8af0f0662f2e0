//! A temporary workspace in a git repository.
//!
//! All projects share one target folder. A crate's version is a hash of its source and its files
//! look old, so cargo builds each distinct source once, whichever project holds it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use serde_json::Value;
use tempfile::TempDir;

pub const COMMAND: &str = env!("CARGO_BIN_EXE_cargo-conformance");
pub const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const TMP: &str = env!("CARGO_TARGET_TMPDIR");

pub const SCRIPTED: &str = concat!("#![cfg(test)]\n", include_str!("scripted.rs"));
pub const PROFILE: &str =
    "[profile.dev]\ndebug = false\n[profile.dev.package]\nconformance-hemera.opt-level = 3\n";

pub const ENCODINGS: &str = "a/conformance/encoding.snap";
pub const MECHANISMS: &str = "a/conformance/mechanism.snap";

pub struct Project(TempDir);

/// What a command printed.
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub text: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        Self {
            code: output.status.code(),
            text: stdout.clone() + &String::from_utf8_lossy(&output.stderr),
            stdout,
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.text);
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.text.contains(words), "expected {words:?} in:\n{}", self.text);
        self
    }

    #[track_caller]
    pub fn omits(self, words: &str) -> Self {
        assert!(!self.text.contains(words), "did not expect {words:?} in:\n{}", self.text);
        self
    }

    /// Requires exit 1, with exactly these errors.
    #[track_caller]
    pub fn fails(self, codes: &[&str]) -> Self {
        let errors = self
            .stdout
            .lines()
            .filter_map(|line| Some(line.strip_prefix("error[")?.split_once(']')?.0));
        assert_eq!(errors.collect::<Vec<_>>(), codes, "{}", self.text);
        self.exits(1)
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// The arguments of the first command that the report offers after `label`.
    #[track_caller]
    pub fn offer(&self, label: &str) -> String {
        let (_, rest) =
            self.stdout.split_once(&format!("{label}: cargo conformance ")).expect(&self.text);
        rest.lines().next().unwrap().into()
    }
}

impl Project {
    /// A virtual workspace whose members have yet to be written.
    pub fn new(members: &[&str]) -> Self {
        let project = Self(tempfile::Builder::new().prefix("project").tempdir_in(TMP).unwrap());
        project.members(members);
        project.write(".gitignore", "Cargo.lock\n/keys\n");
        fs::copy(Path::new(CHECKOUT).join("Cargo.lock"), project.path("Cargo.lock")).unwrap();
        project.git("init --quiet --initial-branch=main");
        project
    }

    /// One crate, `a`, with this source.
    pub fn with_source(source: &str) -> Self {
        let project = Self::new(&["a"]);
        project.source("a", source, "");
        project
    }

    /// Scripted crates with these entries, blessed and committed. The tag `base` marks that commit.
    pub fn blessed(crates: &[(&str, &str)]) -> Self {
        let project = Self::new(&crates.iter().map(|(name, _)| *name).collect::<Vec<_>>());
        for (name, entries) in crates {
            project.source(name, SCRIPTED, "");
            project.entries(name, entries);
        }
        project.run("bless --tier=epsilon").exits(0);
        project.land("start");
        project
    }

    pub fn members(&self, members: &[&str]) {
        self.write(
            "Cargo.toml",
            &format!("[workspace]\nresolver = \"3\"\nmembers = {members:?}\n{PROFILE}"),
        );
    }

    /// Writes a member. `more` continues the `[dependencies]` of its manifest.
    pub fn source(&self, name: &str, source: &str, more: &str) {
        let mut hasher = DefaultHasher::new();
        (source, more).hash(&mut hasher);
        let manifest = format!(
            "[package]\nname = \"{name}\"\nversion = \"0.0.{}\"\nedition = \"2024\"\n\
             [dev-dependencies]\nconformance.path = '{CHECKOUT}/harness'\n\
             [dependencies]\nconformance-encoding.path = '{CHECKOUT}/encoding'\n{more}\n",
            hasher.finish() as u32
        );
        self.write(&format!("{name}/Cargo.toml"), &manifest);
        let path = format!("{name}/src/lib.rs");
        self.write(&path, source);
        let old = SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 30);
        File::options().write(true).open(self.path(&path)).unwrap().set_modified(old).unwrap();
    }

    /// Sets a scripted crate's entries, given with `;` between them.
    pub fn entries(&self, name: &str, entries: &str) {
        self.write(&format!("{name}/entries.txt"), &entries.replace("; ", "\n"));
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    #[track_caller]
    pub fn edit(&self, path: &str, from: &str, to: &str) {
        let text = self.read(path);
        assert!(text.contains(from), "expected {from:?} in:\n{text}");
        self.write(path, &text.replace(from, to));
    }

    /// Removes a file's comments that start with `label`, and returns them.
    pub fn strip(&self, path: &str, label: &str) -> String {
        let (taken, kept): (String, String) =
            self.read(path).split_inclusive('\n').partition(|line| line.starts_with(label));
        assert!(!taken.is_empty());
        self.write(path, &kept);
        taken
    }

    /// Every file below a folder, with when it was written and what it holds.
    pub fn files(&self, folder: &str) -> BTreeMap<PathBuf, (SystemTime, Vec<u8>)> {
        let all = walkdir::WalkDir::new(self.path(folder))
            .into_iter()
            .filter_entry(|it| it.file_name() != ".git");
        let files = all
            .map(Result::unwrap)
            .filter(|it| it.file_type().is_file() && it.file_name() != "Cargo.lock");
        let state =
            |path: &Path| (path.metadata().unwrap().modified().unwrap(), fs::read(path).unwrap());
        files.map(|file| (file.path().into(), state(file.path()))).collect()
    }

    /// A program with arguments as a shell would split them, cut off from the user's git settings
    /// and the network.
    pub fn command(&self, program: &str, args: &str) -> Command {
        let mut command = Command::new(program);
        command.args(shlex::split(args).unwrap()).current_dir(self.0.path());
        command
            .env("CARGO_TARGET_DIR", Path::new(TMP).join("gate"))
            .env("CARGO_NET_OFFLINE", "true");
        command.env("GIT_CEILING_DIRECTORIES", TMP).env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("GIT_CONFIG_GLOBAL", self.path("no such file"));
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.org");
        }
        for name in
            ["GITHUB_ACTIONS", "CARGO_TERM_COLOR", "CLICOLOR_FORCE", "GIT_DIR", "SSH_AUTH_SOCK"]
        {
            command.env_remove(name);
        }
        // What a CI service says of its own run would choose the project's base.
        for name in [
            "GITHUB_BASE_REF",
            "GITHUB_EVENT_PATH",
            "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
            "CI_DEFAULT_BRANCH",
        ] {
            command.env_remove(name);
        }
        command
    }

    pub fn run(&self, args: &str) -> Ran {
        self.run_in("", args)
    }

    pub fn run_in(&self, folder: &str, args: &str) -> Ran {
        Ran::of(self.command(COMMAND, args).current_dir(self.path(folder)))
    }

    #[track_caller]
    pub fn root(&self) -> String {
        self.run("manifest").exits(0).stdout
    }

    #[track_caller]
    pub fn git(&self, args: &str) -> Ran {
        Ran::of(&mut self.command("git", args)).exits(0)
    }

    pub fn commit(&self, message: &str) {
        self.git("add --all");
        self.git(&format!("commit --quiet --allow-empty --message '{message}'"));
    }

    /// Commits, and makes that the `base`.
    pub fn land(&self, message: &str) {
        self.commit(message);
        self.git("tag --force base");
    }

    /// Makes `keys/NAME` and `keys/NAME.pub` for each name.
    pub fn make_keys(&self, names: &[&str]) {
        fs::create_dir(self.path("keys")).unwrap();
        for name in names {
            Ran::of(
                &mut self.command(
                    "ssh-keygen",
                    &format!("-q -t ed25519 -N '' -C {name} -f keys/{name}"),
                ),
            )
            .exits(0);
        }
    }

    pub fn against_base(&self) -> Ran {
        self.run("check --against base")
    }

    /// Clones the last commit alone into the folder `shallow`.
    pub fn clone_shallow(&self) {
        self.git(&format!(
            "clone --quiet --depth=1 --no-tags 'file://{}' shallow",
            self.0.path().display()
        ));
        fs::copy(self.path("Cargo.lock"), self.path("shallow/Cargo.lock")).unwrap();
    }

    /// Runs the fetch command that an error in the shallow clone gives.
    pub fn fetch_as_told(&self, error: Ran) {
        let error = error.exits(2).says("run: git fetch");
        self.git(&format!("-C shallow {}", error.text.split_once("run: git ").unwrap().1));
    }
}
