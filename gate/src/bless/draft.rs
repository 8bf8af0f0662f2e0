//! The snapshot files as `bless` will leave them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use conformance_manifest::{HashVersion, Key, Tier};

use super::signer::{ChangeToSign, predecessor, sign};
use super::{Permission, Settled};
use crate::ceremony::{Ceremonies, MissingCeremony, Remedy, TrustedSigners};
use crate::compare::{Difference, differences};
use crate::error::GateError;
use crate::finding::{Code, Finding, Severity};
use crate::ledger::{Ledger, SharedRecords};
use crate::project::Project;
use crate::record::{
    Confirmation, RecordFile, Recorded, SignatureChain, State, approval, ceremony,
};
use crate::signers::{Signers, Signing};

pub struct Draft<'a> {
    project: &'a Project,
    shared: &'a SharedRecords,
    ceremonies: Option<&'a Ceremonies<'a>>,
    signing: &'a dyn Signing,
    permission: &'a Permission,
    /// Every member's snapshot files, and the workspace's approvals.
    pub files: BTreeMap<PathBuf, RecordFile>,
    /// The files that differ from what is on disk.
    pub changed: BTreeSet<PathBuf>,
    /// The files that may be written.
    pub writable: BTreeSet<PathBuf>,
    /// How many enforced entries have been changed, removed or demoted.
    pub broken: usize,
    /// The lists of signers that count, once a signature is needed.
    trusted: Option<Vec<Signers>>,
    has_signed: bool,
}

impl<'a> Draft<'a> {
    pub fn new(
        project: &'a Project,
        shared: &'a SharedRecords,
        ceremonies: Option<&'a Ceremonies<'a>>,
        signing: &'a dyn Signing,
        permission: &'a Permission,
    ) -> Self {
        let files =
            project.members.iter().flat_map(|member| &member.records.0).chain([&shared.approvals]);
        Self {
            project,
            shared,
            ceremonies,
            signing,
            permission,
            files: files.map(|file| (file.path.clone(), file.clone())).collect(),
            changed: shared.approvals.damage.iter().map(|damage| damage.path.clone()).collect(),
            writable: [shared.approvals.path.clone()].into(),
            broken: 0,
            trusted: None,
            has_signed: false,
        }
    }

    /// The ledger of the draft, which fails if a key would be in two files.
    pub fn ledger(&self) -> Result<Ledger, GateError> {
        Ledger::of_work_tree(self.files.values(), self.shared.signers.clone())
            .map_err(|error| GateError::MovedKey(Box::new(error)))
    }

    fn edit(&mut self, path: &Path) -> &mut RecordFile {
        self.changed.insert(path.into());
        self.files.get_mut(path).expect("every path comes from a file of the draft")
    }

