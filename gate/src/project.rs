//! A workspace as the gate sees it: each member's records, and what its code gives.

use std::collections::BTreeMap;
use std::path::PathBuf;

use conformance_manifest::HashVersion;

use crate::compare::{compare, review};
use crate::corpus::{MATRIX_FILE, Matrix};
use crate::finding::{Code, Finding};
use crate::observe::{Fault, Observed};
use crate::record::{FOLDER, RecordError, Records};
use crate::wire::WireType;

/// One package of the workspace.
#[derive(Clone, Debug)]
pub struct Member {
    /// The package's name.
    pub name: String,
    /// The folder of its `Cargo.toml`.
    pub folder: PathBuf,
    /// Its snapshot files.
    pub records: Records,
    /// Its corpus matrix, if it has one.
    pub matrix: Option<Matrix>,
    /// What its code gives. It is none for a member that was not selected.
    pub observed: Option<Observed>,
}

impl Member {
    /// Reads what the package in `folder` records.
    pub fn read(name: &str, folder: PathBuf) -> Result<Self, RecordError> {
        let records = Records::read(&folder)?;
        let matrix = Matrix::read(&folder.join(FOLDER).join(MATRIX_FILE))?;
        Ok(Self { name: name.into(), folder, records, matrix, observed: None })
    }

    /// Where its matrix is or would be.
    pub fn matrix_path(&self) -> PathBuf {
        self.folder.join(FOLDER).join(MATRIX_FILE)
    }

    /// How the member's corpus differs from `matrix`.
    pub fn review(&self, matrix: Option<&Matrix>, observed: &Observed) -> Vec<Finding> {
        review(&self.name, &self.matrix_path(), matrix, &self.records, observed)
    }
}

/// Every member of a workspace.
#[derive(Clone, Debug)]
pub struct Project {
    /// The folder of the workspace's `Cargo.toml`.
    pub root: PathBuf,
    /// The members, selected or not.
    pub members: Vec<Member>,
    /// The hash of their fingerprints.
    pub hash: HashVersion,
    /// What building the members showed, apart from their entries.
    pub build_findings: Vec<Finding>,
    /// The `shipped-features` files that are out of date, each with its new text or none to remove
    /// it.
    ///
    /// `bless` writes them at any tier: the new text never clears a finding.
    pub build_files: Vec<(PathBuf, Option<String>)>,
}

impl Project {
    /// The selected members, with what their code gives.
    pub fn selected(&self) -> impl Iterator<Item = (&Member, &Observed)> {
        self.members.iter().filter_map(|member| Some((member, member.observed.as_ref()?)))
    }

    /// The type on the wire that a selected member registers under `name`.
    pub fn wire_type(&self, name: &str) -> Option<&WireType> {
        self.selected().find_map(|(_, observed)| observed.wire.get(name))
    }

    /// How the code differs from the snapshots.
    pub fn findings(&self) -> Vec<Finding> {
        self.selected()
            .flat_map(|(member, observed)| compare(&member.name, &member.records, observed))
            .collect()
    }

    /// Gives a fault to each member that registers a key which an earlier member has.
    pub fn refuse_shared_keys(&mut self) {
        let mut owners = BTreeMap::new();
        for Observed { entries, faults, .. } in
            self.members.iter_mut().filter_map(|member| member.observed.as_mut())
        {
            for (key, seen) in &*entries {
                if let Some(first) = owners.insert(key, &seen.location) {
                    let (key, location) = (Some(key.clone()), seen.location.clone());
                    let message = format!("is registered twice, here and at {first}");
                    faults.push(Fault { code: Code::DuplicateKey, key, location, message });
                }
            }
        }
    }
}
