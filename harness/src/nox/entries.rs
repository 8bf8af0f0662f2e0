//! Records the entries of a folder of `.nox` files.

use std::fs;
use std::path::Path;

use conformance_encoding::Tier;
use conformance_gate::finding::Code;

use super::{Execution, RunError, Scenario};
use crate::Recorder;

/// A function that runs a scenario on some VM.
type Executor = fn(&Scenario) -> Result<Execution, RunError>;

const CHOOSE_A_VM: &str = "this workspace has a nox VM of its own, and `nox!` would run the published one: add \
    `vm = crate` in the VM's own crate, `vm = nox` in a crate that depends on it, or `vm = published`";

impl Recorder<'_> {
    /// Runs the files on the VM that the user chose, or on the published one where there is no
    /// other.
    #[doc(hidden)]
    pub fn nox(&mut self, prefix: &str, tier: Tier, folder: &str, chosen: Option<Executor>) {
        if chosen.is_none() && has_another_vm(self.folder) {
            return self.fault(Code::BadScenario, CHOOSE_A_VM);
        }
        let execute = chosen.unwrap_or(super::execute);
        self.each_file(folder, has_nox_extension, |run, name, file| {
            let path = format!("{folder}/{name}");
            let Some((name, _)) =
                name.rsplit_once('.').filter(|(_, last)| last.eq_ignore_ascii_case("nox"))
            else {
                let message = format!(
                    "{path} is not run: end its name in `.nox`, or move it out of the folder"
                );
                return run.fault(Code::BadScenario, &message);
            };
            let scenario = match Scenario::parse(file) {
                Ok(scenario) => scenario,
                Err(error) => return run.fault(Code::BadScenario, &format!("{path}:{error}")),
            };
            let mut execution = None;
            run.entry(&format!("{prefix}::reduce@v1"), Some(name), tier, || {
                execution
                    .insert(execute(&scenario))
                    .as_ref()
                    .map(|done| done.reduce.clone())
                    .unwrap_or_default()
            });
            match execution {
                Some(Ok(done)) => {
                    run.entry(&format!("{prefix}::trace@v1"), Some(name), tier, || done.trace)
                }
                Some(Err(error)) => run.fault(Code::BadScenario, &format!("{path}: {error}")),
                None => {}
            }
        });
    }
}

/// Whether any of a file's extensions is `nox`, as in `a.NOX`, or in `a.nox.txt` as some editors
/// save it.
fn has_nox_extension(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.split('.').skip(1).any(|extension| extension.trim().eq_ignore_ascii_case("nox"))
}

/// Whether the workspace's lock file has a copy of the VM besides the one that this harness is
/// built with.
fn has_another_vm(crate_folder: &Path) -> bool {
    let lock = crate_folder
        .ancestors()
        .find_map(|folder| fs::read_to_string(folder.join("Cargo.lock")).ok());
    let lock = lock.unwrap_or_default();
    let is_vm = |package: &&str| {
        let is_named =
            |name: &str| package.lines().any(|line| line == format!("name = \"{name}\""));
        let is_local = !package.contains("source = ");
        is_named("cyber-nox") || (is_named("nox") && is_local)
    };
    lock.split("[[package]]").filter(is_vm).count() > 1
}
