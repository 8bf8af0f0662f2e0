//! Names the parts of a draft. A path has fields and variants, and no type names, so renaming a
//! type changes none.

use super::node::{Choice, Name, Node, NodeKind, Style, hash, intern};

const LABEL_BYTES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum PathStep {
    Field(Name),
    Variant(Name),
    /// A variant that takes no level of its own: that of a tag, or of an untagged enum.
    Inline(Name),
    Position(usize),
    Item,
}

/// The steps to the part at a location.
pub(super) fn steps(root: &Node, location: &[usize]) -> Vec<PathStep> {
    let mut steps = Vec::new();
    let mut node = root;
    for &index in location {
        let child = &node.children[index];
        match node.kind {
            NodeKind::Struct | NodeKind::OpenStruct => {
                steps
                    .extend(node.children[..index].iter().filter_map(tag_of).map(PathStep::Inline));
                steps.push(PathStep::Field(child.name));
            }
            NodeKind::Choice(choice) if choice.style == Style::External => {
                steps.push(PathStep::Variant(choice.name()))
            }
            NodeKind::Choice(choice) => steps.push(PathStep::Inline(choice.name())),
            NodeKind::Tuple => steps.push(PathStep::Position(index)),
            NodeKind::List | NodeKind::Map => steps.push(PathStep::Item),
            _ => {}
        }
        node = child;
    }
    steps
}

pub(super) fn tag_of(node: &Node) -> Option<Name> {
    match node.kind {
        NodeKind::Choice(choice @ Choice { style: Style::Tag, .. }) => Some(choice.name()),
        _ => None,
    }
}

/// A path such as `events[].Order.amount`.
pub(super) fn render(steps: &[PathStep]) -> String {
    let mut path = String::new();
    for step in steps {
        if !path.is_empty() && *step != PathStep::Item {
            path.push('.');
        }
        match step {
            PathStep::Field(name) | PathStep::Variant(name) | PathStep::Inline(name) => {
                path.push_str(name)
            }
            PathStep::Position(index) => path.push_str(&index.to_string()),
            PathStep::Item => path.push_str("[]"),
        }
    }
    if path.is_empty() { "value".to_owned() } else { path }
}

/// The fields of a captured part. A struct with a flattened field is captured as a map.
pub(super) fn fields(node: &Node) -> Vec<(Name, &Node)> {
    let field = |child| {
        let child: &Node = child;
        match (&node.kind, child.children.as_slice()) {
            (NodeKind::Map, [Node { kind: NodeKind::Text(key), .. }, value]) => {
                Some((intern(key), value))
            }
            (NodeKind::Struct | NodeKind::OpenStruct, _) => Some((child.name, child)),
            _ => None,
        }
    };
    node.children.iter().filter_map(field).collect()
}

/// The parts of a captured value to which the steps lead.
pub(super) fn follow<'a>(node: &'a Node, steps: &[PathStep]) -> Vec<&'a Node> {
    if let (NodeKind::Option | NodeKind::Wrapper, [content]) =
        (&node.kind, node.children.as_slice())
    {
        return follow(content, steps);
    }
    let Some((step, rest)) = steps.split_first() else { return vec![node] };
    let next: Vec<&Node> = match (*step, &node.kind) {
        (PathStep::Inline(_), _) => vec![node],
        (PathStep::Field(name), _) => {
            fields(node).iter().filter(|field| field.0 == name).map(|field| field.1).collect()
        }
        (PathStep::Variant(name), NodeKind::Choice(choice)) if choice.name() == name => {
            node.children.iter().collect()
        }
        (PathStep::Position(index), NodeKind::Tuple) => {
            node.children.get(index).into_iter().collect()
        }
        (PathStep::Item, NodeKind::List | NodeKind::Map) => node.children.iter().collect(),
        _ => Vec::new(),
    };
    next.into_iter().filter(|child| !child.omitted).flat_map(|child| follow(child, rest)).collect()
}

/// The variant that a captured part names.
pub(super) fn variant_name(node: &Node) -> Option<&str> {
    match &node.kind {
        NodeKind::Choice(choice) => Some(choice.name()),
        NodeKind::Text(text) => Some(text),
        _ => None,
    }
}

/// Makes text fit to be a label. A long one keeps its end, which says the most, behind a hash of
/// the whole.
pub(super) fn label(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    if text.len() <= LABEL_BYTES {
        return text;
    }
    let head = format!("{:08x}...", hash(0, text.as_bytes()) as u32);
    let earliest = text.len() - (LABEL_BYTES - head.len());
    let start =
        (earliest..text.len()).find(|&index| text.is_char_boundary(index)).unwrap_or(text.len());
    head + &text[start..]
}
