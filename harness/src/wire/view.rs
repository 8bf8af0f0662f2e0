//! Writes what a value's `Serialize` shows, as JSON that keeps the order of the wire.
//!
//! Type names and wrappers are left out, and every variant is an object of one member.

use std::any::type_name;
use std::fmt::{self, Display, Write};

use conformance_gate::json::Value;
use serde::ser::{self, Serialize, Serializer};

/// What a value shows of itself.
#[derive(Default)]
pub struct View {
    /// The JSON.
    pub json: String,
    /// Whether it has a hash table of several items, whose order may differ each time.
    pub may_be_unordered: bool,
    is_text: bool,
}

impl View {
    /// The view that a codec would get, which depends on whether it writes text. It is empty if
    /// `Serialize` fails.
    pub fn of<T: Serialize>(value: &T, is_text: bool) -> Self {
        let mut view = Self { is_text, ..Self::default() };
        if value.serialize(&mut view).is_ok() { view } else { Self::default() }
    }

    fn word(&mut self, word: impl Display) -> fmt::Result {
        write!(self.json, "{word}")
    }

    fn string(&mut self, text: &str) -> fmt::Result {
        if !text.bytes().all(|byte| byte >= b' ' && byte != b'"' && byte != b'\\') {
            return self.word(Value::string(text));
        }
        self.json.push('"');
        self.json.push_str(text);
        self.json.push('"');
        Ok(())
    }

    fn open(&mut self, bracket: char, close: &'static str) -> Result<Collection<'_>, fmt::Error> {
        self.json.push(bracket);
        Ok(Collection { view: self, close, is_empty: true })
    }

    fn open_variant(&mut self, variant: &str) -> fmt::Result {
        self.open('{', "")?.name(variant)
    }

    fn note_order<I: Iterator, Collection>(&mut self, items: &I) {
        self.may_be_unordered |=
            items.size_hint().0 > 1 && type_name::<Collection>().contains("Hash");
    }
}

macro_rules! words {
    ($($method:ident($type:ty))*) => {
        $(fn $method(self, value: $type) -> fmt::Result {
            self.word(value)
        })*
    };
}

impl<'a> Serializer for &'a mut View {
    type Ok = ();
    type Error = fmt::Error;
    type SerializeSeq = Collection<'a>;
    type SerializeTuple = Collection<'a>;
    type SerializeTupleStruct = Collection<'a>;
    type SerializeTupleVariant = Collection<'a>;
    type SerializeMap = Collection<'a>;
    type SerializeStruct = Collection<'a>;
    type SerializeStructVariant = Collection<'a>;

    words! {
        serialize_bool(bool)
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
    }

    fn is_human_readable(&self) -> bool {
        self.is_text
    }

    /// An `f32` is widened, so that `0.1` shows which number it stood for.
    fn serialize_f32(self, value: f32) -> fmt::Result {
        self.serialize_f64(value.into())
    }

    fn serialize_f64(self, value: f64) -> fmt::Result {
        if value.is_finite() {
            write!(self.json, "{value:?}")
        } else {
            write!(self.json, "\"{value}\"")
        }
    }

