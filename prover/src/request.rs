//! What to prove, and the statement that follows from it.

use conformance_circuits::{Circuit, Claim, Listed, Since, Statement, StatementError};
use conformance_manifest::{Digest, Manifest, Query, broken};

use crate::{ProofFormat, ProveError, stark};

/// What to prove. Start from [`Request::new`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Request<'a> {
    /// The manifest.
    pub manifest: &'a Manifest,
    /// An earlier manifest to prove stability against.
    pub since: Option<&'a Manifest>,
    /// The lookups that the proof must answer.
    pub disclose: &'a [Query],
    /// Text to bind the proof to.
    pub label: Option<&'a str>,
}

impl<'a> Request<'a> {
    /// A request for the manifest's root and counts alone.
    pub fn new(manifest: &'a Manifest) -> Self {
        Self { manifest, since: None, disclose: &[], label: None }
    }

    /// Also proves which enforced entries of an earlier manifest were kept.
    #[must_use]
    pub fn since(self, earlier: impl Into<Option<&'a Manifest>>) -> Self {
        Self { since: earlier.into(), ..self }
    }

    /// Makes the proof answer these lookups.
    #[must_use]
    pub fn disclose(self, queries: &'a [Query]) -> Self {
        Self { disclose: queries, ..self }
    }

    /// Binds the proof to some text.
    #[must_use]
    pub fn label(self, label: impl Into<Option<&'a str>>) -> Self {
        Self { label: label.into(), ..self }
    }

    /// The statement, with zeros for its roots.
    pub(crate) fn unhashed(&self) -> Result<Statement, StatementError> {
        let claim = |manifest: &Manifest| Claim::new(manifest, Digest::default());
        let list = |manifest: &Manifest, positions: Vec<u32>| -> Vec<Listed> {
            let listed = |position: u32| Listed {
                position,
                entry: manifest.entries()[position as usize].clone(),
            };
            positions.into_iter().map(listed).collect()
        };
        let statement = Statement {
            manifest: claim(self.manifest),
            disclosed: list(self.manifest, self.manifest.disclosure(self.disclose)),
            since: self.since.map(|old| Since {
                manifest: claim(old),
                broken: list(old, broken(old, self.manifest)),
            }),
            label: self.label.map(String::from),
        };
        statement.check()?;
        Ok(statement)
    }
}

/// What [`prove`](crate::prove) would state. It hashes the manifests and proves nothing.
pub fn statement(request: &Request<'_>) -> Result<Statement, ProveError> {
    let mut statement = request.unhashed()?;
    statement.manifest.root = request.manifest.root();
    if let Some((since, old)) = statement.since.as_mut().zip(request.since) {
        since.manifest.root = old.root();
    }
    Ok(statement)
}

/// The bytes of memory that proving takes at its peak.
pub fn memory_needed(format: ProofFormat, request: &Request<'_>) -> Result<u64, ProveError> {
    let statement = request.unhashed()?;
    let circuit = Circuit::unhashed(format, &statement).expect("the statement is checked");
    Ok(stark::memory(&circuit))
}
