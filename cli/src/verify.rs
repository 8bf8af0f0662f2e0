//! `verify`: checks a proof or an exported manifest against a root.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cargo_conformance::git::Git;
use cargo_conformance::output::{Answer, Output};
use cargo_conformance::tags::TagVerdict;
use cargo_conformance::verdict::{Demands, parse_root, read_proof};
use conformance_manifest::Digest;

/// Check a proof, or an exported manifest, against a root that you trust
#[derive(clap::Args)]
pub struct Args {
    /// The proof or the exported manifest; - for stdin
    #[arg(required_unless_present = "tag", requires = "root")]
    file: Option<PathBuf>,
    /// The manifest root, from a source that you trust: h and 64 hex digits
    #[arg(long, value_parser = parse_root)]
    root: Option<Digest>,
    /// Check the proof attached to this tag; without --root, against the root in the tag's signed message
    #[arg(long, conflicts_with = "file")]
    tag: Option<String>,
    /// Fetch the tag's proof from this remote, and the tag if this clone lacks it
    #[arg(long, value_name = "REMOTE", requires = "tag", conflicts_with = "file")]
    fetch: Option<String>,
    #[command(flatten)]
    demands: Demands,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Answer> {
        if let Some(tag) = &self.tag {
            let git = Git::containing(Path::new("."))?;
            return TagVerdict::new(&git, tag, self.fetch.as_deref(), self.root, self.demands)?.print(out);
        }
        let (file, root) = self.file.zip(self.root).expect("without --tag, the parser requires both");
        self.demands.judge(root, &read_proof(&file)?)?.print(out)
    }
}
