//! Having cargo build unit tests from the present sources, and run their gates.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, IsTerminal, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;

use anyhow::{Context, Result, bail};
use cargo_metadata::Message;
use conformance_gate::build::plan::FeatureChoice;
use conformance_gate::log::{LOG_FOLDER_VARIABLE, PASSES, TEST_NAME, WORKER_VARIABLE};
use conformance_gate::record::Cfg;
use itertools::Itertools;
use rayon::prelude::*;
use tempfile::TempDir;

use super::gated::Gated;
use super::sources::{Unit, is_local, modified};
use super::{BuildArgs, ask_rustc};
use crate::workspace::Workspace;

/// Discarding one build can uncover another that cargo had not reached, but not without end.
const MAX_ATTEMPTS: usize = 8;

/// Cargo, for one workspace and with the user's options.
#[derive(Clone, Copy)]
pub(super) struct Cargo<'a> {
    pub workspace: &'a Workspace,
    pub build: &'a BuildArgs,
}

/// The unit tests do not compile. It holds what cargo printed, unless that went to the terminal.
#[derive(Debug)]
pub(super) struct CompileFailure(Vec<u8>);

impl CompileFailure {
    /// Shows what cargo printed, and gives the error to end with.
    pub fn report(self, message: String) -> anyhow::Error {
        let _ = io::stderr().write_all(&self.0);
        anyhow::Error::msg(message)
    }
}

/// How one call of `cargo test` went.
struct Attempt {
    logs: TempDir,
    compiled: bool,
    passed: bool,
    printed: Vec<u8>,
}

