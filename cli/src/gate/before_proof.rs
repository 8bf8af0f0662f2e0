//! The gate as `prove` and `attach` run it: a proof is worth only what the gate checked.

use anyhow::Result;
use conformance_gate::ceremony::Base;
use conformance_gate::report::Report;
use conformance_manifest::Entry;
use serde::Serialize;

use super::report::describe_base;
use super::{GateArgs, ReportStyle, check};
use crate::cargo::BuildArgs;
use crate::output::{Output, Text};
use crate::workspace::Workspace;

/// How to run the gate before a proof.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct ProofGateArgs {
    /// Prove enforced entries that no build on this machine can check, and list them
    #[arg(long, help_heading = "Build")]
    allow_unchecked: bool,
    #[command(flatten)]
    build: BuildArgs,
}

/// What the gate vouches for, which the result of a proof repeats.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Vouched {
    /// Whether the gate ran, and so passed.
    gate: bool,
    base: Option<Base>,
    unchecked: Vec<Entry>,
    #[serde(skip)]
    summary: Option<String>,
}

impl ProofGateArgs {
    /// Whether the code gives exactly the snapshots, at every tier, and every change since the base
    /// had its ceremony.
    ///
    /// If not, it prints the report as the command's result and gives none, and the caller answers
    /// no.
    pub fn run(
        &self,
        workspace: &Workspace,
        against: Option<&str>,
        out: &Output,
    ) -> Result<Option<Vouched>> {
        let args = GateArgs {
            against: against.map(String::from),
            build: self.build.clone(),
            ..GateArgs::default()
        };
        let report = check(workspace, &args, true)?;
        if !report.passed {
            ReportStyle::default().print(&report, workspace, self.build.color, out)?;
            return Ok(None);
        }
        if !self.allow_unchecked {
            report.require_all_checked()?;
        }
        let summary = Some(summarise(&report));
        Ok(Some(Vouched { gate: true, base: report.base, unchecked: report.unchecked, summary }))
    }
}

fn summarise(report: &Report) -> String {
    let but = if report.unchecked.is_empty() { "" } else { " but for the unchecked entries" };
    format!("passed{but}; ceremonies {}", describe_base(report))
}

impl Vouched {
    /// Adds the gate's lines to a result.
    pub fn write(&self, text: &mut Text) {
        text.field("gate", self.summary.as_deref().unwrap_or("not run, because of --snapshots"));
        for entry in &self.unchecked {
            text.field("unchecked", entry.line());
        }
    }
}
