//! Making a signature that will count.

use std::collections::BTreeSet;
use std::time::SystemTime;

use conformance_manifest::Digest;

use crate::ceremony::made_by;
use crate::error::GateError;
use crate::record::{Amendment, Signature, SignatureChain, State};
use crate::signers::{Signers, Signing};

/// A move of one key that is to be signed.
pub struct ChangeToSign {
    pub key: String,
    pub old: State,
    pub new: Option<State>,
    pub previous: Option<Digest>,
}

/// Signs a change, and makes sure that one of the `lists` of signers, which come oldest first, has
/// the key.
pub fn sign(
    signing: &dyn Signing,
    lists: &[Signers],
    change: ChangeToSign,
) -> Result<Signature, GateError> {
    let ChangeToSign { key, old, new, previous } = change;
    let time = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
    let mut amendment = Amendment { project: String::new(), key, old, new, previous, time };
    // The project's name is part of what is signed, and lists can differ in it.
    let mut tried = BTreeSet::new();
    for project in
        lists.iter().rev().map(Signers::project).filter(|project| tried.insert(project.clone()))
    {
        amendment.project = project;
        let signature = signing.sign(amendment.clone())?;
        for list in lists.iter().rev() {
            if !made_by(signing, list, [&signature])?.is_empty() {
                return Ok(signature);
            }
        }
    }
    Err(if lists.is_empty() { GateError::NoSigners } else { GateError::KeyNotAllowed })
}

/// The signature that a change from `old` follows. After a merge a chain has several ends, and one
/// of them led there.
pub fn predecessor(chain: &SignatureChain, old: &State) -> Option<Digest> {
    let ends: Vec<_> = chain.tips().into_iter().flatten().collect();
    let leading_there = ends.iter().filter(|id| chain.0[id].amendment.new.as_ref() == Some(old));
    leading_there.max_by_key(|id| &chain.0[id].amendment.time).or(ends.first()).copied()
}
