//! `verify`: checks a proof or an exported manifest against a root.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use cargo_conformance::output::{Answer, Output};
use cargo_conformance::tags::{Downloads, TagArgs};
use cargo_conformance::verdict::{Demands, parse_root, read_proof};
use conformance_manifest::Digest;

/// Check a proof, or an exported manifest, against a root that you trust
#[derive(clap::Args)]
pub struct Args {
    /// The proof or the exported manifest, or several stability proofs, oldest first; - for stdin
    #[arg(required_unless_present = "tag", value_name = "FILE")]
    file: Vec<PathBuf>,
    /// The manifest root, from a source that you trust: h and 64 hex digits
    #[arg(long, value_parser = parse_root, required_unless_present = "tag")]
    root: Option<Digest>,
    /// The exported manifest of the earlier release, to compare with the one in FILE
    #[arg(long, value_name = "OLD_FILE")]
    since_export: Option<PathBuf>,
    #[command(flatten)]
    tag: TagArgs,
    #[command(flatten)]
    demands: Demands,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Answer> {
        let from_stdin =
            self.file.iter().chain(&self.since_export).filter(|path| path.as_os_str() == "-");
        ensure!(from_stdin.count() <= 1, "only one file can come from stdin; name the others");
        let files: Vec<Vec<u8>> =
            self.file.iter().map(|path| read_proof(path)).collect::<Result<_>>()?;
        let files: Vec<&[u8]> = files.iter().map(Vec::as_slice).collect();
        let earlier = self.since_export.as_deref().map(read_proof).transpose()?;
        if self.tag.tag.is_some() {
            ensure!(
                files.len() <= 1,
                "--tag takes one file, the release's proof or exported manifest"
            );
            let downloads = Downloads { file: files.first().copied(), earlier: earlier.as_deref() };
            return self.tag.run(self.root, downloads, self.demands, out);
        }
        let root = self.root.expect("without --tag, the parser requires it");
        let verdict = match (&earlier, &files[..]) {
            (None, [file]) => self.demands.judge(root, file),
            (None, proofs) => self.demands.judge_chain(root, proofs),
            (Some(old), [new]) => self.demands.judge_manifests(root, new, old),
            (Some(_), _) => {
                bail!("--since-export takes one more file, the later release's exported manifest")
            }
        };
        verdict?.print(out)
    }
}
