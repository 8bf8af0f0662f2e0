//! `attach`: proves the snapshots of a tag, and stores the proof in git.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use cargo_conformance::files::{check_destination, write_atomically};
use cargo_conformance::gate::{ProofGateArgs, Vouched};
use cargo_conformance::git::Git;
use cargo_conformance::output::{Answer, Output, quote, tell};
use cargo_conformance::proving::{DiscloseArgs, FormatArgs, Proved, SinceScheme, prove_checked};
use cargo_conformance::snapshots::{Loaded, Origin, SchemeChoice, SourceArgs};
use cargo_conformance::tags::{ProofRef, Remote, Stored, Tag, TagName, Trailer, require_checkout};
use conformance_prover::Request;
use conformance_verifier::inspect;
use serde::Serialize;

/// Prove the snapshots of a tag, and store the proof in git under refs/conformance/TAG
///
/// In a workspace, the checkout must be the tag's and pass the gate. With --snapshots, a folder in the tag's tree is
/// proved as it is, with no checkout and no cargo.
#[derive(clap::Args)]
pub struct Args {
    /// The tag
    tag: String,
    /// Also push the proof to this remote
    #[arg(long, value_name = "REMOTE")]
    push: Option<String>,
    /// Also write the proof to this file
    #[arg(short, long, alias = "out", value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace a different proof that the tag already has, here and on the remote
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    scheme: SchemeChoice,
    #[command(flatten)]
    disclose: DiscloseArgs,
    #[command(flatten)]
    format: FormatArgs,
    /// Also prove which enforced entries of this tag were kept, and check the ceremonies since
    #[arg(long, value_name = "TAG", group = "earlier", help_heading = "Stability")]
    since: Option<String>,
    #[command(flatten)]
    since_scheme: SinceScheme,
    #[command(flatten)]
    gate: ProofGateArgs,
}

/// What happened to the ref in one repository.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Change {
    Created,
    Unchanged,
    Replaced,
}

impl Change {
    fn between(old: Option<&Stored>, new: &Stored) -> Self {
        old.map_or(Self::Created, |old| if old == new { Self::Unchanged } else { Self::Replaced })
    }

    fn name(self) -> &'static str {
        ["created", "unchanged", "replaced"][self as usize]
    }
}

