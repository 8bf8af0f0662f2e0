//! A deserializer that reads a draft, and fills its holes with whatever the type asks for.

use std::any::type_name;

use serde::de::{DeserializeSeed, Deserializer, Expected, Visitor};

use super::access::{Entries, FieldAccess, ItemAccess, Variant};
use super::complaint::{Complaint, Error, MARKER_BYTES, MARKER_TEXT};
use super::filler::Filler;
use super::node::{Choice, DraftMarker, Integer, Name, Node, NodeKind, Style};
use super::path;

pub(super) struct Feed<'a> {
    pub node: &'a mut Node,
    pub filler: &'a mut Filler,
}

pub(super) fn feed<'de, S: DeserializeSeed<'de>>(
    seed: S,
    node: &mut Node,
    filler: &mut Filler,
) -> Result<S::Value, Error> {
    node.type_name = type_name::<S::Value>();
    if !matches!(node.kind, NodeKind::Hole) {
        return seed.deserialize(Feed { node, filler });
    }
    filler.begin_hole(node.type_name)?;
    let result = seed.deserialize(Feed { node, filler });
    filler.open_holes.pop();
    result
}

impl Feed<'_> {
    /// Fills the part if it is a hole. An example's part keeps its own shape.
    fn hint(&mut self, reader: Name, kind: NodeKind) {
        self.node.reader = reader;
        if matches!(self.node.kind, NodeKind::Hole) {
            self.filler.fill(self.node, kind);
        }
    }

    fn hint_integer(&mut self, reader: Name, signed: bool, bits: u32) {
        self.node.reader = reader;
        if !matches!(self.node.kind, NodeKind::Hole) {
            return;
        }
        let mut integer = Integer::new(signed, bits, 0);
        // A sample must decode on a 32-bit machine too.
        if ["usize", "isize"].iter().any(|name| reader.trim_end_matches('>').ends_with(name)) {
            integer = Integer { bits, ..Integer::new(signed, 32, 0) };
        }
        if let ("nanos", Some(("core::time::Duration", _))) =
            (self.node.name, self.filler.enclosing.last())
        {
            integer.max = 999_999_999;
        }
        self.filler.fill(self.node, NodeKind::Integer(integer));
    }

    /// Enters a struct or an enum, unless the draft has gone round that type twice already.
    fn enter(&mut self, reader: Name, kind: NodeKind) -> Result<(), Error> {
        let is_new = matches!(self.node.kind, NodeKind::Hole);
        if is_new && self.filler.is_endless(reader) {
            return Err(Error::new(Complaint::Endless));
        }
        self.filler.enter(reader, is_new);
        self.hint(reader, kind);
        Ok(())
    }

    fn hint_tuple(&mut self, reader: Name, length: usize) {
        self.hint(reader, NodeKind::Tuple);
        while matches!(self.node.kind, NodeKind::Tuple) && self.node.children.len() < length {
            self.node.children.push(self.node.item(self.node.children.len()));
        }
    }

    fn hint_struct(
        &mut self,
        reader: Name,
        fields: &'static [Name],
        expected: &dyn Expected,
    ) -> Result<(), Error> {
        let is_new = matches!(self.node.kind, NodeKind::Hole);
        self.enter(reader, NodeKind::Struct)?;
        if is_new && expected.to_string().starts_with("adjacently tagged") {
            self.node.kind = NodeKind::OpenStruct;
        } else if is_new {
            self.node.children = fields.iter().map(|name| self.node.field(name)).collect();
        }
        Ok(())
    }

    fn hint_map(&mut self, reader: Name, expected: &dyn Expected) -> Result<(), Error> {
        // A struct with a flattened field asks for a map.
        let is_struct = matches!(self.node.kind, NodeKind::Hole | NodeKind::Map)
            && !reader.starts_with("alloc::")
            && expected.to_string().starts_with("struct ");
        if is_struct && matches!(self.node.kind, NodeKind::Map) {
            // An example of such a struct was written as a map.
            let named =
                |(name, value): (Name, &Node)| Node { name, unhinted: true, ..value.clone() };
            self.node.children = path::fields(self.node).into_iter().map(named).collect();
            self.node.kind = NodeKind::OpenStruct;
        }
        if is_struct || matches!(self.node.kind, NodeKind::OpenStruct) {
            return self.enter(reader, NodeKind::OpenStruct);
        }
        self.hint(reader, NodeKind::Map);
        self.filler.enclosing.push(("", false));
        Ok(())
    }

    /// Presents a part that was entered, and leaves it.
    fn present_entered<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let result = Feed { node: self.node, filler: self.filler }.present(visitor);
        self.filler.enclosing.pop();
        result
    }

    /// Shows the part as a self-describing format would.
    fn present<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let Self { node, filler } = self;
        match &node.kind {
            NodeKind::Hole | NodeKind::Asked(DraftMarker::Bytes) => {
                node.kind = NodeKind::Asked(DraftMarker::Bytes);
                visitor.visit_bytes(MARKER_BYTES)
            }
            NodeKind::Asked(DraftMarker::Text) => visitor.visit_str(MARKER_TEXT),
            NodeKind::Unit => visitor.visit_unit(),
            NodeKind::Bool(value) => visitor.visit_bool(*value),
            NodeKind::Integer(integer) => present_integer(*integer, visitor),
            NodeKind::F32(value) => visitor.visit_f32(*value),
            NodeKind::F64(value) => visitor.visit_f64(*value),
            NodeKind::Char(value) => visitor.visit_char(*value),
            NodeKind::Text(text) => visitor.visit_str(text),
            NodeKind::Bytes(bytes) => visitor.visit_bytes(bytes),
            NodeKind::Option if node.children.is_empty() => visitor.visit_unit(),
            NodeKind::List | NodeKind::Tuple => {
                visitor.visit_seq(ItemAccess { node, filler, next: 0 })
            }
            NodeKind::Map => visitor.visit_map(Entries { node, filler, next: 0 }),
            NodeKind::Struct | NodeKind::OpenStruct => {
                visitor.visit_map(FieldAccess { node, filler, next: 0 })
            }
            NodeKind::Option
            | NodeKind::Wrapper
            | NodeKind::Choice(Choice { style: Style::Untagged(_), .. }) => {
                let content = Feed { node: &mut node.children[0], filler };
                content.deserialize_any(visitor).map_err(|error| error.within(0))
            }
            NodeKind::Choice(choice) if matches!(node.children[0].kind, NodeKind::Unit) => {
                visitor.visit_str(choice.name())
            }
            NodeKind::Choice(_) => visitor.visit_map(FieldAccess { node, filler, next: 0 }),
        }
    }

    /// The one child of an option or a newtype.
    fn content(&mut self) -> Feed<'_> {
        let node = &mut self.node.children[0];
        Feed { node, filler: self.filler }
    }
}

