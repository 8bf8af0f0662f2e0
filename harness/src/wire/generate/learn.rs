//! Learns the shape of a part that gives no hints, from its complaints.
//!
//! Tagged, untagged and flattened types buffer their input before they look at it. Given a marker,
//! they say what they expected instead, and given a struct they name a field that it lacks.

use super::complaint::{Complaint, RefusedDraft};
use super::explore::Generator;
use super::guess::numbers_in;
use super::node::{Choice, DraftMarker, Integer, Name, Node, NodeKind, Style, intern, intern_list};
use super::path;

/// The shapes tried for a part that takes anything, as a JSON value does.
const ANY_VALUE: &[Name] =
    &["(a string)", "(unit)", "(a boolean)", "(u64)", "(i64)", "(f64)", "(a sequence)", "(a map)"];

pub(super) fn is_asked(node: &Node) -> bool {
    matches!(node.kind, NodeKind::Asked(_))
}

/// The complaints up to that of the variant which the draft aims at. An untagged enum tries its
/// variants in order.
pub(super) fn relevant<'a>(root: &Node, refusal: &'a RefusedDraft) -> &'a [Complaint] {
    let mut heard = refusal.heard.as_slice();
    let mut within = refusal.location.clone();
    while let Some(Complaint::Other(message)) = heard.last() {
        let is_source = |node: &Node| matches!(node.kind, NodeKind::Choice(choice) if choice.style == Style::Untagged(intern(message)));
        let sources = root.select(&within, &is_source);
        let is_outermost = |inner: &&Vec<usize>| {
            !sources.iter().any(|outer| outer != *inner && inner.starts_with(outer))
        };
        let Some(source) = sources.iter().rfind(is_outermost) else { break };
        let NodeKind::Choice(choice) = root.at(source).kind else { break };
        heard = &heard[..heard.len().saturating_sub(choice.variants.len() - choice.index)];
        within = [source.as_slice(), &[0]].concat();
    }
    heard
}

/// The location of a learnt struct or enum that lies within two more of its kind.
pub(super) fn endless(
    root: &Node,
    refusal: &RefusedDraft,
    extra_depth: usize,
) -> Option<Vec<usize>> {
    let is_learnt = |node: &Node| {
        node.unhinted && matches!(node.kind, NodeKind::OpenStruct | NodeKind::Choice(_))
    };
    let is_same = |one: &Node, other: &Node| match (&one.kind, &other.kind) {
        (NodeKind::Choice(one), NodeKind::Choice(other)) => one.variants == other.variants,
        (one_kind, other_kind) => one_kind == other_kind && one.expected == other.expected,
    };
    root.select(&refusal.location, &is_learnt).into_iter().find(|location| {
        let outer = (0..location.len()).map(|depth| root.at(&location[..depth]));
        outer.filter(|node| is_same(node, root.at(location))).count() >= 2 + extra_depth
    })
}

/// The kind that a visitor describes in these words.
fn kind_expected(expected: &str) -> NodeKind {
    let has = |words: &[&str]| words.iter().any(|word| expected.contains(word));
    let number = expected.strip_prefix("a nonzero ").unwrap_or(expected);
    if let Some((sign @ ("u" | "i"), bits)) = number.split_at_checked(1) {
        match bits.parse() {
            Ok(bits @ (8 | 16 | 32 | 64 | 128)) => {
                return NodeKind::Integer(Integer::new(sign == "i", bits, 0));
            }
            _ if bits == "size" => return NodeKind::Integer(Integer::new(sign == "i", 32, 0)),
            _ => {}
        }
    }
    match expected {
        "a boolean" => NodeKind::Bool(true),
        "f32" => NodeKind::F32(0.0),
        "f64" => NodeKind::F64(0.0),
        "a character" => NodeKind::Char('a'),
        "string or map" => NodeKind::Asked(DraftMarker::Text),
        _ if expected == "unit" || has(&["unit variant", "unit struct"]) => NodeKind::Unit,
        _ if has(&["tuple", "array of length", "empty array"]) => NodeKind::Tuple,
        _ if has(&["struct ", "tagged enum"]) => NodeKind::OpenStruct,
        _ if expected.starts_with("any ") => NodeKind::Choice(Choice {
            variants: ANY_VALUE,
            index: 0,
            abandoned: 0,
            style: Style::Untagged(""),
        }),
        _ if has(&["sequence", "a set", "list"]) => NodeKind::List,
        _ if has(&["map"]) => NodeKind::Map,
        _ if has(&["integer", "number", "timestamp"]) && !has(&["string"]) => {
            NodeKind::Integer(Integer::new(true, 64, 0))
        }
        _ => NodeKind::Text(String::new()),
    }
}

