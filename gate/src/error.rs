//! Why the gate could not tell.

use conformance_manifest::{Key, ManifestError};

use crate::corpus::MatrixError;
use crate::record::RecordError;
use crate::shell::quote;
use crate::signers::{PATH, SignerProblem};
use crate::wire::MAX_FILE_BYTES;

/// The failure of a [`History`](crate::history::History) or a [`Signing`](crate::signers::Signing).
pub type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Why the gate could not tell. Each message says what to do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GateError {
    /// A recorded file is malformed.
    #[error(transparent)]
    Record(#[from] RecordError),
    /// The corpus gives a matrix that could not be read back.
    #[error(transparent)]
    Matrix(#[from] MatrixError),
    /// The repository could not be read, or a signature could not be made or checked.
    #[error(transparent)]
    Outside(#[from] Cause),
    /// What the base records cannot be read.
    #[error("cannot read the base {revision}; mend that, or name an earlier commit with --against")]
    UnreadableBase {
        /// The base.
        revision: String,
        /// Why not.
        #[source]
        cause: Cause,
    },
    /// The entries do not fit in one manifest.
    #[error("the workspace could never be proved; record fewer entries, or split the workspace")]
    TooLarge(#[source] ManifestError),
    /// A type's file of vectors would be over its limit.
    #[error("the vectors of {0} are over the limit of {limit} MiB: register its parts", limit = MAX_FILE_BYTES >> 20)]
    TooManyVectors(String),
    /// Two files hold one key.
    #[error("{key} is in both {first} and {second}")]
    KeyInTwoFiles {
        /// The key.
        key: Key,
        /// The file and line of one.
        first: String,
        /// The file and line of the other.
        second: String,
    },
    /// Blessing the selected crates alone would leave a key in two files.
    #[error("nothing was written; bless both crates at once")]
    MovedKey(#[source] Box<GateError>),
    /// No selected package has a gate.
    #[error(
        "the selected packages have no entries: run `cargo conformance init` to give a crate a gate"
    )]
    NoGate,
    /// The gates have nothing in them, and so would pass for ever.
    #[error(
        "the selected packages have no entries: register a type with `conformance::wire!` or \
         `#[derive(Conformant)]`, or a function with `#[conformance::mechanism]`"
    )]
    NoEntries,
    /// A proof would vouch for enforced entries that no build here can check. Each comes with the
    /// reason.
    #[error(
        "the proof would vouch for enforced entries that were not checked:\n{}\nprove where they are compiled, or \
         check them there and pass --allow-unchecked",
        .0.join("\n")
    )]
    Unchecked(Vec<String>),
    /// A filter matches nothing.
    #[error("no entry matches `{0}`; `cargo conformance show '*'` lists those that are recorded")]
    NoMatch(String),
    /// The answer needs commits that a shallow clone lacks. This is what they would show.
    #[error("a shallow clone cannot show {0}; run: git fetch --unshallow")]
    Shallow(&'static str),
    /// The clone lacks the branch that changes are judged against.
    #[error(
        "this clone lacks the base branch {remote}/{branch}; to fetch it, run: git fetch {}{} {}",
        if *.is_shallow { "--unshallow " } else { "" },
        quote(.remote),
        quote(&format!("+refs/heads/{branch}:refs/remotes/{remote}/{branch}"))
    )]
    MissingBranch {
        /// The remote.
        remote: String,
        /// The branch there.
        branch: String,
        /// Whether the clone also lacks older commits.
        is_shallow: bool,
    },
    /// The allowed signers admit nobody.
    #[error(
        "{PATH}:{line}: {problem}, so nobody could sign; delete the file and run \
         `cargo conformance init --signer KEY.pub`"
    )]
    NoUsableSigner {
        /// The first line that should have named a signer.
        line: usize,
        /// What is wrong with it.
        problem: SignerProblem,
    },
    /// A change needs a signature, and there is nobody who may give one.
    #[error(
        "{PATH} lists no signer: add one with `cargo conformance init --signer KEY.pub`, and commit that first"
    )]
    NoSigners,
    /// The signing key is not one of the allowed signers'.
    #[error(
        "the key is not in the base's {PATH}; sign with a key that is, or have a signer add this one"
    )]
    KeyNotAllowed,
}
