//! The revision that changes are judged against, and which one that is by default.

#[cfg(feature = "serde")]
use serde::Serialize;

use crate::error::GateError;
use crate::history::History;

/// Why a revision is the base.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Reason {
    /// The user named it.
    Given,
    /// A pull request asks to be merged into it.
    PullRequestTarget,
    /// The head left the remote's default branch there.
    MergeBase,
    /// It is the head, and there is nothing better.
    Head,
}

/// The revision that changes are judged against.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(Serialize))]
pub struct Base {
    /// Its name in messages and commands.
    pub revision: String,
    /// Its full id.
    pub commit: String,
    /// Why it is the base.
    pub reason: Reason,
}

/// What a clone and its surroundings say about where the work is headed.
#[derive(Clone, Debug, Default)]
pub struct Destination {
    /// The remote that the clone came from.
    pub remote: Option<String>,
    /// The branch that a pull request asks to be merged into.
    pub target_branch: Option<String>,
    /// The remote's default branch, if git or the CI service names one.
    pub default_branch: Option<String>,
}

/// The names to try where nothing names the default branch.
const USUAL_DEFAULT_BRANCHES: [&str; 2] = ["main", "master"];

impl Base {
    /// The head itself, against which only uncommitted changes show.
    pub fn head(history: &dyn History) -> Self {
        Self { revision: "HEAD".into(), commit: history.head().into(), reason: Reason::Head }
    }

    /// The pull request's target, else the merge base with the remote's default branch, else the
    /// head.
    ///
    /// A branch that is named but not fetched is an error: falling back would skip the ceremonies
    /// in silence.
    pub fn by_default(history: &dyn History, destination: &Destination) -> Result<Self, GateError> {
        let remote = destination.remote.as_deref().unwrap_or("origin");
        let tip_of = |branch: &str, reason: Reason| {
            let commit = history.remote_branch(remote, branch)?;
            Ok::<_, GateError>(commit.map(|commit| Self {
                revision: format!("{remote}/{branch}"),
                commit,
                reason,
            }))
        };
        let require = |branch: &str, reason: Reason| match tip_of(branch, reason)? {
            Some(tip) => Ok(tip),
            None => {
                let is_shallow = history.is_shallow()?;
                Err(GateError::MissingBranch {
                    remote: remote.into(),
                    branch: branch.into(),
                    is_shallow,
                })
            }
        };
        if let Some(branch) = &destination.target_branch {
            return require(branch, Reason::PullRequestTarget);
        }
        let tip = match &destination.default_branch {
            Some(branch) => Some(require(branch, Reason::MergeBase)?),
            None => {
                let mut tips =
                    USUAL_DEFAULT_BRANCHES.iter().map(|branch| tip_of(branch, Reason::MergeBase));
                tips.find_map(Result::transpose).transpose()?
            }
        };
        let Some(tip) = tip else { return Ok(Self::head(history)) };
        match history.merge_base(&tip.commit)? {
            Some(fork) if fork == tip.commit => Ok(tip),
            Some(fork) => Ok(Self { revision: format!("{fork:.12}"), commit: fork, ..tip }),
            None if history.is_shallow()? => {
                Err(GateError::Shallow("where this branch left the default branch"))
            }
            None => Ok(Self::head(history)),
        }
    }

    /// The base in words, for the last line of a report.
    pub fn describe(&self) -> String {
        let Self { revision, commit, reason } = self;
        match reason {
            Reason::Given => format!("{revision} ({commit:.12})"),
            Reason::PullRequestTarget => {
                format!("{revision} ({commit:.12}, the pull request's target)")
            }
            Reason::MergeBase => format!("{revision} (the merge base with the default branch)"),
            Reason::Head => format!("HEAD ({commit:.12}), so only for uncommitted changes"),
        }
    }
}
