//! Hands the children of a draft to a serde visitor, one at a time.

use serde::de::value::StrDeserializer;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor,
};

use super::complaint::Error;
use super::feed::{Feed, feed};
use super::filler::Filler;
use super::node::{Name, Node, NodeKind};

pub(super) struct ItemAccess<'a> {
    pub node: &'a mut Node,
    pub filler: &'a mut Filler,
    pub next: usize,
}

impl<'de> SeqAccess<'de> for ItemAccess<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        let index = self.next;
        let Some(item) = self.node.children.get_mut(index) else { return Ok(None) };
        self.next += 1;
        feed(seed, item, self.filler).map(Some).map_err(|error| error.within(index))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.node.children.len() - self.next)
    }
}

pub(super) struct Entries<'a> {
    pub node: &'a mut Node,
    pub filler: &'a mut Filler,
    pub next: usize,
}

impl<'de> MapAccess<'de> for Entries<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        let Some(entry) = self.node.children.get_mut(self.next) else { return Ok(None) };
        feed(seed, &mut entry.children[0], self.filler)
            .map(Some)
            .map_err(|error| error.within(0).within(self.next))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        let index = self.next;
        self.next += 1;
        let value = &mut self.node.children[index].children[1];
        feed(seed, value, self.filler).map_err(|error| error.within(1).within(index))
    }
}

/// The fields of a struct by name, or a variant as a map of one entry.
pub(super) struct FieldAccess<'a> {
    pub node: &'a mut Node,
    pub filler: &'a mut Filler,
    pub next: usize,
}

impl<'de> MapAccess<'de> for FieldAccess<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        while self.next < self.node.children.len() && self.node.children[self.next].omitted {
            self.next += 1;
        }
        let Some(field) = self.node.children.get(self.next) else { return Ok(None) };
        let name =
            if let NodeKind::Choice(choice) = &self.node.kind { choice.name() } else { field.name };
        seed.deserialize(StrDeserializer::new(name)).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        let index = self.next;
        self.next += 1;
        feed(seed, &mut self.node.children[index], self.filler).map_err(|error| error.within(index))
    }
}

pub(super) struct Variant<'a> {
    pub name: Name,
    pub content: Feed<'a>,
}

impl<'de> EnumAccess<'de> for Variant<'_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Error> {
        Ok((seed.deserialize(StrDeserializer::<Error>::new(self.name))?, self))
    }
}

impl<'de> VariantAccess<'de> for Variant<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        self.content.node.kind = NodeKind::Unit;
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Error> {
        feed(seed, self.content.node, self.content.filler).map_err(|error| error.within(0))
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        self.content.deserialize_tuple(length, visitor).map_err(|error| error.within(0))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [Name],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.content.deserialize_struct("", fields, visitor).map_err(|error| error.within(0))
    }
}
