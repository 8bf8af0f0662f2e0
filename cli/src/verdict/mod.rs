//! Checking a proof or an exported manifest against what the caller trusts and requires.

mod report;

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use conformance_manifest::{
    DecodeError, Digest, Entry, HashVersion, MAX_ENCODED_BYTES, Query, Root,
};
use conformance_verifier::{
    Error, FileError, MAX_PROOF_BYTES, Side, Stability, StabilityError, Verified,
    compare_manifests, inspect, verify_any, verify_chain, verify_stability,
};

use self::report::Requirement;
pub use self::report::Verdict;
use crate::files::read_up_to;

/// All that the caller asks of a proof, beyond its root.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct Demands {
    /// The root's hash: hemera-0.4 or hemera-0.3 [default: hemera-0.4]
    #[arg(long)]
    pub hash: Option<HashVersion>,
    /// Require that every enforced entry of the release with this root was kept
    #[arg(long, value_name = "ROOT", value_parser = parse_root)]
    pub since_root: Option<Digest>,
    /// The earlier root's hash [default: hemera-0.4]
    #[arg(long, value_name = "HASH", requires = "since_root")]
    pub since_hash: Option<HashVersion>,
    /// Require the key of this snapshot line, with its fingerprint, at its tier or higher
    #[arg(long, value_name = "LINE")]
    pub expect: Vec<Entry>,
    /// Require that nothing matches 'NAME :: "SCENARIO"', NAME or 'PREFIX*'
    #[arg(long, value_name = "KEY")]
    pub absent: Vec<Query>,
    /// Require this label
    #[arg(long, value_name = "TEXT")]
    pub label: Option<String>,
}

/// Reads a root as it is pasted or read from a file.
pub fn parse_root(text: &str) -> Result<Digest> {
    Ok(text.trim_start_matches('\u{feff}').trim().parse()?)
}

/// Reads a proof or an exported manifest, but no more of it than the verifier needs to refuse it as
/// too large.
pub fn read_proof(path: &Path) -> Result<Vec<u8>> {
    read_up_to(path, MAX_PROOF_BYTES.max(MAX_ENCODED_BYTES))
}

impl Demands {
    /// Checks a file. A file that is wrong gives a verdict; one that could not be judged gives an
    /// error.
    pub fn judge(&self, root: Digest, file: &[u8]) -> Result<Verdict> {
        let checked = self.verify(self.root(root), file);
        let is_unchecked =
            checked.as_ref().is_ok_and(|release| release.stability() == Stability::Unchecked);
        let listed = if is_unchecked { inspect(file)?.broken } else { None };
        self.verdict(checked, listed.map(|listed| listed.len()))
    }

    /// Compares two exported manifests. The earlier root is [`since_root`](Self::since_root).
    pub fn judge_manifests(&self, root: Digest, new: &[u8], old: &[u8]) -> Result<Verdict> {
        let old_root = self
            .old_root()
            .context("comparing two manifests takes the earlier root; add --since-root")?;
        self.verdict(even_if_broken(compare_manifests(old_root, old, self.root(root), new)), None)
    }

    /// Follows stability proofs, oldest first, from [`since_root`](Self::since_root).
    pub fn judge_chain(&self, root: Digest, proofs: &[&[u8]]) -> Result<Verdict> {
        let old_root = self
            .old_root()
            .context("several files are a chain of proofs, which takes --since-root")?;
        self.verdict(even_if_broken(verify_chain(old_root, self.root(root), proofs)), None)
    }

    fn root(&self, digest: Digest) -> Root {
        Root { hash: self.hash.unwrap_or_default(), digest }
    }

    fn old_root(&self) -> Option<Root> {
        self.since_root.map(|digest| Root { hash: self.since_hash.unwrap_or_default(), digest })
    }

    fn verify(&self, root: Root, file: &[u8]) -> Result<Verified, Error> {
        let Some(old_root) = self.old_root() else { return verify_any(root, file) };
        match even_if_broken(verify_stability(old_root, root, file)) {
            Err(Error::File(FileError::NotAProof)) => {
                verify_any(root, file).and(Err(Error::NoStabilityClaim))
            }
            checked => checked,
        }
    }

    fn verdict(
        &self,
        checked: Result<Verified, Error>,
        unchecked_breaks: Option<usize>,
    ) -> Result<Verdict> {
        let error = match checked {
            Ok(release) => {
                return Ok(Verdict::held(&release, self.requirements(&release), unchecked_breaks));
            }
            Err(error) if error.is_refusal() => error,
            Err(error) => return Err(advise(error)),
        };
        Ok(Verdict::refused(match (&error, error.innermost()) {
            // The library would give the length of what was read, which may not be all of the file.
            (
                _,
                Error::File(FileError::TooLarge(_)) | Error::Manifest(DecodeError::TooLarge(_)),
            ) => format!(
                "the file is over the limit: {MAX_PROOF_BYTES} bytes for a proof, {MAX_ENCODED_BYTES} for a manifest"
            ),
            (Error::Manifest(cause), _) => format!(
                "the file is neither a proof nor an exported manifest, or it is damaged ({cause}); download it again"
            ),
            // It may be a good manifest, given in the wrong place.
            (Error::InChain { cause, .. }, _) if **cause == Error::File(FileError::NotAProof) => {
                return Err(anyhow!("{error}; an earlier manifest goes after --since-export"));
            }
            _ => error.to_string(),
        }))
    }

    fn requirements(&self, release: &Verified) -> Vec<Requirement> {
        let expect =
            self.expect.iter().map(|it| Requirement::expect(it, release.require(it).err()));
        let absent = self
            .absent
            .iter()
            .map(|it| Requirement::new("absent", it, release.require_absent(it).err()));
        let label = self
            .label
            .iter()
            .map(|it| Requirement::new("label", it, release.require_label(it).err()));
        expect.chain(absent).chain(label).collect()
    }
}

/// The release whatever broke, for reports that show [`Verified::stability`].
pub(crate) fn even_if_broken(checked: Result<Verified, StabilityError>) -> Result<Verified, Error> {
    checked.or_else(|error| match error {
        StabilityError::Broken(broken) => Ok(broken.release().clone()),
        StabilityError::Unproved(error) => Err(error),
    })
}

/// Says what to do about an error.
fn advise(error: Error) -> anyhow::Error {
    match *error.innermost() {
        Error::WrongHash { side, found, .. } => {
            let option = if side == Side::Earlier { "--since-hash" } else { "--hash" };
            anyhow!(
                "{error}; if the source of your {side} says that it is {found}, pass `{option} {found}`"
            )
        }
        Error::File(FileError::NewerFormat(_)) => {
            anyhow!("{error}; a newer release made it, so update this one")
        }
        Error::WrongRoot { .. } | Error::NoStabilityClaim => {
            anyhow!(
                "{error}\nto compare manifests: verify --root NEW --since-root OLD --since-export OLD_FILE NEW_FILE"
            )
        }
        _ => anyhow!("{error}"),
    }
}
