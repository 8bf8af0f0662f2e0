//! What a type says when it refuses a draft.

use std::cell::RefCell;
use std::fmt::{self, Display};

use serde::de::{Expected, Unexpected};

use super::node::Name;

/// Not UTF-8, so that next to no type takes it.
pub(super) const MARKER_BYTES: &[u8] = b"\xff\xfe?";
/// No variant has this name.
pub(super) const MARKER_TEXT: &str = "\u{fffd}?";

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Complaint {
    /// The type was given the marker, and expected this.
    Expected(String),
    MissingField(Name),
    DuplicateField(Name),
    UnknownVariant(&'static [Name]),
    /// The type takes no map here.
    NoMap,
    /// The type holds itself, and the draft must end it sooner.
    Endless,
    Panic,
    Other(String),
}

/// A refused draft.
#[derive(Debug)]
pub(super) struct RefusedDraft {
    /// The innermost part whose type refused.
    pub location: Vec<usize>,
    pub complaint: Complaint,
    /// Every complaint in order, with those that an untagged enum hides. The last is `complaint`.
    pub heard: Vec<Complaint>,
}

/// The error of the generator's deserializer and serializer.
#[derive(Debug)]
pub(super) struct Error {
    complaint: Complaint,
    /// The location, innermost index first.
    trail: Vec<usize>,
}

thread_local! {
    static HEARD: RefCell<Vec<Complaint>> = const { RefCell::new(Vec::new()) };
}

/// Runs a deserializer, and collects every complaint that is made meanwhile.
pub(super) fn listen<T>(run: impl FnOnce() -> Result<T, Error>) -> Result<T, RefusedDraft> {
    HEARD.take();
    run().map_err(|Error { complaint, mut trail }| {
        trail.reverse();
        RefusedDraft { location: trail, complaint, heard: HEARD.take() }
    })
}

/// The complaints that were made on the way to the last accepted draft.
pub(super) fn overheard() -> Vec<Complaint> {
    HEARD.take()
}

impl RefusedDraft {
    pub fn new(location: Vec<usize>, complaint: Complaint) -> Self {
        Self { location, heard: vec![complaint.clone()], complaint }
    }
}

impl Error {
    pub fn new(complaint: Complaint) -> Self {
        HEARD.with_borrow_mut(|heard| heard.push(complaint.clone()));
        Self { complaint, trail: Vec::new() }
    }

    /// Notes that the error came from the child at an index.
    pub fn within(mut self, index: usize) -> Self {
        self.trail.push(index);
        self
    }
}

impl Display for Complaint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Expected(expected) => write!(out, "expected {expected}"),
            Self::MissingField(name) => write!(out, "missing field `{name}`"),
            Self::DuplicateField(name) => write!(out, "duplicate field `{name}`"),
            Self::UnknownVariant(names) => write!(out, "expected one of {}", names.join(", ")),
            Self::NoMap => out.write_str("expected no map"),
            Self::Endless => out.write_str("the type always holds itself"),
            Self::Panic => out.write_str("it panicked"),
            Self::Other(message) => out.write_str(message),
        }
    }
}

impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.complaint.fmt(out)
    }
}

impl serde::de::StdError for Error {}

impl serde::ser::Error for Error {
    fn custom<M: Display>(message: M) -> Self {
        Self::new(Complaint::Other(message.to_string()))
    }
}

impl serde::de::Error for Error {
    fn custom<M: Display>(message: M) -> Self {
        Self::new(Complaint::Other(message.to_string()))
    }

    fn invalid_type(given: Unexpected<'_>, expected: &dyn Expected) -> Self {
        match given {
            Unexpected::Map => Self::new(Complaint::NoMap),
            _ => Self::invalid_value(given, expected),
        }
    }

    fn invalid_value(given: Unexpected<'_>, expected: &dyn Expected) -> Self {
        match given {
            Unexpected::Bytes(MARKER_BYTES) => Self::new(Complaint::Expected(expected.to_string())),
            _ => Self::custom(format_args!("{given} is invalid, expected {expected}")),
        }
    }

    fn unknown_variant(_: &str, expected: &'static [Name]) -> Self {
        Self::new(Complaint::UnknownVariant(expected))
    }

    fn missing_field(name: Name) -> Self {
        Self::new(Complaint::MissingField(name))
    }

    fn duplicate_field(name: Name) -> Self {
        Self::new(Complaint::DuplicateField(name))
    }
}
