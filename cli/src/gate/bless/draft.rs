//! The snapshot files as `bless` will leave them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use conformance_gate::compare::{Difference, differences};
use conformance_gate::finding::{Code, Finding, Severity};
use conformance_gate::record::{Amendment, Chain, RecordFile, Recorded, Signature, State, approval, ceremony};
use conformance_manifest::{Digest, HashVersion, Key, Tier};

use super::BlessArgs;
use crate::gate::ceremony::signers::{self, Signers};
use crate::gate::ceremony::{Base, Debt, Ledger, Owed, workspace_approvals};
use crate::workspace::Workspace;
use conformance_gate::project::Project;

pub struct Draft<'a> {
    workspace: &'a Workspace,
    survey: &'a Project,
    args: &'a BlessArgs,
    /// Every member's snapshot files, and the workspace's approvals.
    pub files: BTreeMap<PathBuf, RecordFile>,
    pub changed: BTreeSet<PathBuf>,
    /// The files that may be written.
    pub open: BTreeSet<PathBuf>,
    approvals_path: PathBuf,
    /// The base's, or with no base or none there the work tree's.
    signers: Option<Signers>,
    /// The base's signatures, by the text of their key.
    base_chains: BTreeMap<String, Chain>,
}

/// The findings that were settled, and those that are left.
type Outcome = (Vec<Finding>, Vec<Finding>);

impl<'a> Draft<'a> {
    pub fn new(
        workspace: &'a Workspace,
        survey: &'a Project,
        base: Option<&Base>,
        args: &'a BlessArgs,
    ) -> Result<Self> {
        let approvals = workspace_approvals(workspace)?;
        let approvals_path = approvals.path.clone();
        let changed = approvals.damage.iter().map(|damage| damage.path.clone()).collect();
        let files = survey.members.iter().flat_map(|member| member.records.0.clone()).chain([approvals]);
        Ok(Self {
            workspace,
            survey,
            args,
            files: files.map(|file| (file.path.clone(), file)).collect(),
            changed,
            open: [approvals_path.clone()].into(),
            approvals_path,
            signers: base.and_then(|base| base.ledger.signers.clone()).or(Ledger::signers_on_disk(workspace)?),
            base_chains: base.map(|base| base.ledger.chains.clone()).unwrap_or_default(),
        })
    }

    /// The ledger of the draft, which fails if a key would be in two files.
    pub fn ledger(&self) -> Result<Ledger> {
        Ledger::of_work_tree(self.workspace, self.files.values())
            .context("nothing was written; bless both crates at once")
    }

    fn edit(&mut self, path: &Path) -> &mut RecordFile {
        self.changed.insert(path.into());
        self.files.get_mut(path).expect("every path comes from a file of the draft")
    }