#[derive(Serialize)]
struct Attached<'a> {
    tag: &'a str,
    commit: &'a str,
    r#ref: String,
    #[serde(flatten)]
    vouched: Vouched,
    stored: Change,
    pushed: Option<Change>,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Answer> {
        self.output.as_deref().map(check_destination).transpose()?;
        let origin = self.source.origin()?;
        let git = origin.git()?;
        let tag = Tag::require(&git, &TagName::new(&git, &self.tag)?)?;
        let since = self.since.as_ref().map(|name| Tag::require(&git, &TagName::new(&git, name)?)).transpose()?;
        if let Origin::Workspace(workspace) = &origin {
            require_checkout(&git, &tag, workspace, self.output.as_deref())?;
        }

        let place = ProofRef::new(&git, &tag.name);
        let remote = self.push.as_deref().map(|name| Remote::new(name, &place));
        let ours = place.current()?;
        let theirs = remote.as_ref().map(|remote| proof_on(remote, &tag)).transpose()?.flatten();
        let homes = [(&theirs, remote.as_ref().map(|it| format!("on {}", it.shown()))), (&ours, Some("here".into()))];
        let mut existing = Vec::new();
        for (stored, home) in homes.iter().filter_map(|(stored, home)| stored.as_ref().zip(home.as_ref())) {
            let bytes = place.read(stored).unwrap_or_default();
            if let Some(reason) = inspect(&bytes).ok().and_then(|claim| tag.disowns(claim.label.as_deref())) {
                ensure!(self.force, "{reason}; restore the tag, or pass --force to replace the proof {home}");
            }
            existing.push((stored, home, bytes));
        }

        let read = |tag: &Tag| origin.read_tree(&tag.tree(&git));
        let loaded = stated(&git, &tag, read(&tag)?.noted(out).load(self.scheme)?, "--hash and --layout")?;
        let earlier = since.as_ref().map(|since| {
            let loaded = self.since_scheme.load(&read(since)?.noted(out), self.scheme)?;
            stated(&git, since, loaded, "--since-hash and --since-layout")
        });
        let earlier = earlier.transpose()?.map(|earlier| earlier.manifest);
        let mut vouched = Vouched::default();
        if let Origin::Workspace(workspace) = &origin {
            ensure!(
                origin.read()?.load(self.scheme)?.manifest == loaded.manifest,
                "the snapshots in the checkout are not those of {}; git may be ignoring one of the files",
                tag.name
            );
            let against = since.as_ref().map(|since| since.name.reference());
            let Some(passed) = self.gate.run(workspace, against.as_deref(), out)? else { return Ok(Answer::No) };
            vouched = passed;
        }

        let (label, disclose) = (tag.label(), &self.disclose.disclose);
        let request = Request { manifest: &loaded.manifest, since: earlier.as_ref(), disclose, label: Some(&label) };
        let kept = existing
            .iter()
            .find_map(|(stored, _, bytes)| Some((*stored, Proved::reuse(&request, self.format, bytes)?)));
        let rival = existing.iter().find(|(stored, ..)| kept.as_ref().is_none_or(|(kept, _)| kept != stored));
        if let Some((stored, home, _)) = rival.filter(|_| !self.force) {
            bail!(
                "{} {home} already holds another proof ({}); give the options that it was made with, or pass --force \
                 to replace it",
                place.name(),
                stored.id()
            );
        }
        let (new, proved) = match kept {
            Some((stored, proved)) => (stored.clone(), proved),
            None => {
                prove_checked(&request, self.format).and_then(|proved| Ok((place.write(&proved.bytes)?, proved)))?
            }
        };

        if ours.as_ref() != Some(&new) {
            place.set(&new, ours.as_ref())?;
        }
        self.output.as_ref().map(|path| write_atomically(path, &proved.bytes)).transpose()?;
        if let Some(remote) = remote.as_ref().filter(|_| theirs.as_ref() != Some(&new)) {
            remote.push(&new, theirs.as_ref())?;
        }

        let attached = Attached {
            tag: tag.name.as_str(),
            commit: tag.commit.id(),
            r#ref: place.name(),
            vouched,
            stored: Change::between(ours.as_ref(), &new),
            pushed: remote.as_ref().map(|_| Change::between(theirs.as_ref(), &new)),
        };
        self.report(out, &proved, &attached, remote.map(|remote| remote.shown()))?;
        Ok(Answer::Yes)
    }

    fn report(&self, out: &Output, proved: &Proved, attached: &Attached<'_>, remote: Option<String>) -> Result<()> {
        let mut command = vec![format!("cargo conformance verify --tag {}", quote(attached.tag))];
        command.extend(remote.iter().map(|remote| format!("--fetch {}", quote(remote))));
        command.extend(proved.verify_options().into_iter().filter(|option| !option.starts_with("--label")));
        if !out.is_json() {
            out.report(&(), |text| {
                attached.vouched.write(text);
                text.field("stored", format_args!("{}: {}", attached.r#ref, attached.stored.name()));
                if let Some((remote, change)) = remote.zip(attached.pushed) {
                    text.field("pushed", format_args!("{remote}: {}", change.name()));
                }
            })?;
        }
        proved.report(out, &self.disclose.disclose, self.output.as_deref(), &command.join(" "), attached)
    }
}

/// The proof that the remote has for the tag, fetched.
fn proof_on(remote: &Remote<'_>, tag: &Tag) -> Result<Option<Stored>> {
    let offer = remote.offer()?;
    remote.require_same_tag(&offer, tag)?;
    if offer.tagged.is_none() {
        let (remote, name) = (remote.shown(), &tag.name);
        let push = format!("git push {} {}", quote(&remote), quote(&name.reference()));
        tell("note", format_args!("{remote} does not have the tag {name} yet; to push it, run: {push}"));
    }
    offer.proof.iter().try_for_each(|proof| remote.fetch_proof(proof))?;
    Ok(offer.proof)
}

/// Refuses a manifest whose root is not the one in the tag's message, since no client would accept its proof.
fn stated(git: &Git, tag: &Tag, loaded: Loaded, options: &str) -> Result<Loaded> {
    if let Some(trailer) = tag.stated_root(git)? {
        let root = loaded.root();
        ensure!(
            trailer.states(root),
            "the tag {} says `{trailer}`, but its snapshots give `{}`; correct the tag, or give the {options} \
             that its root was made with",
            tag.name,
            Trailer::from(root)
        );
    }
    Ok(loaded)
}
