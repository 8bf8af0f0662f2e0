//! `check`: compares the code with its snapshots.

use std::path::PathBuf;

use anyhow::Result;
use cargo_conformance::gate::{GateArgs, ReportStyle, check};
use cargo_conformance::output::{Answer, Output};
use cargo_conformance::snapshots::Snapshots;
use cargo_conformance::workspace::Workspace;

/// Compare the code with its snapshots, and write nothing
#[derive(clap::Args)]
#[command(long_flag = "check")]
pub struct Args {
    /// The workspace's Cargo.toml [default: that of the current folder]
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Fail on a difference at any tier, as `prove` does
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    style: ReportStyle,
    #[command(flatten)]
    gate: GateArgs,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Answer> {
        let workspace = Workspace::find(self.manifest_path.as_deref())?;
        Snapshots::in_workspace(&workspace)?.noted(out);
        let report = check(&workspace, &self.gate, self.strict)?;
        self.style.print(&report, &workspace, self.gate.build.color, out)?;
        Ok(report.passed.into())
    }
}
