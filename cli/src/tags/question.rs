//! Answering a client from a tag's proof, and where that leaves the question open, from the
//! manifests.

use anyhow::{Result, bail};
use conformance_gate::release::{ProofShows, Unsettled};
use conformance_manifest::Digest;
use conformance_verifier::{Error, FileError, inspect};

use super::Tag;
use super::client::Client;
use crate::output::tell;
use crate::verdict::{Demands, Verdict};

/// What a client asks of a tag, with roots that it trusts.
pub(super) struct Question<'a> {
    pub client: &'a Client<'a>,
    pub tag: &'a Tag,
    pub root: Digest,
    pub demands: &'a Demands,
    /// The earlier release's manifest, if the client downloaded it.
    pub earlier: Option<&'a [u8]>,
}

/// The verdict from the manifests, or the root of one that was not found.
enum FromManifests {
    Judged(Verdict),
    Missing(Digest),
}

impl Question<'_> {
    /// The verdict, and what the proof left open. A downloaded `file` stands in for the tag's
    /// proof.
    pub fn answer(&self, file: Option<&[u8]>) -> Result<(Verdict, Option<Unsettled>)> {
        match file {
            None => self.ask_proof(&self.client.proof(self.tag)?),
            Some(proof) if is_proof(proof) => self.ask_proof(proof),
            Some(manifest) => match self.ask_manifests(manifest, self.demands)? {
                FromManifests::Judged(verdict) => Ok((verdict, None)),
                FromManifests::Missing(root) => bail!(self.missing(root)),
            },
        }
    }

    fn ask_proof(&self, proof: &[u8]) -> Result<(Verdict, Option<Unsettled>)> {
        let claim = match inspect(proof) {
            Ok(claim) => claim,
            Err(error) if error.is_refusal() => return Ok((Verdict::refused(error), None)),
            Err(error) => return Err(error.into()),
        };
        // Refusing on an unverified claim is safe, and accepting rests on `judge`, which binds that
        // same claim.
        if let Err(reason) = self.tag.label().require(claim.label.as_deref()) {
            return Ok((Verdict::refused(reason), None));
        }
        // A proof since another root still has to hold, and to be this tag's.
        let (asked, since) = (self.demands.since_root, claim.since.map(|since| since.root));
        let of_proof =
            Demands { since_root: asked.filter(|_| asked == since), ..self.demands.clone() };
        let verdict = of_proof.judge(self.root, proof)?;
        let lacks_label = self.demands.label.is_some() && self.demands.label != claim.label;
        if verdict.summary().is_none() || lacks_label {
            return Ok((verdict, None));
        }

        let lists_breaks = claim.broken.is_some_and(|broken| !broken.is_empty());
        let shows = ProofShows {
            since,
            lists_breaks,
            answers_lookups: verdict.settles_every_requirement(),
        };
        let Some(gap) = shows.gap(asked) else { return Ok((verdict, None)) };
        // Only a proof has a label, and this one has met the requirement.
        let of_manifests = Demands { label: None, ..self.demands.clone() };
        let found = match self.client.manifest(self.root)? {
            Some(manifest) => self.ask_manifests(&manifest, &of_manifests)?,
            None => FromManifests::Missing(self.root),
        };
        match found {
            FromManifests::Judged(verdict) => Ok((verdict, Some(gap))),
            FromManifests::Missing(root) if gap.leaves_a_verdict() => {
                tell("note", self.missing(root));
                Ok((verdict, Some(gap)))
            }
            FromManifests::Missing(root) => bail!("{gap}, and {}", self.missing(root)),
        }
    }

    fn ask_manifests(&self, manifest: &[u8], demands: &Demands) -> Result<FromManifests> {
        let verdict = match (demands.since_root, self.earlier) {
            (None, _) => demands.judge(self.root, manifest),
            (Some(_), Some(earlier)) => demands.judge_manifests(self.root, manifest, earlier),
            (Some(since), None) if since == self.root => {
                demands.judge_manifests(self.root, manifest, manifest)
            }
            (Some(since), None) => match self.client.manifest(since)? {
                Some(earlier) => demands.judge_manifests(self.root, manifest, &earlier),
                None => return Ok(FromManifests::Missing(since)),
            },
        };
        verdict.map(FromManifests::Judged)
    }

    fn missing(&self, root: Digest) -> String {
        let (whose, option) = match root == self.root {
            true => (self.tag.name.as_str(), "FILE"),
            false => ("the earlier release", "--since-export FILE"),
        };
        let missing = self.client.missing(&format!("manifest for {whose} ({root})"));
        format!("{missing}\nor download that release's manifest, and pass it as {option}")
    }
}

/// Whether the file starts as a proof does, damaged or not.
fn is_proof(file: &[u8]) -> bool {
    !inspect(file).is_err_and(|error| *error.innermost() == Error::File(FileError::NotAProof))
}
