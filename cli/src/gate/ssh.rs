//! Signing and verifying with `ssh-keygen -Y`.

use std::fs::{self, File};
use std::iter::once;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use conformance_gate::error::Cause;
use conformance_gate::record::{Amendment, NAMESPACE, Signature};
use conformance_gate::signers::{Signers, Signing};
use rayon::prelude::*;

const NO_SSH_KEYGEN: &str =
    "cannot run ssh-keygen, which epsilon signatures need; install OpenSSH 8.2 or later";

/// The `ssh-keygen` on the path.
#[derive(Default)]
pub struct SshKeygen {
    /// The key to sign with.
    pub key_file: Option<PathBuf>,
}

impl Signing for SshKeygen {
    fn sign(&self, amendment: Amendment) -> Result<Signature, Cause> {
        let key_file = self.key_file.as_ref().ok_or("signing needs --key")?;
        Ok(sign(amendment, key_file)?)
    }

    fn verify(&self, signers: &Signers, signatures: &[&Signature]) -> Result<Vec<bool>, Cause> {
        if signatures.is_empty() {
            return Ok(Vec::new());
        }
        let folder = tempfile::tempdir()?;
        let verifier = Verifier::new(folder.path(), signers)?;
        let verdicts = signatures
            .par_iter()
            .enumerate()
            .map(|(index, signature)| verifier.accepts(index, signature));
        Ok(verdicts.collect::<Result<_>>()?)
    }
}

fn sign(amendment: Amendment, key_file: &Path) -> Result<Signature> {
    let folder = tempfile::tempdir()?;
    let message = folder.path().join("message");
    fs::write(&message, amendment.message())?;
    // It may ask for a passphrase or a touch, so it keeps the terminal.
    let mut command = Command::new("ssh-keygen");
    command
        .args(["-q", "-Y", "sign", "-n", NAMESPACE, "-f"])
        .arg(key_file)
        .arg(&message)
        .stdout(Stdio::null());
    let is_signed = command.status().context(NO_SSH_KEYGEN)?.success();
    ensure!(is_signed, "cannot sign with {}; give --key your SSH private key", key_file.display());
    Ok(Signature::from_armored(amendment, &fs::read_to_string(message.with_extension("sig"))?)?)
}

/// Checks signatures against one list of signers, with its files in a temporary folder.
struct Verifier<'a> {
    folder: &'a Path,
    /// The names of a file with the whole list, and then of one for each of its lines.
    lists: Vec<String>,
    /// The signer of the last good signature. The next is most likely theirs too, which saves
    /// looking them up.
    last_signer: Mutex<Option<String>>,
}

impl<'a> Verifier<'a> {
    fn new(folder: &'a Path, signers: &Signers) -> Result<Self> {
        let mut lists = Vec::new();
        for (index, lines) in
            once(signers.lines()).chain(signers.lines().split_inclusive('\n')).enumerate()
        {
            lists.push(format!("signers-{index}"));
            fs::write(folder.join(&lists[index]), lines)?;
        }
        Ok(Self { folder, lists, last_signer: Mutex::default() })
    }

    fn accepts(&self, index: usize, signature: &Signature) -> Result<bool> {
        let (message_file, signature_file) =
            (self.folder.join(format!("message-{index}")), format!("signature-{index}"));
        fs::write(&message_file, signature.amendment.message())?;
        fs::write(self.folder.join(&signature_file), signature.armored())?;
        let run = |list: &str, action: &[&str]| {
            let mut command = Command::new("ssh-keygen");
            command.args(action).args(["-f", list, "-s", &signature_file]).current_dir(self.folder);
            require_answer(
                command.stdin(File::open(&message_file)?).output().context(NO_SSH_KEYGEN)?,
            )
        };
        let is_by = |list: &str, name: &str| {
            anyhow::Ok(run(list, &["-Y", "verify", "-n", NAMESPACE, "-I", name])?.status.success())
        };

        let last_signer = self.last_signer.lock().ok().and_then(|name| name.clone());
        if last_signer.map_or(Ok(false), |name| is_by(&self.lists[0], &name))? {
            return Ok(true);
        }
        // `find-principals` stops at the first line with the key, which may be for another
        // namespace.
        for list in &self.lists {
            let found = run(list, &["-Y", "find-principals"])?.stdout;
            for name in String::from_utf8_lossy(&found)
                .split(['\n', '\r', ','])
                .filter(|name| !name.is_empty())
            {
                if is_by(list, name)? {
                    self.last_signer.lock().iter_mut().for_each(|last| **last = Some(name.into()));
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

fn require_answer(output: Output) -> Result<Output> {
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        is_answer(output.status.code()),
        "{NO_SSH_KEYGEN}: {}",
        complaint.lines().next().unwrap_or_default()
    );
    Ok(output)
}

/// `ssh-keygen` says no by returning -1, which Unix reports as 255 and Windows as it is.
///
/// Anything else, such as the 1 of a release without these options, is no answer.
fn is_answer(exit_code: Option<i32>) -> bool {
    matches!(exit_code, Some(0 | 255 | -1))
}

#[test]
fn a_refusal_is_an_answer_on_every_system() {
    assert_eq!([Some(255), Some(-1), Some(1), None].map(is_answer), [true, true, false, false]);
}
