//! A serializer that turns a value back into a draft.

use std::fmt::Display;

use serde::ser::{self, Serialize, Serializer};

use super::complaint::Error;
use super::node::{Choice, Integer, Name, Node, NodeKind, Style, intern_list};

#[derive(Clone, Copy)]
pub(super) struct Capture {
    pub readable: bool,
}

/// A part whose children are still arriving.
pub(super) struct Parent {
    capture: Capture,
    node: Node,
    variant: Option<Name>,
}

fn leaf(kind: NodeKind) -> Result<Node, Error> {
    Ok(Node::new(kind, Vec::new()))
}

fn variant(name: Name, content: Node) -> Node {
    let choice =
        Choice { variants: intern_list(&[name]), index: 0, abandoned: 0, style: Style::External };
    Node::new(NodeKind::Choice(choice), vec![content])
}

impl Capture {
    fn parent(self, kind: NodeKind, variant: Option<Name>) -> Result<Parent, Error> {
        Ok(Parent { capture: self, node: leaf(kind)?, variant })
    }
}

macro_rules! leaves {
    ($($method:ident($value:ident: $type:ty) => $kind:expr;)*) => {$(
        fn $method(self, $value: $type) -> Result<Node, Error> {
            leaf($kind)
        }
    )*};
}

impl Serializer for Capture {
    type Ok = Node;
    type Error = Error;
    type SerializeSeq = Parent;
    type SerializeTuple = Parent;
    type SerializeTupleStruct = Parent;
    type SerializeTupleVariant = Parent;
    type SerializeMap = Parent;
    type SerializeStruct = Parent;
    type SerializeStructVariant = Parent;

    leaves! {
        serialize_bool(value: bool) => NodeKind::Bool(value);
        serialize_u8(value: u8) => NodeKind::Integer(Integer::new(false, 8, value.into()));
        serialize_u16(value: u16) => NodeKind::Integer(Integer::new(false, 16, value.into()));
        serialize_u32(value: u32) => NodeKind::Integer(Integer::new(false, 32, value.into()));
        serialize_u64(value: u64) => NodeKind::Integer(Integer::new(false, 64, value.into()));
        serialize_u128(value: u128) => NodeKind::Integer(Integer::new(false, 128, value.try_into().unwrap_or(i128::MAX)));
        serialize_i8(value: i8) => NodeKind::Integer(Integer::new(true, 8, value.into()));
        serialize_i16(value: i16) => NodeKind::Integer(Integer::new(true, 16, value.into()));
        serialize_i32(value: i32) => NodeKind::Integer(Integer::new(true, 32, value.into()));
        serialize_i64(value: i64) => NodeKind::Integer(Integer::new(true, 64, value.into()));
        serialize_i128(value: i128) => NodeKind::Integer(Integer::new(true, 128, value));
        serialize_f32(value: f32) => NodeKind::F32(value);
        serialize_f64(value: f64) => NodeKind::F64(value);
        serialize_char(value: char) => NodeKind::Char(value);
        serialize_str(value: &str) => NodeKind::Text(value.to_owned());
        serialize_bytes(value: &[u8]) => NodeKind::Bytes(value.to_vec());
        serialize_unit_struct(_name: Name) => NodeKind::Unit;
    }

    fn collect_str<T: ?Sized + Display>(self, value: &T) -> Result<Node, Error> {
        leaf(NodeKind::Text(value.to_string()))
    }

    fn serialize_unit(self) -> Result<Node, Error> {
        leaf(NodeKind::Unit)
    }

    fn serialize_none(self) -> Result<Node, Error> {
        leaf(NodeKind::Option)
    }

    fn serialize_some<T: ?Sized + Serialize>(self, value: &T) -> Result<Node, Error> {
        Ok(Node::new(NodeKind::Option, vec![value.serialize(self)?]))
    }

    fn serialize_newtype_struct<T: ?Sized + Serialize>(
        self,
        _: Name,
        value: &T,
    ) -> Result<Node, Error> {
        Ok(Node::new(NodeKind::Wrapper, vec![value.serialize(self)?]))
    }

