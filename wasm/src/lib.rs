//! The verifier's WebAssembly exports. Results and failures cross as JSON, and `js/` gives them their types.

mod failure;

use std::fmt::Display;
use std::str::FromStr;

use conformance_manifest::Escaped;
use conformance_verifier::{self as verifier, Entry, Key, Lookup, Root, StabilityError, Verified};
use serde::Serialize;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::failure::Failure;

type Result<T> = std::result::Result<T, Failure>;

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every map here has names as its keys")
}

fn parse<T: FromStr<Err: Display>>(what: &str, text: &str) -> Result<T> {
    text.trim().parse().map_err(|error| Failure::argument(what, error))
}

fn key(name: &str, scenario: Option<String>) -> Result<Key> {
    let key = Key::from_bytes(name.as_bytes(), scenario.as_deref().map(str::as_bytes));
    key.map_err(|error| Failure::argument("the key", error))
}

fn root(what: &str, digest: &str, hash: Option<String>) -> Result<Root> {
    let hash = hash.map(|hash| parse("the hash", &hash)).transpose()?.unwrap_or_default();
    Ok(Root { digest: parse(what, digest)?, hash })
}

/// A release whose file held against the caller's root.
#[wasm_bindgen]
pub struct Release(Verified);

/// `verify_conformance`.
#[wasm_bindgen]
pub fn verify_conformance(digest: &str, hash: Option<String>, proof: &[u8]) -> Result<Release> {
    Ok(Release(verifier::verify_conformance(root("the root", digest, hash)?, proof)?))
}

/// `verify_manifest`.
#[wasm_bindgen]
pub fn verify_manifest(digest: &str, hash: Option<String>, manifest: &[u8]) -> Result<Release> {
    Ok(Release(verifier::verify_manifest(root("the root", digest, hash)?, manifest)?))
}

/// `verify_any`.
#[wasm_bindgen]
pub fn verify_any(digest: &str, hash: Option<String>, file: &[u8]) -> Result<Release> {
    Ok(Release(verifier::verify_any(root("the root", digest, hash)?, file)?))
}

/// `verify_stability`, except that a release with breaks is returned. The JavaScript side throws it.
#[wasm_bindgen]
pub fn verify_stability(
    old_digest: &str,
    old_hash: Option<String>,
    digest: &str,
    hash: Option<String>,
    proof: &[u8],
) -> Result<Release> {
    let (old_root, root) = (root("the earlier root", old_digest, old_hash)?, root("the root", digest, hash)?);
    match verifier::verify_stability(old_root, root, proof) {
        Ok(release) => Ok(Release(release)),
        Err(StabilityError::Broken(broken)) => Ok(Release(broken.release().clone())),
        Err(StabilityError::Unproved(error)) => Err(error.into()),
    }
}

/// `inspect`.
#[wasm_bindgen]
pub fn inspect(proof: &[u8]) -> Result<String> {
    Ok(json(&verifier::inspect(proof)?))
}

/// Text with its control, direction-changing and invisible characters spelt out.
#[wasm_bindgen]
pub fn escape(text: &str) -> String {
    Escaped(text.as_bytes()).to_string()
}

/// The crate's constants.
#[wasm_bindgen]
pub fn limits() -> String {
    #[derive(Serialize)]
    struct Limits {
        format_version: u64,
        security_bits: u64,
        max_listed: usize,
        max_proof_bytes: usize,
        max_encoded_bytes: usize,
    }
    json(&Limits {
        format_version: verifier::FORMAT_VERSION as u64,
        security_bits: verifier::SECURITY_BITS as u64,
        max_listed: verifier::MAX_LISTED,
        max_proof_bytes: verifier::MAX_PROOF_BYTES,
        max_encoded_bytes: verifier::MAX_ENCODED_BYTES,
    })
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
        json(&self.0.summary())
    }

    /// The count of one kind at one tier.
    pub fn count(&self, kind: &str, tier: &str) -> Result<u32> {
        let named = verifier::Kind::ALL.into_iter().find(|it| it.name() == kind);
        let kind = named.ok_or_else(|| Failure::argument("the kind", "expected encoding or mechanism"))?;
        Ok(self.0.counts().0[kind as usize][parse::<verifier::Tier>("the tier", tier)? as usize])
    }

    /// `Verified::lookup`.
    pub fn lookup(&self, key: &str) -> Result<String> {
        Ok(answer(self.0.lookup(&parse("the key", key)?)))
    }

    /// `Verified::lookup`, for a key in parts.
    pub fn lookup_parts(&self, name: &str, scenario: Option<String>) -> Result<String> {
        Ok(answer(self.0.lookup(&key(name, scenario)?)))
    }

    /// `Verified::query`.
    pub fn query(&self, query: &str) -> Result<String> {
        Ok(answer(self.0.query(&parse("the key", query)?)))
    }

    /// `Verified::require`.
    pub fn require(&self, pinned: &str) -> Result<String> {
        Ok(json(self.0.require(&parse("the entry", pinned)?)?))
    }

    /// `Verified::require`, for an entry in parts.
    pub fn require_parts(&self, name: &str, scenario: Option<String>, tier: &str, fingerprint: &str) -> Result<String> {
        let (tier, fingerprint) = (parse("the tier", tier)?, parse("the fingerprint", fingerprint)?);
        Ok(json(self.0.require(&Entry { key: key(name, scenario)?, tier, fingerprint })?))
    }

    /// `Verified::require_absent`.
    pub fn require_absent(&self, query: &str) -> Result<()> {
        Ok(self.0.require_absent(&parse("the key", query)?)?)
    }

    /// `Verified::require_label`.
    pub fn require_label(&self, label: &str) -> Result<()> {
        Ok(self.0.require_label(label)?)
    }
}
