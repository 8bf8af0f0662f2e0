//! The root that a tag's message states, and git's word on who signed it.

use anyhow::{Context, Result, ensure};
use conformance_gate::release::{ChosenKeys, SignatureKind, TagSignature, Trailer};
use conformance_manifest::Root;

use super::Tag;
use crate::git::Git;

/// A root from a tag that a key of the client's choice signed.
#[derive(Clone, Debug)]
pub struct Signed {
    /// The root.
    pub root: Root,
    /// What git says of the signature and its key.
    pub signature: String,
}

impl Tag {
    /// The root in the tag's message, signed or not. It is for catching a publisher's mistake,
    /// never for trust.
    pub fn stated_root(&self, git: &Git) -> Result<Option<Trailer>> {
        if self.is_lightweight() {
            return Ok(None);
        }
        Trailer::find(&git.text(["cat-file", "tag", &self.object])?)
            .with_context(|| format!("the tag {}", self.name))
    }

    /// The root in the signed part of a tag object of this name. If there are `signers`, one must
    /// have signed it.
    ///
    /// `remote` is named in the advice for a lightweight tag.
    pub fn signed_root(&self, git: &Git, signers: &[String], remote: &str) -> Result<Signed> {
        let name = &self.name;
        ensure!(
            !self.is_lightweight(),
            "{name} is a lightweight tag here, as a CI checkout leaves even a signed one; to fetch the real tag, \
             run: {}",
            name.fetch_command(remote)
        );
        // With `--verbose`, git prints exactly the bytes that were signed. The object may go on
        // after its signature.
        let (signed, signature) = self.verify(git, "--verbose")?;
        let kind = SignatureKind::of(&git.text(["cat-file", "tag", &self.object])?);
        let kind =
            kind.with_context(|| format!("the tag {name} has an unknown kind of signature"))?;
        let (_, status) = self.verify(git, "--raw")?;

        let ssh_signers =
            git.text(["config", "--get", "gpg.ssh.allowedSignersFile"]).unwrap_or_default();
        let trust = ChosenKeys { signers, lists_ssh_signers: !ssh_signers.is_empty() };
        trust
            .require(&TagSignature::read(kind, &status))
            .with_context(|| format!("the tag {name}"))?;
        let Trailer(root) = Trailer::of_signed(&signed, name.as_str())
            .with_context(|| format!("the tag {name}"))?;
        Ok(Signed { root, signature })
    }

    /// The stdout and stderr of a `git verify-tag` that succeeds.
    fn verify(&self, git: &Git, option: &str) -> Result<(String, String)> {
        let mut command = git.command();
        command.args(["verify-tag", option, &self.object]);
        let output = Git::output(command, &[])?;
        let said = String::from_utf8_lossy(&output.stderr).trim().to_string();
        let advice = "to trust the publisher's SSH key, put `NAME KEY` in a file and run: \
                      git config gpg.ssh.allowedSignersFile FILE\nfor an OpenPGP key, import it and pass --signer";
        let name = &self.name;
        ensure!(
            output.status.success(),
            "git does not verify a signature on the tag {name}:\n{said}\n{advice}"
        );
        Ok((String::from_utf8_lossy(&output.stdout).into_owned(), said))
    }
}
