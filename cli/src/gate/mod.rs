//! The gate over a workspace: runs each crate's entries, compares them with the snapshots, and enforces ceremonies.

mod bless;
pub mod cargo;
mod ceremony;
mod features;
mod report;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use cargo_metadata::Package;
use conformance::check::{Code, Finding, Severity, compare};
use conformance::corpus::{MATRIX_FILE, Matrix, review};
use conformance::observe::{Fault, Observed};
use conformance::record::Records;
use conformance_manifest::HashVersion;
use rayon::prelude::*;

pub use self::bless::{BlessArgs, bless};
pub use self::cargo::{BuildArgs, Selection};
pub use self::ceremony::signers;
use self::ceremony::{Base, Ledger};
pub use self::report::{Report, ReportStyle};
use crate::output::Output;
use crate::workspace::{Workspace, snapshot_folder};

/// What to run the gate on.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct GateArgs {
    /// The base revision, whose tiers and signers decide the ceremony of each change since
    #[arg(long, value_name = "REV")]
    pub against: Option<String>,
    /// The fingerprints' hash [default: what the workspace or the files say, else hemera-0.4]
    #[arg(long)]
    pub hash: Option<HashVersion>,
    /// Which members.
    #[command(flatten)]
    pub selection: Selection,
    /// How to build them.
    #[command(flatten)]
    pub build: BuildArgs,
}

/// A member with its snapshots and, if it is selected, what its code gives.
struct Member<'a> {
    package: &'a Package,
    records: Records,
    matrix: Option<Matrix>,
    observed: Option<Observed>,
}

impl Member<'_> {
    fn matrix_path(&self) -> PathBuf {
        snapshot_folder(self.package).join(MATRIX_FILE)
    }

    /// How the member's corpus differs from `matrix`.
    fn review(&self, matrix: Option<&Matrix>, observed: &Observed) -> Vec<Finding> {
        review(&self.package.name, &self.matrix_path(), matrix, &self.records, observed)
    }
}

/// Every member of a workspace, and the hash of their fingerprints.
struct Survey<'a> {
    members: Vec<Member<'a>>,
    hash: HashVersion,
}