impl Cargo<'_> {
    /// `cargo SUBCOMMAND` for these members with these features.
    pub fn on(&self, subcommand: &str, members: &[Gated<'_>], choice: &FeatureChoice) -> Command {
        let mut command = self.build.cargo(subcommand, self.workspace);
        // Under `resolver = "1"`, feature options reach only the package whose manifest cargo
        // starts from.
        if let [only] = members {
            command.arg("--manifest-path").arg(&only.package.manifest_path);
        }
        command.args(members.iter().map(|member| format!("--package={}", member.package.id)));
        command.args(choice.options()).args(self.build.target_option());
        command
    }

    /// The folder for what the command keeps between runs.
    pub fn cache_folder(&self) -> Result<PathBuf> {
        let folder = self.workspace.metadata.target_directory.join("conformance");
        fs::create_dir_all(&folder).with_context(|| format!("cannot create {folder}"))?;
        Ok(folder.into())
    }

    /// Builds and runs the gates of `members`, and gives the folder with their logs.
    pub fn run_gates(
        &self,
        members: &[Gated<'_>],
        choice: &FeatureChoice,
    ) -> Result<Result<TempDir, CompileFailure>> {
        let attempt = self.test(members, choice, None)?;
        if !attempt.compiled {
            return Ok(Err(CompileFailure(attempt.printed)));
        } else if attempt.passed {
            return Ok(Ok(attempt.logs));
        }
        // Under a runner such as qemu, a test cannot start copies of itself. So cargo starts each
        // worker.
        for file in fs::read_dir(attempt.logs.path())? {
            fs::remove_file(file?.path())?;
        }
        for worker in 0..PASSES.len() {
            let run = self.test(members, choice, Some(worker))?;
            if !run.passed {
                io::stderr().write_all(&run.printed)?;
                bail!(
                    "the unit tests were built but could not run, so nothing was compared; for another platform, \
                     set `target.TRIPLE.runner` in .cargo/config.toml, or give `--target host-tuple`"
                );
            }
            for file in fs::read_dir(run.logs.path())? {
                let file = file?;
                fs::rename(file.path(), attempt.logs.path().join(file.file_name()))?;
            }
        }
        Ok(Ok(attempt.logs))
    }

    /// Calls `cargo test` until it uses nothing that was built from other sources.
    fn test(
        &self,
        members: &[Gated<'_>],
        choice: &FeatureChoice,
        worker: Option<usize>,
    ) -> Result<Attempt> {
        for _ in 0..MAX_ATTEMPTS {
            let logs = tempfile::tempdir()?;
            let mut command = self.on("test", members, choice);
            command
                .args(members.iter().map(Gated::target_option).unique())
                .args(self.build.profile_options());
            command.args(["--message-format=json-render-diagnostics", "--", "--exact", TEST_NAME]);
            command.env(LOG_FOLDER_VARIABLE, logs.path()).env_remove(WORKER_VARIABLE);
            command.envs(worker.map(|worker| (WORKER_VARIABLE, worker.to_string())));
            if let Some(attempt) = self.attempt(command, logs)? {
                return Ok(attempt);
            }
        }
        bail!(
            "another build keeps replacing this one; wait for it, or set CARGO_TARGET_DIR to a folder of its own"
        )
    }

    /// Runs `cargo test` once. It gives none if the result cannot be trusted, and another call will
    /// do better.
    fn attempt(&self, mut command: Command, logs: TempDir) -> Result<Option<Attempt>> {
        // Without the lock, a second command could find a build that the first has made and not yet
        // stamped.
        let (lock, start) = self.lock()?;
        let mut errors = tempfile::tempfile()?;
        if !io::stderr().is_terminal() {
            command.stderr(errors.try_clone()?);
        }
        let mut child = command.stdout(Stdio::piped()).spawn().context("cannot run cargo")?;
        let mut stdout = BufReader::new(child.stdout.take().context("cannot read from cargo")?);
        // The sources are hashed while the tests run.
        let verified = self.read_build(&mut stdout, start).and_then(|(units, compiled)| {
            let verdicts: Result<Vec<_>> =
                units.par_iter().map(|unit| unit.verify(self.workspace)).collect();
            Ok((verdicts?, units, compiled))
        });
        let is_current = verified.as_ref().is_ok_and(|(verdicts, ..)| !verdicts.contains(&false));
        let _lock = (!is_current).then_some(lock);
        let mut printed = Vec::new();
        stdout.read_to_end(&mut printed)?;
        let passed = child.wait()?.success();

        let (verdicts, units, compiled) = verified?;
        for (unit, _) in units.iter().zip(verdicts).filter(|(_, is_current)| !is_current) {
            unit.discard()?;
        }
        errors.rewind()?;
        errors.read_to_end(&mut printed)?;
        let is_trusted = is_current && units.iter().all(Unit::is_untouched);
        Ok(is_trusted.then_some(Attempt { logs, compiled, passed, printed }))
    }

    /// Takes the target folder's lock, and gives the time by the clock of its file system.
    fn lock(&self) -> Result<(File, SystemTime)> {
        let path = self.cache_folder()?.join("build.lock");
        let take = || {
            let mut file = File::create(&path)?;
            file.lock()?;
            file.write_all(b"\n").map(|()| file)
        };
        let file = take().with_context(|| format!("cannot lock {}", path.display()))?;
        Ok((file, modified(&path)?))
    }

    /// Reads cargo's messages up to the end of the build. It gives the local units, and whether all
    /// compiled.
    fn read_build(&self, stdout: impl BufRead, start: SystemTime) -> Result<(Vec<Unit>, bool)> {
        let (mut units, mut folders) = (Vec::new(), BTreeMap::new());
        for message in Message::parse_stream(stdout) {
            match message? {
                Message::CompilerArtifact(artifact) if is_local(&artifact.package_id) => {
                    units.push(Unit::compiled(&artifact, self.workspace)?);
                    folders.insert(artifact.package_id, artifact.manifest_path.with_file_name(""));
                }
                Message::BuildScriptExecuted(script) => {
                    if let Some(folder) = folders.get(&script.package_id) {
                        units.push(Unit::script_run(&script, Path::new(folder), start)?);
                    }
                }
                Message::BuildFinished(finished) => return Ok((units, finished.success)),
                _ => {}
            }
        }
        Ok((units, false))
    }

    /// The cfg values of a test build on the target, for a crate whose gate did not run and so
    /// could not tell them.
    pub fn platform_cfgs(&self) -> Result<Vec<Cfg>> {
        let printed = ask_rustc(|rustc| {
            rustc.args(["--print=cfg", "--cfg=test"]).args(self.build.target_option());
            rustc.args(self.build.release.then_some("-O")).current_dir(self.workspace.root())
        })?;
        Ok(printed.lines().filter_map(|line| line.parse().ok()).collect())
    }
}
