//! `prove`: from snapshots, or an exported manifest, to a proof file.

use std::path::PathBuf;

use anyhow::{Context, Result};
use cargo_conformance::files::{check_destination, write_atomically};
use cargo_conformance::gate::{ProofGateArgs, Vouched};
use cargo_conformance::output::{Answer, Output};
use cargo_conformance::proving::{
    DiscloseArgs, FormatArgs, SinceScheme, prove_checked, read_export,
};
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
    /// Prove this exported manifest, with no repository and no cargo; - for stdin
    #[arg(long, value_name = "FILE", conflicts_with_all = ["snapshots", "manifest_path", "since"])]
    from_export: Option<PathBuf>,
    #[command(flatten)]
    scheme: SchemeChoice,
    #[command(flatten)]
    disclose: DiscloseArgs,
    #[command(flatten)]
    format: FormatArgs,
    /// Bind a project, tag or commit into the proof; the root stays the same
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,
    /// Also prove which enforced entries of this git revision were kept, and check the ceremonies
    /// since
    #[arg(long, value_name = "REV", group = "earlier", help_heading = "Stability")]
    since: Option<String>,
    /// Also prove which enforced entries of the snapshots below this folder were kept
    #[arg(long, value_name = "DIR", group = "earlier", help_heading = "Stability")]
    since_snapshots: Option<PathBuf>,
    /// Also prove which enforced entries of this exported manifest were kept
    #[arg(long, value_name = "FILE", group = "earlier", help_heading = "Stability")]
    since_export: Option<PathBuf>,
    #[command(flatten)]
    since_scheme: SinceScheme,
    #[command(flatten)]
    gate: ProofGateArgs,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Answer> {
        check_destination(&self.output)?;
        let origin = self.from_export.is_none().then(|| self.source.origin()).transpose()?;
        let origin = origin.as_ref();
        let (manifest, earlier) =
            rayon::join(|| self.later(origin, out), || self.earlier(origin, out));
        let (manifest, earlier, disclose) = (manifest?, earlier?, &self.disclose.disclose);
        let vouched = match origin {
            Some(Origin::Workspace(workspace)) => {
                self.gate.run(workspace, self.since.as_deref(), out)?
            }
            Some(Origin::Folder(_)) | None => Some(Vouched::default()),
        };
        let Some(vouched) = vouched else { return Ok(Answer::No) };
        let request = Request::new(&manifest)
            .since(earlier.as_ref())
            .disclose(disclose)
            .label(self.label.as_deref());
        let proved = prove_checked(&request, self.format)?;
        write_atomically(&self.output, &proved.bytes)?;
        if !out.is_json() && origin.is_some() {
            out.report(&(), |text| vouched.write(text))?;
        }
        proved.report(
            out,
            disclose,
            Some(&self.output),
            &proved.verify_command(&self.output),
            &vouched,
        )?;
        Ok(Answer::Yes)
    }

    fn later(&self, origin: Option<&Origin>, out: &Output) -> Result<Manifest> {
        match &self.from_export {
            Some(file) => read_export(file, self.scheme),
            None => Ok(origin
                .context("found no snapshots")?
                .read()?
                .noted(out)
                .load(self.scheme)?
                .manifest),
        }
    }

    fn earlier(&self, origin: Option<&Origin>, out: &Output) -> Result<Option<Manifest>> {
        if let Some(file) = &self.since_export {
            return self.since_scheme.read_export(file, self.scheme).map(Some);
        }
        let snapshots = match (&self.since, &self.since_snapshots) {
            (Some(revision), _) => {
                origin.context("--since takes a repository")?.read_revision(revision)?
            }
            (_, Some(dir)) => Snapshots::in_folder(dir)?,
            (None, None) => return Ok(None),
        };
        Ok(Some(self.since_scheme.load(&snapshots.noted(out), self.scheme)?.manifest))
    }
}
