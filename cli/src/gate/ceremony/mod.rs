//! Whether each change since a base revision had the ceremony of the base's tier.

mod history;
mod ledger;
pub mod signers;

use anyhow::{Result, bail};
use conformance_gate::finding::{Code, Finding, Fix, Severity};
use conformance_gate::record::{Chain, Signature, State, approval, ceremony};
use conformance_manifest::{Digest, Key, Tier};

pub use self::history::DELTA_MARKER;
use self::history::History;
pub use self::ledger::{Ledger, workspace_approvals};
use self::signers::Signers;
use crate::git::{Git, Tree};
use crate::workspace::Workspace;

/// The revision that changes are judged against.
pub struct Base {
    tree: Tree,
    workspace: Workspace,
    revision: String,
    pub ledger: Ledger,
}

/// What a change still needs that `bless` can supply.
pub enum Debt {
    /// The mark of `bless --tier`.
    Approval(Key),
    /// A signature that moves the key on from this state, after this signature.
    Signature { key: String, old: State, previous: Option<Digest> },
    /// A signature of the base, to be put back.
    Dropped(Signature),
}

/// A finding, the tier that `bless` must reach to settle it, and how it would.
pub struct Owed {
    pub finding: Finding,
    pub tier: Tier,
    pub debt: Debt,
}

/// What the snapshot files alone show.
#[derive(Default)]
pub struct Review<'a> {
    pub owed: Vec<Owed>,
    /// The keys whose commit must carry the marker.
    pub delta: Vec<&'a Key>,
    beta: Vec<&'a Key>,
}

impl Base {
    pub fn read(workspace: &Workspace, revision: &str) -> Result<Self> {
        let tree = Git::containing(workspace.root())?.tree(revision)?;
        let ledger = Ledger::of_commit(&tree, workspace)?;
        Ok(Self { tree, workspace: workspace.clone(), revision: revision.into(), ledger })
    }

    /// Every finding about the changes from the base to `head`.
    pub fn audit(&self, head: &Ledger) -> Result<Vec<Finding>> {
        if head.signatures_not_in(&self.ledger).next().is_some() && self.tree.git().is_shallow()? {
            bail!("a shallow clone cannot show that a signature was never used before; run: git fetch --unshallow");
        }
        let Review { owed, delta, beta } = self.review(head)?;
        let mut findings: Vec<_> = owed.into_iter().map(|owed| owed.finding).collect();
        if !delta.is_empty() {
            for (key, reason) in History::new(&self.tree).unmarked(&delta, head, &self.workspace)? {
                let finding =
                    self.finding(Code::MissingMarker, key, head, &format!("without `{DELTA_MARKER}`: {reason}"));
                let help = format!("put `{DELTA_MARKER}` in the message of the commit that makes the change");
                findings.push(Finding { help: Some(help), ..finding });
            }
        }
        let revision = &self.revision;
        let note = |message| Finding::new(Code::Baseline, Severity::Note, message);
        let is_ancestor =
            || self.tree.git().text(["merge-base", "--is-ancestor", self.tree.commit().id(), "HEAD"]).is_ok();
        if !findings.is_empty() && !is_ancestor() {
            findings.push(note(format!(
                "HEAD lacks commits of {revision}; if the changes are from those, merge or rebase"
            )));
        }
        if self.ledger.entries.is_empty() {
            findings.push(note(format!("the workspace has no entries at {revision}, so every entry is new")));
        }
        for key in beta {
            let finding = self.finding(Code::BetaChanged, key, head, "and its commit message should say so");
            findings.push(Finding { severity: Severity::Warning, ..finding });
        }
        Ok(findings)
    }

