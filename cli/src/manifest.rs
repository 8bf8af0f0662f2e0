//! `manifest`: the root.

use std::path::PathBuf;

use anyhow::Result;
use cargo_conformance::files::{check_destination, write_atomically};
use cargo_conformance::output::{Answer, Output};
use cargo_conformance::snapshots::{SchemeChoice, SourceArgs};

/// Print the manifest root of the snapshots
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    scheme: SchemeChoice,
    /// Also write the encoded manifest, which a client can check by hashing it
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Answer> {
        self.export.as_deref().map(check_destination).transpose()?;
        let loaded = self.source.origin()?.read()?.load(self.scheme)?;
        let (manifest, root) = (&loaded.manifest, loaded.root());
        if let Some(path) = &self.export {
            write_atomically(path, &manifest.encode())?;
        }
        out.report(&serde_json::json!({ "root": root.digest }), |text| text.line(root))?;
        Ok(Answer::Yes)
    }
}
