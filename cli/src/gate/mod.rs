//! The gate over a workspace: runs each crate's entries, compares them with the snapshots, and enforces ceremonies.

mod bless;
mod ceremony;
mod report;

use anyhow::{Result, ensure};
use cargo_metadata::Package;
use conformance_gate::finding::{Code, Severity};
use conformance_gate::observe::Observed;
use conformance_gate::project::{Member, Project};
use conformance_gate::settings::fingerprint_hash;
use conformance_manifest::HashVersion;
use rayon::prelude::*;

pub use self::bless::{BlessArgs, bless};
pub use self::ceremony::signers;
use self::ceremony::{Base, Ledger};
pub use self::report::{Report, ReportStyle};
use crate::cargo::{BuildArgs, Selection, observe};
use crate::output::Output;
use crate::workspace::Workspace;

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

/// Reads the snapshots, which is quick and so comes before any build.
fn read_project(workspace: &Workspace, args: &GateArgs) -> Result<Project> {
    let read = |package: &Package| Ok(Member::read(&package.name, package.manifest_path.with_file_name("").into())?);
    let members: Vec<Result<_>> = workspace.members().into_par_iter().map(read).collect();
    let members = members.into_iter().collect::<Result<Vec<_>>>()?;
    let chosen = args.hash.or(workspace.scheme_choice()?.hash);
    let hash = fingerprint_hash(chosen, members.iter().map(|member| &member.records))?;
    Ok(Project { root: workspace.root().into(), members, hash, build_findings: Vec::new(), build_files: Vec::new() })
}

/// A gate with nothing in it would pass for ever.
fn require_entries(project: &Project) -> Result<()> {
    let has_any = |(member, observed): (&Member, &Observed)| {
        !observed.entries.is_empty() || !observed.faults.is_empty() || member.records.entries().next().is_some()
    };
    let advice = match project.selected().any(|(_, observed)| observed.cfgs.is_some()) {
        true => "register a type with `#[derive(Conformant)]` or a function with `#[conformance::mechanism]`",
        false => "run `cargo conformance init` to give a crate a gate",
    };
    ensure!(project.selected().any(has_any), "the selected packages have no entries: {advice}");
    Ok(())
}

/// Runs the gate and writes nothing. With `strict`, a difference between code and snapshot fails at any tier.
pub fn check(workspace: &Workspace, args: &GateArgs, strict: bool) -> Result<Report> {
    let mut survey = read_project(workspace, args)?;
    survey.members.iter().try_for_each(|member| member.records.require_sound())?;
    let approvals = ceremony::workspace_approvals(workspace)?;
    approvals.damage.clone().map_or(Ok(()), Err)?;
    let files = survey.members.iter().flat_map(|member| &member.records.0);
    let head = Ledger::of_work_tree(workspace, files.chain([&approvals]))?;
    let base = args.against.as_deref().map(|revision| Base::read(workspace, revision)).transpose()?;
    let ceremonies = base.map(|base| base.audit(&head)).transpose()?.unwrap_or_default();

    observe(workspace, &args.selection, &args.build, &mut survey)?;
    if ceremonies.iter().all(|finding| finding.severity < Severity::Error) {
        require_entries(&survey)?;
    }
    let mut findings = survey.findings();
    for finding in findings.iter_mut().filter(|finding| strict && finding.code != Code::Unchecked) {
        finding.severity = Severity::Error;
    }
    findings.extend(survey.build_findings.clone());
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
