//! The crate's errors as the fields of JavaScript's `ConformanceError`.

use std::fmt::Display;

use conformance_verifier::{Entry, Error, FileError, Unmet};
use serde::Serialize;
use wasm_bindgen::JsValue;

/// What is thrown, as a JSON string. `Code` in `js/types.ts` lists the codes.
#[derive(Serialize)]
pub struct Failure {
    code: &'static str,
    message: String,
    refusal: bool,
    entry: Option<Box<Entry>>,
}

impl Failure {
    pub fn argument(what: &str, error: impl Display) -> Self {
        Self {
            code: "bad-argument",
            message: format!("cannot read {what}: {error}"),
            refusal: false,
            entry: None,
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let code = match error.innermost() {
            Error::File(FileError::NotAProof) => "not-a-proof",
            Error::File(FileError::NewerFormat { .. }) => "newer-format",
            Error::File(FileError::TooLarge { .. }) => "too-large",
            Error::File(_) | Error::Manifest(_) => "malformed",
            Error::WrongRoot { .. } => "wrong-root",
            Error::WrongHash { .. } | Error::UnchosenHash(_) => "wrong-hash",
            Error::NoStabilityClaim => "no-stability-claim",
            Error::OverLimit { .. } => "over-limit",
            Error::Gap { .. } => "gap",
            _ => "invalid",
        };
        Self { code, message: error.to_string(), refusal: error.is_refusal(), entry: None }
    }
}

impl From<Unmet> for Failure {
    fn from(unmet: Unmet) -> Self {
        let (message, refusal) = (unmet.to_string(), unmet.is_refusal());
        let (code, entry) = match unmet {
            Unmet::Absent => ("absent", None),
            Unmet::Changed(entry) => ("changed", Some(entry)),
            Unmet::LowerTier(entry) => ("lower-tier", Some(entry)),
            Unmet::Present(entry) => ("present", Some(entry)),
            Unmet::Label(_) => ("wrong-label", None),
            Unmet::Broken(entry) => ("broken", Some(entry)),
            Unmet::NotShownKept(entry) => ("not-shown-kept", Some(entry)),
            Unmet::NotEnforced(_) => ("not-enforced", None),
            Unmet::StabilityUnchecked => ("stability-unchecked", None),
            _ => ("undisclosed", None),
        };
        Self { code, message, refusal, entry }
    }
}

impl From<Failure> for JsValue {
    fn from(failure: Failure) -> Self {
        crate::json(&failure).into()
    }
}
