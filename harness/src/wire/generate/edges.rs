//! Finds where a type's checks begin and end.

use std::collections::BTreeSet;

use super::explore::Generator;
use super::node::{Node, NodeKind};
use super::scale::{self, moved};
use super::trial::Depth;
use super::vary::{Edit, LONG_TEXT};
use super::{guess, path};

/// The search for a cap on text or bytes ends here, just past what two bytes can count.
const LONGEST_TEXT: i128 = 66_000;
/// The search for a cap on a collection ends at this many parts.
const MOST_PARTS: i128 = 4_200;
/// A checked integer with at most this many values is taken for an enum, and each value gets a
/// sample.
const FEW_VALUES: usize = 64;

impl Generator<'_> {
    /// Records the draft with as many of the edits as its type and the codec accept, and returns
    /// it.
    pub fn apply(&mut self, root: &Node, edits: &[Edit]) -> Option<Node> {
        let mut draft = root.clone();
        let mut bytes = None;
        let mut refused = Vec::new();
        self.apply_some(&mut draft, edits, &mut bytes, &mut refused);
        let is_changed = bytes.map(|bytes| self.record(bytes)).is_some();
        // An edit may be refused only beside another, as when one of two options must be set.
        for edit in refused.into_iter().filter(|edit| is_changed && edit.to.is_container()) {
            self.label = format!(
                "{} = {} items",
                path::render(&path::steps(root, &edit.location)),
                edit.to.children.len()
            );
            let mut alone = root.clone();
            alone.at_mut(&edit.location).assign(&edit.to);
            self.offer(&mut alone);
        }
        is_changed.then_some(draft)
    }

    /// Applies all the edits, or else each half in turn.
    fn apply_some<'a>(
        &mut self,
        draft: &mut Node,
        edits: &'a [Edit],
        bytes: &mut Option<Vec<u8>>,
        refused: &mut Vec<&'a Edit>,
    ) {
        let mut before = Vec::new();
        for edit in edits {
            let node = draft.at_mut(&edit.location);
            let to = Node { name: node.name, ..edit.to.clone() };
            before.push(std::mem::replace(node, to));
        }
        if let Ok(outcome) = self.run(draft, Depth::Carry) {
            *bytes = Some(outcome.bytes);
            return;
        }
        for (edit, node) in edits.iter().zip(before) {
            *draft.at_mut(&edit.location) = node;
        }
        let [edit] = edits else {
            let (first, second) = edits.split_at(edits.len() / 2);
            self.apply_some(draft, first, bytes, refused);
            return self.apply_some(draft, second, bytes, refused);
        };
        let edge = edit
            .is_extreme
            .then(|| self.move_to_edge(draft, &edit.location, scale::position(&edit.to)));
        match edge.flatten() {
            Some(edge_bytes) => *bytes = Some(edge_bytes),
            None => refused.push(edit),
        }
    }

    fn accepts(&mut self, draft: &mut Node, location: &[usize], node: Node, depth: Depth) -> bool {
        let before = std::mem::replace(draft.at_mut(location), node);
        let is_accepted = self.run(draft, depth).is_ok();
        *draft.at_mut(location) = before;
        is_accepted
    }

    /// Moves a part as far toward a refused position as is accepted, and returns the bytes if it
    /// moved.
    fn move_to_edge(
        &mut self,
        draft: &mut Node,
        location: &[usize],
        refused: i128,
    ) -> Option<Vec<u8>> {
        let start = draft.at(location).clone();
        // The type's own check is cheaper to ask, so the codec is asked only if it is the one that
        // refuses.
        let mut limit = refused;
        for depth in [Depth::Build, Depth::Carry] {
            if depth == Depth::Carry || !self.accepts(draft, location, moved(&start, limit), depth)
            {
                limit = self.bisect(draft, location, limit, depth);
            }
            if limit == scale::position(&start) {
                return None;
            }
            *draft.at_mut(location) = moved(&start, limit);
            if let Ok(outcome) = self.run(draft, Depth::Carry) {
                return Some(outcome.bytes);
            }
            *draft.at_mut(location) = start.clone();
        }
        None
    }

    /// The last accepted position between a part's own and a refused one.
    fn bisect(
        &mut self,
        draft: &mut Node,
        location: &[usize],
        mut refused: i128,
        depth: Depth,
    ) -> i128 {
        let start = draft.at(location).clone();
        let mut accepted = scale::position(&start);
        let step = if refused > accepted { 1 } else { -1 };
        let known = self.edges.iter().flat_map(|&edge| [edge, edge.saturating_add(step)]);
        let mut likely: Vec<i128> = known.chain([refused - step]).collect();
        while accepted.abs_diff(refused) > 1 {
            let next = likely.pop().unwrap_or(accepted.midpoint(refused));
            if next <= accepted.min(refused) || next >= accepted.max(refused) {
                continue;
            }
            if self.accepts(draft, location, moved(&start, next), depth) {
                accepted = next;
            } else {
                refused = next;
            }
        }
        if self.edges.len() < 8 && accepted != scale::position(&start) {
            self.edges.insert(accepted);
        }
        accepted
    }

    /// Looks closer at a part that its type may check, once for each type.
    pub fn probe_check(&mut self, root: &Node, location: &[usize]) {
        let node = root.at(location);
        if !node.children.is_empty() && !node.is_collection() {
            return;
        }
        let is_own_type =
            guess::is_one_type(node.type_name) && node.type_name != node.reader && !node.unhinted;
        if is_own_type && !self.listed.insert((node.type_name, "")) {
            return;
        }
        let name = path::render(&path::steps(root, location));
        self.label = format!("{name} = edge of its check");
        let draft = &mut root.clone();
        match &node.kind {
            NodeKind::Integer(_) => self.list_values(draft, location, &name),
            NodeKind::Bytes(_) => self.find_cap(draft, location, &name, LONG_TEXT, LONGEST_TEXT),
            NodeKind::Text(text) => {
                self.find_cap(draft, location, &name, LONG_TEXT, LONGEST_TEXT);
                self.shorten(draft, location, &name, text);
            }
            NodeKind::List | NodeKind::Map if !node.children.is_empty() => {
                // Any unhinted collection may be checked, and few are, so the search is shorter.
                let parts = if node.unhinted { MOST_PARTS / 4 } else { MOST_PARTS };
                self.find_cap(draft, location, &name, 2, parts / node.children[0].size() as i128);
            }
            _ => {}
        }
    }

    /// Records the longest accepted value, if there is a cap between two lengths.
    fn find_cap(
        &mut self,
        draft: &mut Node,
        location: &[usize],
        name: &str,
        shortest: i128,
        longest: i128,
    ) {
        let start = draft.at(location).clone();
        if self.accepts(draft, location, moved(&start, longest), Depth::Build)
            || !self.accepts(draft, location, moved(&start, shortest), Depth::Build)
        {
            return;
        }
        let cap = self.bisect(draft, location, longest, Depth::Build);
        self.label = format!("{name} = length {cap}");
        *draft.at_mut(location) = moved(&start, cap);
        self.offer(draft);
        *draft.at_mut(location) = start;
    }

    /// Records text with every character removed that its syntax can do without. A stricter syntax
    /// refuses that.
    fn shorten(&mut self, draft: &mut Node, location: &[usize], name: &str, text: &str) {
        let start = draft.at(location).clone();
        if self.accepts(draft, location, moved(&start, 0), Depth::Build) {
            return;
        }
        self.label = format!("{name} = shortest");
        let mut letters: Vec<char> = text.chars().collect();
        let with = |letters: &[char]| Node {
            kind: NodeKind::Text(letters.iter().collect()),
            ..start.clone()
        };
        for index in (0..letters.len().min(LONG_TEXT as usize)).rev() {
            let removed = letters.remove(index);
            if !self.accepts(draft, location, with(&letters), Depth::Build) {
                letters.insert(index, removed);
            }
        }
        if letters.len() < text.chars().count() {
            *draft.at_mut(location) = with(&letters);
            self.offer(draft);
        }
    }

    /// Records each value of an integer that has few, such as an enum's code.
    fn list_values(&mut self, draft: &mut Node, location: &[usize], name: &str) {
        let start = draft.at(location).clone();
        let NodeKind::Integer(integer) = start.kind else { return };
        let mut message = None;
        for probe in [integer.max.min(0x7fff_0123), 101] {
            *draft.at_mut(location) = moved(&start, probe);
            message = self.refusal(draft).map(|refusal| refusal.complaint.to_string());
            if message.is_some() {
                break;
            }
        }
        let mut values = BTreeSet::new();
        if let Some(message) = message {
            let listed = message
                .split_once("expected")
                .map(|(_, list)| guess::numbers_in(list))
                .unwrap_or_default();
            // A complaint that lists several values spares the search.
            let searched = if listed.len() > 2 { 0..0 } else { -8..1025 };
            let candidates = listed.iter().copied().chain(searched);
            for value in candidates.filter(|value| (integer.min..=integer.max).contains(value)) {
                if self.accepts(draft, location, moved(&start, value), Depth::Build) {
                    values.insert(value);
                }
                if values.len() > FEW_VALUES.max(listed.len()) {
                    return;
                }
            }
        } else if !start.unhinted
            && start.type_name != start.reader
            && !start.type_name.starts_with("core::")
        {
            // A conversion that takes any number may still give the small ones a meaning of their
            // own.
            values.extend(1..=4);
        }
        for value in values {
            self.label = format!("{name} = {value}");
            *draft.at_mut(location) = moved(&start, value);
            self.offer(draft);
        }
    }
}
