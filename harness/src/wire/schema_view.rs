//! Shows a borsh value as a serde value would show itself, by reading its bytes with its schema.

use borsh::schema::{BorshSchemaContainer, Definition, Fields};
use borsh::{BorshDeserialize, BorshSchema, BorshSerialize};
use conformance_gate::json::Value;

use super::view::View;

/// A schema may be recursive without consuming anything.
const MAX_DEPTH: usize = 256;

/// The view of a value. It is empty if the schema does not fit the bytes.
pub fn of<T: BorshSchema + BorshSerialize>(value: &T) -> View {
    let (schema, bytes) =
        (BorshSchemaContainer::for_type::<T>(), borsh::to_vec(value).unwrap_or_default());
    let mut reader = BorshReader { schema: &schema, rest: &bytes };
    let json = reader.value(schema.declaration(), 0).filter(|_| reader.rest.is_empty());
    let mut view = View::default();
    view.json = json.unwrap_or_default();
    view
}

struct BorshReader<'a> {
    schema: &'a BorshSchemaContainer,
    rest: &'a [u8],
}

impl BorshReader<'_> {
    fn value(&mut self, declaration: &str, depth: usize) -> Option<String> {
        if depth == MAX_DEPTH {
            return None;
        }
        match self.schema.get_definition(declaration)? {
            _ if declaration == "String" => {
                Some(Value::string(String::deserialize(&mut self.rest).ok()?).to_string())
            }
            Definition::Primitive(size) => self.primitive(declaration, *size),
            Definition::Sequence { length_width, length_range, elements } => {
                let length = if *length_width == 0 {
                    *length_range.start()
                } else {
                    self.number(*length_width)? as u64
                };
                self.list((0..length).map(|_| elements), depth)
            }
            Definition::Tuple { elements } => self.list(elements, depth),
            Definition::Enum { tag_width, variants } => {
                let tag = self.number(*tag_width)?;
                let (_, name, inner) =
                    variants.iter().find(|(number, ..)| *number as u128 == tag)?;
                let inner = self.value(inner, depth + 1)?;
                Some(if declaration.starts_with("Option<") {
                    inner
                } else {
                    format!("{{{}}}", member(name, &inner))
                })
            }
            Definition::Struct { fields: Fields::NamedFields(fields) } => {
                let members = fields
                    .iter()
                    .map(|(name, inner)| Some(member(name, &self.value(inner, depth + 1)?)));
                Some(format!("{{{}}}", members.collect::<Option<Vec<_>>>()?.join(",")))
            }
            Definition::Struct { fields: Fields::UnnamedFields(fields) } => match &fields[..] {
                [only] => self.value(only, depth + 1),
                fields => self.list(fields, depth),
            },
            Definition::Struct { fields: Fields::Empty } => Some("null".into()),
        }
    }

    fn list<'a>(
        &mut self,
        items: impl IntoIterator<Item = &'a String>,
        depth: usize,
    ) -> Option<String> {
        let items: Option<Vec<_>> =
            items.into_iter().map(|item| self.value(item, depth + 1)).collect();
        Some(format!("[{}]", items?.join(",")))
    }

    fn number(&mut self, size: u8) -> Option<u128> {
        let bytes = self.rest.split_off(..usize::from(size))?;
        Some(bytes.iter().rev().fold(0, |number, &byte| number << 8 | u128::from(byte)))
    }

    fn primitive(&mut self, declaration: &str, size: u8) -> Option<String> {
        let number = self.number(size)?;
        let is_signed = declaration.starts_with('i') || declaration.starts_with("NonZeroI");
        let spare_bits = 128_u32.saturating_sub(8 * u32::from(size));
        Some(match declaration {
            _ if size == 0 => "null".into(),
            "bool" => (number == 1).to_string(),
            "f32" => View::of(&f32::from_bits(number as u32), false).json,
            "f64" => View::of(&f64::from_bits(number as u64), false).json,
            _ if is_signed => ((number << spare_bits) as i128 >> spare_bits).to_string(),
            _ => number.to_string(),
        })
    }
}

fn member(name: &str, json: &str) -> String {
    format!("{}:{json}", Value::string(name))
}
