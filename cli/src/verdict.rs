//! Checking a proof or an exported manifest against what the caller trusts and requires.

use std::path::Path;

use anyhow::{Result, anyhow};
use conformance_manifest::{DecodeError, Digest, Entry, HashVersion, MAX_ENCODED_BYTES, Query, Root};
use conformance_verifier::{
    Error, FileError, MAX_PROOF_BYTES, Side, Stability, StabilityError, Summary, Unmet, Verified, verify_any,
    verify_stability,
};
use serde::Serialize;

use crate::files::read_up_to;
use crate::output::{Answer, Output, Text};
use crate::summary;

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

/// Reads a proof or an exported manifest, but no more of it than the verifier needs to refuse it as too large.
pub fn read_proof(path: &Path) -> Result<Vec<u8>> {
    read_up_to(path, MAX_PROOF_BYTES.max(MAX_ENCODED_BYTES))
}

/// The result of checking a file.
#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    /// Whether the answer is yes.
    passed: bool,
    #[serde(flatten)]
    outcome: Outcome,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
enum Outcome {
    Refused {
        verified: bool,
        reason: String,
    },
    Held {
        #[serde(flatten)]
        summary: Box<Summary>,
        requirements: Vec<Requirement>,
    },
}

/// One `--expect`, `--absent` or `--label`.
#[derive(Clone, Debug, Serialize)]
struct Requirement {
    option: &'static str,
    value: String,
    /// `None` if the proof does not say.
    met: Option<bool>,
    reason: Option<String>,
}

impl Requirement {
    fn new(option: &'static str, value: impl ToString, unmet: Option<Unmet>) -> Self {
        let met = unmet.as_ref().map_or(Some(true), |unmet| unmet.is_refusal().then_some(false));
        Self { option, value: value.to_string(), met, reason: unmet.map(|unmet| unmet.to_string()) }
    }
}

impl Demands {
    /// Checks a file. A file that is wrong gives a verdict; one that could not be judged gives an error.
    pub fn judge(&self, root: Digest, file: &[u8]) -> Result<Verdict> {
        match self.verify(root, file) {
            Ok(release) => {
                let (summary, requirements) = (Box::new(release.summary()), self.requirements(&release));
                let outcome = Outcome::Held { summary, requirements };
                Ok(Verdict { passed: outcome.answer() == Answer::Yes, outcome })
            }
            Err(error) if !error.is_refusal() => Err(advise(error)),
            // The library would give the length of what was read, which may not be all of the file.
            Err(Error::File(FileError::TooLarge(_)) | Error::Manifest(DecodeError::TooLarge(_))) => {
                Ok(Verdict::refused(format!(
                    "the file is over the limit: {MAX_PROOF_BYTES} bytes for a proof, {MAX_ENCODED_BYTES} for a manifest"
                )))
            }
            Err(Error::Manifest(error)) => {
                Ok(Verdict::refused(format!("the file is neither a proof nor an exported manifest ({error})")))
            }
            Err(error) => Ok(Verdict::refused(error)),
        }
    }

    fn verify(&self, digest: Digest, file: &[u8]) -> Result<Verified, Error> {
        let root = Root { hash: self.hash.unwrap_or_default(), digest };
        let Some(digest) = self.since_root else { return verify_any(root, file) };
        let checked = verify_stability(Root { hash: self.since_hash.unwrap_or_default(), digest }, root, file);
        match even_if_broken(checked) {
            Err(Error::File(FileError::NotAProof)) => verify_any(root, file).and(Err(Error::NoStabilityClaim)),
            checked => checked,
        }
    }

    fn requirements(&self, release: &Verified) -> Vec<Requirement> {
        let expect = self.expect.iter().map(|it| Requirement::new("expect", it, release.require(it).err()));
        let absent = self.absent.iter().map(|it| Requirement::new("absent", it, release.require_absent(it).err()));
        let label = self.label.iter().map(|it| Requirement::new("label", it, release.require_label(it).err()));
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
    match error {
        Error::WrongHash { side, found, .. } => {
            let option = if side == Side::Earlier { "--since-hash" } else { "--hash" };
            anyhow!("{error}; if the source of your {side} says that it is {found}, pass `{option} {found}`")
        }
        Error::File(FileError::NewerFormat(_)) => anyhow!("{error}; a newer release made it, so update this one"),
        _ => error.into(),
    }
}

impl Outcome {
    /// A known failure outranks an open question.
    fn answer(&self) -> Answer {
        let Self::Held { summary, requirements } = self else { return Answer::No };
        let any = |met| requirements.iter().any(|requirement| requirement.met == met);
        if summary.stability == Stability::Broken || any(Some(false)) {
            Answer::No
        } else if any(None) {
            Answer::Unknown
        } else {
            Answer::Yes
        }
    }
}

impl Verdict {
    /// The verdict on a file that shows nothing.
    pub fn refused(reason: impl ToString) -> Self {
        Self { passed: false, outcome: Outcome::Refused { verified: false, reason: reason.to_string() } }
    }

    /// The exit status.
    pub fn answer(&self) -> Answer {
        self.outcome.answer()
    }

    /// Writes the verdict for people. Its last line is the answer.
    pub fn write(&self, text: &mut Text) {
        let (summary, requirements) = match &self.outcome {
            Outcome::Refused { reason, .. } => return text.line(format_args!("refused: {reason}")),
            Outcome::Held { summary, requirements } => (summary, requirements),
        };
        summary::write(summary, text);
        for Requirement { option, value, met, reason } in requirements {
            let state = met.map_or("UNDISCLOSED", |met| if met { "met" } else { "NOT MET" });
            text.field(state, format_args!("--{option} {value}"));
            reason.iter().for_each(|reason| text.field("", reason));
        }
        text.line(match self.answer() {
            Answer::Yes => "ok: verified",
            Answer::No if summary.stability == Stability::Broken => "failed: the release broke enforced entries",
            Answer::No => "failed: the release does not meet a requirement",
            Answer::Unknown => "could not tell: the proof does not disclose all that was asked",
        });
    }

    /// Prints the verdict as the command's result.
    pub fn print(&self, out: &Output) -> Result<Answer> {
        out.report(self, |text| self.write(text))?;
        Ok(self.answer())
    }
}
