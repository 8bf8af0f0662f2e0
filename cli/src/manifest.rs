//! `manifest`: the root.

use std::path::PathBuf;

use anyhow::Result;
use cargo_conformance::files::{check_destination, write_atomically};
use cargo_conformance::output::{Answer, Output};
use cargo_conformance::snapshots::{SchemeChoice, SourceArgs};
use conformance_gate::release::Trailer;

/// Print the manifest root of the snapshots
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    scheme: SchemeChoice,
    /// Also write the encoded manifest, which a client can check by hashing it; - for stdout
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    /// Print the root as a `Conformance-Root:` line, for the message of a signed tag
    #[arg(long)]
    trailer: bool,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Answer> {
        self.export.as_deref().map(check_destination).transpose()?;
        let loaded = self.source.origin()?.read()?.noted(out).load(self.scheme)?;
        let (manifest, root) = (&loaded.manifest, loaded.root());
        if let Some(path) = &self.export {
            write_atomically(path, &manifest.encode())?;
        }
        if self.trailer {
            let trailer = Trailer(root).to_string();
            out.report(&serde_json::json!({ "root": root.digest, "trailer": trailer }), |text| {
                text.line(&trailer)
            })?;
        } else {
            out.report(&serde_json::json!({ "root": root.digest }), |text| text.line(root))?;
        }
        Ok(Answer::Yes)
    }
}
