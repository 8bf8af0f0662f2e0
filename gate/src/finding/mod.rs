//! One thing that the gate has to say.

mod bytes;
mod text;

use std::fmt;
use std::path::PathBuf;

use conformance_manifest::{Drift, Key, Query, Tier};
#[cfg(feature = "serde")]
use serde::{Serialize, Serializer};

pub use self::bytes::{ByteDiff, first_difference};
pub use self::text::text_diff;
use crate::record::State;
use crate::shell::{quote, shown};

macro_rules! codes {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// The kind of a finding. The names are stable.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Code {
            $($(#[$doc])* $variant,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name in reports.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

codes! {
    /// The fingerprint differs from the recorded one.
    Drift = "drift",
    /// Only the tier differs.
    TierChanged = "tier-changed",
    /// Only the condition differs, and perhaps the tier.
    ConditionChanged = "condition-changed",
    /// The code has an entry that the snapshot lacks.
    Unrecorded = "unrecorded",
    /// The snapshot has an entry that the code lacks.
    Stale = "stale",
    /// The entry's recorded condition is false in this build.
    Unchecked = "unchecked",
    /// A merge left two lines for the key.
    Conflict = "conflict",
    /// The crate has snapshots, and none of its registrations was found.
    NothingRegistered = "nothing-registered",
    /// A part of a type on the wire has another name, and the bytes are the same.
    Renamed = "renamed",
    /// No sample can be generated for a part of a type.
    Unreached = "unreached",
    /// A type has values that its codec cannot write and read back.
    Uncarried = "uncarried",
    /// A file of vectors is malformed, edited or incomplete.
    BadVectors = "bad-vectors",
    /// The samples would miss a change to the type.
    WeakSample = "weak-sample",
    /// The canonical encoding is recorded for a type that has another format.
    OtherFormat = "other-format",
    /// An entry is registered in a target that has no gate.
    Ungated = "ungated",
    /// The entries gave or printed more than the limit.
    TooLarge = "too-large",
    /// A sample or mechanism panicked.
    Panicked = "panicked",
    /// A sample or mechanism ended the process.
    Crashed = "crashed",
    /// A sample or mechanism ran too long.
    TimedOut = "timed-out",
    /// Two runs gave different bytes.
    Nondeterministic = "nondeterministic",
    /// A name, scenario or condition cannot be recorded.
    BadKey = "bad-key",
    /// A key is registered twice.
    DuplicateKey = "duplicate-key",
    /// A scenario is missing, malformed or does not meet its expectation.
    BadScenario = "bad-scenario",
    /// The bytes depend, or may depend, on which features are on.
    FeaturesDiffer = "features-differ",
    /// The tests have a feature that the shipped crate lacks, and it may change the bytes.
    TestOnlyFeature = "test-only-feature",
    /// A beta entry differs from the base.
    BetaChanged = "beta-changed",
    /// An enforced entry differs from the base, and `bless --tier` did not change it.
    Unapproved = "unapproved",
    /// A delta entry differs from the base, in a commit without the marker.
    MissingMarker = "missing-marker",
    /// An epsilon entry, or the signers, differ from the base without a valid signature.
    MissingSignature = "missing-signature",
    /// A signature that the base has is gone.
    DroppedSignature = "dropped-signature",
    /// The resolved version of a dependency does not keep a pinned entry.
    BrokenPin = "broken-pin",
    /// A pinned dependency is gone, or ships no snapshots.
    StalePin = "stale-pin",
    /// A line of the allowed signers admits nobody.
    BadSigner = "bad-signer",
    /// A fact about the base that bears on the result.
    Baseline = "baseline",
    /// A cell panicked, was refused without a code, or is a partial result.
    Gap = "gap",
    /// A refusal names no artifact.
    RefusalWithoutArtifact = "refusal-without-artifact",
    /// The crate has a corpus and no matrix.
    MissingMatrix = "missing-matrix",
    /// The crate has a matrix and no corpus.
    StaleMatrix = "stale-matrix",
    /// The matrix is for another version of the corpus.
    CorpusVersion = "corpus-version",
    /// The corpus has fewer vectors than the matrix requires.
    TooFewVectors = "too-few-vectors",
    /// A vector has no row.
    MissingRow = "missing-row",
    /// A row has no vector.
    StaleRow = "stale-row",
    /// A row lacks a surface.
    MissingColumn = "missing-column",
    /// A row has a column that is no surface.
    StaleColumn = "stale-column",
    /// A cell has another outcome than the matrix says.
    ChangedCell = "changed-cell",
    /// A refusal has no record.
    UnrecordedRefusal = "unrecorded-refusal",
    /// A recorded refusal does not occur.
    StaleRecord = "stale-record",
    /// A refusal has two records.
    DuplicateRecord = "duplicate-record",
    /// A record has no artifact, or a wildcard.
    CodeOnlyRecord = "code-only-record",
    /// A cell that is not `refused` has records.
    RecordsOnUnrefusedCell = "records-on-unrefused-cell",
    /// A record has neither an issue nor a reason.
    MissingDisposition = "missing-disposition",
    /// A record has both.
    ConflictingDisposition = "conflicting-disposition",
    /// A by-design record is not on the allow-list.
    UnauthorizedByDesign = "unauthorized-by-design",
    /// A by-design record is of a kind that needs an issue.
    KindNeedsIssue = "kind-needs-issue",
    /// A record's issue and code may not go together.
    ReservedIssue = "reserved-issue",
}

impl Code {
    /// The code with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }
}

#[cfg(feature = "serde")]
impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Severity {
    /// Only JSON shows it.
    Silent,
    /// It is shown.
    Note,
    /// It is shown, and the gate passes.
    Warning,
    /// The gate fails.
    Error,
}

impl From<Tier> for Severity {
    fn from(tier: Tier) -> Self {
        match tier.drift() {
            Drift::Silent => Self::Silent,
            Drift::Warn => Self::Warning,
            Drift::Fail => Self::Error,
        }
    }
}

/// The command that a [`Fix`] runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subcommand {
    /// `cargo conformance bless`
    #[default]
    Bless,
    /// `cargo conformance pin`
    Pin,
}

/// A command that accepts a change.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fix {
    /// Which command.
    pub subcommand: Subcommand,
    /// The options.
    pub options: Vec<String>,
    /// The key that it is limited to.
    pub key: Option<Key>,
}

impl Fix {
    /// The command that blesses a change at `tier`. `signed` says whether it takes a signature.
    pub fn bless(package: Option<&str>, tier: Tier, signed: bool, key: Option<&Key>) -> Self {
        let mut options = package.map_or(Vec::new(), |package| vec!["-p".into(), package.into()]);
        options.extend(tier.is_enforced().then(|| format!("--tier={tier}")));
        if signed {
            options.extend(["--key".into(), "SSH_KEY_FILE".into()]);
        }
        Self { subcommand: Subcommand::Bless, options, key: key.cloned() }
    }
}

impl fmt::Display for Fix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = self.key.as_ref().map(Key::text);
        // Read as a filter, a name such as `ptr::*` would take in its neighbours.
        let names_only_itself = |key: &Key| match key.text().parse() {
            Ok(Query::Prefix(_)) | Err(_) => false,
            Ok(filter) => filter.matches(key),
        };
        let exact = self.key.as_ref().filter(|key| !names_only_itself(key)).map(|_| "--exact");
        let divider = key.as_ref().filter(|key| key.starts_with('-')).map(|_| "--");
        f.write_str(match self.subcommand {
            Subcommand::Bless => "cargo conformance bless",
            Subcommand::Pin => "cargo conformance pin",
        })?;
        for word in self
            .options
            .iter()
            .map(String::as_str)
            .chain(exact)
            .chain(divider)
            .chain(key.as_deref())
        {
            write!(f, " {}", quote(word))?;
        }
        Ok(())
    }
}

