//! What a surface says about one vector.

use std::fmt;
use std::str::FromStr;

#[cfg(feature = "serde")]
use serde::Serialize;

/// What identifies a refusal. Two match only if all three parts are equal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(Serialize))]
pub struct Fingerprint {
    /// The typed error code.
    pub code: String,
    /// The class of the refusal, where a code has several.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub kind: Option<String>,
    /// The full identity of the thing that was refused.
    pub artifact: String,
}

impl Fingerprint {
    /// Whether the artifact is more than spaces and stars.
    pub(crate) fn names_an_artifact(&self) -> bool {
        self.artifact.contains(|c: char| c != '*' && !c.is_whitespace())
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = self.kind.as_ref().map(|kind| format!(" ({kind})")).unwrap_or_default();
        write!(f, "{}{kind} of \"{}\"", self.code, self.artifact)
    }
}

/// A typed refusal of one artifact.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub(super) fingerprint: Fingerprint,
    pub(super) detail: Option<String>,
}

impl Refusal {
    /// What identifies it.
    pub fn fingerprint(&self) -> &Fingerprint {
        &self.fingerprint
    }

    /// A refusal of `artifact` with this error code.
    pub fn new(code: impl Into<String>, artifact: impl Into<String>) -> Self {
        Self {
            fingerprint: Fingerprint { code: code.into(), kind: None, artifact: artifact.into() },
            detail: None,
        }
    }

    /// Sets the kind, which is part of the fingerprint.
    pub fn kind(mut self, kind: impl Into<String>) -> Self {
        self.fingerprint.kind = Some(kind.into());
        self
    }

    /// Sets a message for reports and the sidecar. It is not part of the fingerprint.
    pub fn detail(self, detail: impl fmt::Display) -> Self {
        Self { detail: Some(detail.to_string()), ..self }
    }
}

/// The result of one surface. A `Result<(), Refusal>` and a `Vec<Refusal>`, empty for success,
/// convert to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The surface handles the whole vector.
    Supported,
    /// It refuses these artifacts.
    Refused(Vec<Refusal>),
    /// It has nothing to do here, for this reason.
    NotApplicable(String),
    /// It neither handles the vector nor refuses it properly. This always fails.
    Gap(String),
}

impl Outcome {
    /// Joins the results of a surface that must answer once for each of `parts`. Any other set of
    /// answers is a gap.
    pub fn of_parts<Id: Ord>(
        parts: impl IntoIterator<Item = Id>,
        results: impl IntoIterator<Item = (Id, Result<(), Refusal>)>,
    ) -> Self {
        let mut parts = Vec::from_iter(parts);
        let (mut answered, results): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        parts.sort();
        answered.sort();
        match parts == answered {
            true => Vec::from_iter(results.into_iter().filter_map(Result::err)).into(),
            false => Self::Gap("partial-result".into()),
        }
    }
}

impl From<Vec<Refusal>> for Outcome {
    fn from(refusals: Vec<Refusal>) -> Self {
        if refusals.is_empty() { Self::Supported } else { Self::Refused(refusals) }
    }
}

impl From<Result<(), Refusal>> for Outcome {
    fn from(result: Result<(), Refusal>) -> Self {
        Vec::from_iter(result.err()).into()
    }
}

/// The result of a loader. A `Result<M, Refusal>` converts to it.
#[derive(Clone, Debug)]
pub struct Loaded<M> {
    /// The loader's own cell.
    pub outcome: Outcome,
    /// What the later surfaces run on. After a refusal it may be the part that did load.
    pub model: Option<M>,
}

impl<M> From<Result<M, Refusal>> for Loaded<M> {
    fn from(result: Result<M, Refusal>) -> Self {
        match result {
            Ok(model) => Self { outcome: Outcome::Supported, model: Some(model) },
            Err(refusal) => Self { outcome: Outcome::Refused(vec![refusal]), model: None },
        }
    }
}

/// The word in a cell of the matrix.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(Serialize))]
#[cfg_attr(feature = "serde", serde(into = "String"))]
pub enum Status {
    /// `supported`
    Supported,
    /// `refused`, which has a record for each refusal.
    Refused,
    /// `expected-refusal`: the corpus itself asks for it, so it is not tracked.
    ExpectedRefusal,
    /// `n/a:REASON`
    NotApplicable(String),
    /// `gap:WHAT`
    Gap(String),
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Supported => f.write_str("supported"),
            Self::Refused => f.write_str("refused"),
            Self::ExpectedRefusal => f.write_str("expected-refusal"),
            Self::NotApplicable(reason) => write!(f, "n/a:{reason}"),
            Self::Gap(what) => write!(f, "gap:{what}"),
        }
    }
}

impl From<Status> for String {
    fn from(status: Status) -> Self {
        status.to_string()
    }
}

impl FromStr for Status {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once(':').filter(|(_, rest)| !rest.trim().is_empty()) {
            Some(("n/a", reason)) => Ok(Self::NotApplicable(reason.into())),
            Some(("gap", what)) => Ok(Self::Gap(what.into())),
            _ => [Self::Supported, Self::Refused, Self::ExpectedRefusal]
                .into_iter()
                .find(|status| status.to_string() == text)
                .ok_or(
                    "an outcome is supported, refused, expected-refusal, n/a:REASON or gap:WHAT",
                ),
        }
    }
}
