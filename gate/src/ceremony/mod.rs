//! Whether each change since a base revision had the ceremony of the base's tier.

mod base;
mod markers;
mod trust;

use conformance_manifest::{Digest, Key, Tier};

pub use self::base::{Base, Destination, Reason};
pub use self::markers::DELTA_MARKER;
use self::markers::{DeltaChange, Unmarked, find_unmarked};
pub(crate) use self::trust::{TrustedSigners, made_by};
use crate::error::GateError;
use crate::finding::{Code, Finding, Fix, Severity};
use crate::history::History;
use crate::ledger::Ledger;
use crate::record::{Signature, State, approval, ceremony};
use crate::signers::{self, Signers, Signing};

/// Judges the changes since one base.
pub struct Ceremonies<'a> {
    pub(crate) base: Base,
    /// What the base records.
    pub(crate) ledger: Ledger,
    /// For a pull request that is behind its target, what was recorded where it left the target.
    fork: Option<Ledger>,
    pub(crate) history: &'a dyn History,
    signing: &'a dyn Signing,
}

/// What `bless` can write to give a change its ceremony.
pub(crate) enum Remedy {
    /// The mark of `bless --tier`.
    Approve(Key),
    /// A confirmation, for a marked commit to carry.
    Confirm(Key),
    /// A signature by one of `signers` that moves `key` from `old` to `new`, after the signature
    /// `previous`.
    Sign {
        key: String,
        old: State,
        new: Option<State>,
        previous: Option<Digest>,
        signers: Vec<Signers>,
    },
    /// A signature of the base, to be put back.
    Restore(Signature),
}

impl Remedy {
    pub fn needs_signature(&self) -> bool {
        matches!(self, Self::Sign { .. })
    }
}

/// A change that lacks its ceremony, the tier that `bless` must reach to supply it, and how it
/// would.
pub(crate) struct MissingCeremony {
    pub finding: Finding,
    pub tier: Tier,
    pub remedy: Remedy,
}

/// All that is to be said about the changes since the base.
#[derive(Default)]
pub(crate) struct CeremonyFindings {
    pub missing: Vec<MissingCeremony>,
    /// The delta changes that only need committing with the marker.
    pub uncommitted: Vec<Finding>,
    /// What fails nothing.
    pub remarks: Vec<Finding>,
}

impl<'a> Ceremonies<'a> {
    /// Reads the base.
    pub fn new(
        base: Base,
        history: &'a dyn History,
        signing: &'a dyn Signing,
    ) -> Result<Self, GateError> {
        let unreadable = |cause| GateError::UnreadableBase {
            revision: base.revision.clone(),
            cause: Box::new(cause),
        };
        let ledger = history.ledger(&base.commit).map_err(unreadable)?;
        let mut fork = None;
        if base.reason == Reason::PullRequestTarget {
            let left_at = history.merge_base(&base.commit)?.filter(|commit| *commit != base.commit);
            fork = left_at.and_then(|commit| history.ledger(&commit).ok());
        }
        Ok(Self { base, ledger, fork, history, signing })
    }

    /// Every finding about the changes from the base to the work tree.
    ///
    /// A delta change that is not committed yet has no message to judge. It is an error if
    /// `must_be_committed`, and otherwise a warning, so that a check between `bless` and
    /// `git commit` can pass.
    pub fn audit(
        &self,
        work_tree: &Ledger,
        must_be_committed: bool,
    ) -> Result<Vec<Finding>, GateError> {
        if !work_tree.signatures_not_in(&self.ledger).is_empty() && self.history.is_shallow()? {
            return Err(GateError::Shallow("that a signature was never used before"));
        }
        let CeremonyFindings { missing, uncommitted, remarks } = self.review(work_tree)?;
        let mut findings: Vec<_> = missing.into_iter().map(|missing| missing.finding).collect();
        let severity = if must_be_committed { Severity::Error } else { Severity::Warning };
        findings.extend(uncommitted.into_iter().map(|finding| Finding { severity, ..finding }));

        let Base { revision, commit, .. } = &self.base;
        if !findings.is_empty() && self.history.merge_base(commit)?.as_ref() != Some(commit) {
            findings.push(note(format!(
                "HEAD lacks commits of {revision}; if the changes are from those, merge or rebase"
            )));
        }
        if self.ledger.entries.is_empty() && !work_tree.entries.is_empty() {
            findings.push(note(format!(
                "the workspace has no entries at {revision}, so every entry is new"
            )));
        }
        findings.extend(remarks);
        Ok(findings)
    }

