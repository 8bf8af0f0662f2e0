//! The epsilon ceremony: whose signatures count since a base, and which states they authorise.
//!
//! The signatures of a key form a chain, each naming the one before. A signature counts if it is
//! new since the base, was never in the base's history, and is by a trusted signer. Trust starts
//! with the base's signers, and passes to each list that a trusted signer signed in.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use conformance_manifest::snapshot::{Line, lines};
use conformance_manifest::{Digest, Tier};

use super::Ceremonies;
use crate::error::GateError;
use crate::history::{History, Timeline};
use crate::ledger::Ledger;
use crate::record::{Signature, SignatureChain, State, ceremony};
use crate::signers::{self, Signers, Signing};

/// Where a key's chain of signatures ends.
#[derive(Clone, Debug)]
pub(crate) struct ChainEnd {
    /// The state that the signatures authorise.
    pub state: Option<State>,
    /// The last signature, which the next must name.
    pub last: Option<Digest>,
}

/// The signers and signatures that count between a base and the work tree.
pub(crate) struct TrustedSigners<'a> {
    ceremonies: &'a Ceremonies<'a>,
    work_tree: &'a Ledger,
    /// Every trusted list, oldest first.
    pub lists: Vec<Signers>,
    /// The commit that added the first signers, if the base has none.
    pub began_in: Option<String>,
    /// Where the signed changes to the signers lead, if anyone is trusted.
    pub signers_end: Option<ChainEnd>,
    /// The signatures that are new since the base and were never used before.
    unspent: Vec<&'a Signature>,
    /// The ids of those of them that a trusted signer made.
    accepted: BTreeSet<Digest>,
    /// The signers at each commit since the base, once they are needed.
    timeline: Option<Timeline<Option<Signers>>>,
}

impl<'a> TrustedSigners<'a> {
    pub fn establish(
        ceremonies: &'a Ceremonies<'a>,
        work_tree: &'a Ledger,
    ) -> Result<Self, GateError> {
        let base = &ceremonies.ledger;
        let mut trust = Self {
            ceremonies,
            work_tree,
            lists: Vec::new(),
            began_in: None,
            signers_end: None,
            unspent: work_tree.signatures_not_in(base),
            accepted: BTreeSet::new(),
            timeline: None,
        };
        let mut first = base.signers.clone();
        if first.is_none() && work_tree.signers.is_some() {
            (trust.began_in, first) = first_signers(trust.timeline()?).unzip();
        }
        let Some(first) = first else { return Ok(trust) };

        // A signature that came with the first signers, or before them, was made when nobody could
        // be trusted.
        let past = [&ceremonies.base.commit].into_iter().chain(&trust.began_in);
        for commit in past {
            remove_spent(&mut trust.unspent, ceremonies.history, commit)?;
        }
        let start = first.state();
        trust.admit(first)?;
        trust.signers_end =
            Some(trust.follow(signers::KEY, &start, work_tree.signers_state().as_ref())?);
        Ok(trust)
    }

    fn timeline(&mut self) -> Result<&Timeline<Option<Signers>>, GateError> {
        let Ceremonies { history, base, .. } = self.ceremonies;
        let timeline = match self.timeline.take() {
            Some(timeline) => timeline,
            None => Timeline::read(*history, &base.commit, "when the signers changed", |it| {
                it.signers.clone()
            })?,
        };
        Ok(self.timeline.insert(timeline))
    }

    fn admit(&mut self, list: Signers) -> Result<(), GateError> {
        let pending = self
            .unspent
            .iter()
            .copied()
            .filter(|signature| !self.accepted.contains(&signature.id()));
        let made = made_by(self.ceremonies.signing, &list, pending)?;
        self.accepted.extend(made.into_iter().map(Signature::id));
        self.lists.push(list);
        Ok(())
    }

    /// Follows a key's new signatures from `start`, its state in the base, to the end of the chain.
    ///
    /// Where a merge forked the chain, it gives the end from which reaching `now` takes the least.
    pub fn follow(
        &mut self,
        key: &str,
        start: &State,
        now: Option<&State>,
    ) -> Result<ChainEnd, GateError> {
        let unsigned = SignatureChain::default();
        let known = self.ceremonies.ledger.chains.get(key).unwrap_or(&unsigned);
        let chain = self.work_tree.chains.get(key).unwrap_or(&unsigned);
        let mut pending: Vec<_> = known
            .tips()
            .into_iter()
            .map(|last| ChainEnd { state: Some(start.clone()), last })
            .collect();
        let mut ends = Vec::new();
        while let Some(end) = pending.pop() {
            let waiting = pending.len();
            for (id, signature) in chain.after(end.last) {
                // Between signatures a key below epsilon moves by the lesser ceremonies.
                let follows =
                    |state: &State| state.tier < Tier::Epsilon || *state == signature.amendment.old;
                let counts = end.state.as_ref().is_none_or(follows) && self.accepted.contains(&id);
                let state = if counts { &signature.amendment.new } else { &end.state };
                if let Some(listed) = state.as_ref().filter(|_| counts && key == signers::KEY) {
                    self.admit_by_state(listed)?;
                }
                pending.push(ChainEnd { state: state.clone(), last: Some(id) });
            }
            if pending.len() == waiting {
                ends.push(end);
            }
        }
        let nearest = ends.into_iter().min_by_key(|end| ceremony(end.state.as_ref(), now));
        Ok(nearest.unwrap_or(ChainEnd { state: Some(start.clone()), last: None }))
    }

