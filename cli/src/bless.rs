//! `bless`: rewrites the snapshots from the code.

use std::path::PathBuf;

use anyhow::Result;
use cargo_conformance::gate::{BlessArgs, GateArgs, ReportStyle, bless};
use cargo_conformance::output::{Answer, Output};
use cargo_conformance::snapshots::Snapshots;
use cargo_conformance::workspace::Workspace;

/// Record what the code gives now, up to a tier
#[derive(clap::Args)]
#[command(long_flag = "bless")]
pub struct Args {
    #[command(flatten)]
    bless: BlessArgs,
    /// The workspace's Cargo.toml [default: that of the current folder]
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    #[command(flatten)]
    gate: GateArgs,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Answer> {
        let workspace = Workspace::find(self.manifest_path.as_deref())?;
        Snapshots::in_workspace(&workspace)?.noted(out);
        let report = bless(&workspace, &self.gate, &self.bless)?;
        ReportStyle::default().print(&report, &workspace, self.gate.build.color, out)?;
        Ok(report.passed.into())
    }
}