    pub fn review<'a>(&'a self, head: &Ledger) -> Result<Review<'a>> {
        let mut review = Review { owed: self.dropped_signatures(head), ..Review::default() };
        let mut trusted: Vec<Signers> = self.ledger.signers.iter().cloned().collect();
        let changed_signers = self.changed_signers(head, &mut trusted)?;
        for (key, placed) in &self.ledger.entries {
            let now = head.state(key);
            let (state, previous) = match ceremony(Some(&placed.state), now) {
                None | Some(Tier::Alpha) => continue,
                Some(Tier::Beta) => {
                    review.beta.push(key);
                    continue;
                }
                Some(_) => self.signed_state(&key.text(), &placed.state, now, head, &mut trusted)?,
            };
            let Some((old, tier)) = state.clone().zip(ceremony(state.as_ref(), now)) else { continue };
            if tier == Tier::Epsilon {
                let finding = self.finding(Code::MissingSignature, key, head, "without a valid signature");
                review.owed.push(self.owe(finding, tier, Debt::Signature { key: key.text(), old, previous }));
            } else if tier.is_enforced() && !head.approvals.contains(&approval(key, now)) {
                let finding = self.finding(Code::Unapproved, key, head, &format!("without `bless --tier={tier}`"));
                review.owed.push(self.owe(finding, tier, Debt::Approval(key.clone())));
            }
            review.delta.extend((tier == Tier::Delta).then_some(key));
        }
        review.owed.extend(changed_signers);
        Ok(review)
    }

    /// Signatures are never taken away: the next one names the last, which is what stops a replay.
    fn dropped_signatures(&self, head: &Ledger) -> Vec<Owed> {
        let owe = |signature: &Signature| {
            let key = &signature.amendment.key;
            let message = format!("a signature for {key} that {} has is gone", self.revision);
            let finding =
                Finding { key: key.parse().ok(), ..Finding::new(Code::DroppedSignature, Severity::Error, message) };
            self.owe(finding, Tier::Epsilon, Debt::Dropped(signature.clone()))
        };
        self.ledger.signatures_not_in(head).map(owe).collect()
    }

    /// Follows the signed changes to the signers, and adds each list that they lead to to `trusted`.
    fn changed_signers(&self, head: &Ledger, trusted: &mut Vec<Signers>) -> Result<Option<Owed>> {
        let [then, now] = [&self.ledger, head].map(|ledger| ledger.signers.as_ref().map(Signers::state));
        let Some(then) = then else { return Ok(None) };
        let (state, previous) = self.signed_state(signers::KEY, &then, now.as_ref(), head, trusted)?;
        let Some(old) = state.filter(|state| now.as_ref().is_none_or(|now| now != state && *now != then)) else {
            return Ok(None);
        };
        let message = format!("the allowed signers differ from {} without a valid signature", self.revision);
        let finding = Finding {
            file: Some(signers::PATH.into()),
            ..Finding::new(Code::MissingSignature, Severity::Error, message)
        };
        Ok(Some(self.owe(finding, Tier::Epsilon, Debt::Signature { key: signers::KEY.into(), old, previous })))
    }

    /// Follows the key's new signatures from its state in the base to the end of the chain.
    ///
    /// Returns the state that they authorise and the last signature. Where a merge forked the chain, it is the end
    /// from which reaching `now` takes the least.
    fn signed_state(
        &self,
        key: &str,
        start: &State,
        now: Option<&State>,
        head: &Ledger,
        trusted: &mut Vec<Signers>,
    ) -> Result<(Option<State>, Option<Digest>)> {
        let none = Chain::default();
        let [known, chain] = [&self.ledger, head].map(|ledger| ledger.chains.get(key).unwrap_or(&none));
        let mut pending: Vec<_> = known.tips().into_iter().map(|tip| (Some(start.clone()), tip)).collect();
        let mut ends = Vec::new();
        while let Some((state, tip)) = pending.pop() {
            let before = pending.len();
            for (id, signature) in chain.after(tip) {
                // Between signatures a key below epsilon moves by the lesser ceremonies.
                let follows = state.as_ref().is_none_or(|it| it.tier < Tier::Epsilon || *it == signature.amendment.old);
                let accepted = follows && self.accepts(signature, trusted)?;
                let next = if accepted { &signature.amendment.new } else { &state };
                if let Some(listed) = next.as_ref().filter(|_| accepted && key == signers::KEY) {
                    trusted.extend(self.signers_with(listed, head)?);
                }
                pending.push((next.clone(), Some(id)));
            }
            if pending.len() == before {
                ends.push((state, tip));
            }
        }
        let end = ends.into_iter().min_by_key(|(state, _)| ceremony(state.as_ref(), now));
        Ok(end.unwrap_or((Some(start.clone()), None)))
    }

    fn accepts(&self, signature: &Signature, trusted: &[Signers]) -> Result<bool> {
        for signers in trusted {
            if signers.verify(signature)? {
                return Ok(!History::new(&self.tree).has_spent(signature)?);
            }
        }
        Ok(false)
    }

    /// The signers that a signature names by their hash, from the work tree or a commit since the base.
    fn signers_with(&self, state: &State, head: &Ledger) -> Result<Option<Signers>> {
        let is_named = |signers: &Signers| signers.state() == *state;
        match head.signers.clone().filter(is_named) {
            None => Ok(History::new(&self.tree).signers()?.into_iter().find(is_named)),
            found => Ok(found),
        }
    }

    fn finding(&self, code: Code, key: &Key, head: &Ledger, how: &str) -> Finding {
        let (then, now) = (&self.ledger.entries[key], head.entries.get(key));
        let verb = if now.is_some() { "differs from" } else { "is removed since" };
        let message = format!("{} ({}) {verb} {} {how}", key.text(), then.state.tier, self.revision);
        Finding {
            key: Some(key.clone()),
            file: Some(now.unwrap_or(then).file.clone()),
            line: Some(now.unwrap_or(then).line),
            old: Some(then.state.clone()),
            new: now.map(|now| now.state.clone()),
            ..Finding::new(code, Severity::Error, message)
        }
    }

    fn owe(&self, mut finding: Finding, tier: Tier, debt: Debt) -> Owed {
        let signed = matches!(debt, Debt::Signature { .. });
        if signed && self.ledger.signers.is_none() {
            finding.help =
                Some(format!("{} has no {}, so nobody can sign; land the signers first", self.revision, signers::PATH));
        } else {
            let mut fix = Fix::bless(None, tier, signed, finding.key.as_ref());
            fix.options.push(format!("--against={}", self.revision));
            finding.fix = Some(fix);
        }
        Owed { finding, tier, debt }
    }
}
