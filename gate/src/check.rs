//! `check`, in two steps: what the files and the history show, which is quick, and then what the
//! code gives.

use crate::ceremony::{Base, Ceremonies, Reason};
use crate::error::GateError;
use crate::finding::{Code, Finding, Severity};
use crate::ledger::{Ledger, SharedRecords};
use crate::pins::{Dependency, PinFile};
use crate::project::Project;
use crate::report::{Report, shorten_path};
use crate::signers;

/// A check that has judged the recorded files, and waits for the members to be built.
pub struct Check {
    base: Option<Base>,
    findings: Vec<Finding>,
    is_strict: bool,
    pins: usize,
    broken_pins: Vec<Finding>,
}

impl Check {
    /// Judges the files, and the changes to them since the base.
    ///
    /// A strict check, as before a proof, fails on a difference between code and snapshot at any
    /// tier.
    pub fn start(
        project: &Project,
        shared: &SharedRecords,
        ceremonies: Option<&Ceremonies<'_>>,
        is_strict: bool,
    ) -> Result<Self, GateError> {
        let files =
            project.members.iter().flat_map(|member| &member.records.0).chain([&shared.approvals]);
        if let Some(damage) = files.clone().find_map(|file| file.damage.clone()) {
            return Err(damage.into());
        }
        let work_tree = Ledger::of_work_tree(files, shared.signers.clone())?;
        work_tree.require_provable(project.hash, shared.layout)?;

        let mut findings = faulty_signers(shared);
        if let Some(ceremonies) = ceremonies {
            let must_be_committed = is_strict || ceremonies.base.reason == Reason::Given;
            findings.extend(ceremonies.audit(&work_tree, must_be_committed)?);
        }
        let base = ceremonies.map(|ceremonies| ceremonies.base.clone());
        Ok(Self { base, findings, is_strict, pins: 0, broken_pins: Vec::new() })
    }

    /// Judges a package's pins on one dependency, given each version of it that the package
    /// resolves.
    pub fn review_pins(&mut self, package: &str, file: &PinFile, resolved: &[Dependency]) {
        self.pins += file.pins.len();
        self.broken_pins.extend(file.review(package, resolved));
    }

    /// Compares what the selected members now give with their snapshots.
    pub fn finish(self, project: &Project) -> Result<Report, GateError> {
        // Removing the last entry without its ceremony is a failure, and not a gate that has yet to
        // be filled.
        if self.pins == 0 && self.findings.iter().all(|finding| finding.severity < Severity::Error)
        {
            require_entries(project)?;
        }
        let mut findings = project.findings();
        for finding in
            findings.iter_mut().filter(|finding| self.is_strict && finding.code != Code::Unchecked)
        {
            finding.severity = Severity::Error;
        }
        findings.extend(project.build_findings.iter().cloned());
        for (member, observed) in project.selected() {
            findings.extend(member.review(member.matrix.as_ref(), observed));
        }
        findings.extend(self.findings);
        let mut report = Report::new(project, self.base.as_ref(), findings);
        report.pins = self.pins;
        report.passed &= self.broken_pins.is_empty();
        for mut finding in self.broken_pins {
            shorten_path(&project.root, &mut finding);
            report.findings.push(finding);
        }
        Ok(report)
    }
}

/// A warning for each line of the allowed signers that admits nobody, in a file where another line
/// does.
fn faulty_signers(shared: &SharedRecords) -> Vec<Finding> {
    let warning = |&(line, problem): &(usize, signers::SignerProblem)| {
        Finding {
        file: Some(signers::PATH.into()),
        line: Some(line),
        help: Some("mend or delete the line, and sign that with `cargo conformance bless --tier=epsilon --key`".into()),
        ..Finding::new(Code::BadSigner, Severity::Warning, format!("{problem}, so it admits nobody"))
    }
    };
    shared.signers.iter().flat_map(|signers| signers.faults()).map(warning).collect()
}

/// Refuses a gate with nothing in it, which would pass for ever.
pub(crate) fn require_entries(project: &Project) -> Result<(), GateError> {
    let has_any = project.selected().any(|(member, observed)| {
        !observed.entries.is_empty()
            || !observed.faults.is_empty()
            || member.records.entries().next().is_some()
    });
    if has_any {
        Ok(())
    } else if project.selected().any(|(_, observed)| observed.cfgs.is_some()) {
        Err(GateError::NoEntries)
    } else {
        Err(GateError::NoGate)
    }
}
