//! Which dispositions a crate allows.

use std::collections::{BTreeMap, BTreeSet};

use super::{Disposition, Fingerprint, RefusalRecord};
use crate::finding::Code;

/// One refusal that may be recorded as by design, with this reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allowance {
    /// The surface that refuses.
    pub surface: String,
    /// The refusal.
    pub fingerprint: Fingerprint,
    /// Why it is by design.
    pub reason: String,
}

/// The rules for the dispositions of a corpus's refusals.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Policy {
    /// By vector.
    pub by_design: BTreeMap<String, Vec<Allowance>>,
    /// The only codes that each of these issues may track.
    pub reserved: BTreeMap<u64, BTreeSet<String>>,
    /// The only issue that may track each of these codes.
    pub assigned: BTreeMap<String, u64>,
    /// The kinds that are never by design.
    pub barred: BTreeSet<String>,
}

impl Policy {
    /// What is wrong with a record's disposition.
    pub fn objection(
        &self,
        vector: &str,
        surface: &str,
        record: &RefusalRecord,
    ) -> Option<(Code, String)> {
        let fingerprint = &record.fingerprint;
        let assigned = self.assigned.get(&fingerprint.code);
        match (record.disposition(), assigned) {
            (Disposition::Missing, _) => Some((
                Code::MissingDisposition,
                "needs a positive `issue` or a `byDesign` reason".into(),
            )),
            (Disposition::Conflicting, _) => Some((
                Code::ConflictingDisposition,
                "has both `issue` and `byDesign`: keep one".into(),
            )),
            (disposition, Some(&only)) if disposition != Disposition::Issue(only) => {
                Some((Code::ReservedIssue, format!("may be tracked only by issue {only}")))
            }
            (Disposition::Issue(issue), _) => {
                let codes =
                    self.reserved.get(&issue).filter(|codes| !codes.contains(&fingerprint.code))?;
                Some((
                    Code::ReservedIssue,
                    format!("points at issue {issue}, which is reserved for {codes:?}"),
                ))
            }
            (Disposition::ByDesign(_), _)
                if fingerprint.kind.as_ref().is_some_and(|it| self.barred.contains(it)) =>
            {
                Some((
                    Code::KindNeedsIssue,
                    "is of a kind that is never by design: give it an `issue`".into(),
                ))
            }
            (Disposition::ByDesign(reason), _) => {
                let mut allowances = self.by_design.get(vector).into_iter().flatten();
                let message = match allowances
                    .find(|it| it.surface == surface && it.fingerprint == *fingerprint)
                {
                    Some(allowed) if allowed.reason == reason => return None,
                    Some(allowed) => {
                        format!("is allowed by design only with the reason {:?}", allowed.reason)
                    }
                    None => {
                        "is not on the allow-list: give it an `issue`, or add `Corpus::by_design`"
                            .into()
                    }
                };
                Some((Code::UnauthorizedByDesign, message))
            }
        }
    }
}