    fn serialize_unit_variant(self, _: Name, _: u32, name: Name) -> Result<Node, Error> {
        Ok(variant(name, leaf(NodeKind::Unit)?))
    }

    fn serialize_newtype_variant<T: ?Sized + Serialize>(
        self,
        _: Name,
        _: u32,
        name: Name,
        value: &T,
    ) -> Result<Node, Error> {
        Ok(variant(name, value.serialize(self)?))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Parent, Error> {
        self.parent(NodeKind::List, None)
    }

    fn serialize_tuple(self, _: usize) -> Result<Parent, Error> {
        self.parent(NodeKind::Tuple, None)
    }

    fn serialize_tuple_struct(self, _: Name, _: usize) -> Result<Parent, Error> {
        self.parent(NodeKind::Tuple, None)
    }

    fn serialize_tuple_variant(
        self,
        _: Name,
        _: u32,
        name: Name,
        _: usize,
    ) -> Result<Parent, Error> {
        self.parent(NodeKind::Tuple, Some(name))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Parent, Error> {
        self.parent(NodeKind::Map, None)
    }

    fn serialize_struct(self, _: Name, _: usize) -> Result<Parent, Error> {
        self.parent(NodeKind::Struct, None)
    }

    fn serialize_struct_variant(
        self,
        _: Name,
        _: u32,
        name: Name,
        _: usize,
    ) -> Result<Parent, Error> {
        self.parent(NodeKind::Struct, Some(name))
    }

    fn is_human_readable(&self) -> bool {
        self.readable
    }
}

impl Parent {
    fn push<T: ?Sized + Serialize>(&mut self, name: Name, value: &T) -> Result<(), Error> {
        let child = value.serialize(self.capture)?;
        self.node.children.push(Node { name, ..child });
        Ok(())
    }

    fn finish(self) -> Result<Node, Error> {
        Ok(match self.variant {
            Some(name) => variant(name, self.node),
            None => self.node,
        })
    }
}

macro_rules! parents {
    (items: $($items:ident::$method:ident),*; fields: $($fields:ident),*) => {
        $(impl ser::$items for Parent {
            type Ok = Node;
            type Error = Error;

            fn $method<T: ?Sized + Serialize>(&mut self, value: &T) -> Result<(), Error> {
                self.push("", value)
            }

            fn end(self) -> Result<Node, Error> {
                self.finish()
            }
        })*
        $(impl ser::$fields for Parent {
            type Ok = Node;
            type Error = Error;

            fn serialize_field<T: ?Sized + Serialize>(&mut self, name: Name, value: &T) -> Result<(), Error> {
                self.push(name, value)
            }

            fn skip_field(&mut self, name: Name) -> Result<(), Error> {
                self.node.children.push(Node { name, omitted: true, ..Node::default() });
                Ok(())
            }

            fn end(self) -> Result<Node, Error> {
                self.finish()
            }
        })*
    };
}

parents! {
    items: SerializeSeq::serialize_element, SerializeTuple::serialize_element,
        SerializeTupleStruct::serialize_field, SerializeTupleVariant::serialize_field;
    fields: SerializeStruct, SerializeStructVariant
}

impl ser::SerializeMap for Parent {
    type Ok = Node;
    type Error = Error;

    fn serialize_key<T: ?Sized + Serialize>(&mut self, key: &T) -> Result<(), Error> {
        self.node
            .children
            .push(Node::new(NodeKind::Tuple, vec![key.serialize(self.capture)?, Node::default()]));
        Ok(())
    }

    fn serialize_value<T: ?Sized + Serialize>(&mut self, value: &T) -> Result<(), Error> {
        if let Some(entry) = self.node.children.last_mut() {
            entry.children[1] = value.serialize(self.capture)?;
        }
        Ok(())
    }

    fn end(self) -> Result<Node, Error> {
        self.finish()
    }
}
