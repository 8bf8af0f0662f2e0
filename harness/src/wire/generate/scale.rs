//! Puts every part on a scale of whole numbers, so that one search finds the edge of any check.
//!
//! A number is its own position, a float has its place in the order of floats, and text or a
//! collection has its length.

use super::node::{Integer, Node, NodeKind};

/// Flips the bits of a negative float, which makes the order of the bits that of the floats. It is
/// its own inverse.
fn ordered(bits: i128, magnitude: i128) -> i128 {
    if bits < 0 { bits ^ magnitude } else { bits }
}

pub(super) fn position_of_f32(value: f32) -> i128 {
    ordered((value.to_bits() as i32).into(), i32::MAX.into())
}

pub(super) fn position_of_f64(value: f64) -> i128 {
    ordered((value.to_bits() as i64).into(), i64::MAX.into())
}

pub(super) fn position(node: &Node) -> i128 {
    match &node.kind {
        NodeKind::Bool(value) => (*value).into(),
        NodeKind::Integer(integer) => integer.value,
        NodeKind::F32(value) => position_of_f32(*value),
        NodeKind::F64(value) => position_of_f64(*value),
        NodeKind::Char(value) => u32::from(*value).into(),
        NodeKind::Text(text) => text.chars().count() as i128,
        NodeKind::Bytes(bytes) => bytes.len() as i128,
        _ => node.children.len() as i128,
    }
}

/// The same part at another position.
pub(super) fn moved(node: &Node, to: i128) -> Node {
    let length = to as usize;
    let kind = match &node.kind {
        NodeKind::Bool(_) => NodeKind::Bool(to != 0),
        NodeKind::Integer(integer) => {
            NodeKind::Integer(Integer { value: to.clamp(integer.min, integer.max), ..*integer })
        }
        NodeKind::F32(_) => NodeKind::F32(f32::from_bits(ordered(to, i32::MAX.into()) as u32)),
        NodeKind::F64(_) => NodeKind::F64(f64::from_bits(ordered(to, i64::MAX.into()) as u64)),
        NodeKind::Char(_) => NodeKind::Char(char::from_u32(to as u32).unwrap_or('\u{d7ff}')),
        NodeKind::Text(text) => {
            // Text grows at its front, which keeps most kinds of syntax.
            let first = text.chars().next().unwrap_or('a').to_string();
            let padding = first.repeat(length.saturating_sub(text.chars().count()));
            NodeKind::Text(padding + &text.chars().take(length).collect::<String>())
        }
        NodeKind::Bytes(bytes) => NodeKind::Bytes(
            bytes.iter().copied().chain((0..=255).rev().cycle()).take(length).collect(),
        ),
        other => other.clone(),
    };
    let children = match node.children.first() {
        Some(first) if node.is_container() => {
            (0..length).rev().map(|amount| raised(first, amount)).collect()
        }
        _ => node.children.clone(),
    };
    Node { kind, children, ..*node }
}

/// A copy of an item that is larger by an amount, so that the items of a collection differ, and
/// descend.
fn raised(item: &Node, amount: usize) -> Node {
    let mut item = item.clone();
    if amount > 0 {
        raise(&mut item, amount);
    }
    item
}

/// Raises the first part that can be, which is the one that orders items.
fn raise(node: &mut Node, amount: usize) -> bool {
    match &mut node.kind {
        NodeKind::Bool(value) => *value ^= amount % 2 == 1,
        NodeKind::Integer(integer) => {
            let sum = integer.value.saturating_add(amount as i128);
            integer.value = if sum > integer.max { sum % integer.max } else { sum };
        }
        NodeKind::F32(value) => *value += amount as f32,
        NodeKind::F64(value) => *value += amount as f64,
        NodeKind::Char(value) => {
            *value = char::from_u32(u32::from(*value) + amount as u32).unwrap_or(*value)
        }
        NodeKind::Text(text) => text.push_str(&amount.to_string()),
        NodeKind::Bytes(bytes) => {
            bytes.iter_mut().zip(amount.to_le_bytes()).for_each(|(byte, part)| *byte ^= part)
        }
        _ => return node.children.iter_mut().any(|child| raise(child, amount)),
    }
    true
}

/// The name of a part's kind, for labels.
pub(super) fn kind_name(node: &Node) -> String {
    let name = match &node.kind {
        NodeKind::Integer(integer) => {
            return format!("{}{}", if integer.signed { 'i' } else { 'u' }, integer.bits);
        }
        NodeKind::Bool(_) => "bool",
        NodeKind::F32(_) => "f32",
        NodeKind::F64(_) => "f64",
        NodeKind::Char(_) => "char",
        NodeKind::Text(_) => "text",
        NodeKind::Bytes(_) => "bytes",
        NodeKind::Option => "option",
        NodeKind::List => "list",
        NodeKind::Map => "map",
        NodeKind::Choice(_) => "enum",
        _ => "field",
    };
    name.to_owned()
}
