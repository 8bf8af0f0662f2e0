//! The result of checking files, as text and as JSON.

use anyhow::Result;
use conformance_verifier::{Entry, Key, KeyError, Source, Stability, Summary, Unmet, Verified};
use serde::Serialize;

use crate::output::{Answer, Output, Text, counted};
use crate::summary;

/// The result of checking a file.
#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    /// Whether the answer is yes.
    passed: bool,
    #[serde(flatten)]
    outcome: LookupResult,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
enum LookupResult {
    Refused {
        verified: bool,
        reason: String,
    },
    Held {
        #[serde(flatten)]
        summary: Box<Summary>,
        source: Source,
        /// How many breaks a proof lists, when there was no earlier root to check them against.
        unchecked_breaks: Option<usize>,
        requirements: Vec<Requirement>,
    },
}

/// One `--expect`, `--absent` or `--label`.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Requirement {
    option: &'static str,
    value: String,
    /// `None` if the proof does not say.
    met: Option<bool>,
    reason: Option<String>,
}

impl Requirement {
    /// An `--expect`. A snapshot line may have any name, so one that lost its quotes shows only as
    /// a missing key.
    pub(super) fn expect(entry: &Entry, unmet: Option<Unmet>) -> Self {
        let is_absent = unmet == Some(Unmet::Absent);
        let mut requirement = Self::new("expect", entry, unmet);
        if is_absent && let Err(KeyError::Mistyped(typo)) = entry.key.text().parse::<Key>() {
            requirement.reason = Some(format!("{}, and looks mistyped: {typo}", Unmet::Absent));
        }
        requirement
    }

    pub(super) fn new(option: &'static str, value: impl ToString, unmet: Option<Unmet>) -> Self {
        let met = unmet.as_ref().map_or(Some(true), |unmet| unmet.is_refusal().then_some(false));
        Self { option, value: value.to_string(), met, reason: unmet.map(|unmet| unmet.to_string()) }
    }
}

impl LookupResult {
    /// A known failure outranks an open question.
    fn answer(&self) -> Answer {
        let Self::Held { summary, requirements, .. } = self else { return Answer::No };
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
    /// The verdict on files that held.
    pub(super) fn held(
        release: &Verified,
        requirements: Vec<Requirement>,
        unchecked_breaks: Option<usize>,
    ) -> Self {
        let (summary, source) = (Box::new(release.summary()), release.source());
        let outcome = LookupResult::Held { summary, source, unchecked_breaks, requirements };
        Self { passed: outcome.answer() == Answer::Yes, outcome }
    }

    /// What the files state, unless they were refused.
    pub fn summary(&self) -> Option<&Summary> {
        match &self.outcome {
            LookupResult::Held { summary, .. } => Some(summary),
            LookupResult::Refused { .. } => None,
        }
    }

    /// Whether the files say, of each requirement, if it is met.
    pub fn settles_every_requirement(&self) -> bool {
        matches!(&self.outcome, LookupResult::Held { requirements, .. } if requirements.iter().all(|it| it.met.is_some()))
    }

    /// The verdict on a file that shows nothing.
    pub fn refused(reason: impl ToString) -> Self {
        Self {
            passed: false,
            outcome: LookupResult::Refused { verified: false, reason: reason.to_string() },
        }
    }

    /// The exit status.
    pub fn answer(&self) -> Answer {
        self.outcome.answer()
    }

    /// Writes the verdict for people. Its last line is the answer.
    pub fn write(&self, text: &mut Text) {
        let (summary, source, unchecked_breaks, requirements) = match &self.outcome {
            LookupResult::Refused { reason, .. } => {
                return text.line(format_args!("refused: {reason}"));
            }
            LookupResult::Held { summary, source, unchecked_breaks, requirements } => {
                (summary, *source, *unchecked_breaks, requirements)
            }
        };
        summary::write(summary, text);
        text.field(
            "source",
            match source {
                Source::Manifest if summary.since.is_some() => "the two manifests",
                Source::Manifest => "the manifest",
                _ => "proof",
            },
        );
        for Requirement { option, value, met, reason } in requirements {
            let state = met.map_or("UNDISCLOSED", |met| if met { "met" } else { "NOT MET" });
            text.field(state, format_args!("--{option} {value}"));
            reason.iter().for_each(|reason| text.field("", reason));
        }
        let lists_breaks = summary.stability == Stability::Broken;
        match self.answer() {
            Answer::Yes => text.line(passed_line(summary, unchecked_breaks, requirements)),
            Answer::No if lists_breaks && source == Source::Manifest => {
                text.line("failed: the release broke enforced entries");
            }
            Answer::No if lists_breaks => text.line(
                "failed: enforced entries are not shown to be kept; the two exported manifests tell whether they broke",
            ),
            Answer::No => text.line("failed: the release does not meet a requirement"),
            Answer::Unknown => text.line("could not tell: the proof does not disclose all that was asked"),
        }
    }

    /// Prints the verdict as the command's result.
    pub fn print(&self, out: &Output) -> Result<Answer> {
        out.report(self, |text| self.write(text))?;
        Ok(self.answer())
    }
}

/// The last line of a pass. It must not read as "safe to move" when stability was not checked.
fn passed_line(
    summary: &Summary,
    unchecked_breaks: Option<usize>,
    requirements: &[Requirement],
) -> String {
    let checked =
        if requirements.is_empty() { "the root was" } else { "the root and the requirements were" };
    match unchecked_breaks.zip(summary.since.as_ref()) {
        None => "ok: verified".into(),
        Some((0, _)) => format!("ok: verified, but only {checked} checked, not stability"),
        Some((count, since)) => {
            let breaks = counted(count as u64, "break", "breaks");
            format!("ok: only {checked} checked; the file lists {breaks} since {}", since.root)
        }
    }
}
