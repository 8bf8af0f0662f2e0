//! Finding out what the code of each selected member gives.

use anyhow::Result;
use cargo_metadata::Package;
use conformance_gate::finding::{Code, Finding, Severity};
use conformance_gate::observe::Observed;
use conformance_gate::project::{Member, Project};
use rayon::prelude::*;

use super::{BuildArgs, Selection, features, run_gates};
use crate::workspace::Workspace;

/// Builds and runs the selected members, and fills in what each gives and what the build showed.
pub fn observe(workspace: &Workspace, selection: &Selection, build: &BuildArgs, project: &mut Project) -> Result<()> {
    let (selected, logs, hash) = (selection.members(workspace)?, tempfile::tempdir()?, project.hash);
    run_gates(workspace, &selected, build, logs.path())?;
    let is_selected = |member: &&mut Member| selected.iter().any(|package| *package.name == member.name);
    project.members.par_iter_mut().filter(is_selected).try_for_each(|member| {
        member.observed = Some(Observed::read(logs.path(), &member.name, hash)?);
        anyhow::Ok(())
    })?;
    project.refuse_shared_keys();
    project.refuse_unrecorded_nested_types();
    crate::ungated::refuse(workspace, project);

    let findings = project.findings();
    let moved = |it: &&Finding| it.severity > Severity::Note && matches!(it.code, Code::Drift | Code::Stale);
    let named =
        |package: &&Package| findings.iter().filter(moved).any(|it| it.package.as_deref() == Some(&package.name));
    project.build_findings = features::notes(workspace, build, &selected.into_iter().filter(named).collect::<Vec<_>>());
    Ok(())
}