    /// Trusts the list that a signature names by its hash, which the work tree or a commit since
    /// the base has.
    fn admit_by_state(&mut self, state: &State) -> Result<(), GateError> {
        let is_named = |list: &&Signers| list.state() == *state;
        let mut list = self.work_tree.signers.as_ref().filter(is_named).cloned();
        if list.is_none() {
            let timeline = self.timeline()?;
            let mut lists =
                timeline.commits.iter().filter_map(|commit| timeline.at(&commit.id)?.as_ref());
            list = lists.find(is_named).cloned();
        }
        list.map_or(Ok(()), |list| self.admit(list))
    }

    /// Whether one of the signers of a workspace that was absorbed has signed that their list ends.
    pub fn has_handed_over(&self, list: &Signers) -> Result<bool, GateError> {
        let ends_list =
            |it: &&Signature| it.amendment.key == signers::KEY && it.amendment.old == list.state();
        let candidates = self.unspent.iter().copied().filter(ends_list);
        Ok(!made_by(self.ceremonies.signing, list, candidates)?.is_empty())
    }
}

/// Those of the signatures that one of `signers` made for their project.
pub(crate) fn made_by<'s>(
    signing: &dyn Signing,
    signers: &Signers,
    signatures: impl IntoIterator<Item = &'s Signature>,
) -> Result<Vec<&'s Signature>, GateError> {
    let project = signers.project();
    let ours: Vec<_> =
        signatures.into_iter().filter(|signature| signature.amendment.project == project).collect();
    let verdicts = signing.verify(signers, &ours)?;
    Ok(ours
        .into_iter()
        .zip(verdicts)
        .filter_map(|(signature, is_valid)| is_valid.then_some(signature))
        .collect())
}

/// The first list of signers to land, and the commit that wrote it.
///
/// It is looked for along first parents, so a branch that began before it cannot bring in a rival
/// first list.
fn first_signers(timeline: &Timeline<Option<Signers>>) -> Option<(String, Signers)> {
    let commits: BTreeMap<_, _> =
        timeline.commits.iter().map(|commit| (&commit.id, commit)).collect();
    let signers_at = |id: &str| timeline.at(id)?.as_ref();
    let main_line = std::iter::successors(timeline.commits.last(), |it| {
        commits.get(it.parents.first()?).copied()
    });
    let mut first = main_line.filter(|commit| signers_at(&commit.id).is_some()).last()?;
    // If that commit is a merge, the list was written on the branch that it merged.
    while let Some(parent) =
        first.parents.iter().filter(|id| signers_at(id).is_some()).find_map(|id| commits.get(id))
    {
        first = parent;
    }
    Some((first.id.clone(), signers_at(&first.id)?.clone()))
}

/// Drops each signature that `commit` or an ancestor has held, as one has after a revert took the
/// line away.
fn remove_spent(
    signatures: &mut Vec<&Signature>,
    history: &dyn History,
    commit: &str,
) -> Result<(), GateError> {
    if signatures.is_empty() {
        return Ok(());
    }
    // Each version of a file repeats the signatures of the last, so a comment is parsed only when
    // it is first met.
    let (mut met, mut spent) = (HashSet::new(), HashSet::new());
    history.visit_records(commit, &mut |file| {
        if !file.contains(&b'{') {
            return;
        }
        for (_, line) in lines(file) {
            let Ok(Line::Comment(comment)) = line else { continue };
            let Some((_, text)) = comment.split_once(':').filter(|(_, text)| text.contains('{'))
            else {
                continue;
            };
            if !met.contains(text) {
                met.insert(text.to_string());
                spent
                    .extend(text.parse().map(|signature: Signature| signature.amendment.message()));
            }
        }
    })?;
    signatures.retain(|signature| !spent.contains(&signature.amendment.message()));
    Ok(())
}
