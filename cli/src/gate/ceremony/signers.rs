//! The allowed-signers file, and signing and verifying with `ssh-keygen -Y`.

use std::fs;
use std::iter::once;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use conformance_gate::record::{Amendment, NAMESPACE, Signature, State};
use conformance_manifest::{Digest, HashVersion, Root, Tier};

/// The file, from the workspace's root, that lists who may sign epsilon changes.
pub const PATH: &str = "conformance/allowed_signers";

/// The comment in it that names the project.
pub const PROJECT_LABEL: &str = "# project:";

/// What stands for the file where an amendment names its key. No entry's name starts with `#`.
pub(crate) const KEY: &str = "#allowed_signers";

const NO_SSH_KEYGEN: &str = "cannot run ssh-keygen, which epsilon signatures need";

/// An allowed-signers file with at least one signer.
#[derive(Clone, Debug)]
pub(crate) struct Signers {
    project: Option<String>,
    /// Its other lines that are not comments, sorted, so that how the file was saved changes nothing.
    lines: String,
}

impl Signers {
    pub fn parse(file: &[u8]) -> Option<Self> {
        let text = String::from_utf8_lossy(file);
        let all = || text.trim_start_matches('\u{feff}').split(['\n', '\r']).map(str::trim);
        let project = all().find_map(|line| line.strip_prefix(PROJECT_LABEL)).map(|name| name.trim().to_string());
        let mut lines: Vec<_> = all().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
        lines.sort_unstable();
        (!lines.is_empty()).then(|| Self { project, lines: lines.join("\n") + "\n" })
    }

    fn digest(&self) -> Digest {
        let text = format!("{}\n{}", self.project.as_deref().unwrap_or_default(), self.lines);
        Root::of(HashVersion::V0_4, text.as_bytes()).digest
    }

    /// The name that every signature covers. A file that gives none is named by its hash.
    pub fn project(&self) -> String {
        self.project.clone().unwrap_or_else(|| self.digest().to_string())
    }

    /// The file as if it were an epsilon entry, which is how a change to it is signed.
    pub fn state(&self) -> State {
        State { tier: Tier::Epsilon, fingerprint: self.digest(), condition: None }
    }

    /// Signs with the key in `key_file`, which must be one of these signers'.
    pub fn sign(&self, amendment: Amendment, key_file: &Path) -> Result<Signature> {
        let folder = tempfile::tempdir()?;
        let message = folder.path().join("message");
        fs::write(&message, amendment.message())?;
        // It may ask for a passphrase or a touch, so it keeps the terminal.
        let mut command = Command::new("ssh-keygen");
        command.args(["-q", "-Y", "sign", "-n", NAMESPACE, "-f"]).arg(key_file).arg(&message).stdout(Stdio::null());
        ensure!(command.status().context(NO_SSH_KEYGEN)?.success(), "cannot sign with {}", key_file.display());
        let signature = Signature::from_armored(amendment, &fs::read_to_string(message.with_extension("sig"))?)?;
        ensure!(self.verify(&signature)?, "the key in {} is not in the base's {PATH}", key_file.display());
        Ok(signature)
    }

    /// Whether one of these signers made the signature, for this project.
    pub fn verify(&self, signature: &Signature) -> Result<bool> {
        if signature.amendment.project != self.project() {
            return Ok(false);
        }
        let folder = tempfile::tempdir()?;
        let write = |name: &str, text: &str| fs::write(folder.path().join(name), text);
        write("signature", &signature.armored())?;
        write("message", &signature.amendment.message())?;
        let run = |args: &[&str]| {
            let mut command = Command::new("ssh-keygen");
            command.args(args).args(["-f", "signers", "-s", "signature"]).current_dir(folder.path());
            let output =
                command.stdin(fs::File::open(folder.path().join("message"))?).output().context(NO_SSH_KEYGEN)?;
            // It says no with 255. Anything else, such as the 1 of a release without these options, is no answer.
            let answered = matches!(output.status.code(), Some(0 | 255));
            ensure!(
                answered,
                "{NO_SSH_KEYGEN}: {}",
                String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default()
            );
            Ok(output)
        };
        // `find-principals` stops at the first line with the key, which may be for another namespace.
        for lines in once(self.lines.as_str()).chain(self.lines.split_inclusive('\n')) {
            write("signers", lines)?;
            let found = run(&["-Y", "find-principals"])?;
            for principal in String::from_utf8_lossy(&found.stdout).split(['\n', ',']).filter(|name| !name.is_empty()) {
                if run(&["-Y", "verify", "-n", NAMESPACE, "-I", principal])?.status.success() {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
