//! `verify --tag`: checks a release against roots that do not come from its files.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use conformance_gate::release::Trailer;
use conformance_manifest::Digest;
use serde::Serialize;

use super::client::Client;
use super::question::Question;
use super::{Signed, Tag};
use crate::git::{CommitId, Git};
use crate::output::{Answer, Output, Text};
use crate::verdict::{Demands, Verdict};

/// The options of `verify` that are about tags.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct TagArgs {
    /// Check the release with this tag; without --root, against the root in the tag's signed
    /// message
    #[arg(long)]
    pub tag: Option<String>,
    /// Require that every enforced entry of the release with this signed tag was kept
    #[arg(long, value_name = "TAG", requires = "tag", conflicts_with_all = ["since_root", "since_hash"])]
    since: Option<String>,
    /// Fetch the files that the question needs from this remote, and the tags that this clone lacks
    #[arg(long, value_name = "REMOTE", requires = "tag")]
    fetch: Option<String>,
    /// Require that each tag is signed by one of these: an SSH principal, or a key's whole
    /// fingerprint
    #[arg(long, requires = "tag")]
    signer: Vec<String>,
}

/// The files that a client downloaded, which stand in for the refs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Downloads<'a> {
    /// The release's proof or manifest.
    pub file: Option<&'a [u8]>,
    /// The earlier release's manifest.
    pub earlier: Option<&'a [u8]>,
}

#[derive(Clone, Debug, Serialize)]
struct TagReport {
    tag: String,
    commit: CommitId,
    /// What git says of the tag's signature, if the root came from there.
    signature: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
struct Report {
    #[serde(flatten)]
    tag: TagReport,
    since_tag: Option<TagReport>,
    /// Why the proof did not settle the question.
    proof_gap: Option<String>,
    #[serde(flatten)]
    verdict: Verdict,
}

impl TagArgs {
    /// Checks the release against `root`, or else the tag's signed root, and prints the verdict.
    pub fn run(
        &self,
        root: Option<Digest>,
        files: Downloads<'_>,
        mut demands: Demands,
        out: &Output,
    ) -> Result<Answer> {
        let git = Git::containing(Path::new("."))?;
        let client = Client::new(&git, self.fetch.as_deref())?;
        let tag = client.tag(self.tag.as_deref().context("no --tag was given")?)?;
        let (root, signature) = match root {
            Some(root) if self.signer.is_empty() => (root, None),
            given => {
                let Signed { root, signature } = self.signed(&client, &tag, "--root")?;
                let hash = *demands.hash.get_or_insert(root.hash);
                let is_same_root = given.is_none_or(|given| given == root.digest);
                ensure!(
                    is_same_root,
                    "{} says `{}`, which is not the --root given",
                    tag.name,
                    Trailer(root)
                );
                ensure!(
                    hash == root.hash,
                    "{} says `{}`, not {hash}; if you know better, give --root too, and no --signer",
                    tag.name,
                    Trailer(root)
                );
                (root.digest, Some(signature))
            }
        };
        let mut since_tag = None;
        if let Some(name) = &self.since {
            let earlier = client.tag(name)?;
            let Signed { root, signature } = self.signed(&client, &earlier, "--since-root")?;
            (demands.since_root, demands.since_hash) = (Some(root.digest), Some(root.hash));
            since_tag = Some(TagReport::new(&earlier, Some(signature)));
        }
        let is_comparing = demands.since_root.is_some();
        ensure!(
            is_comparing || files.earlier.is_none(),
            "--since-export needs its root; add --since or --since-root"
        );

        let question = Question {
            client: &client,
            tag: &tag,
            root,
            demands: &demands,
            earlier: files.earlier,
        };
        let (verdict, gap) = question.answer(files.file)?;
        let proof_gap = gap.map(|gap| gap.to_string());
        let report = Report { tag: TagReport::new(&tag, signature), since_tag, proof_gap, verdict };
        out.report(&report, |text| report.write(text))?;
        Ok(report.verdict.answer())
    }

    /// The tag's signed root. `option` is the other way to give it, unless a signer is required.
    fn signed(&self, client: &Client<'_>, tag: &Tag, option: &str) -> Result<Signed> {
        let signed = tag.signed_root(client.git, &self.signer, &client.remote_name());
        if !self.signer.is_empty() {
            return signed;
        }
        signed.with_context(|| format!("{option} was not given, and no signed tag gives one"))
    }
}

impl TagReport {
    fn new(tag: &Tag, signature: Option<String>) -> Self {
        Self { tag: tag.name.to_string(), commit: tag.commit.clone(), signature }
    }

    fn write(&self, field: &str, text: &mut Text) {
        text.field(field, format_args!("{} at commit {}", self.tag, self.commit));
        for (index, line) in
            self.signature.iter().flat_map(|signature| signature.lines()).enumerate()
        {
            text.field(if index == 0 { "signature" } else { "" }, line);
        }
    }
}

impl Report {
    fn write(&self, text: &mut Text) {
        self.tag.write("tag", text);
        self.since_tag.iter().for_each(|earlier| earlier.write("since tag", text));
        self.proof_gap.iter().for_each(|gap| text.field("note", gap));
        self.verdict.write(text);
    }
}