    /// Applies each allowed difference between the code and the snapshots. `findings` describe those differences.
    pub fn follow_code(&mut self, mut findings: Vec<Finding>) -> Result<Outcome> {
        let mut applied = BTreeSet::new();
        for (member, observed) in self.survey.selected() {
            let package = Some(member.name.as_str());
            let none_found = |it: &Finding| it.code == Code::NothingRegistered && it.package.as_deref() == package;
            if self.args.prune {
                findings.retain(|finding| !none_found(finding));
            }
            if !observed.faults.is_empty() || findings.iter().any(none_found) {
                continue;
            }
            let all = differences(&member.records, observed);
            for file in &member.records.0 {
                let here = all.iter().filter(|difference| member.records.file(difference.key).path == file.path);
                let (allowed, refused): (Vec<&Difference<'_>>, Vec<_>) = here.partition(|it| {
                    (it.code != Code::Unchecked || self.args.prunes_unchecked())
                        && self.args.allows(Some(it.key), it.tier(), it.needs_signature())
                });
                if let Some(reason) = self.obstacle(file, &refused) {
                    findings.push(reason);
                    continue;
                }
                self.open.insert(file.path.clone());
                let needs_header = file.hash.unwrap_or_default() != self.survey.hash && !file.entries.is_empty();
                if file.damage.is_some() || needs_header {
                    self.edit(&file.path);
                }
                for difference in allowed {
                    self.apply(&file.path, difference)?;
                    applied.insert((Some(file.path.clone()), Some(difference.key.clone())));
                }
            }
        }
        Ok(findings.into_iter().partition(|finding| applied.contains(&(finding.file.clone(), finding.key.clone()))))
    }

    /// Why a file cannot be written at all while `refused` stand: it would lose a side of a merge or mix two hashes.
    fn obstacle(&self, file: &RecordFile, refused: &[&Difference<'_>]) -> Option<Finding> {
        let rehashed = |hash: HashVersion| hash != self.survey.hash && refused.iter().any(|it| it.recorded.is_some());
        let (code, message) = if refused.iter().any(|it| it.recorded.is_some_and(|line| !line.rivals.is_empty())) {
            (Code::Conflict, "the file is repaired only when every entry in conflict is blessed")
        } else if file.hash.is_some_and(rehashed) {
            (Code::Drift, "the file moves to another hash only when every entry in it is blessed")
        } else {
            return None;
        };
        Some(Finding { file: Some(file.path.clone()), ..Finding::new(code, Severity::Error, message) })
    }

    fn apply(&mut self, path: &Path, difference: &Difference<'_>) -> Result<()> {
        let (key, old, new) = (difference.key, difference.old(), difference.now());
        if let Some(old) = old.filter(|_| difference.needs_signature()) {
            let text = key.text();
            let mut chain = self.base_chains.get(&text).cloned().unwrap_or_default();
            let signatures =
                self.files.values().flat_map(|file| &file.signatures).filter(|it| it.amendment.key == text);
            chain.0.extend(signatures.map(|signature| (signature.id(), signature.clone())));
            let signature = self.sign(text, old.clone(), new.cloned(), chain.tips()[0])?;
            self.edit(path).signatures.extend(signature);
        }
        let file = self.edit(path);
        // An approval follows its key through later, lesser changes, so that it still holds against an older base.
        let was_approved = file.approvals.remove(key).is_some_and(|marks| marks.contains(&approval(key, old)));
        if was_approved || matches!(ceremony(old, new), Some(Tier::Gamma | Tier::Delta)) {
            file.approvals.insert(key.clone(), vec![approval(key, new)]);
        }
        let line = difference.recorded.map_or(0, |recorded| recorded.line);
        match new {
            Some(state) => {
                file.entries.insert(key.clone(), Recorded { state: state.clone(), line, rivals: Vec::new() })
            }
            None => file.entries.remove(key),
        };
        Ok(())
    }

    /// Signs a change. A dry run signs nothing.
    fn sign(&self, key: String, old: State, new: Option<State>, previous: Option<Digest>) -> Result<Option<Signature>> {
        let Some(key_file) = self.args.key.as_ref().filter(|_| !self.args.dry_run) else { return Ok(None) };
        let advice = "add one with `cargo conformance init --signer KEY.pub`, and land that first";
        let signers = self.signers.as_ref().with_context(|| format!("{} lists no signer: {advice}", signers::PATH))?;
        let time = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
        signers.sign(Amendment { project: signers.project(), key, old, new, previous, time }, key_file).map(Some)
    }

    /// Supplies what changes since the base still lack, such as those made by hand or by deleting a crate.
    ///
    /// What belongs to no crate is settled only when `whole_workspace` is selected.
    pub fn settle(&mut self, base: &Base, whole_workspace: bool) -> Result<Outcome> {
        let (head, mut outcome) = (self.ledger()?, Outcome::default());
        for Owed { finding, tier, debt } in base.review(&head)?.owed {
            let key: Option<&Key> = finding.key.as_ref();
            let home = match key.and_then(|key| head.entries.get(key)) {
                Some(placed) if self.open.contains(&placed.file) => placed.file.clone(),
                None if whole_workspace => self.approvals_path.clone(),
                _ => continue,
            };
            let needs_signature = matches!(debt, Debt::Signature { .. });
            if self.args.dry_run && needs_signature && key.is_some_and(|key| self.changes(key, &head)) {
                continue;
            }
            if finding.fix.is_none() || !self.args.allows(key, tier, needs_signature) {
                outcome.1.push(finding);
                continue;
            }
            match debt {
                Debt::Approval(key) => {
                    let mark = approval(&key, head.state(&key));
                    self.edit(&home).approvals.insert(key, vec![mark]);
                }
                Debt::Dropped(signature) => self.edit(&home).signatures.push(signature),
                Debt::Signature { key, old, previous } => {
                    let new = if finding.key.is_some() {
                        finding.new.clone()
                    } else {
                        head.signers.as_ref().map(Signers::state)
                    };
                    let signature = self.sign(key, old, new, previous)?;
                    self.edit(&home).signatures.extend(signature);
                }
            }
            outcome.0.push(finding);
        }
        Ok(outcome)
    }

    /// Whether this run changes the key, so that outside a dry run it would have signed already.
    fn changes(&self, key: &Key, head: &Ledger) -> bool {
        let recorded = self.survey.members.iter().find_map(|member| member.records.file(key).entries.get(key));
        recorded.map(|recorded| &recorded.state) != head.state(key)
    }
}
