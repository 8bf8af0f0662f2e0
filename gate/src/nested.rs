//! A nested `Conformant` type answers for its own blind spots, but only if the workspace records
//! it.

use conformance_manifest::{Key, Tier};

use crate::observe::Fault;
use crate::project::{Member, Project};

/// A blind spot of an entry's samples that lies inside another `Conformant` type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NestedSpot {
    /// What to report if the nested type is not recorded.
    pub fault: Fault,
    /// The outer entry's tier, which the nested type's entry must reach.
    pub tier: Tier,
    /// The name of the nested type's entry.
    pub nested: String,
}

impl NestedSpot {
    /// Whether a member's gate gives the nested entry or, if that gate did not run, its snapshot
    /// has it.
    fn is_answered_by(&self, member: &Member) -> bool {
        let Ok(key) = Key::new(&self.nested, None) else { return false };
        let recorded =
            member.records.file(&key).entries.get(&key).map(|recorded| recorded.state.tier);
        let seen = member.observed.as_ref().and_then(|observed| observed.entries.get(&key));
        seen.map(|seen| seen.state.tier).or(recorded) >= Some(self.tier)
    }
}

impl Project {
    /// Fails each entry that leaves a blind spot to a nested type which no member records.
    pub fn refuse_unrecorded_nested_types(&mut self) {
        for index in 0..self.members.len() {
            let Some(observed) = &self.members[index].observed else { continue };
            let is_open =
                |spot: &&NestedSpot| !self.members.iter().any(|member| spot.is_answered_by(member));
            let open: Vec<NestedSpot> =
                observed.nested_spots.iter().filter(is_open).cloned().collect();
            let Some(observed) = &mut self.members[index].observed else { continue };
            for NestedSpot { mut fault, tier, nested } in open {
                fault.message += &format!(
                    "; {nested} would answer for this, but no gate of this workspace records it at {tier} or above"
                );
                observed.fail(fault);
            }
        }
    }
}
