//! What attaching a release keeps, replaces or refuses.

use conformance_manifest::{Manifest, Query, broken};
use serde::Serialize;

/// What one repository already holds under a file's ref.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Held<'a> {
    /// The repository, as a message names it: `here` or `on REMOTE`.
    pub place: &'a str,
    /// The file. It is empty if the ref holds something else.
    pub bytes: &'a [u8],
}

/// What storing a file does to one repository. A greater change outranks a lesser in a report on
/// several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StoreEffect {
    /// It has the file already, in whatever commit.
    Unchanged,
    /// It has no such ref.
    Created,
    /// Its ref holds something else.
    Replaced,
}

impl StoreEffect {
    /// The change from what a ref holds, if it exists, to a new file.
    pub fn between(held: Option<&[u8]>, new: &[u8]) -> Self {
        match held {
            None => Self::Created,
            Some(held) if held == new => Self::Unchanged,
            Some(_) => Self::Replaced,
        }
    }

    /// The word for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unchanged => "unchanged",
            Self::Created => "created",
            Self::Replaced => "replaced",
        }
    }
}

/// A tag has a proof that attaching would replace.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{place} already holds another proof; give the options that it was made with, or pass --force to replace it"
)]
pub struct RivalProof {
    /// Where it is.
    pub place: String,
}

/// The first held proof that `reuse` accepts. If there is none, a new one is to be made.
///
/// Clients may have stored any proof that was published, so no other is replaced without `force`. A
/// manifest needs no such rule: whatever else is under its root is not that root's manifest.
pub fn proof_to_keep<Proof>(
    held: &[Held<'_>],
    reuse: impl Fn(&[u8]) -> Option<Proof>,
    force: bool,
) -> Result<Option<Proof>, RivalProof> {
    let (kept_bytes, kept) =
        held.iter().find_map(|held| Some((held.bytes, reuse(held.bytes)?))).unzip();
    match held.iter().find(|held| Some(held.bytes) != kept_bytes) {
        Some(rival) if !force => Err(RivalProof { place: rival.place.into() }),
        _ => Ok(kept),
    }
}

/// Why a release's proof says nothing of stability, although that was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{breaks} enforced entries broke, and the proof has room to list {room}; the manifests answer for stability"
)]
pub struct TooManyBreaks {
    /// How many entries broke.
    pub breaks: usize,
    /// How many a proof could list beside those that it discloses.
    pub room: usize,
}

/// Requires that a proof which lists at most `most_listed` entries can list every break since
/// `earlier`.
///
/// If not, the release is still attached, with a proof of its root.
pub fn require_room_for_breaks(
    earlier: &Manifest,
    manifest: &Manifest,
    disclose: &[Query],
    most_listed: usize,
) -> Result<(), TooManyBreaks> {
    let room = most_listed.saturating_sub(manifest.disclosure(disclose).len());
    let breaks = broken(earlier, manifest).len();
    if breaks <= room { Ok(()) } else { Err(TooManyBreaks { breaks, room }) }
}
