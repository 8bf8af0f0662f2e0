//! Runs the rules of `conformance_gate` on a real workspace, with cargo, git and ssh-keygen.

mod before_proof;
mod bless;
mod destination;
mod history;
mod pins;
mod report;
mod ssh;

use std::env;

use anyhow::{Context, Result, bail};
use cargo_metadata::Package;
use conformance_gate::ceremony::{Base, Ceremonies, Reason};
use conformance_gate::check::Check;
use conformance_gate::ledger::SharedRecords;
use conformance_gate::project::{Member, Project};
use conformance_gate::report::Report;
use conformance_gate::settings::fingerprint_hash;
use conformance_manifest::HashVersion;
use rayon::prelude::*;

pub use self::before_proof::{ProofGateArgs, Vouched};
pub use self::bless::{BlessArgs, KeyFilters, apply, bless};
use self::history::GitHistory;
pub use self::report::ReportStyle;
use self::ssh::SshKeygen;
use crate::cargo::{BuildArgs, Selection, observe};
use crate::workspace::{Workspace, package_folder};

/// What to run the gate on.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct GateArgs {
    /// The base revision, whose tiers and signers decide the ceremony of each change since [default
    /// for check: the pull request's target, else the merge base with the default branch, else
    /// HEAD; for bless: HEAD]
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
    let read = |package: &Package| Ok(Member::read(&package.name, package_folder(package))?);
    let members: Vec<Result<_>> = workspace.members().into_par_iter().map(read).collect();
    let members = members.into_iter().collect::<Result<Vec<_>>>()?;
    let chosen = args.hash.or(workspace.scheme_choice()?.hash);
    let hash = fingerprint_hash(chosen, members.iter().map(|member| &member.records))?;
    Ok(Project {
        root: workspace.root().into(),
        members,
        hash,
        build_findings: Vec::new(),
        build_files: Vec::new(),
    })
}

fn read_shared(workspace: &Workspace) -> Result<SharedRecords> {
    Ok(SharedRecords::read(workspace.root(), workspace.scheme_choice()?.scheme().layout)?)
}

/// The base that `--against` names, if it is given.
fn given_base(history: Option<&GitHistory<'_>>, args: &GateArgs) -> Result<Option<Base>> {
    let Some(revision) = &args.against else { return Ok(None) };
    let history = history.with_context(|| {
        format!("the workspace is in no git commit, so there is no `{revision}`")
    })?;
    let commit = history.git.commit(revision)?.id().into();
    Ok(Some(Base { revision: revision.clone(), commit, reason: Reason::Given }))
}

fn default_base(history: Option<&GitHistory<'_>>) -> Result<Option<Base>> {
    match (history, destination::target_branch()) {
        (Some(history), _) => {
            Ok(Some(Base::by_default(history, &destination::find(&history.git))?))
        }
        (None, Some(target)) => {
            bail!("this is a pull request for `{target}`, but there is no git checkout; clone one")
        }
        (None, None) => Ok(None),
    }
}

/// The options that a printed `bless` command needs to see what this run saw.
fn repeated_options(workspace: &Workspace, args: &GateArgs) -> Vec<String> {
    let mut options = args.build.code_options();
    options.extend(args.hash.map(|hash| format!("--hash={hash}")));
    let here = env::current_dir().unwrap_or_default();
    let nearest =
        here.ancestors().map(|folder| folder.join("Cargo.toml")).find(|manifest| manifest.exists());
    let top = workspace.root().join("Cargo.toml");
    if nearest.is_none_or(|it| {
        it != top && workspace.members().iter().all(|member| member.manifest_path != it)
    }) {
        options.push(format!("--manifest-path={}", top.display()));
    }
    options
}

/// Runs the gate and writes nothing. With `strict`, a difference between code and snapshot fails at
/// any tier.
pub fn check(workspace: &Workspace, args: &GateArgs, strict: bool) -> Result<Report> {
    let (mut project, shared) = (read_project(workspace, args)?, read_shared(workspace)?);
    let (history, signing) = (GitHistory::open(workspace)?, SshKeygen::default());
    let base = match given_base(history.as_ref(), args)? {
        None => default_base(history.as_ref())?,
        given => given,
    };
    let base_tree =
        base.as_ref().zip(history.as_ref()).map(|(base, history)| history.git.tree(&base.commit));
    let base_tree = base_tree.transpose()?;
    let ceremonies =
        base.zip(history.as_ref()).map(|(base, history)| Ceremonies::new(base, history, &signing));
    let mut check = Check::start(&project, &shared, ceremonies.transpose()?.as_ref(), strict)?;
    pins::review(workspace, args, &mut check)?;

    observe(workspace, &args.selection, &args.build, base_tree.as_ref(), &mut project)?;
    let mut report = check.finish(&project)?;
    report.repeat_options(&repeated_options(workspace, args));
    Ok(report)
}