    /// Applies each allowed difference between the code and the snapshots.
    pub fn follow_code(&mut self) -> Result<Settled, GateError> {
        let (mut findings, mut applied) = (self.project.findings(), BTreeSet::new());
        for (member, observed) in self.project.selected() {
            let none_found = |it: &Finding| {
                it.code == Code::NothingRegistered && it.package == Some(member.name.clone())
            };
            if self.permission.prune {
                findings.retain(|finding| !none_found(finding));
            }
            if !observed.faults.is_empty() || findings.iter().any(none_found) {
                continue;
            }
            let all = differences(&member.records, observed);
            for file in &member.records.0 {
                let is_here = |it: &&Difference<'_>| member.records.file(it.key).path == file.path;
                let is_allowed = |it: &&Difference<'_>| {
                    self.permission.allows(it.code, Some(it.key), it.tier(), it.needs_signature())
                };
                let (allowed, refused): (Vec<_>, Vec<_>) =
                    all.iter().filter(is_here).partition(is_allowed);
                if let Some(reason) = self.obstacle(file, &refused) {
                    findings.push(reason);
                    continue;
                }
                self.open(file);
                for difference in allowed {
                    self.apply(&file.path, difference)?;
                    applied.insert((Some(file.path.clone()), Some(difference.key.clone())));
                }
            }
        }
        let (done, left) = findings
            .into_iter()
            .partition(|it| applied.contains(&(it.file.clone(), it.key.clone())));
        Ok(Settled { done, left })
    }

    /// Why a file cannot be written at all while `refused` stand: it would lose a side of a merge
    /// or mix two hashes.
    fn obstacle(&self, file: &RecordFile, refused: &[&Difference<'_>]) -> Option<Finding> {
        let mut kept_lines = refused.iter().filter_map(|difference| difference.recorded);
        let is_other_hash = |hash: HashVersion| hash != self.project.hash;
        let (code, message) = if kept_lines.clone().any(|line| !line.rivals.is_empty()) {
            (Code::Conflict, "the file is repaired only when every entry in conflict is blessed")
        } else if file.hash.is_some_and(is_other_hash) && kept_lines.next().is_some() {
            (Code::Drift, "the file moves to another hash only when every entry in it is blessed")
        } else {
            return None;
        };
        Some(Finding {
            file: Some(file.path.clone()),
            ..Finding::new(code, Severity::Error, message)
        })
    }

    /// Lets a file be written, and has it written if its header or a merge calls for that.
    fn open(&mut self, file: &RecordFile) {
        self.writable.insert(file.path.clone());
        let needs_hash =
            file.hash.unwrap_or_default() != self.project.hash && !file.entries.is_empty();
        if file.damage.is_some() || file.has_dated_header || needs_hash {
            self.edit(&file.path);
        }
    }

    fn apply(&mut self, path: &Path, difference: &Difference<'_>) -> Result<(), GateError> {
        let (key, old, new) = (difference.key, difference.old(), difference.now());
        if let Some(old) = old.filter(|_| difference.needs_signature() && !self.permission.dry_run)
        {
            let previous = predecessor(&self.chain_of(key), old);
            let change =
                ChangeToSign { key: key.text(), old: old.clone(), new: new.cloned(), previous };
            let signature = sign(self.signing, self.trusted_signers()?, change)?;
            self.edit(path).signatures.push(signature);
            self.has_signed = true;
        }
        self.broken += usize::from(old.is_some_and(|old| breaks(old, new)));

        let file = self.edit(path);
        // An approval follows its key through later, lesser changes, so that it still holds against
        // an older base.
        let was_approved =
            file.approvals.remove(key).is_some_and(|marks| marks.contains(&approval(key, old)));
        if was_approved || matches!(ceremony(old, new), Some(Tier::Gamma | Tier::Delta)) {
            file.approvals.insert(key.clone(), vec![approval(key, new)]);
        }
        // A confirmation counts in the commit that added it, so it need not outlive its state.
        file.confirmations.remove(key);
        let line = difference.recorded.map_or(0, |recorded| recorded.line);
        match new {
            Some(state) => file
                .entries
                .insert(key.clone(), Recorded { state: state.clone(), line, rivals: Vec::new() }),
            None => file.entries.remove(key),
        };
        Ok(())
    }

    /// The key's signatures, in the base and in the draft.
    fn chain_of(&self, key: &Key) -> SignatureChain {
        let text = key.text();
        let mut chain =
            self.ceremonies.and_then(|it| it.ledger.chains.get(&text)).cloned().unwrap_or_default();
        let signatures = self.files.values().flat_map(|file| &file.signatures);
        chain.0.extend(
            signatures.filter(|it| it.amendment.key == text).map(|it| (it.id(), it.clone())),
        );
        chain
    }

    /// Those whom the base trusts, or where it trusts nobody, those of the work tree.
    fn trusted_signers(&mut self) -> Result<&[Signers], GateError> {
        if self.trusted.is_none() {
            let mut work_tree =
                Ledger { signers: self.shared.signers.clone(), ..Ledger::default() };
            self.files.values().for_each(|file| work_tree.add_file(file));
            let trust = self
                .ceremonies
                .map(|ceremonies| TrustedSigners::establish(ceremonies, &work_tree))
                .transpose()?;
            let lists = trust.map(|trust| trust.lists).filter(|lists| !lists.is_empty());
            self.trusted = lists.or_else(|| Some(self.shared.signers.iter().cloned().collect()));
        }
        Ok(self.trusted.as_deref().unwrap_or_default())
    }

    /// Supplies what changes since the base still lack, such as those made by hand or by deleting a
    /// crate.
    pub fn supply_ceremonies(&mut self) -> Result<Settled, GateError> {
        let (mut settled, mut was_key_refused) = (Settled::default(), false);
        let Some(ceremonies) = self.ceremonies else { return Ok(settled) };
        let work_tree = self.ledger()?;
        for MissingCeremony { finding, tier, remedy } in ceremonies.review(&work_tree)?.missing {
            let key = finding.key.as_ref();
            let home = match key.and_then(|key| work_tree.entries.get(key)) {
                Some(placed) if self.writable.contains(&placed.file) => placed.file.clone(),
                None if self.permission.whole_workspace => self.shared.approvals.path.clone(),
                _ => continue,
            };
            let needs_signature = remedy.needs_signature();
            if self.permission.dry_run
                && needs_signature
                && key.is_some_and(|key| self.changes(key, &work_tree))
            {
                continue;
            }
            if !self.permission.allows(finding.code, key, tier, needs_signature) {
                settled.left.push(finding);
                continue;
            }
            match self.supply(&home, remedy, &work_tree, ceremonies.history.head()) {
                Ok(()) => settled.done.push(finding),
                Err(GateError::NoSigners) => settled.left.push(finding),
                // Where two workspaces became one, each has signers of its own, who sign in turn.
                Err(GateError::KeyNotAllowed) => {
                    was_key_refused = true;
                    settled.left.push(finding);
                }
                Err(error) => return Err(error),
            }
        }
        if was_key_refused && !self.has_signed {
            return Err(GateError::KeyNotAllowed);
        }
        Ok(settled)
    }

    fn supply(
        &mut self,
        home: &Path,
        remedy: Remedy,
        work_tree: &Ledger,
        head: &str,
    ) -> Result<(), GateError> {
        match remedy {
            Remedy::Approve(key) => {
                let mark = approval(&key, work_tree.state(&key));
                self.edit(home).approvals.insert(key, vec![mark]);
            }
            Remedy::Confirm(key) => {
                let mark = approval(&key, work_tree.state(&key));
                let confirmation = Confirmation { mark, after: format!("{head:.12}") };
                self.edit(home).confirmations.insert(key, vec![confirmation]);
            }
            Remedy::Restore(signature) => self.edit(home).signatures.push(signature),
            Remedy::Sign { .. } if self.permission.dry_run => _ = self.edit(home),
            Remedy::Sign { key, old, new, previous, signers } => {
                let signature =
                    sign(self.signing, &signers, ChangeToSign { key, old, new, previous })?;
                self.edit(home).signatures.push(signature);
                self.has_signed = true;
            }
        }
        Ok(())
    }

    /// Whether this run changes the key, so that outside a dry run it would have signed already.
    fn changes(&self, key: &Key, draft: &Ledger) -> bool {
        let recorded = self
            .project
            .members
            .iter()
            .find_map(|member| member.records.file(key).entries.get(key));
        recorded.map(|recorded| &recorded.state) != draft.state(key)
    }
}

/// Whether a client that relies on `old` is let down. A condition is outside the root, so changing
/// one is no break.
fn breaks(old: &State, new: Option<&State>) -> bool {
    old.tier.is_enforced()
        && new.is_none_or(|new| new.fingerprint != old.fingerprint || new.tier < old.tier)
}