    fn serialize_char(self, value: char) -> fmt::Result {
        self.string(value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, value: &str) -> fmt::Result {
        self.string(value)
    }

    /// serde provides this only with its `alloc` feature, which the harness does not turn on.
    fn collect_str<T: Display + ?Sized>(self, value: &T) -> fmt::Result {
        self.string(&value.to_string())
    }

    fn serialize_bytes(self, value: &[u8]) -> fmt::Result {
        self.collect_seq(value)
    }

    fn serialize_none(self) -> fmt::Result {
        self.word("null")
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> fmt::Result {
        value.serialize(self)
    }

    fn serialize_unit(self) -> fmt::Result {
        self.word("null")
    }

    fn serialize_unit_struct(self, _: &str) -> fmt::Result {
        self.word("null")
    }

    fn serialize_unit_variant(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
    ) -> fmt::Result {
        self.serialize_newtype_variant(name, index, variant, &())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> fmt::Result {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        name: &str,
        value: &T,
    ) -> fmt::Result {
        self.open_variant(name)?;
        value.serialize(&mut *self)?;
        self.word('}')
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Collection<'a>, fmt::Error> {
        self.open('[', "]")
    }

    fn serialize_tuple(self, _: usize) -> Result<Collection<'a>, fmt::Error> {
        self.open('[', "]")
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Collection<'a>, fmt::Error> {
        self.open('[', "]")
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        _: usize,
    ) -> Result<Collection<'a>, fmt::Error> {
        self.open_variant(variant)?;
        self.open('[', "]}")
    }

    /// A map is a list of pairs, unless it may stand for a struct: in text, or with flattened
    /// fields and so no length.
    fn serialize_map(self, length: Option<usize>) -> Result<Collection<'a>, fmt::Error> {
        if self.is_text || length.is_none() { self.open('{', "}") } else { self.open('[', "]") }
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Collection<'a>, fmt::Error> {
        self.open('{', "}")
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        _: usize,
    ) -> Result<Collection<'a>, fmt::Error> {
        self.open_variant(variant)?;
        self.open('{', "}}")
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> fmt::Result {
        let mut items = items.into_iter();
        self.note_order::<_, I>(&items);
        let mut list = self.serialize_seq(None)?;
        items.try_for_each(|item| list.item(&item))?;
        list.close()
    }

    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(
        self,
        pairs: I,
    ) -> fmt::Result {
        let mut pairs = pairs.into_iter();
        self.note_order::<_, I>(&pairs);
        let mut map = self.serialize_map(pairs.size_hint().1)?;
        pairs.try_for_each(|(key, value)| {
            ser::SerializeMap::serialize_entry(&mut map, &key, &value)
        })?;
        map.close()
    }
}

/// An array or an object that is being written.
pub struct Collection<'a> {
    view: &'a mut View,
    close: &'static str,
    is_empty: bool,
}

impl Collection<'_> {
    fn separate(&mut self) {
        if !std::mem::take(&mut self.is_empty) {
            self.view.json.push(',');
        }
    }

    fn item<T: Serialize + ?Sized>(&mut self, value: &T) -> fmt::Result {
        self.separate();
        value.serialize(&mut *self.view)
    }

    fn name(&mut self, name: &str) -> fmt::Result {
        self.separate();
        self.view.string(name)?;
        self.view.json.write_char(':')
    }

    fn member<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> fmt::Result {
        self.name(name)?;
        value.serialize(&mut *self.view)
    }

    fn close(self) -> fmt::Result {
        self.view.json.write_str(self.close)
    }
}

macro_rules! items {
    ($($trait:ident::$method:ident => $ours:ident($($name:ident)?);)*) => {
        $(impl ser::$trait for Collection<'_> {
            type Ok = ();
            type Error = fmt::Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> fmt::Result {
                self.$ours($($name,)? value)
            }

            fn end(self) -> fmt::Result {
                self.close()
            }
        })*
    };
}

items! {
    SerializeSeq::serialize_element => item();
    SerializeTuple::serialize_element => item();
    SerializeTupleStruct::serialize_field => item();
    SerializeTupleVariant::serialize_field => item();
    SerializeStruct::serialize_field => member(name);
    SerializeStructVariant::serialize_field => member(name);
}

impl ser::SerializeMap for Collection<'_> {
    type Ok = ();
    type Error = fmt::Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> fmt::Result {
        self.separate();
        if self.close == "]" {
            self.view.json.push('[');
            key.serialize(&mut *self.view)?;
            return self.view.word(',');
        }
        let key = View::of(&key, self.view.is_text).json;
        if key.starts_with('"') { self.view.word(key) } else { self.view.string(&key) }?;
        self.view.word(':')
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> fmt::Result {
        value.serialize(&mut *self.view)?;
        if self.close == "]" { self.view.word(']') } else { Ok(()) }
    }

    fn end(self) -> fmt::Result {
        self.close()
    }
}
