//! The questions that a verified release answers.

use conformance_verifier::{
    Broken, Entry, Key, Kind, Lookup, Query, StabilityError, Tier, Verified,
};
use serde::Serialize;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::failure::Failure;
use crate::{Result, json, parse};

/// A release whose file held against the caller's root. If it lists breaks, the JavaScript side
/// throws it.
#[wasm_bindgen]
pub struct Release(std::result::Result<Verified, Broken>);

impl From<Verified> for Release {
    fn from(verified: Verified) -> Self {
        Self(Ok(verified))
    }
}

impl Release {
    pub(crate) fn kept_or_broken(
        outcome: std::result::Result<Verified, StabilityError>,
    ) -> Result<Self> {
        match outcome {
            Ok(verified) => Ok(verified.into()),
            Err(StabilityError::Broken(broken)) => Ok(Self(Err(broken))),
            Err(StabilityError::Unproved(error)) => Err(error.into()),
        }
    }

    fn verified(&self) -> &Verified {
        self.0.as_ref().unwrap_or_else(Broken::release)
    }
}

fn key(name: &[u8], scenario: Option<Vec<u8>>) -> Result<Key> {
    Key::from_bytes(name, scenario.as_deref()).map_err(|error| Failure::argument("the key", error))
}

fn parse_queries(texts: &[String]) -> Result<Vec<Query>> {
    let parse_one = |(index, text): (usize, &String)| parse(&format!("key {}", index + 1), text);
    texts.iter().enumerate().map(parse_one).collect()
}

#[derive(Serialize)]
#[serde(tag = "status", content = "found", rename_all = "lowercase")]
enum Answer<T> {
    Present(T),
    Absent,
    Undisclosed,
}

fn answer(lookup: Lookup<impl Serialize>) -> String {
    json(&match lookup {
        Lookup::Present(found) => Answer::Present(found),
        Lookup::Absent => Answer::Absent,
        Lookup::Undisclosed => Answer::Undisclosed,
    })
}

#[wasm_bindgen]
impl Release {
    /// `Verified::summary`.
    pub fn summary(&self) -> String {
        json(&self.verified().summary())
    }

    /// `Verified::source`.
    pub fn source(&self) -> String {
        json(&self.verified().source())
    }

    /// What `Broken` says, unless the release lists no breaks.
    pub fn breaks(&self) -> Option<String> {
        self.0.as_ref().err().map(Broken::to_string)
    }

    /// `Broken::is_established`.
    pub fn breaks_are_established(&self) -> bool {
        self.0.as_ref().is_err_and(Broken::is_established)
    }

    /// The count of one kind at one tier.
    pub fn count(&self, kind: &str, tier: &str) -> Result<u32> {
        let named = Kind::ALL.into_iter().find(|it| it.name() == kind);
        let kind =
            named.ok_or_else(|| Failure::argument("the kind", "expected encoding or mechanism"))?;
        Ok(self.verified().counts().0[kind as usize][parse::<Tier>("the tier", tier)? as usize])
    }

    /// `Verified::lookup`.
    pub fn lookup(&self, key: &str) -> Result<String> {
        Ok(answer(self.verified().lookup(&parse("the key", key)?)))
    }

    /// `Verified::lookup`, for a key in parts.
    pub fn lookup_parts(&self, name: &[u8], scenario: Option<Vec<u8>>) -> Result<String> {
        Ok(answer(self.verified().lookup(&key(name, scenario)?)))
    }

    /// `Verified::query`.
    pub fn query(&self, query: &str) -> Result<String> {
        Ok(answer(self.verified().query(&parse("the key", query)?)))
    }

    /// `Verified::known`.
    pub fn known(&self, query: &str) -> Result<String> {
        Ok(json(&self.verified().known(&parse("the key", query)?)))
    }

    /// `Verified::require_kept`.
    pub fn require_kept(&self, queries: Vec<String>) -> Result<()> {
        Ok(self.verified().require_kept(&parse_queries(&queries)?)?)
    }

    /// `Verified::require_unbroken`.
    pub fn require_unbroken(&self, queries: Vec<String>) -> Result<()> {
        Ok(self.verified().require_unbroken(&parse_queries(&queries)?)?)
    }

    /// `Verified::require`.
    pub fn require(&self, pinned: &str) -> Result<String> {
        Ok(json(self.verified().require(&parse("the entry", pinned)?)?))
    }

    /// `Verified::require`, for an entry in parts.
    pub fn require_parts(
        &self,
        name: &[u8],
        scenario: Option<Vec<u8>>,
        tier: &str,
        fingerprint: &str,
    ) -> Result<String> {
        let (tier, fingerprint) =
            (parse("the tier", tier)?, parse("the fingerprint", fingerprint)?);
        Ok(json(self.verified().require(&Entry {
            key: key(name, scenario)?,
            tier,
            fingerprint,
        })?))
    }

    /// `Verified::require_absent`.
    pub fn require_absent(&self, query: &str) -> Result<()> {
        Ok(self.verified().require_absent(&parse("the key", query)?)?)
    }

    /// `Verified::require_label`.
    pub fn require_label(&self, label: &str) -> Result<()> {
        Ok(self.verified().require_label(label)?)
    }
}