#[cfg(feature = "serde")]
impl Serialize for Fix {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// One thing that the gate has to say. `Display` gives all of it but the severity.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(Serialize))]
#[non_exhaustive]
pub struct Finding {
    /// Its kind.
    pub code: Code,
    /// How much it matters.
    pub severity: Severity,
    /// One sentence.
    pub message: String,
    /// The package.
    pub package: Option<String>,
    /// The entry.
    pub key: Option<Key>,
    /// The snapshot file.
    pub file: Option<PathBuf>,
    /// The line in it.
    pub line: Option<usize>,
    /// `FILE:LINE` of the registration.
    pub source: Option<String>,
    /// What was recorded.
    pub old: Option<State>,
    /// What there is now.
    pub new: Option<State>,
    /// What changed in the bytes.
    pub bytes: Option<ByteDiff>,
    /// What changed, in words.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Vec::is_empty"))]
    pub notes: Vec<String>,
    /// For a type on the wire, whose name is `key`, the entries that the finding stands for.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Vec::is_empty"))]
    pub vectors: Vec<Key>,
    /// What to do about it.
    pub help: Option<String>,
    /// The command that accepts it.
    pub fix: Option<Fix>,
}

impl Finding {
    /// A finding with no place and no details.
    pub fn new(code: Code, severity: Severity, message: impl Into<String>) -> Self {
        Self {
            code,
            severity,
            message: message.into(),
            package: None,
            key: None,
            file: None,
            line: None,
            source: None,
            old: None,
            new: None,
            bytes: None,
            notes: Vec::new(),
            vectors: Vec::new(),
            help: None,
            fix: None,
        }
    }

    /// The lines below the headline, unescaped.
    pub fn details(&self) -> Vec<String> {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        let mut lines =
            Vec::from_iter(self.file.as_ref().map(|file| format!("--> {}{line}", file.display())));
        lines.extend(self.source.as_ref().map(|source| format!("--> {source}")));
        // One fingerprint of many would say nothing.
        if let Some(old) = self.old.as_ref().filter(|_| self.vectors.is_empty()) {
            lines.push(format!("was  {old}"));
            lines.extend(self.new.as_ref().map(|new| format!("now  {new}")));
        }
        lines.extend(self.notes.iter().cloned());
        lines.extend(
            self.bytes
                .as_ref()
                .map(ByteDiff::to_string)
                .unwrap_or_default()
                .lines()
                .map(String::from),
        );
        lines.extend(self.help.as_ref().map(|help| format!("help: {help}")));
        lines.extend(self.fix.as_ref().map(|fix| format!("to accept: {fix}")));
        lines
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "[{}]: {}", self.code.name(), shown(&self.message))?;
        self.details().iter().try_for_each(|line| writeln!(f, "  {}", shown(line)))
    }
}
