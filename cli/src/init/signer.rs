//! `init --signer`: allows an SSH key to sign epsilon changes.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use cargo_conformance::gate::signers;
use cargo_conformance::workspace::Workspace;

use super::create;

pub(super) fn add_signer(workspace: &Workspace, key_file: &Path) -> Result<Option<String>> {
    let shown = key_file.display();
    let key = fs::read_to_string(key_file).with_context(|| format!("cannot read {shown}"))?;
    ensure!(!key.contains("PRIVATE KEY"), "{shown} is a private key; give the .pub file beside it");
    let valid =
        Command::new("ssh-keygen").args(["-l", "-f"]).arg(key_file).output().context("cannot run ssh-keygen")?;
    let words: Vec<_> = key.split_whitespace().collect();
    let ([kind, base64, comment @ ..], true, 1) = (&words[..], valid.status.success(), key.trim().lines().count())
    else {
        bail!("{shown} does not hold one SSH public key");
    };
    let is_plain = |name: &&&str| name.chars().all(|c| c.is_ascii_alphanumeric() || "@._-+".contains(c));
    let principal = comment.first().filter(is_plain).unwrap_or(&"maintainer");

    let path = workspace.root().join(signers::PATH);
    let text = if path.exists() {
        fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?
    } else {
        // The suffix keeps apart two projects of one name that share a signer.
        let folder = workspace.root().file_name().unwrap_or_default().display();
        format!("{} {folder}-{:016x}", signers::PROJECT_LABEL, RandomState::new().hash_one(&path))
    };
    if text.lines().any(|line| line.contains(base64) && !line.starts_with('#')) {
        return Ok(None);
    }
    create(&path, &format!("{}\n{principal} {kind} {base64}\n", text.trim_end()))?;
    Ok(Some(format!("added {principal} to {}", signers::PATH)))
}
