//! Samples for codes: narrow integers that have a type of their own, such as a port, a slot or a
//! status.
//!
//! Their single values come to be reserved or given a meaning, which the two extremes cannot show.
//! All values would be too many, so the samples are the powers of two, where ranges begin and flags
//! lie.

use conformance_gate::wire::POWER_OF_TWO;

use super::explore::Generator;
use super::node::{Node, NodeKind};
use super::scale::moved;
use super::vary::Edit;

/// A wider integer is an identifier or an amount, whose values are all alike.
const WIDEST_CODE: u32 = 16;

impl Generator<'_> {
    /// Gives the powers of two to each code among the parts at `locations` whose type has not had
    /// them yet.
    pub fn vary_codes(&mut self, root: &Node, name: &str, locations: &[&[usize]]) {
        let mut codes = Vec::new();
        for &location in locations {
            let Some((_, outer)) = location.split_last() else { continue };
            let (NodeKind::Integer(integer), wrapper) = (&root.at(location).kind, root.at(outer))
            else {
                continue;
            };
            let is_code = wrapper.kind == NodeKind::Wrapper && integer.bits <= WIDEST_CODE;
            if is_code && self.listed.insert((wrapper.reader, POWER_OF_TWO)) {
                codes.push((location, integer.max));
            }
        }
        for exponent in 0..WIDEST_CODE {
            let value = 1 << exponent;
            let edit = |&(location, _): &(&[usize], i128)| Edit {
                location: location.into(),
                to: moved(root.at(location), value),
                is_extreme: false,
            };
            let edits = codes.iter().filter(|(_, greatest)| value <= *greatest).map(edit).collect();
            self.batch(root, name, &format!("{POWER_OF_TWO}{exponent}"), edits);
        }
    }
}
