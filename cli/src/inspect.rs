//! `inspect`: what a proof claims.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use cargo_conformance::output::{Answer, Output};
use cargo_conformance::summary;
use cargo_conformance::verdict::read_proof;
use conformance_verifier::{Summary, inspect};
use serde::Serialize;

/// Show what a proof claims, without verifying it
#[derive(clap::Args)]
pub struct Args {
    /// The proof; - for stdin
    file: PathBuf,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    claims: Summary,
    proof_bytes: usize,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Answer> {
        let bytes = read_proof(&self.file)?;
        let claims =
            inspect(&bytes).map_err(|error| anyhow!("{}: {error}", self.file.display()))?;
        let report = Report { claims, proof_bytes: bytes.len() };
        out.report(&report, |text| {
            text.line(
                "UNVERIFIED: this is only what the file claims. `verify` checks it against a root that you trust.",
            );
            summary::write(&report.claims, text);
            text.field("proof", format_args!("{} bytes", report.proof_bytes));
        })?;
        Ok(Answer::Yes)
    }
}