    pub(crate) fn review(&self, work_tree: &Ledger) -> Result<CeremonyFindings, GateError> {
        let mut review = CeremonyFindings {
            missing: self.dropped_signatures(work_tree),
            ..CeremonyFindings::default()
        };
        let mut trust = TrustedSigners::establish(self, work_tree)?;
        let mut delta = Vec::new();
        for (key, placed) in &self.ledger.entries {
            let now = work_tree.state(key);
            let is_from_target = || self.fork.as_ref().is_some_and(|fork| fork.state(key) == now);
            match ceremony(Some(&placed.state), now) {
                None | Some(Tier::Alpha) => {}
                Some(_) if is_from_target() => {}
                Some(Tier::Beta) => {
                    let finding = self.finding(
                        Code::BetaChanged,
                        key,
                        work_tree,
                        "and its commit message should say so",
                    );
                    review.remarks.push(Finding { severity: Severity::Warning, ..finding });
                }
                Some(_) => {
                    delta.extend(self.review_enforced(key, work_tree, &mut trust, &mut review)?)
                }
            }
        }
        self.review_signers(work_tree, &trust, &mut review)?;
        self.review_markers(&delta, work_tree, &mut review)?;
        if let Some(commit) = &trust.began_in {
            let revision = &self.base.revision;
            let message = format!(
                "{revision} has no signers, so trust began in this range, with commit {commit:.12}"
            );
            review.remarks.push(note(message));
        }
        Ok(review)
    }

    /// Judges the signatures and the approval of an enforced key that changed. Its marker is judged
    /// later.
    fn review_enforced(
        &self,
        key: &Key,
        work_tree: &Ledger,
        trust: &mut TrustedSigners<'_>,
        review: &mut CeremonyFindings,
    ) -> Result<Option<DeltaChange>, GateError> {
        let now = work_tree.state(key);
        let signed = trust.follow(&key.text(), &self.ledger.entries[key].state, now)?;
        // What is left to account for is the way from the last signed state to today's.
        let (Some(tier), Some(old)) = (ceremony(signed.state.as_ref(), now), signed.state) else {
            return Ok(None);
        };
        if tier == Tier::Epsilon {
            let mut finding =
                self.finding(Code::MissingSignature, key, work_tree, "without a valid signature");
            finding.help = trust.lists.is_empty().then(|| {
                "nobody can sign yet: first run `cargo conformance init --signer KEY.pub`, and commit that".into()
            });
            let (new, previous, signers) = (now.cloned(), signed.last, trust.lists.clone());
            let remedy = Remedy::Sign { key: key.text(), old, new, previous, signers };
            review.missing.push(self.missing(finding, tier, remedy));
            return Ok(None);
        }
        if tier.is_enforced() && !work_tree.approvals.contains(&approval(key, now)) {
            let finding = self.finding(
                Code::Unapproved,
                key,
                work_tree,
                &format!("without `bless --tier={tier}`"),
            );
            review.missing.push(self.missing(finding, tier, Remedy::Approve(key.clone())));
        }
        Ok((tier == Tier::Delta).then(|| DeltaChange { key: key.clone(), old }))
    }

    /// Signatures are never taken away: the next one names the last, which is what stops a replay.
    fn dropped_signatures(&self, work_tree: &Ledger) -> Vec<MissingCeremony> {
        let from_target =
            self.fork.as_ref().map(|fork| self.ledger.signatures_not_in(fork)).unwrap_or_default();
        let missing = |signature: &Signature| {
            let key = &signature.amendment.key;
            let message = format!("a signature for {key} that {} has is gone", self.base.revision);
            let finding = Finding::new(Code::DroppedSignature, Severity::Error, message);
            let finding = Finding { key: Key::from_text(key).ok(), ..finding };
            self.missing(finding, Tier::Epsilon, Remedy::Restore(signature.clone()))
        };
        let dropped = self.ledger.signatures_not_in(work_tree);
        dropped
            .into_iter()
            .filter(|signature| !from_target.contains(signature))
            .map(missing)
            .collect()
    }