fn present_integer<'de, V: Visitor<'de>>(integer: Integer, visitor: V) -> Result<V::Value, Error> {
    let value = integer.value;
    match (integer.signed, integer.bits) {
        (false, 8) => visitor.visit_u8(value as u8),
        (false, 16) => visitor.visit_u16(value as u16),
        (false, 32) => visitor.visit_u32(value as u32),
        (false, 64) => visitor.visit_u64(value as u64),
        (false, _) => {
            visitor.visit_u128(if value == i128::MAX { u128::MAX } else { value as u128 })
        }
        (true, 8) => visitor.visit_i8(value as i8),
        (true, 16) => visitor.visit_i16(value as i16),
        (true, 32) => visitor.visit_i32(value as i32),
        (true, 64) => visitor.visit_i64(value as i64),
        (true, _) => visitor.visit_i128(value),
    }
}

macro_rules! hinted {
    ($($method:ident => $hint:ident($($argument:expr),*);)*) => {$(
        fn $method<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
            self.$hint(type_name::<V::Value>(), $($argument),*);
            self.present(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Feed<'_> {
    type Error = Error;

    hinted! {
        deserialize_bool => hint(NodeKind::Bool(true));
        deserialize_u8 => hint_integer(false, 8);
        deserialize_u16 => hint_integer(false, 16);
        deserialize_u32 => hint_integer(false, 32);
        deserialize_u64 => hint_integer(false, 64);
        deserialize_u128 => hint_integer(false, 128);
        deserialize_i8 => hint_integer(true, 8);
        deserialize_i16 => hint_integer(true, 16);
        deserialize_i32 => hint_integer(true, 32);
        deserialize_i64 => hint_integer(true, 64);
        deserialize_i128 => hint_integer(true, 128);
        deserialize_f32 => hint(NodeKind::F32(0.0));
        deserialize_f64 => hint(NodeKind::F64(0.0));
        deserialize_char => hint(NodeKind::Char('a'));
        deserialize_str => hint(NodeKind::Text(String::new()));
        deserialize_string => hint(NodeKind::Text(String::new()));
        deserialize_bytes => hint(NodeKind::Bytes(Vec::new()));
        deserialize_byte_buf => hint(NodeKind::Bytes(Vec::new()));
        deserialize_unit => hint(NodeKind::Unit);
        deserialize_ignored_any => hint(NodeKind::Unit);
        deserialize_seq => hint(NodeKind::List);
        deserialize_identifier => hint(NodeKind::Asked(DraftMarker::Bytes));
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.node.unhinted = true;
        self.present(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        self.hint(type_name::<V::Value>(), NodeKind::Option);
        match self.node.kind {
            NodeKind::Option if self.node.children.is_empty() => visitor.visit_none(),
            NodeKind::Option => {
                // serde hands over no seed here, so the content's type is read off the option's.
                let inner = self.node.reader.strip_prefix("core::option::Option<");
                self.node.children[0].type_name =
                    inner.and_then(|name| name.strip_suffix('>')).unwrap_or_default();
                visitor.visit_some(self.content()).map_err(|error| error.within(0))
            }
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: Name,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        mut self,
        _: Name,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.enter(type_name::<V::Value>(), NodeKind::Wrapper)?;
        let result = if matches!(self.node.kind, NodeKind::Wrapper) {
            visitor.visit_newtype_struct(self.content()).map_err(|error| error.within(0))
        } else {
            visitor.visit_newtype_struct(Feed { node: self.node, filler: self.filler })
        };
        self.filler.enclosing.pop();
        result
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        mut self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.hint_tuple(type_name::<V::Value>(), length);
        self.present(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        mut self,
        _: Name,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.enter(type_name::<V::Value>(), NodeKind::Tuple)?;
        self.hint_tuple(type_name::<V::Value>(), length);
        self.present_entered(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        self.hint_map(type_name::<V::Value>(), &visitor)?;
        self.present_entered(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        mut self,
        name: Name,
        fields: &'static [Name],
        visitor: V,
    ) -> Result<V::Value, Error> {
        // A struct variant has no name, and its enum was entered already.
        if name.is_empty() && matches!(self.node.kind, NodeKind::Hole) {
            self.node.reshape(NodeKind::Struct);
            self.node.children = fields.iter().map(|name| self.node.field(name)).collect();
        }
        if name.is_empty() {
            return self.present(visitor);
        }
        self.hint_struct(type_name::<V::Value>(), fields, &visitor)?;
        self.present_entered(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        mut self,
        _: Name,
        variants: &'static [Name],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let is_tag =
            matches!(self.node.kind, NodeKind::Hole) && self.node.type_name.ends_with("::__Field");
        let style = if is_tag { Style::Tag } else { Style::External };
        self.enter(
            type_name::<V::Value>(),
            NodeKind::Choice(Choice { variants, index: 0, abandoned: 0, style }),
        )?;
        let NodeKind::Choice(choice) = self.node.kind else { return self.present_entered(visitor) };
        let result = visitor.visit_enum(Variant { name: choice.name(), content: self.content() });
        self.filler.enclosing.pop();
        result
    }

    /// Compact forms have no syntax: an address is four numbers, where a readable one is text to be
    /// parsed.
    fn is_human_readable(&self) -> bool {
        false
    }
}
