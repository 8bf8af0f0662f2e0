//! `prove`: from snapshots to a proof file.

use std::path::PathBuf;

use anyhow::Result;
use cargo_conformance::files::{check_destination, write_atomically};
use cargo_conformance::gate::{ProofGateArgs, Vouched};
use cargo_conformance::output::{Answer, Output};
use cargo_conformance::proving::{DiscloseArgs, FormatArgs, SinceScheme, prove_checked};
use cargo_conformance::snapshots::{Origin, SchemeChoice, Snapshots, SourceArgs};
use conformance_manifest::Manifest;
use conformance_prover::Request;

/// Prove the manifest root of the snapshots; in a workspace, first check that the code gives them
#[derive(clap::Args)]
pub struct Args {
    /// Where to write the proof; - for stdout
    #[arg(short, long, alias = "out", value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    scheme: SchemeChoice,
    #[command(flatten)]
    disclose: DiscloseArgs,
    #[command(flatten)]
    format: FormatArgs,
    /// Bind a project, tag or commit into the proof; the root stays the same
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,
    /// Also prove which enforced entries of this git revision were kept, and check the ceremonies since
    #[arg(long, value_name = "REV", group = "earlier", help_heading = "Stability")]
    since: Option<String>,
    /// Also prove which enforced entries of the snapshots below this folder were kept
    #[arg(long, value_name = "DIR", group = "earlier", help_heading = "Stability")]
    since_snapshots: Option<PathBuf>,
    #[command(flatten)]
    since_scheme: SinceScheme,
    #[command(flatten)]
    gate: ProofGateArgs,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Answer> {
        check_destination(&self.output)?;
        let origin = self.source.origin()?;
        let (loaded, earlier) =
            rayon::join(|| origin.read()?.noted(out).load(self.scheme), || self.earlier(&origin, out));
        let (manifest, earlier, disclose) = (loaded?.manifest, earlier?, &self.disclose.disclose);
        let vouched = match &origin {
            Origin::Workspace(workspace) => self.gate.run(workspace, self.since.as_deref(), out)?,
            Origin::Folder(_) => Some(Vouched::default()),
        };
        let Some(vouched) = vouched else { return Ok(Answer::No) };
        let request = Request { manifest: &manifest, since: earlier.as_ref(), disclose, label: self.label.as_deref() };
        let proved = prove_checked(&request, self.format)?;
        write_atomically(&self.output, &proved.bytes)?;
        if !out.is_json() {
            out.report(&(), |text| vouched.write(text))?;
        }
        proved.report(out, disclose, Some(&self.output), &proved.verify_command(&self.output), &vouched)?;
        Ok(Answer::Yes)
    }

    fn earlier(&self, origin: &Origin, out: &Output) -> Result<Option<Manifest>> {
        let snapshots = match (&self.since, &self.since_snapshots) {
            (Some(revision), _) => origin.read_revision(revision)?,
            (_, Some(dir)) => Snapshots::in_folder(dir)?,
            (None, None) => return Ok(None),
        };
        Ok(Some(self.since_scheme.load(&snapshots.noted(out), self.scheme)?.manifest))
    }
}
