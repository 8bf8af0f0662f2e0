//! `init --signer`: allows an SSH key to sign epsilon changes.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use cargo_conformance::workspace::Workspace;
use conformance_gate::record::read_file;
use conformance_gate::signers::{self, Signers, key_type};

use super::create;

pub(super) fn add_signer(workspace: &Workspace, key_file: &Path) -> Result<Option<String>> {
    let shown = key_file.display();
    ensure!(key_file.exists(), "{shown} does not exist; make a key with: ssh-keygen -t ed25519");
    let key = String::from_utf8_lossy(&read_file(key_file, signers::MAX_BYTES)?).into_owned();
    ensure!(!key.contains("PRIVATE KEY"), "{shown} is a private key; give the .pub file beside it");
    let words: Vec<_> = key.trim_start_matches('\u{feff}').split_whitespace().collect();
    let is_one_line = key.trim().lines().count() == 1;
    let (kind, base64, comment) = match &words[..] {
        [kind, base64, comment @ ..]
            if is_one_line && key_type(base64).as_deref() == Some(kind) =>
        {
            (kind, base64, comment)
        }
        _ => bail!(
            "{shown}:1: expected one SSH public key, as in ~/.ssh/id_ed25519.pub; `ssh-keygen -y` prints one"
        ),
    };
    let is_plain =
        |name: &&&str| name.chars().all(|c| c.is_ascii_alphanumeric() || "@._-+".contains(c));
    let principal = comment.first().filter(is_plain).unwrap_or(&"maintainer");

    let path = workspace.root().join(signers::PATH);
    let file = read_file(&path, signers::MAX_BYTES)?;
    let faults =
        Signers::parse(&file)?.map(|signers| signers.faults().to_vec()).unwrap_or_default();
    let mut text =
        String::from_utf8(file).with_context(|| format!("{} is not UTF-8", signers::PATH))?;
    if text.is_empty() {
        // The suffix keeps apart two projects of one name that share a signer.
        let folder = workspace.root().file_name().unwrap_or_default().display();
        text = format!(
            "{} {folder}-{:016x}",
            signers::PROJECT_LABEL,
            RandomState::new().hash_one(&path)
        );
    }
    let admits_key = |(number, line): (usize, &str)| {
        line.contains(base64)
            && !line.starts_with('#')
            && faults.iter().all(|(faulty, _)| *faulty != number)
    };
    if (1..).zip(text.lines()).any(admits_key) {
        return Ok(None);
    }
    create(&path, &format!("{}\n{principal} {kind} {base64}\n", text.trim_end()))?;
    Ok(Some(format!("added {principal} to {}", signers::PATH)))
}
