//! `attach`: proves the snapshots of a tag, and stores the proof and the manifest in git.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use cargo_conformance::files::{check_destination, is_stdout, write_atomically};
use cargo_conformance::gate::{ProofGateArgs, Vouched};
use cargo_conformance::git::Git;
use cargo_conformance::output::{Answer, Output, quote, tell};
use cargo_conformance::proving::{DiscloseArgs, FormatArgs, Proved, SinceScheme, prove_checked};
use cargo_conformance::snapshots::{LoadedManifest, Origin, SchemeChoice, SourceArgs};
use cargo_conformance::tags::{
    Copies, Publication, Published, Remote, Tag, TagName, require_checkout, without_credentials,
};
use conformance_gate::release::{ReleaseFile, Trailer, proof_to_keep, require_room_for_breaks};
use conformance_prover::Request;
use conformance_verifier::{MAX_LISTED, inspect};
use serde::Serialize;

/// Prove the snapshots of a tag, and store the proof and the exported manifest in git
///
/// In a workspace, the checkout must be the tag's and pass the gate. With --snapshots, a folder in
/// the tag's tree is proved as it is, with no checkout and no cargo.
#[derive(clap::Args)]
pub struct Args {
    /// The tag
    tag: String,
    /// Also push both to this remote
    #[arg(long, value_name = "REMOTE")]
    push: Option<String>,
    /// Also write the proof to this file
    #[arg(short, long, alias = "out", value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also write the exported manifest to this file
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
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

#[derive(Serialize)]
struct Attached<'a> {
    tag: &'a str,
    commit: &'a str,
    #[serde(flatten)]
    vouched: Vouched,
    #[serde(flatten)]
    proof: Published,
    /// The release's manifest, and then the earlier release's if that differs.
    manifests: Vec<Published>,
    export: Option<String>,
    /// Why the proof says nothing of stability, although `--since` was given.
    stability_omitted: Option<String>,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Answer> {
        let assets = self.assets()?;
        let origin = self.source.origin()?;
        let git = origin.git()?;
        let find_tag = |name: &str| Tag::require(&git, &TagName::new(&git, name)?);
        let (tag, since) = (find_tag(&self.tag)?, self.since.as_deref().map(find_tag).transpose()?);
        if let Origin::Workspace(workspace) = &origin {
            require_checkout(&git, &tag, workspace, &assets)?;
        }
        let remotes = self.remotes(&git, &tag)?;
        let proofs = Copies::find(&git, tag.proof(), &remotes)?;
        self.require_own_label(&tag, &proofs)?;

        let read = |tag: &Tag| origin.read_tree(&tag.tree(&git));
        let loaded =
            stated(&git, &tag, read(&tag)?.noted(out).load(self.scheme)?, "--hash and --layout")?;
        let earlier = since.as_ref().map(|since| {
            let loaded = self.since_scheme.load(&read(since)?.noted(out), self.scheme)?;
            stated(&git, since, loaded, "--since-hash and --since-layout")
        });
        let earlier = earlier.transpose()?;
        let Some(vouched) = self.run_gate(&origin, &tag, since.as_ref(), &loaded, out)? else {
            return Ok(Answer::No);
        };

        let (label, manifest, disclose) =
            (tag.label().to_string(), &loaded.manifest, &self.disclose.disclose);
        let since = earlier.as_ref().map(|earlier| &earlier.manifest);
        let no_room = since
            .and_then(|since| require_room_for_breaks(since, manifest, disclose, MAX_LISTED).err());
        let request = Request::new(manifest)
            .since(since.filter(|_| no_room.is_none()))
            .disclose(disclose)
            .label(label.as_str());
        let kept = proof_to_keep(
            &proofs.held(),
            |bytes| Proved::reuse(&request, self.format, bytes),
            self.force,
        );
        let proved = match kept.map_err(|rival| anyhow!("{} {rival}", tag.proof().reference()))? {
            Some(kept) => kept,
            None => prove_checked(&request, self.format)?,
        };

        // The earlier manifest establishes the breaks that the proof lists, and its own release may
        // not have stored it.
        let earlier = earlier.as_ref().filter(|earlier| earlier.root() != loaded.root());
        let mut publications = Vec::new();
        for release in [&loaded].into_iter().chain(earlier) {
            let copies =
                Copies::find(&git, ReleaseFile::Manifest(release.root().digest), &remotes)?;
            publications.push(copies.store(&release.manifest.encode())?);
        }
        let manifests = publications.iter().map(Publication::published).collect();
        let stored_proof = proofs.store(&proved.bytes)?;
        let proof = stored_proof.published();
        publications.push(stored_proof);

        // The assets come before the push, since they are the way on if it is refused.
        self.output.as_ref().map(|path| write_atomically(path, &proved.bytes)).transpose()?;
        self.export.as_ref().map(|path| write_atomically(path, &manifest.encode())).transpose()?;
        Publication::push_all(&publications, &remotes)?;

        let attached = Attached {
            tag: tag.name.as_str(),
            commit: tag.commit.id(),
            vouched,
            proof,
            manifests,
            export: self.export.as_ref().map(|path| path.display().to_string()),
            stability_omitted: no_room.map(|reason| reason.to_string()),
        };
        self.report(out, &proved, &attached)?;
        Ok(Answer::Yes)
    }

