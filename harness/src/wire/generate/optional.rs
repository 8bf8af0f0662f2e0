//! Finds the fields that a tagged or flattened type can do without. It never complains that they
//! are missing.

use super::complaint::{self, Complaint};
use super::explore::Generator;
use super::learn::is_asked;
use super::node::{Choice, Name, Node, NodeKind, Style, intern};
use super::path;
use super::trial::{Depth, TrialResult};

/// A struct that reads a field of this name has a flattened map, which takes any.
const ANY_FIELD: Name = "any other field";

/// The names of the fields in a value's `Debug` text, in each spelling that `rename_all` commonly
/// gives them.
fn names_in(debug: &str) -> Vec<Name> {
    let capitalized = |word: &str| {
        word.get(..1).map(|first| first.to_uppercase() + &word[1..]).unwrap_or_default()
    };
    let mut names = Vec::new();
    for word in debug.split_whitespace().filter_map(|word| word.strip_suffix(':')) {
        if word.is_empty() || !word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        {
            continue;
        }
        let pascal: String = word.split('_').map(capitalized).collect();
        let camel =
            pascal.get(..1).map(|first| first.to_lowercase() + &pascal[1..]).unwrap_or_default();
        for name in [word, &camel, &word.replace('_', "-"), &pascal].map(intern) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
    }
    names
}

fn lacks(node: &Node, name: Name) -> bool {
    node.children.iter().all(|field| field.name != name)
}

impl Generator<'_> {
    /// Adds one thing that the draft just accepted still lacks, and says whether the draft changed.
    pub fn learn_optional_fields(&mut self, root: &mut Node, scope: &[usize]) -> bool {
        if !root.at(scope).any(&|node| node.unhinted || node.kind == NodeKind::OpenStruct) {
            return false;
        }
        if self.shape_untagged_content(root) {
            return true;
        }
        let overheard = complaint::overheard();
        if let Some(location) = root.select(scope, &is_asked).pop() {
            self.answer_quietly(root, &location, &overheard);
            return true;
        }
        // A flattened option hides that its struct lacks a field. An untagged enum hides the same
        // of its other variants.
        let is_untagged = |node: &Node| {
            matches!(node.kind, NodeKind::Choice(Choice { style: Style::Untagged(_), .. }))
        };
        let missed = overheard.iter().filter(|_| !root.any(&is_untagged)).filter_map(|complaint| {
            match complaint {
                Complaint::MissingField(name) => Some(*name),
                _ => None,
            }
        });
        let missed: Vec<Name> = missed.collect();
        let Ok(TrialResult { captured: Some(captured), .. }) = self.run(root, Depth::Capture)
        else {
            return false;
        };
        for location in root.select(scope, &|node| node.kind == NodeKind::OpenStruct) {
            let written = path::follow(&captured, &path::steps(root, &location));
            let is_flattened = written.iter().any(|part| part.kind == NodeKind::Map);
            let node = root.at_mut(&location);
            let written = written.into_iter().flat_map(path::fields).map(|(name, _)| name);
            let mut names = written.chain(missed.iter().copied().filter(|_| is_flattened));
            if let Some(name) = names.find(|name| lacks(node, name)) {
                node.children.push(Node { optional: true, ..node.field(name) });
                return true;
            }
            if is_flattened && self.add_unwritten_field(root, &location) {
                return true;
            }
        }
        false
    }

    /// serde does not tell of a skipped field of a flattened struct, but the value's `Debug` text
    /// names it.
    fn add_unwritten_field(&mut self, root: &mut Node, location: &[usize]) -> bool {
        let takes_any = |node: &Node| {
            node.children.iter().any(|field| field.name == ANY_FIELD && !field.omitted)
        };
        if takes_any(root.at(location)) {
            return false;
        }
        let debug = self.run(root, Depth::Debug).map(|outcome| outcome.debug).unwrap_or_default();
        for name in std::iter::once(ANY_FIELD).chain(names_in(&debug)) {
            let node = root.at_mut(location);
            if !lacks(node, name) {
                continue;
            }
            node.children.push(Node { optional: true, ..node.field(name) });
            let is_about_marker =
                |complaint: &Complaint| matches!(complaint, Complaint::Expected(_));
            if self.refusal(root).is_some_and(|refusal| refusal.heard.iter().any(is_about_marker)) {
                return true;
            }
            root.at_mut(location).children.pop();
        }
        false
    }
}
