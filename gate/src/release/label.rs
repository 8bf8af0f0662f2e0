//! The label that ties a proof to one tag at one commit.

use std::fmt;

/// The label of a tag's proof. It displays as `TAG COMMIT`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label<'a> {
    /// The tag's name.
    pub tag: &'a str,
    /// The id of the commit that it names.
    pub commit: &'a str,
}

/// Why a proof is not a tag's.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WrongLabel {
    /// The proof was made when the tag named another commit.
    #[error("the tag {tag} was moved: its proof is for commit {proved}, but it now names {commit}")]
    Moved {
        /// The tag's name.
        tag: String,
        /// The commit in the proof's label.
        proved: String,
        /// The commit that the tag names.
        commit: String,
    },
    /// The proof was made for something else.
    #[error("the proof is labelled `{found}`, not `{expected}`")]
    Other {
        /// The tag's label.
        expected: String,
        /// The proof's, which is empty if it has none.
        found: String,
    },
}

impl Label<'_> {
    /// Requires that a proof bears this label.
    pub fn require(&self, found: Option<&str>) -> Result<(), WrongLabel> {
        let found = found.unwrap_or_default();
        match found.split_once(' ') {
            Some((tag, proved)) if tag == self.tag && proved == self.commit => Ok(()),
            Some((tag, proved)) if tag == self.tag => Err(WrongLabel::Moved {
                tag: tag.into(),
                proved: proved.into(),
                commit: self.commit.into(),
            }),
            _ => Err(WrongLabel::Other { expected: self.to_string(), found: found.into() }),
        }
    }
}

impl fmt::Display for Label<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.tag, self.commit)
    }
}
