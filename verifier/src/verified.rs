//! What a client knows of a release once a file has been checked against its root.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use conformance_manifest::Excerpt;

use crate::{
    Counts, Entry, Key, Lookup, Overview, Query, Root, Scheme, Source, Stability, Summary, Unmet,
};

/// A release whose proof or exported manifest held against the caller's root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verified {
    pub(crate) root: Root,
    pub(crate) excerpt: Excerpt,
    pub(crate) label: Option<String>,
    pub(crate) security_bits: Option<u32>,
    pub(crate) earlier: Option<Earlier>,
}

/// The release that stability is judged from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Earlier {
    pub overview: Overview,
    pub counts: Counts,
    /// All its entries, if they came from its exported manifest.
    pub whole: Option<Excerpt>,
    /// Known only once the earlier root has been compared with the caller's.
    pub broken: Option<Vec<Entry>>,
}

impl Verified {
    /// The root, which is the caller's.
    pub fn root(&self) -> Root {
        self.root
    }

    /// The hash and the layout.
    pub fn scheme(&self) -> Scheme {
        Scheme { hash: self.root.hash, layout: self.excerpt.layout() }
    }

    /// How many entries the release has, by kind and tier.
    pub fn counts(&self) -> Counts {
        self.excerpt.counts()
    }

    /// The proof system's provable soundness. An exported manifest rests on the hash alone, and has
    /// none.
    pub fn security_bits(&self) -> Option<u32> {
        self.security_bits
    }

    /// The kind of file that answered.
    pub fn source(&self) -> Source {
        if self.security_bits.is_some() { Source::Proof } else { Source::Manifest }
    }

    /// Whether the list of breaks comes from two manifests.
    pub(crate) fn compared_manifests(&self) -> bool {
        self.earlier.as_ref().is_some_and(|earlier| earlier.whole.is_some())
    }

    /// The text that the prover bound into the proof. Anyone with the manifest can prove it under
    /// any label.
    pub fn label(&self) -> Option<&str> {
        self.label.as_deref()
    }

    /// What is known of stability since an earlier release.
    pub fn stability(&self) -> Stability {
        match self.earlier.as_ref().map(|earlier| earlier.broken.as_deref()) {
            None => Stability::Unclaimed,
            Some(None) => Stability::Unchecked,
            Some(Some([])) => Stability::Kept,
            Some(Some(_)) => Stability::Broken,
        }
    }

    /// The entries known to be in the release, in the layout's order.
    pub fn disclosed(&self) -> &[Entry] {
        self.excerpt.entries()
    }

    /// Looks up one key.
    pub fn lookup(&self, key: &Key) -> Lookup<&Entry> {
        self.excerpt.lookup(key)
    }

    /// Every entry with a key, a name or a name prefix. If there could be one more, the answer is
    /// `Undisclosed`.
    pub fn query(&self, query: &Query) -> Lookup<Vec<&Entry>> {
        self.excerpt.query(query)
    }

    /// The matches that are known, and whether the release may have more.
    pub fn known(&self, query: &Query) -> (Vec<&Entry>, bool) {
        let (known, may_be_more) = self.excerpt.known(query);
        (known.collect(), may_be_more)
    }

    /// Requires the key of `pinned`, with its fingerprint, at its tier or higher. Gives the
    /// release's entry.
    pub fn require(&self, pinned: &Entry) -> Result<&Entry, Unmet> {
        match self.lookup(&pinned.key) {
            Lookup::Present(entry) if entry.keeps(pinned) => Ok(entry),
            Lookup::Present(entry) if entry.fingerprint == pinned.fingerprint => {
                Err(Unmet::LowerTier(Box::new(entry.clone())))
            }
            Lookup::Present(entry) => Err(Unmet::Changed(Box::new(entry.clone()))),
            Lookup::Absent => Err(Unmet::Absent),
            Lookup::Undisclosed => Err(Unmet::Undisclosed),
        }
    }

    /// Requires that nothing in the release matches.
    pub fn require_absent(&self, query: &Query) -> Result<(), Unmet> {
        let (mut known, may_be_more) = self.excerpt.known(query);
        match known.next() {
            // One match settles it, even where the proof does not show them all.
            Some(entry) => Err(Unmet::Present(Box::new(entry.clone()))),
            None if may_be_more => Err(Unmet::Undisclosed),
            None => Ok(()),
        }
    }

    /// Requires exactly this label.
    pub fn require_label(&self, label: &str) -> Result<(), Unmet> {
        if self.label() == Some(label) { Ok(()) } else { Err(Unmet::Label(self.label.clone())) }
    }

    /// All of the above as plain data.
    pub fn summary(&self) -> Summary {
        Summary {
            verified: true,
            manifest: Overview::new(self.root, self.excerpt.layout(), &self.counts()),
            security_bits: self.security_bits,
            label: self.label.clone(),
            disclosed: self.disclosed().to_vec(),
            stability: self.stability(),
            since: self.earlier.as_ref().map(|earlier| earlier.overview.clone()),
            broken: self.earlier.as_ref().and_then(|earlier| earlier.broken.clone()),
        }
    }
}
