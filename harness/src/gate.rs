//! The one test that `gate!` adds to a crate.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, io};

use conformance_gate::compare::compare;
use conformance_gate::finding::{Code, Severity};
use conformance_gate::log::{
    EventKind, LOG_FOLDER_VARIABLE, PASSES, TEST_NAME, WORKER_VARIABLE, Writer, log_path,
};
use conformance_gate::observe::Observed;
use conformance_gate::project::Member;
use conformance_gate::wire::summarise;

use crate::run::worker;
use crate::scratch::Scratch;
use crate::workspace;

/// Overrides the seconds that one sample or scenario may take.
const TIMEOUT_VARIABLE: &str = "CONFORMANCE_TIMEOUT";

/// Adds the test that compares this crate's entries with its snapshots. It goes in `lib.rs`, or
/// else `main.rs`.
///
/// ```test_harness,no_run
/// #[cfg(test)]
/// conformance::gate!();
/// ```
///
/// One sample or scenario may take 60 seconds; `gate!(timeout = 300)` allows longer.
#[macro_export]
macro_rules! gate {
    () => {
        $crate::gate!(timeout = 60);
    };
    (timeout = $seconds:expr) => {
        mod add_conformance_gate_macro_to_the_crate_root {
            #[allow(unused_imports)]
            pub(crate) use $crate::generated::*;
        }

        mod conformance_gate {
            #[allow(unused_imports)]
            use super::add_conformance_gate_macro_to_the_crate_root as _;

            const _: () = ::core::assert!(
                ::core::option_env!("CARGO_TARGET_TMPDIR").is_none(),
                "`gate!` goes in src/lib.rs or src/main.rs, where it sees the crate's registrations",
            );

            #[test]
            fn snapshots_hold() {
                $crate::gate::CrateUnderTest {
                    package: ::core::env!("CARGO_PKG_NAME"),
                    built_in: ::core::env!("CARGO_MANIFEST_DIR"),
                    crate_cfgs: &$crate::crate_cfgs!(),
                    debug_assertions: ::core::cfg!(debug_assertions),
                    timeout_seconds: $seconds,
                }
                .test();
            }
        }
    };
}

/// What `gate!` knows about the crate under test.
#[doc(hidden)]
pub struct CrateUnderTest {
    pub package: &'static str,
    pub built_in: &'static str,
    pub crate_cfgs: &'static [&'static str],
    pub debug_assertions: bool,
    pub timeout_seconds: u64,
}

impl CrateUnderTest {
    /// The body of the test.
    pub fn test(&self) {
        match self.failures() {
            Ok(failures) => {
                assert!(failures.is_empty(), "the conformance gate failed\n\n{failures}")
            }
            Err(error) => panic!("the conformance gate could not run: {error}"),
        }
    }

    fn failures(&self) -> io::Result<String> {
        let Some(logs) = env::var_os(LOG_FOLDER_VARIABLE).map(PathBuf::from) else {
            return self.judge();
        };
        match env::var(WORKER_VARIABLE).ok().and_then(|worker| worker.parse::<usize>().ok()) {
            Some(index) => worker::work(self, &log_path(&logs, self.package, index), index)?,
            None => self.run_workers(&logs)?,
        }
        Ok(String::new())
    }

    /// Prints the warnings and returns the failures.
    fn judge(&self) -> io::Result<String> {
        let logs = Scratch::new()?;
        self.run_workers(logs.path())?;
        let member = Member::read(self.package, self.folder()).map_err(io::Error::other)?;
        member.records.require_sound().map_err(io::Error::other)?;
        let hash = workspace::hash(&member.folder, &member.records)?;
        let observed = Observed::read(logs.path(), self.package, hash).map_err(io::Error::other)?;
        let mut findings = compare(self.package, &member.records, &observed);
        findings.extend(member.review(member.matrix.as_ref(), &observed));
        let mut failures = String::new();
        for finding in summarise(findings, |name| observed.wire.get(name)) {
            match finding.severity {
                Severity::Error => failures += &format!("error{finding}\n"),
                // Written past the test runner's capture, which would hide it in a test that
                // passes.
                Severity::Warning => io::Write::write_all(
                    &mut io::stderr(),
                    format!("warning{finding}\n").as_bytes(),
                )?,
                Severity::Note | Severity::Silent => {}
            }
        }
        Ok(failures)
    }

    fn run_workers(&self, logs: &Path) -> io::Result<()> {
        for (index, passes) in PASSES.into_iter().enumerate() {
            let log = log_path(logs, self.package, index);
            if log.exists() {
                return Err(io::Error::other(
                    "a package has one gate, and this one has `gate!` in two targets",
                ));
            }
            let stderr = log.with_extension("stderr");
            let status = Command::new(env::current_exe()?)
                .args(["--exact", TEST_NAME, "--nocapture"])
                .env(LOG_FOLDER_VARIABLE, logs)
                .env(WORKER_VARIABLE, index.to_string())
                .stdin(Stdio::null())
                .stdout(File::create(log.with_extension("stdout"))?)
                .stderr(File::create(&stderr)?)
                .status()?;
            let events = fs::read(&log)?;
            let last = conformance_gate::log::events(&events).last();
            let finished = conformance_gate::log::events(&events)
                .filter(|(tag, _)| *tag == EventKind::Pass)
                .count();
            if finished == passes {
                continue;
            }
            if !matches!(last, Some((EventKind::Fault, _))) {
                let printed = String::from_utf8_lossy(&fs::read(&stderr)?).into_owned();
                let last_words =
                    printed.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("no message");
                let message = format!("ended the process ({status}): {last_words}");
                let mut writer = Writer::append(&log)?;
                writer
                    .push(EventKind::Fault, &[Code::Crashed.name().as_bytes(), message.as_bytes()]);
                writer.flush()?;
            }
            break;
        }
        Ok(())
    }

    /// The crate's folder now, which is not where it was built if the tree has moved since.
    pub(crate) fn folder(&self) -> PathBuf {
        env::var_os("CARGO_MANIFEST_DIR").map_or_else(|| self.built_in.into(), PathBuf::from)
    }

    pub(crate) fn timeout(&self) -> Duration {
        let chosen = env::var(TIMEOUT_VARIABLE).ok().and_then(|seconds| seconds.parse().ok());
        Duration::from_secs(chosen.unwrap_or(self.timeout_seconds))
    }

    /// Every cfg that is true for the crate under test.
    pub(crate) fn cfgs(&self) -> impl Iterator<Item = &'static str> {
        let target = env!("CONFORMANCE_TARGET_CFGS").split('\t');
        let profile = self.debug_assertions.then_some("debug_assertions");
        target.chain(self.crate_cfgs.iter().copied()).chain(profile).chain(["test"])
    }
}
