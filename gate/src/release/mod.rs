//! Releases on git tags: what a tag states and who may state it, what is stored for it, and which
//! file answers.

mod attach;
mod file;
mod label;
mod signer;
mod source;
mod trailer;

pub use self::attach::{
    Held, RivalProof, StoreEffect, TooManyBreaks, proof_to_keep, require_room_for_breaks,
};
pub use self::file::ReleaseFile;
pub use self::label::{Label, WrongLabel};
pub use self::signer::{ChosenKeys, SignatureKind, TagSignature, Untrusted};
pub use self::source::{ProofShows, Unsettled};
pub use self::trailer::{Trailer, TrailerError};
