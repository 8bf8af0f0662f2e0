//! The verify functions.

use conformance_verifier::{Limits, Root};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::failure::Failure;
use crate::release::Release;
use crate::{Result, parse};

fn root(what: &str, digest: &str, hash: Option<String>) -> Result<Root> {
    let hash = hash.map(|hash| parse("the hash", &hash)).transpose()?.unwrap_or_default();
    Ok(Root { digest: parse(what, digest)?, hash })
}

fn earlier_root(digest: &str, hash: Option<String>) -> Result<Root> {
    root("the earlier root", digest, hash)
}

/// What every verify function takes: the release's root and the client's limits. One call uses it
/// up.
#[wasm_bindgen]
pub struct Request {
    root: Root,
    limits: Limits,
}

#[wasm_bindgen]
impl Request {
    /// There is no limit on bytes here, since `js/files.ts` applies it before a file is copied in.
    #[wasm_bindgen(constructor)]
    pub fn new(digest: &str, hash: Option<String>, max_listed: usize) -> Result<Request> {
        let limits = Limits::default().with_max_listed(max_listed);
        Ok(Self { root: root("the root", digest, hash)?, limits })
    }

    /// `verify_conformance`.
    pub fn verify_conformance(self, proof: &[u8]) -> Result<Release> {
        Ok(self.limits.verify_conformance(self.root, proof)?.into())
    }

    /// `verify_manifest`.
    pub fn verify_manifest(self, manifest: &[u8]) -> Result<Release> {
        Ok(self.limits.verify_manifest(self.root, manifest)?.into())
    }

    /// `verify_any`.
    pub fn verify_any(self, file: &[u8]) -> Result<Release> {
        Ok(self.limits.verify_any(self.root, file)?.into())
    }

    /// `verify_stability`.
    pub fn verify_stability(
        self,
        old_digest: &str,
        old_hash: Option<String>,
        proof: &[u8],
    ) -> Result<Release> {
        let old_root = earlier_root(old_digest, old_hash)?;
        Release::kept_or_broken(self.limits.verify_stability(old_root, self.root, proof))
    }

    /// `compare_manifests`.
    pub fn compare_manifests(
        self,
        old_digest: &str,
        old_hash: Option<String>,
        old: &[u8],
        new: &[u8],
    ) -> Result<Release> {
        let old_root = earlier_root(old_digest, old_hash)?;
        Release::kept_or_broken(self.limits.compare_manifests(old_root, old, self.root, new))
    }

    /// `verify_chain`, for proofs of these lengths that stand end to end in `joined`.
    pub fn verify_chain(
        self,
        old_digest: &str,
        old_hash: Option<String>,
        mut joined: &[u8],
        lengths: &[usize],
    ) -> Result<Release> {
        let old_root = earlier_root(old_digest, old_hash)?;
        let proofs: Option<Vec<&[u8]>> =
            lengths.iter().map(|&length| joined.split_off(..length)).collect();
        let proofs =
            proofs.ok_or_else(|| Failure::argument("the proofs", "their lengths do not add up"))?;
        Release::kept_or_broken(self.limits.verify_chain(old_root, self.root, &proofs))
    }
}
