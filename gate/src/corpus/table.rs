//! What a corpus gives today.

use std::collections::{BTreeMap, BTreeSet};

use conformance_encoding::{Encode, Tier};
use conformance_manifest::Key;
#[cfg(feature = "serde")]
use serde::Serialize;

use super::policy::Policy;
use super::{Fingerprint, Outcome, Refusal, Status};
use crate::finding::Code;

/// The scenario of a cell's entry. A surface's name holds no `/`, so no two cells share one.
pub fn scenario(vector: &str, surface: &str) -> String {
    format!("{vector} / {surface}")
}

/// The key of a cell's mechanism entry, if those names make one.
pub fn cell_key(corpus: &str, vector: &str, surface: &str) -> Option<Key> {
    Key::mechanism(corpus, &scenario(vector, surface)).ok()
}

/// Every refusal in one cell that has one fingerprint.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(Serialize))]
pub struct Occurrences {
    /// What they share.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub fingerprint: Fingerprint,
    /// How many there are.
    pub count: usize,
    /// Their distinct details.
    pub details: BTreeSet<String>,
}

/// What one surface made of one vector.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(Serialize))]
pub struct Cell {
    /// It is never a gap.
    pub status: Status,
    /// By fingerprint. Only a refused cell has any.
    pub refusals: Vec<Occurrences>,
}

/// The fault of a cell that is a gap of this kind.
pub fn gap(what: &str) -> (Code, String) {
    (Code::Gap, format!("is gap:{what}"))
}

impl Cell {
    /// The cell of an outcome, where the corpus expects refusals with the `expected` codes. A gap
    /// is an error.
    pub fn new(outcome: Outcome, expected: &[&str]) -> Result<Self, (Code, String)> {
        let (status, refusals) = match outcome {
            Outcome::Gap(what) => return Err(gap(&what)),
            Outcome::NotApplicable(reason) if reason.trim().is_empty() => {
                return Err(gap("n/a-without-reason"));
            }
            Outcome::NotApplicable(reason) => (Status::NotApplicable(reason), Vec::new()),
            Outcome::Supported => (Status::Supported, Vec::new()),
            Outcome::Refused(all)
                if all.is_empty() || all.iter().any(|it| it.fingerprint.code.trim().is_empty()) =>
            {
                return Err(gap("untyped-refusal"));
            }
            Outcome::Refused(all) => (Status::Refused, all),
        };
        if let Some(code) =
            expected.iter().find(|&&code| refusals.iter().all(|it| it.fingerprint.code != code))
        {
            return Err(gap(&format!(
                "unmet-expectation: the corpus expects a refusal with {code}"
            )));
        }
        let mut tracked = BTreeMap::new();
        for Refusal { fingerprint, detail } in refusals {
            if !fingerprint.names_an_artifact() {
                let message =
                    format!("is refused with {}, which names no artifact", fingerprint.code);
                return Err((Code::RefusalWithoutArtifact, message));
            }
            if !expected.contains(&fingerprint.code.as_str()) {
                let (count, details): &mut (usize, BTreeSet<_>) =
                    tracked.entry(fingerprint).or_default();
                *count += 1;
                details.extend(detail);
            }
        }
        let status = if status == Status::Refused && tracked.is_empty() {
            Status::ExpectedRefusal
        } else {
            status
        };
        let refusals = tracked.into_iter().map(|(fingerprint, (count, details))| Occurrences {
            fingerprint,
            count,
            details,
        });
        Ok(Self { status, refusals: refusals.collect() })
    }

    /// The bytes of its entry: the status as text, then the set of `(code, kind, artifact)`.
    pub fn encode(&self) -> Vec<u8> {
        let fingerprints = self.refusals.iter().map(|refusal| &refusal.fingerprint);
        let fingerprints: BTreeSet<_> =
            fingerprints.map(|it| (&it.code, &it.kind, &it.artifact)).collect();
        (self.status.to_string(), fingerprints).to_canonical_bytes()
    }
}

/// A corpus after a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CorpusResults {
    /// The name of its cells' entries.
    pub name: String,
    /// Their tier.
    pub tier: Tier,
    /// The version that the crate declares.
    pub version: String,
    /// The columns.
    pub surfaces: Vec<String>,
    /// Each vector's cells, in the columns' order. One that failed as a fault is none.
    pub rows: BTreeMap<String, Vec<Option<Cell>>>,
    /// The rules for its refusals.
    pub policy: Policy,
}

impl CorpusResults {
    /// A vector's cells with their surfaces.
    pub(crate) fn cells(&self, vector: &str) -> impl Iterator<Item = (&String, &Cell)> {
        let row = self.rows.get(vector).into_iter().flatten();
        self.surfaces.iter().zip(row).filter_map(|(surface, cell)| Some((surface, cell.as_ref()?)))
    }
}