impl<'a> Survey<'a> {
    /// Reads the snapshots, which is quick and so comes before any build.
    fn read(workspace: &'a Workspace, args: &GateArgs) -> Result<Self> {
        let read = |package: &'a Package| {
            let folder = snapshot_folder(package);
            let records = Records::read(folder.parent().unwrap_or(&folder))?;
            Ok(Member { package, records, matrix: Matrix::read(&folder.join(MATRIX_FILE))?, observed: None })
        };
        let members: Vec<Result<_>> = workspace.members().into_par_iter().map(read).collect();
        let members = members.into_iter().collect::<Result<Vec<_>>>()?;
        let mut headers =
            members.iter().flat_map(|it| &it.records.0).filter_map(|it| Some((it.hash?, it.path.display())));
        let hash = match (args.hash.or(workspace.scheme_choice()?.hash), headers.next()) {
            (None, Some((hash, file))) => match headers.find(|(other, _)| *other != hash) {
                Some((other, there)) => {
                    bail!("{there} says {other}, but {file} says {hash}; one manifest has one hash")
                }
                None => hash,
            },
            (chosen, _) => chosen.unwrap_or_default(),
        };
        Ok(Self { members, hash })
    }

    /// Builds and runs the selected members.
    fn observe(&mut self, workspace: &Workspace, args: &GateArgs) -> Result<()> {
        let (selected, logs, hash) = (args.selection.members(workspace)?, tempfile::tempdir()?, self.hash);
        cargo::run_gates(workspace, &selected, &args.build, logs.path())?;
        let is_selected = |member: &&mut Member<'_>| selected.iter().any(|package| package.id == member.package.id);
        self.members.par_iter_mut().filter(is_selected).try_for_each(|member| {
            member.observed = Some(Observed::read(logs.path(), &member.package.name, hash)?);
            anyhow::Ok(())
        })?;
        let mut owners = BTreeMap::new();
        for Observed { entries, faults, .. } in self.members.iter_mut().filter_map(|member| member.observed.as_mut()) {
            for (key, seen) in &*entries {
                if let Some(first) = owners.insert(key, &seen.location) {
                    let (key, location) = (Some(key.clone()), seen.location.clone());
                    let message = format!("is registered twice, here and at {first}");
                    faults.push(Fault { code: Code::DuplicateKey, key, location, message });
                }
            }
        }
        Ok(())
    }

    fn selected(&self) -> impl Iterator<Item = (&Member<'a>, &Observed)> {
        self.members.iter().filter_map(|member| Some((member, member.observed.as_ref()?)))
    }

    /// How the code differs from the snapshots.
    fn findings(&self) -> Vec<Finding> {
        self.selected().flat_map(|(it, observed)| compare(&it.package.name, &it.records, observed)).collect()
    }

    /// Notes on feature unification, for the packages of those findings that it could explain.
    fn feature_notes(&self, workspace: &Workspace, build: &BuildArgs, findings: &[Finding]) -> Vec<Finding> {
        let moved =
            |finding: &&Finding| finding.severity > Severity::Note && matches!(finding.code, Code::Drift | Code::Stale);
        let named =
            |package: &&Package| findings.iter().filter(moved).any(|it| it.package.as_deref() == Some(&package.name));
        features::notes(workspace, build, &self.members.iter().map(|it| it.package).filter(named).collect::<Vec<_>>())
    }

    /// A gate with nothing in it would pass for ever.
    fn require_entries(&self) -> Result<()> {
        let has_any = |(member, observed): (&Member<'_>, &Observed)| {
            !observed.entries.is_empty() || !observed.faults.is_empty() || member.records.entries().next().is_some()
        };
        let advice = match self.selected().any(|(_, observed)| observed.cfgs.is_some()) {
            true => "register a type with `#[derive(Conformant)]` or a function with `#[conformance::mechanism]`",
            false => "run `cargo conformance init` to give a crate a gate",
        };
        ensure!(self.selected().any(has_any), "the selected packages have no entries: {advice}");
        Ok(())
    }
}

/// Runs the gate and writes nothing. With `strict`, a difference between code and snapshot fails at any tier.
pub fn check(workspace: &Workspace, args: &GateArgs, strict: bool) -> Result<Report> {
    let mut survey = Survey::read(workspace, args)?;
    survey.members.iter().try_for_each(|member| member.records.require_sound())?;
    let approvals = ceremony::workspace_approvals(workspace)?;
    approvals.damage.clone().map_or(Ok(()), Err)?;
    let files = survey.members.iter().flat_map(|member| &member.records.0);
    let head = Ledger::of_work_tree(workspace, files.chain([&approvals]))?;
    let base = args.against.as_deref().map(|revision| Base::read(workspace, revision)).transpose()?;
    let ceremonies = base.map(|base| base.audit(&head)).transpose()?.unwrap_or_default();

    survey.observe(workspace, args)?;
    if ceremonies.iter().all(|finding| finding.severity < Severity::Error) {
        survey.require_entries()?;
    }
    let mut findings = survey.findings();
    for finding in findings.iter_mut().filter(|finding| strict && finding.code != Code::Unchecked) {
        finding.severity = Severity::Error;
    }
    findings.extend(survey.feature_notes(workspace, &args.build, &findings));
    findings.extend(survey.selected().flat_map(|(member, observed)| member.review(member.matrix.as_ref(), observed)));
    findings.extend(ceremonies);
    Ok(Report::new(workspace, args, &survey, findings))
}

/// The gate before a proof: whether the code gives exactly the snapshots, at every tier, and every change since
/// `against` had its ceremony. If not, it prints the report as the command's result, and the caller answers no.
pub fn passes(workspace: &Workspace, build: &BuildArgs, against: Option<&str>, out: &Output) -> Result<bool> {
    let args = GateArgs { against: against.map(String::from), build: build.clone(), ..GateArgs::default() };
    let report = check(workspace, &args, true)?;
    if !report.passed {
        report.print(out, &ReportStyle::default())?;
    }
    Ok(report.passed)
}
