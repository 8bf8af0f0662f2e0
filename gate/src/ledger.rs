//! Everything that one revision of a workspace records, whichever file holds it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use conformance_manifest::{Entry, HashVersion, Key, Layout, Manifest, ManifestError, Scheme};

use crate::error::GateError;
use crate::record::{Confirmation, RecordFile, Signature, SignatureChain, State, read_file};
use crate::signers::{self, Signers};

/// The file, from the workspace's root, for approvals and signatures that belong to no crate.
pub const APPROVALS_PATH: &str = "conformance/approvals";

/// What the top of a workspace records for all of its members.
#[derive(Clone, Debug, Default)]
pub struct SharedRecords {
    /// The approvals and signatures that belong to no crate.
    pub approvals: RecordFile,
    /// Who may sign.
    pub signers: Option<Signers>,
    /// The layout of the workspace's manifest, which decides how many entries fit.
    pub layout: Layout,
}

impl SharedRecords {
    /// Reads those of the workspace in `root`.
    pub fn read(root: &Path, layout: Layout) -> Result<Self, GateError> {
        let approvals = RecordFile::read(root.join(APPROVALS_PATH), None)?;
        let signers = Signers::parse(&read_file(&root.join(signers::PATH), signers::MAX_BYTES)?)?;
        Ok(Self { approvals, signers, layout })
    }
}

/// An entry and where it is.
#[derive(Clone, Debug)]
pub(crate) struct LocatedEntry {
    pub state: State,
    pub file: PathBuf,
    pub line: usize,
}

/// The entries, approvals, signatures and signers of one revision.
#[derive(Clone, Debug, Default)]
pub struct Ledger {
    pub(crate) entries: BTreeMap<Key, LocatedEntry>,
    pub(crate) approvals: BTreeSet<String>,
    pub(crate) confirmations: BTreeSet<Confirmation>,
    /// The signatures, by the text of their key.
    pub(crate) chains: BTreeMap<String, SignatureChain>,
    pub(crate) signers: Option<Signers>,
    /// The signers of other workspaces of that revision, which have since become part of this one.
    pub(crate) absorbed_signers: Vec<Signers>,
}

impl Ledger {
    /// The ledger of the files in the work tree. A key in two of them is an error.
    pub fn of_work_tree<'a>(
        files: impl IntoIterator<Item = &'a RecordFile>,
        signers: Option<Signers>,
    ) -> Result<Self, GateError> {
        let mut ledger = Self { signers, ..Self::default() };
        for file in files {
            if let Some((key, first)) =
                file.entries.keys().find_map(|key| ledger.entries.get_key_value(key))
            {
                let second = format!("{}:{}", file.path.display(), file.entries[key].line);
                let first = format!("{}:{}", first.file.display(), first.line);
                return Err(GateError::KeyInTwoFiles { key: key.clone(), first, second });
            }
            ledger.add_file(file);
        }
        Ok(ledger)
    }

    /// Adds a file of a commit. Where a key is in two files, the higher tier stands.
    pub fn add_file(&mut self, file: &RecordFile) {
        for (key, recorded) in &file.entries {
            if self.state(key).is_none_or(|first| first.tier < recorded.state.tier) {
                let placed = LocatedEntry {
                    state: recorded.state.clone(),
                    file: file.path.clone(),
                    line: recorded.line,
                };
                self.entries.insert(key.clone(), placed);
            }
        }
        self.approvals.extend(file.approvals.values().flatten().cloned());
        self.confirmations.extend(file.confirmations.values().flatten().cloned());
        for signature in &file.signatures {
            let chain = self.chains.entry(signature.amendment.key.clone()).or_default();
            chain.0.insert(signature.id(), signature.clone());
        }
    }

    /// Adds an allowed-signers file of a commit. The first that admits anyone is the workspace's
    /// own.
    ///
    /// One that admits nobody counts as missing, or nobody could ever mend it.
    pub fn add_signers(&mut self, file: &[u8]) {
        let Ok(Some(signers)) = Signers::parse(file) else { return };
        match self.signers {
            None => self.signers = Some(signers),
            Some(_) => self.absorbed_signers.push(signers),
        }
    }

    /// What is recorded for a key.
    pub fn state(&self, key: &Key) -> Option<&State> {
        self.entries.get(key).map(|placed| &placed.state)
    }

    /// The state of the allowed signers, by which a signature names them.
    pub(crate) fn signers_state(&self) -> Option<State> {
        self.signers.as_ref().map(Signers::state)
    }

    /// The signatures that `other` lacks.
    pub(crate) fn signatures_not_in<'a>(&'a self, other: &Self) -> Vec<&'a Signature> {
        let mut missing = Vec::new();
        for (key, chain) in &self.chains {
            let is_missing =
                |id| other.chains.get(key).is_none_or(|known| !known.0.contains_key(id));
            missing.extend(
                chain.0.iter().filter(|(id, _)| is_missing(id)).map(|(_, signature)| signature),
            );
        }
        missing
    }

    /// Refuses entries that would not fit in a manifest, and so could never be proved.
    pub(crate) fn require_provable(
        &self,
        hash: HashVersion,
        layout: Layout,
    ) -> Result<(), GateError> {
        let entry = |(key, LocatedEntry { state, .. }): (&Key, &LocatedEntry)| Entry {
            key: key.clone(),
            tier: state.tier,
            fingerprint: state.fingerprint,
        };
        match Manifest::new(Scheme { hash, layout }, self.entries.iter().map(entry).collect()) {
            Err(error @ ManifestError::TooLarge { .. }) => Err(GateError::TooLarge(error)),
            _ => Ok(()),
        }
    }
}
