//! Everything that one revision of a workspace records, whichever file holds it.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use conformance_gate::record::{Chain, RecordFile, Signature, State};
use conformance_manifest::Key;

use super::signers::{self, Signers};
use crate::git::{Tree, join};
use crate::snapshots::Snapshots;
use crate::workspace::Workspace;

/// The file, from the workspace's root, for approvals and signatures that belong to no crate.
const APPROVALS_PATH: &str = "conformance/approvals";

/// Reads the workspace's own approvals file.
pub fn workspace_approvals(workspace: &Workspace) -> Result<RecordFile> {
    Ok(RecordFile::read(workspace.root().join(APPROVALS_PATH), None)?)
}

/// An entry and where it is.
#[derive(Clone, Debug)]
pub struct Placed {
    pub state: State,
    pub file: PathBuf,
    pub line: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Ledger {
    pub entries: BTreeMap<Key, Placed>,
    pub approvals: BTreeSet<String>,
    /// The signatures, by the text of their key.
    pub chains: BTreeMap<String, Chain>,
    pub signers: Option<Signers>,
}

impl Ledger {
    /// The ledger of files in the work tree. A key in two of them is an error.
    pub fn of_work_tree<'a>(workspace: &Workspace, files: impl IntoIterator<Item = &'a RecordFile>) -> Result<Self> {
        let mut ledger = Self { signers: Self::signers_on_disk(workspace)?, ..Self::default() };
        for file in files {
            if let Some((key, first)) = file.entries.keys().find_map(|key| ledger.entries.get_key_value(key)) {
                let (here, there) = (file.path.display(), first.file.display());
                bail!("{key} is in both {here}:{} and {there}:{}", file.entries[key].line, first.line);
            }
            ledger.add(file);
        }
        Ok(ledger)
    }

    pub fn signers_on_disk(workspace: &Workspace) -> Result<Option<Signers>> {
        let path = workspace.root().join(signers::PATH);
        match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            file => Ok(Signers::parse(&file.with_context(|| format!("cannot read {}", path.display()))?)),
        }
    }

    pub fn signers_in(tree: &Tree) -> Result<Option<Signers>> {
        let file = tree.read_one(&join(tree.git().prefix(), signers::PATH).unwrap_or_default())?;
        Ok(file.and_then(|file| Signers::parse(&file)))
    }

    /// The ledger of a commit. Its files are named `REVISION:PATH`.
    pub fn of_commit(tree: &Tree, today: &Workspace) -> Result<Self> {
        let approvals = join(tree.git().prefix(), APPROVALS_PATH).unwrap_or_default();
        let mut ledger = Self { signers: Self::signers_in(tree)?, ..Self::default() };
        let bytes = tree.read_one(&approvals)?.unwrap_or_default();
        ledger.add(&RecordFile::parse(tree.name(&approvals).into(), &bytes, None)?);
        for (kind, file) in Snapshots::in_committed_workspace(tree, today)?.files {
            ledger.add(&RecordFile::parse(file.name.into(), &file.bytes, Some(kind))?);
        }
        Ok(ledger)
    }

    /// Where a key is in two files, the higher tier stands.
    fn add(&mut self, file: &RecordFile) {
        for (key, recorded) in &file.entries {
            if self.state(key).is_none_or(|first| first.tier < recorded.state.tier) {
                let placed = Placed { state: recorded.state.clone(), file: file.path.clone(), line: recorded.line };
                self.entries.insert(key.clone(), placed);
            }
        }
        self.approvals.extend(file.approvals.values().flatten().cloned());
        for signature in &file.signatures {
            let chain = self.chains.entry(signature.amendment.key.clone()).or_default();
            chain.0.insert(signature.id(), signature.clone());
        }
    }

    /// The signatures that `other` lacks.
    pub fn signatures_not_in<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a Signature> {
        self.chains.iter().flat_map(|(key, chain)| {
            let known = other.chains.get(key);
            chain.0.iter().filter(move |(id, _)| known.is_none_or(|it| !it.0.contains_key(id))).map(|(_, it)| it)
        })
    }

    pub fn state(&self, key: &Key) -> Option<&State> {
        self.entries.get(key).map(|placed| &placed.state)
    }
}