/// Names the variants of an untagged enum, one for each complaint about the marker.
fn alternatives(heard: &[Complaint]) -> Vec<Name> {
    let name = |complaint: &Complaint| match complaint {
        Complaint::Expected(expected) => Some(intern(&format!("({expected})"))),
        // An untagged enum within this one has listed its variants already. The blank keeps the
        // count right.
        Complaint::Other(message) if message.contains("untagged enum") => Some(""),
        _ => None,
    };
    let mut names: Vec<Name> = heard.iter().rev().map_while(name).collect();
    names.reverse();
    names.into_iter().skip_while(|name| name.is_empty()).collect()
}

impl Generator<'_> {
    /// Adds to the draft what a refusal tells of its shape, if anything.
    pub fn learn(&mut self, root: &mut Node, refusal: &RefusedDraft) -> bool {
        if self.shape_untagged_content(root) {
            return true;
        }
        let heard = relevant(root, refusal);
        let asked = root.select(&refusal.location, &is_asked).into_iter().next();
        match (heard.last(), asked) {
            (Some(Complaint::MissingField(_)), Some(location)) => {
                self.answer_quietly(root, &location, &refusal.heard)
            }
            (Some(Complaint::MissingField(name)), None) => {
                return self.add_missing_field(root, refusal, name);
            }
            (Some(_), Some(location)) => self.answer(root, &location, heard),
            (Some(Complaint::Other(message)), None) if message.starts_with("invalid length") => {
                let is_short = |node: &Node| {
                    node.unhinted
                        && node.kind == NodeKind::Tuple
                        && Some(&(node.children.len() as i128)) == numbers_in(message).first()
                };
                let Some(location) = root.select(&refusal.location, &is_short).pop() else {
                    return false;
                };
                let tuple = root.at_mut(&location);
                tuple.children.push(tuple.item(tuple.children.len()));
            }
            // Text that must be one of some words is an enum.
            (Some(Complaint::UnknownVariant(variants)), None) if !variants.is_empty() => {
                let is_text = |node: &Node| matches!(node.kind, NodeKind::Text(_));
                let Some(location) = root.select(&refusal.location, &is_text).pop() else {
                    return false;
                };
                let choice = Choice { variants, index: 0, abandoned: 0, style: Style::Word };
                root.at_mut(&location).reshape(NodeKind::Choice(choice));
            }
            _ => return false,
        }
        true
    }

    /// Gives the content of each untagged enum the shape that its variant is named for.
    pub fn shape_untagged_content(&mut self, root: &mut Node) -> bool {
        let is_open = |node: &Node| {
            matches!(node.kind, NodeKind::Choice(Choice { style: Style::Untagged(_), .. }))
                && matches!(
                    node.children[0].kind,
                    NodeKind::Hole | NodeKind::Asked(DraftMarker::Bytes)
                )
        };
        let open = root.select(&[], &is_open);
        for location in &open {
            let node = root.at_mut(location);
            let NodeKind::Choice(choice) = node.kind else { continue };
            self.shape(&mut node.children[0], choice.name().trim_matches(['(', ')']));
        }
        !open.is_empty()
    }

    fn shape(&mut self, node: &mut Node, expected: &str) {
        self.filler.enclosing.clear();
        self.filler.fill(node, kind_expected(expected));
        node.unhinted = true;
        node.expected = intern(expected);
        // Both holes of an entry would be asked at once, and the key of a buffered map is text as a
        // rule.
        if node.kind == NodeKind::Map {
            self.filler.fill(node.at_mut(&[0, 0]), NodeKind::Text(String::new()));
        }
    }

    /// Gives an asked hole the shape that the complaints about its marker describe.
    fn answer(&mut self, root: &mut Node, location: &[usize], heard: &[Complaint]) {
        let is_first_of_tagged = location.split_last().is_some_and(|(&index, parent)| {
            index == 0 && root.at(parent).expected.starts_with("adjacently tagged")
        });
        let node = root.at_mut(location);
        let choice =
            |variants, style| NodeKind::Choice(Choice { variants, index: 0, abandoned: 0, style });
        match heard {
            [.., Complaint::Expected(expected)] => self.shape(node, expected),
            [.., Complaint::UnknownVariant(variants)] => {
                // Only a tag reads bytes as the name of a variant.
                let is_tag = !node.name.is_empty()
                    && (node.kind == NodeKind::Asked(DraftMarker::Bytes) || is_first_of_tagged);
                self.filler.fill(
                    node,
                    choice(variants, if is_tag { Style::Tag } else { Style::External }),
                );
            }
            [earlier @ .., Complaint::Other(message)] if !alternatives(earlier).is_empty() => {
                let variants = intern_list(&alternatives(earlier));
                self.filler.fill(node, choice(variants, Style::Untagged(intern(message))));
            }
            _ => self.shape(node, "a string"),
        }
        node.unhinted = true;
    }

    /// Gives a shape to a hole whose marker was not refused in the end.
    pub fn answer_quietly(&mut self, root: &mut Node, location: &[usize], heard: &[Complaint]) {
        // One variant of an untagged enum may have complained, and a later one have taken it.
        let is_text = root.at(location).kind == NodeKind::Asked(DraftMarker::Text);
        let is_about_marker = |complaint: &Complaint| match complaint {
            Complaint::Expected(_) => !is_text,
            Complaint::UnknownVariant(_) => is_text,
            _ => false,
        };
        if let Some(first) = heard.iter().position(is_about_marker) {
            return self.answer(root, location, &heard[first..=first]);
        }
        // Otherwise it is bytes, or a name where any will do, as with `#[serde(other)]`.
        let steps = path::steps(root, location);
        let node = root.at_mut(location);
        if node.kind == NodeKind::Asked(DraftMarker::Text) || node.type_name.ends_with("::__Field")
        {
            self.unreached
                .push((steps, "it takes any name, and does not list its variants".to_owned()));
            self.filler.fill(node, NodeKind::Text(String::new()));
        } else {
            self.filler.fill(node, NodeKind::Bytes(Vec::new()));
        }
    }

    /// Adds a field to the struct that lacks it: the innermost for which that changes the
    /// complaint.
    fn add_missing_field(&mut self, root: &mut Node, refusal: &RefusedDraft, name: Name) -> bool {
        let lacks_it = |node: &Node| {
            node.kind == NodeKind::OpenStruct
                && node.children.iter().all(|field| field.name != name)
        };
        let candidates = root.select(&refusal.location, &lacks_it);
        for location in candidates.iter().rev() {
            let node = root.at_mut(location);
            node.children.push(node.field(name));
            if candidates.len() == 1 {
                return true;
            }
            let is_wanted =
                self.refusal(root).is_none_or(|next| match relevant(root, &next).last() {
                    Some(Complaint::MissingField(missing)) => *missing != name,
                    Some(Complaint::Other(message)) => !message.starts_with("unknown field"),
                    _ => true,
                });
            if is_wanted {
                return true;
            }
            root.at_mut(location).children.pop();
        }
        false
    }
}
