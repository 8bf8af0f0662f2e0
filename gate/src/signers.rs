//! Who may sign epsilon changes, and what the gate needs of a signing tool.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use conformance_manifest::{Digest, HashVersion, Tier};

use crate::error::{Cause, GateError};
use crate::record::{Amendment, NAMESPACE, Signature, State};

/// The file, from the workspace's root, that lists who may sign epsilon changes.
pub const PATH: &str = "conformance/allowed_signers";

/// The most that the file may hold.
pub const MAX_BYTES: usize = 1 << 20;

/// The comment in it that names the project.
pub const PROJECT_LABEL: &str = "# project:";

/// What stands for the file where an amendment names its key. No entry's name starts with `#`.
pub(crate) const KEY: &str = "#allowed_signers";

/// Makes and checks SSH signatures.
pub trait Signing {
    /// Signs with the key that the user chose.
    fn sign(&self, amendment: Amendment) -> Result<Signature, Cause>;

    /// For each signature, whether a key that `signers` allows made it.
    fn verify(&self, signers: &Signers, signatures: &[&Signature]) -> Result<Vec<bool>, Cause>;
}

/// Why a line of the file admits nobody.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SignerProblem {
    /// The file was saved as UTF-16.
    #[error("the text is UTF-16, which ssh-keygen cannot read")]
    Utf16,
    /// The line is a `.pub` file as it is.
    #[error("the line has a key but no name before it")]
    NoPrincipal,
    /// The key is missing, damaged or cut short.
    #[error("the line has no whole SSH public key")]
    NoKey,
    /// The key may sign only other things.
    #[error("the line's `namespaces` leave out `{NAMESPACE}`")]
    OtherNamespace,
}

/// An allowed-signers file that admits somebody.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signers {
    project: Option<String>,
    /// The lines that are not comments, sorted, so that how the file was saved changes nothing.
    lines: String,
    faults: Vec<(usize, SignerProblem)>,
}

impl Signers {
    /// Reads the file. One with only comments gives none, and one whose lines admit nobody is an
    /// error.
    pub fn parse(file: &[u8]) -> Result<Option<Self>, GateError> {
        let text = String::from_utf8_lossy(file).replace("\r\n", "\n");
        let all =
            || (1..).zip(text.trim_start_matches('\u{feff}').split(['\n', '\r']).map(str::trim));
        let project = all().find_map(|(_, line)| line.strip_prefix(PROJECT_LABEL));
        let listed: Vec<_> =
            all().filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).collect();
        let faults: Vec<_> =
            listed.iter().filter_map(|&(number, line)| Some((number, problem_of(line)?))).collect();
        if faults.len() == listed.len() {
            let Some(&(line, problem)) = faults.first() else { return Ok(None) };
            return Err(GateError::NoUsableSigner { line, problem });
        }
        let mut lines: Vec<_> = listed.into_iter().map(|(_, line)| line).collect();
        lines.sort_unstable();
        Ok(Some(Self {
            project: project.map(|name| name.trim().into()),
            lines: lines.join("\n") + "\n",
            faults,
        }))
    }

    /// The signers' lines, as `ssh-keygen` reads them.
    pub fn lines(&self) -> &str {
        &self.lines
    }

    /// The number of each line that admits nobody, and why.
    pub fn faults(&self) -> &[(usize, SignerProblem)] {
        &self.faults
    }

    fn digest(&self) -> Digest {
        let text = format!("{}\n{}", self.project.as_deref().unwrap_or_default(), self.lines);
        conformance_hemera::hash(HashVersion::V0_4, text.as_bytes())
    }

    /// The name that every signature covers. A file that gives none is named by its hash.
    pub fn project(&self) -> String {
        self.project.clone().unwrap_or_else(|| self.digest().to_string())
    }

    /// The file as if it were an epsilon entry, which is how a change to it is signed.
    pub fn state(&self) -> State {
        State { tier: Tier::Epsilon, fingerprint: self.digest(), condition: None }
    }
}

/// What keeps a line from admitting anyone.
///
/// A file that admits nobody may be replaced without a signature. So this finds only faults that
/// `ssh-keygen` is sure to share, and gives every other line the benefit of the doubt.
fn problem_of(line: &str) -> Option<SignerProblem> {
    if line.contains('\0') {
        return Some(SignerProblem::Utf16);
    }
    let words: Vec<_> = line.split_whitespace().collect();
    match words.iter().position(|word| key_type(word).is_some()) {
        None => Some(SignerProblem::NoKey),
        Some(0 | 1) => Some(SignerProblem::NoPrincipal),
        Some(key) => {
            let options = words[1..key].join(" ");
            let (namespaces, _) = options.split_once("namespaces=\"")?.1.split_once('"')?;
            let could_match = namespaces.contains(NAMESPACE) || namespaces.contains(['*', '?']);
            (!could_match).then_some(SignerProblem::OtherNamespace)
        }
    }
}

/// The type, such as `ssh-ed25519`, of a whole public key in base64.
pub fn key_type(base64: &str) -> Option<String> {
    let key = STANDARD.decode(base64).ok()?;
    let (name, mut rest) = split_field(&key)?;
    let name = String::from_utf8(name.into()).ok()?;
    // A certificate also has fields of a fixed width, so only a plain key is checked to its end.
    if !name.contains("-cert-") {
        (_, rest) = split_field(rest)?;
        while !rest.is_empty() {
            (_, rest) = split_field(rest)?;
        }
    }
    Some(name)
}

/// Takes a field, which follows its length in four big-endian bytes, off the front of a key.
fn split_field(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.split_at_checked(u32::from_be_bytes(*length) as usize)
}
