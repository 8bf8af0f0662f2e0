//! Checking a tag's proof against a root that does not come from the proof.

use anyhow::{Context, Result, bail, ensure};
use conformance_manifest::{Digest, Root};
use conformance_verifier::inspect;
use serde::Serialize;

use super::{ProofRef, Remote, Stored, Tag, TagName};
use crate::git::{Commit, Git};
use crate::output::{Answer, Output, quote, tell};
use crate::verdict::{Demands, Verdict};

/// The options of `verify` that name a tag.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct TagArgs {
    /// Check the proof attached to this tag; without --root, against the root in the tag's signed message
    #[arg(long, conflicts_with = "file")]
    pub tag: Option<String>,
    /// Fetch the tag's proof from this remote, and the tag if this clone lacks it
    #[arg(long, value_name = "REMOTE", requires = "tag", conflicts_with = "file")]
    fetch: Option<String>,
}

impl TagArgs {
    /// Checks the tag, and prints the verdict.
    pub fn run(self, root: Option<Digest>, demands: Demands, out: &Output) -> Result<Answer> {
        let tag = self.tag.context("no tag was given; add --tag")?;
        let git = Git::containing(std::path::Path::new("."))?;
        TagVerdict::new(&git, &tag, self.fetch.as_deref(), root, demands)?.print(out)
    }
}

/// The verdict on a tag's proof.
#[derive(Clone, Debug, Serialize)]
pub struct TagVerdict {
    tag: String,
    commit: Commit,
    /// What git says of the tag's signature, if the root came from there.
    signature: Option<String>,
    #[serde(flatten)]
    verdict: Verdict,
}

impl TagVerdict {
    /// Finds the proof, here or on the remote `fetch`, and checks it against `root` or else the tag's signed root.
    pub fn new(git: &Git, tag: &str, fetch: Option<&str>, root: Option<Digest>, mut demands: Demands) -> Result<Self> {
        let name = TagName::new(git, tag)?;
        let place = ProofRef::new(git, &name);
        let remote = fetch.map(|remote| Remote::new(remote, &place));
        let (tag, stored) = match &remote {
            Some(remote) => fetched(remote, &place)?,
            None => (Tag::require(git, &name)?, place.current()?),
        };
        let source = || remote.as_ref().map(Remote::shown).or(git.likely_remote()).unwrap_or_else(|| "REMOTE".into());

        let (root, signature) = match root {
            Some(root) => (root, None),
            None => {
                let signed =
                    tag.signed_root(git, source).context("--root was not given, and no signed tag gives one")?;
                let (trailer, hash) = (signed.root, demands.hash.or(signed.root.hash).unwrap_or_default());
                ensure!(trailer.states(Root { hash, digest: trailer.digest }), "{name} says `{trailer}`, not {hash}");
                demands.hash = Some(hash);
                (trailer.digest, Some(signed.signature))
            }
        };
        let stored = stored.with_context(|| match &remote {
            Some(_) => format!("{} has no proof for {name}; `cargo conformance attach` makes one", source()),
            None => format!("this clone has no proof for {name}; to fetch it, add `--fetch {}`", quote(&source())),
        })?;

        // Refusing on an unverified label is safe, and accepting rests on `judge`, which binds that same label.
        let proof = place.read(&stored)?;
        let refusal = match inspect(&proof) {
            Ok(claim) => tag.disowns(claim.label.as_deref()),
            Err(error) if error.is_refusal() => Some(error.to_string()),
            Err(error) => return Err(error.into()),
        };
        let verdict = refusal.map_or_else(|| demands.judge(root, &proof), |reason| Ok(Verdict::refused(reason)))?;
        Ok(Self { tag: name.to_string(), commit: tag.commit, signature, verdict })
    }

    /// Prints the verdict as the command's result.
    pub fn print(&self, out: &Output) -> Result<Answer> {
        out.report(self, |text| {
            text.field("tag", format_args!("{} at commit {}", self.tag, self.commit));
            for (index, line) in self.signature.iter().flat_map(|signature| signature.lines()).enumerate() {
                text.field(if index == 0 { "signature" } else { "" }, line);
            }
            self.verdict.write(text);
        })?;
        Ok(self.verdict.answer())
    }
}

/// The tag, and the remote's proof. It creates the refs that this clone lacks, and moves none.
fn fetched(remote: &Remote<'_>, place: &ProofRef<'_>) -> Result<(Tag, Option<Stored>)> {
    let (git, name, offer) = (place.git, place.tag, remote.offer()?);
    let tag = match (Tag::find(git, name)?, &offer.tagged) {
        (Some(tag), _) => tag,
        (None, Some(tagged)) => remote.fetch_tag(tagged).and_then(|()| Tag::require(git, name))?,
        (None, None) => bail!("neither this clone nor {} has a tag {name}", remote.shown()),
    };
    remote.require_same_tag(&offer, &tag)?;
    if let Some(offered) = &offer.proof {
        remote.fetch_proof(offered)?;
        match place.current()? {
            None => place.set(offered, None)?,
            Some(ours) if ours == *offered => {}
            Some(_) => tell(
                "warning",
                format_args!(
                    "checking the proof on {}; {} here holds another, which stays",
                    remote.shown(),
                    place.name()
                ),
            ),
        }
    }
    Ok((tag, offer.proof))
}
