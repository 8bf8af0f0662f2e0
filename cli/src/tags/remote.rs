//! Moving a release's files to and from a remote, with no effect on other refs, the configuration
//! or the clone's depth.

use anyhow::{Context, Result, bail};
use conformance_gate::release::ReleaseFile;

use super::{FileRef, Stored, Tag, TagName, id_in};
use crate::git::Git;

/// Turns off what a user's configuration could add to a fetch.
const FETCH: [&str; 8] = [
    "fetch",
    "--quiet",
    "--no-tags",
    "--no-prune",
    "--refmap=",
    "--no-recurse-submodules",
    "--no-write-fetch-head",
    "--no-auto-maintenance",
];

/// A remote, by name or URL, with the tags and release files that it had when it was asked.
#[derive(Clone, Debug)]
pub struct Remote<'a> {
    git: &'a Git,
    name: String,
    listing: String,
}

/// One ref to push.
#[derive(Clone, Debug)]
pub(super) struct Update<'a> {
    pub place: &'a FileRef<'a>,
    pub new: &'a Stored,
}

impl<'a> Remote<'a> {
    /// Asks a remote what it has.
    pub fn ask(git: &'a Git, name: &str) -> Result<Self> {
        let mut remote = Self { git, name: name.into(), listing: String::new() };
        let manifests = format!("{}*", ReleaseFile::MANIFEST_REFS);
        remote.listing = remote.run(
            &["ls-remote"],
            &["refs/tags/*", "refs/conformance/*", &manifests],
            "read",
        )?;
        Ok(remote)
    }

    /// Asks each repository that a push to this remote reaches, which need not be the one that it
    /// fetches from.
    pub fn ask_for_push(git: &'a Git, name: &str) -> Result<Vec<Self>> {
        let fetch_url = git.text(["ls-remote", "--get-url", "--end-of-options", name])?;
        let push_urls = push_urls(git, name)?;
        if push_urls.iter().all(|url| *url == fetch_url) {
            return Ok(vec![Self::ask(git, name)?]);
        }
        push_urls.iter().map(|url| Self::ask(git, url)).collect()
    }

    /// The name for messages, without the credentials that a URL may hold.
    pub fn shown(&self) -> String {
        without_credentials(&self.name)
    }

    /// The commit that its tag names.
    pub fn tagged(&self, tag: &TagName) -> Option<String> {
        let reference = tag.reference();
        id_in(&self.listing, &format!("{reference}^{{}}"))
            .or_else(|| id_in(&self.listing, &reference))
    }

    /// Refuses a tag that names one commit here and another there.
    pub fn require_same_tag(&self, tag: &Tag) -> Result<()> {
        match self.tagged(&tag.name) {
            Some(theirs) if theirs != tag.commit.id() => bail!(
                "the tag {} was moved: it names commit {} here, but {theirs} on {}",
                tag.name,
                tag.commit,
                self.shown()
            ),
            _ => Ok(()),
        }
    }

    /// Its commit for a file, with the objects fetched and no ref set. Having no parent, it needs
    /// no `--depth`.
    pub fn fetch_file(&self, place: &FileRef<'_>) -> Result<Option<Stored>> {
        let offered = id_in(&self.listing, &place.name()).map(Stored);
        if offered.is_some() && place.current()? != offered {
            self.run(&FETCH, &[&place.name()], "fetch from")?;
        }
        Ok(offered)
    }

    /// The tag, fetched if this clone lacks it. A shallow clone gets its commit without the
    /// history.
    pub fn fetch_tag(&self, name: &TagName) -> Result<Tag> {
        if Tag::find(self.git, name)?.is_none() {
            let Some(tagged) = self.tagged(name) else {
                bail!("neither this clone nor {} has a tag {name}", self.shown());
            };
            let mut fetch = FETCH.to_vec();
            if self.git.is_shallow()? && self.git.find_commit(&tagged).is_none() {
                fetch.push("--depth=1");
            }
            self.run(&fetch, &[&format!("{0}:{0}", name.reference())], "fetch from")?;
        }
        let tag = Tag::require(self.git, name)?;
        self.require_same_tag(&tag)?;
        Ok(tag)
    }

    /// Pushes each ref, provided that it has not changed since the remote was asked, or now holds
    /// an equal file.
    pub(super) fn push(&self, updates: &[Update<'_>]) -> Result<()> {
        // The user's pre-push hook inherits git's options, and its patterns must still match.
        let mut push = vec!["--no-literal-pathspecs".to_string()];
        let mirror = format!("remote.{}.mirror", self.name);
        if self.git.text(["config", "--get", &mirror]).is_ok() {
            push.extend(["-c".into(), format!("{mirror}=false")]);
        }
        push.extend(
            ["push", "--quiet", "--no-follow-tags", "--recurse-submodules=no"].map(String::from),
        );
        let mut refspecs = Vec::new();
        for Update { place, new } in updates {
            let name = place.name();
            push.push(format!(
                "--force-with-lease={name}:{}",
                id_in(&self.listing, &name).unwrap_or_default()
            ));
            refspecs.push(format!("{}:{name}", new.id()));
        }
        match self.run(&push, &refspecs, "push to") {
            Err(error) if !self.has_all(updates).unwrap_or(false) => Err(error),
            _ => Ok(()),
        }
    }

    fn has_all(&self, updates: &[Update<'_>]) -> Result<bool> {
        let now = Self::ask(self.git, &self.name)?;
        for Update { place, new } in updates {
            if !now.fetch_file(place)?.is_some_and(|theirs| place.is_same_file(&theirs, new)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn run(
        &self,
        command: &[impl AsRef<str>],
        refs: &[impl AsRef<str>],
        verb: &str,
    ) -> Result<String> {
        let command = command.iter().map(AsRef::as_ref).chain(["--end-of-options", &self.name]);
        let args = command.chain(refs.iter().map(AsRef::as_ref));
        self.git.text(args).with_context(|| format!("cannot {verb} {}", self.shown()))
    }
}

/// Where git pushes for a remote's name or a URL, after `pushurl` and `pushInsteadOf`.
fn push_urls(git: &Git, name: &str) -> Result<Vec<String>> {
    if let Ok(urls) = git.text(["remote", "get-url", "--push", "--all", "--", name]) {
        return Ok(urls.lines().map(String::from).collect());
    }
    // Git tells this only of a remote with a name, so the URL is given one for a single command.
    let remotes =
        git.text(["-c", &format!("remote.conformance-push.url={name}"), "remote", "--verbose"])?;
    let urls = remotes
        .lines()
        .filter_map(|line| line.strip_prefix("conformance-push\t")?.strip_suffix(" (push)"));
    Ok(urls.map(String::from).collect())
}

/// A remote's name or URL, without the credentials that a URL may hold.
pub fn without_credentials(name: &str) -> String {
    let Some((scheme, rest)) = name.split_once("://") else { return name.to_string() };
    let user = rest.split('/').next().and_then(|authority| authority.rfind('@'));
    format!("{scheme}://{}", &rest[user.map_or(0, |at| at + 1)..])
}