    /// The files to write, once it is known that they can be.
    fn assets(&self) -> Result<Vec<&Path>> {
        let assets: Vec<_> = self.output.iter().chain(&self.export).map(PathBuf::as_path).collect();
        assets.iter().copied().try_for_each(check_destination)?;
        if let [proof, manifest] = assets[..] {
            let is_same_path = std::path::absolute(proof)? == std::path::absolute(manifest)?;
            let is_same = is_same_path || (is_stdout(proof) && is_stdout(manifest));
            ensure!(!is_same, "--output and --export name the same file; give each its own");
        }
        Ok(assets)
    }

    /// The repositories that `--push` reaches.
    fn remotes<'a>(&self, git: &'a Git, tag: &Tag) -> Result<Vec<Remote<'a>>> {
        let Some(name) = &self.push else { return Ok(Vec::new()) };
        let remotes = Remote::ask_for_push(git, name)?;
        for remote in &remotes {
            remote.require_same_tag(tag)?;
            if remote.tagged(&tag.name).is_none() {
                let (remote, name) = (remote.shown(), &tag.name);
                let push = format!("git push {} {}", quote(&remote), quote(&name.reference()));
                tell(
                    "note",
                    format_args!(
                        "{remote} does not have the tag {name} yet; to push it, run: {push}"
                    ),
                );
            }
        }
        Ok(remotes)
    }

    /// Refuses, before the gate is built, a tag that was moved after it got a proof.
    fn require_own_label(&self, tag: &Tag, proofs: &Copies<'_>) -> Result<()> {
        for held in proofs.held() {
            let Ok(claim) = inspect(held.bytes) else { continue };
            if let Err(reason) = tag.label().require(claim.label.as_deref()) {
                ensure!(
                    self.force,
                    "{reason}; restore the tag, or pass --force to replace the proof {}",
                    held.place
                );
            }
        }
        Ok(())
    }

    /// What the gate vouches for. If it fails, it has printed its report and there is nothing.
    fn run_gate(
        &self,
        origin: &Origin,
        tag: &Tag,
        since: Option<&Tag>,
        loaded: &LoadedManifest,
        out: &Output,
    ) -> Result<Option<Vouched>> {
        let Origin::Workspace(workspace) = origin else { return Ok(Some(Vouched::default())) };
        ensure!(
            origin.read()?.load(self.scheme)?.manifest == loaded.manifest,
            "the snapshots in the checkout are not those of {}; git may be ignoring one of the files",
            tag.name
        );
        let against = since.map(|since| since.name.reference());
        self.gate.run(workspace, against.as_deref(), out)
    }

    fn report(&self, out: &Output, proved: &Proved, attached: &Attached<'_>) -> Result<()> {
        let remote = self.push.as_deref().map(without_credentials);
        let mut command = vec![format!("cargo conformance verify --tag {}", quote(attached.tag))];
        command.extend(remote.iter().map(|remote| format!("--fetch {}", quote(remote))));
        command.extend(
            proved.verify_options().into_iter().filter(|option| !option.starts_with("--label")),
        );
        if !out.is_json() {
            out.report(&(), |text| {
                attached.vouched.write(text);
                for published in [&attached.proof].into_iter().chain(&attached.manifests) {
                    text.field(
                        "stored",
                        format_args!("{}: {}", published.r#ref, published.stored.name()),
                    );
                    if let Some((remote, change)) = remote.as_ref().zip(published.pushed) {
                        text.field("pushed", format_args!("{remote}: {}", change.name()));
                    }
                }
                attached
                    .export
                    .iter()
                    .for_each(|file| text.field("manifest", format_args!("in {file}")));
                if let Some(reason) = &attached.stability_omitted {
                    text.field("stability", format_args!("NOT PROVED: {reason}"));
                }
            })?;
        }
        proved.report(
            out,
            &self.disclose.disclose,
            self.output.as_deref(),
            &command.join(" "),
            attached,
        )
    }
}

/// Refuses a manifest whose root is not the one in the tag's message, since no client would accept
/// its proof.
fn stated(git: &Git, tag: &Tag, loaded: LoadedManifest, options: &str) -> Result<LoadedManifest> {
    if let Some(stated) = tag.stated_root(git)? {
        let given = Trailer(loaded.root());
        ensure!(
            stated == given,
            "the tag {} says `{stated}`, but its snapshots give `{given}`; correct the tag, or give the {options} \
             that its root was made with",
            tag.name
        );
    }
    Ok(loaded)
}
