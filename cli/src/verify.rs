//! `verify`: checks a proof or an exported manifest against a root.

use std::path::PathBuf;

use anyhow::Result;
use cargo_conformance::output::{Answer, Output};
use cargo_conformance::verdict::{Demands, parse_root, read_proof};
use conformance_manifest::Digest;

/// Check a proof, or an exported manifest, against a root that you trust
#[derive(clap::Args)]
pub struct Args {
    /// The proof or the exported manifest
    file: PathBuf,
    /// The manifest root, from a source that you trust: h and 64 hex digits
    #[arg(long, value_parser = parse_root)]
    root: Digest,
    #[command(flatten)]
    demands: Demands,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Answer> {
        self.demands.judge(self.root, &read_proof(&self.file)?)?.print(out)
    }
}
