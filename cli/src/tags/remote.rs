//! Moving one tag's proof to and from a remote, with no effect on other refs, the configuration or the clone's depth.

use anyhow::{Context, Result, bail};

use super::{ProofRef, Stored, Tag, id_in};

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

/// A remote, by name or URL, as the home of one tag's proof.
#[derive(Clone, Debug)]
pub struct Remote<'a> {
    name: &'a str,
    place: &'a ProofRef<'a>,
}

/// What a remote has for one tag.
#[derive(Clone, Debug)]
pub struct Offer {
    /// The commit that its tag names.
    pub tagged: Option<String>,
    /// Its proof, which this clone may not have yet.
    pub proof: Option<Stored>,
}

impl<'a> Remote<'a> {
    /// The remote with this name or URL.
    pub fn new(name: &'a str, place: &'a ProofRef<'a>) -> Self {
        Self { name, place }
    }

    /// The name for messages, without the credentials that a URL may hold.
    pub fn shown(&self) -> String {
        let Some((scheme, rest)) = self.name.split_once("://") else { return self.name.to_string() };
        let user = rest.split('/').next().and_then(|authority| authority.rfind('@'));
        format!("{scheme}://{}", &rest[user.map_or(0, |at| at + 1)..])
    }

    /// Asks what the remote has.
    pub fn offer(&self) -> Result<Offer> {
        let (tag, proof) = (self.place.tag.reference(), self.place.name());
        let peeled = format!("{tag}^{{}}");
        let listing = self.git(&["ls-remote"], &[&tag, &peeled, &proof], "read")?;
        Ok(Offer {
            tagged: id_in(&listing, &peeled).or_else(|| id_in(&listing, &tag)),
            proof: id_in(&listing, &proof).map(Stored),
        })
    }

    /// Refuses a tag that names one commit here and another there.
    pub fn require_same_tag(&self, offer: &Offer, tag: &Tag) -> Result<()> {
        match &offer.tagged {
            Some(theirs) if theirs != tag.commit.id() => bail!(
                "the tag {} was moved: it names commit {} here, but {theirs} on {}",
                tag.name,
                tag.commit,
                self.shown()
            ),
            _ => Ok(()),
        }
    }

    /// Fetches the objects of the offered proof, and sets no ref. The commit has no parent, so it needs no `--depth`.
    pub fn fetch_proof(&self, offered: &Stored) -> Result<()> {
        if self.place.current()?.as_ref() != Some(offered) {
            self.git(&FETCH, &[&self.place.name()], "fetch from")?;
        }
        Ok(())
    }

    /// Fetches the tag, which this clone lacks. A shallow clone gets its commit without the history.
    pub fn fetch_tag(&self, tagged: &str) -> Result<()> {
        let (git, reference) = (self.place.git, self.place.tag.reference());
        let mut fetch = FETCH.to_vec();
        if git.is_shallow()? && git.find_commit(tagged).is_none() {
            fetch.push("--depth=1");
        }
        self.git(&fetch, &[&format!("{reference}:{reference}")], "fetch from").map(drop)
    }

    /// Pushes a proof, provided that the remote still has `old`, or this very proof.
    pub fn push(&self, new: &Stored, old: Option<&Stored>) -> Result<()> {
        let name = self.place.name();
        let lease = format!("--force-with-lease={name}:{}", old.map_or("", Stored::id));
        // The user's pre-push hook inherits git's options, and its patterns must still match.
        let mut push = vec!["--no-literal-pathspecs"];
        let mirror = format!("remote.{}.mirror", self.name);
        let not_mirror = format!("{mirror}=false");
        if self.place.git.text(["config", "--get", &mirror]).is_ok() {
            push.extend(["-c", &not_mirror]);
        }
        push.extend(["push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", &lease]);
        match self.git(&push, &[&format!("{}:{name}", new.id())], "push to") {
            Err(error) if !self.offer().is_ok_and(|offer| offer.proof.as_ref() == Some(new)) => Err(error),
            _ => Ok(()),
        }
    }

    fn git(&self, command: &[&str], refs: &[&str], verb: &str) -> Result<String> {
        let args = [command, &["--end-of-options", self.name], refs].concat();
        self.place.git.text(args).with_context(|| format!("cannot {verb} {}", self.shown()))
    }
}