    /// Changing or deleting the signers takes a signature, as if they were an epsilon entry.
    fn review_signers(
        &self,
        work_tree: &Ledger,
        trust: &TrustedSigners<'_>,
        review: &mut CeremonyFindings,
    ) -> Result<(), GateError> {
        let (Some(end), Some(first)) = (&trust.signers_end, trust.lists.first()) else {
            return Ok(());
        };
        let now = work_tree.signers_state();
        let mut unsigned = Vec::new();
        let is_from_target = self.fork.as_ref().is_some_and(|fork| fork.signers_state() == now);
        if now != end.state && now != Some(first.state()) && !is_from_target {
            unsigned.extend(end.state.clone().map(|old| (old, trust.lists.clone())));
        }
        for list in self.ledger.absorbed_signers.iter().filter(|list| *list != first) {
            if !trust.has_handed_over(list)? {
                unsigned.push((list.state(), vec![list.clone()]));
            }
        }
        for (old, signers) in unsigned {
            let since = trust
                .began_in
                .as_ref()
                .map_or(self.base.revision.clone(), |it| format!("commit {it:.12}"));
            let message =
                format!("the allowed signers differ from {since} without a valid signature");
            let finding = Finding::new(Code::MissingSignature, Severity::Error, message);
            let finding = Finding { file: Some(signers::PATH.into()), ..finding };
            let remedy = Remedy::Sign {
                key: signers::KEY.into(),
                old,
                new: now.clone(),
                previous: end.last,
                signers,
            };
            review.missing.push(self.missing(finding, Tier::Epsilon, remedy));
        }
        Ok(())
    }

    fn review_markers(
        &self,
        changes: &[DeltaChange],
        work_tree: &Ledger,
        review: &mut CeremonyFindings,
    ) -> Result<(), GateError> {
        let verdicts = find_unmarked(self.history, &self.base.commit, changes, work_tree)?;
        for (DeltaChange { key, .. }, unmarked) in changes.iter().zip(verdicts) {
            let finding = |reason: &str, help: &str| Finding {
                help: Some(format!("{help} with `{DELTA_MARKER}` in the message")),
                ..self.finding(
                    Code::MissingMarker,
                    key,
                    work_tree,
                    &format!("without `{DELTA_MARKER}`: {reason}"),
                )
            };
            let reason = match unmarked {
                None => continue,
                Some(Unmarked::Uncommitted) => {
                    review
                        .uncommitted
                        .push(finding("the change is not committed yet", "commit it"));
                    continue;
                }
                Some(Unmarked::Commit(commit)) => format!("commit {commit:.12} made the change"),
                Some(Unmarked::NoCommit) => {
                    "no commit since the base carries it for this change".into()
                }
            };
            let finding = finding(&reason, "run the command below, and commit what it writes");
            review.missing.push(self.missing(finding, Tier::Delta, Remedy::Confirm(key.clone())));
        }
        Ok(())
    }

    fn finding(&self, code: Code, key: &Key, work_tree: &Ledger, how: &str) -> Finding {
        let (then, now) = (&self.ledger.entries[key], work_tree.entries.get(key));
        let verb = if now.is_some() { "differs from" } else { "is removed since" };
        let message =
            format!("{} ({}) {verb} {} {how}", key.text(), then.state.tier, self.base.revision);
        Finding {
            key: Some(key.clone()),
            file: Some(now.unwrap_or(then).file.clone()),
            line: Some(now.unwrap_or(then).line),
            old: Some(then.state.clone()),
            new: now.map(|now| now.state.clone()),
            ..Finding::new(code, Severity::Error, message)
        }
    }

    fn missing(&self, finding: Finding, tier: Tier, remedy: Remedy) -> MissingCeremony {
        let mut fix = Fix::bless(None, tier, remedy.needs_signature(), finding.key.as_ref());
        // A name such as `HEAD~3` would mean another commit after the next `git commit`.
        let Base { revision, commit, .. } = &self.base;
        let is_relative = revision.starts_with("HEAD") || revision.starts_with('@');
        fix.options.push(if is_relative {
            format!("--against={commit:.12}")
        } else {
            format!("--against={revision}")
        });
        MissingCeremony { finding: Finding { fix: Some(fix), ..finding }, tier, remedy }
    }
}

fn note(message: String) -> Finding {
    Finding::new(Code::Baseline, Severity::Note, message)
}
