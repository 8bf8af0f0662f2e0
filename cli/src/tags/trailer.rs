//! The `Conformance-Root:` line in a tag's message.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use conformance_manifest::{Digest, HashVersion, Root};

use super::Tag;
use crate::git::Git;

const KEY: &str = "Conformance-Root";

/// A root as a tag states it. It displays as the line, and `str::parse` reads what follows the colon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trailer {
    /// The root's digest.
    pub digest: Digest,
    /// Its hash, if the line names one.
    pub hash: Option<HashVersion>,
}

impl Trailer {
    /// Whether this states that root.
    pub fn states(&self, root: Root) -> bool {
        self.digest == root.digest && self.hash.is_none_or(|hash| hash == root.hash)
    }

    /// The trailer of a tag object, on any line of its message.
    fn find(object: &str) -> Result<Option<Self>> {
        let message = object.split_once("\n\n").map_or("", |(_, message)| message);
        let fields = message.lines().filter_map(|line| line.split_once(':'));
        let mut found = None;
        for (_, value) in fields.filter(|(key, _)| key.trim_start_matches('\u{feff}').eq_ignore_ascii_case(KEY)) {
            let trailer: Self = value.parse().with_context(|| format!("cannot read its line `{KEY}:{value}`"))?;
            if let Some(first) = found.replace(trailer).filter(|first| *first != trailer) {
                bail!("it has both `{first}` and `{trailer}`");
            }
        }
        Ok(found)
    }
}

/// It names the hash unless that is the default, so the signature covers the choice.
impl From<Root> for Trailer {
    fn from(root: Root) -> Self {
        Self { digest: root.digest, hash: Some(root.hash).filter(|hash| *hash != HashVersion::default()) }
    }
}

impl fmt::Display for Trailer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{KEY}: {}", self.digest)?;
        self.hash.map_or(Ok(()), |hash| write!(f, " {hash}"))
    }
}

impl FromStr for Trailer {
    type Err = anyhow::Error;

    fn from_str(value: &str) -> Result<Self> {
        Ok(match value.trim().split_once(char::is_whitespace) {
            Some((digest, hash)) => Self { digest: digest.parse()?, hash: Some(hash.trim().parse()?) },
            None => Self { digest: value.trim().parse()?, hash: None },
        })
    }
}

/// A root from a tag whose signature git verifies.
#[derive(Clone, Debug)]
pub struct Signed {
    /// The root.
    pub root: Trailer,
    /// What git says of the signature and its key.
    pub signature: String,
}

impl Tag {
    /// The root in the tag's message, signed or not. It is for catching a publisher's mistake, never for trust.
    pub fn stated_root(&self, git: &Git) -> Result<Option<Trailer>> {
        if self.is_lightweight() {
            return Ok(None);
        }
        Trailer::find(&git.text(["cat-file", "tag", &self.object])?).with_context(|| format!("the tag {}", self.name))
    }

    /// The root in the signed part of a tag object of this name. `remote` is named in the advice for a lightweight tag.
    pub fn signed_root(&self, git: &Git, remote: impl Fn() -> String) -> Result<Signed> {
        let name = &self.name;
        ensure!(
            !self.is_lightweight(),
            "{name} is a lightweight tag here, as a CI checkout leaves even a signed one; to fetch the real tag, \
             run: {}",
            name.fetch_command(&remote())
        );
        // With `--verbose`, git prints exactly the bytes that were signed. The object may go on after its signature.
        let mut command = git.command();
        command.args(["verify-tag", "--verbose", &self.object]);
        let output = Git::output(command, &[])?;
        let signature = String::from_utf8_lossy(&output.stderr).trim().to_string();
        ensure!(output.status.success(), "git does not verify a signature on the tag {name}:\n{signature}");

        let signed = String::from_utf8_lossy(&output.stdout);
        let mut header = signed.lines().take_while(|line| !line.is_empty());
        let signed_name = header.find_map(|line| line.strip_prefix("tag ")).unwrap_or_default();
        ensure!(signed_name == name.as_str(), "the ref of {name} holds a tag that was signed as {signed_name}");
        let root = Trailer::find(&signed).with_context(|| format!("the tag {name}"))?;
        let root = root.with_context(|| format!("the signed message of the tag {name} has no `{KEY}:` line"))?;
        Ok(Signed { root, signature })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(message: &str) -> Result<Option<Trailer>> {
        Trailer::find(&format!("object 0\ntype commit\ntag v1\n\n{message}"))
    }

    #[test]
    fn a_line_reads_back_wherever_and_however_it_is_typed() {
        for hash in [HashVersion::V0_3, HashVersion::V0_4] {
            let root = Trailer::from(Root::of(hash, b"manifest"));
            let line = root.to_string();
            for message in [
                line.clone(),
                format!("\u{feff}{line}\r\n"),
                format!("Release\n\n{line}  \n\nNotes: none\n{line}\n"),
                line.to_lowercase().replace(' ', "\t "),
            ] {
                assert_eq!(read(&message).unwrap(), Some(root), "{message}");
            }
        }
    }

    #[test]
    fn a_quoted_line_is_no_root_and_an_unclear_one_is_an_error() {
        let [one, two] = [[1; 32], [2; 32]].map(|digest| Trailer::from(Root::from(digest)).to_string());
        assert_eq!(read(&format!("> {one}\n")).unwrap(), None);
        for message in [format!("{one}\n{two}\n"), one[..40].to_string(), format!("{one} sha-256")] {
            assert!(read(&message).is_err(), "{message}");
        }
    }
}
