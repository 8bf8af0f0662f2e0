//! Writing JSON.

use std::fmt::{self, Display, Write};

/// A value to write. `{}` writes it with no space, and `{:#}` with each item on a line, indented by
/// two spaces.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value {
    /// `null`
    Null,
    /// A whole number.
    Integer(i128),
    /// A string.
    String(String),
    /// An array.
    Array(Vec<Value>),
    /// An object, whose members are written in this order.
    Object(Vec<(String, Value)>),
}

impl Value {
    /// The string that something displays as.
    pub fn string(text: impl Display) -> Self {
        Self::String(text.to_string())
    }

    /// An array of these items.
    pub fn array(items: impl IntoIterator<Item = Self>) -> Self {
        Self::Array(items.into_iter().collect())
    }

    /// An object of these members.
    pub fn object(members: impl IntoIterator<Item = (impl Display, Self)>) -> Self {
        Self::Object(members.into_iter().map(|(name, value)| (name.to_string(), value)).collect())
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, depth: usize) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Integer(number) => write!(f, "{number}"),
            Self::String(text) => write_string(f, text),
            Self::Array(items) => {
                write_items(f, ['[', ']'], depth, items, |f, item| item.write(f, depth + 1))
            }
            Self::Object(members) => {
                write_items(f, ['{', '}'], depth, members, |f, (name, value)| {
                    write_string(f, name)?;
                    f.write_str(if f.alternate() { ": " } else { ":" })?;
                    value.write(f, depth + 1)
                })
            }
        }
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, 0)
    }
}

fn write_items<T>(
    f: &mut fmt::Formatter<'_>,
    [open, close]: [char; 2],
    depth: usize,
    items: &[T],
    write_item: impl Fn(&mut fmt::Formatter<'_>, &T) -> fmt::Result,
) -> fmt::Result {
    f.write_char(open)?;
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            f.write_char(',')?;
        }
        start_line(f, depth + 1)?;
        write_item(f, item)?;
    }
    if !items.is_empty() {
        start_line(f, depth)?;
    }
    f.write_char(close)
}

fn start_line(f: &mut fmt::Formatter<'_>, depth: usize) -> fmt::Result {
    if f.alternate() { write!(f, "\n{}", "  ".repeat(depth)) } else { Ok(()) }
}

/// Signatures cover these bytes, so which characters are escaped, and how, can never change.
fn write_string(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    f.write_char('"')?;
    for character in text.chars() {
        match character {
            '"' => f.write_str("\\\""),
            '\\' => f.write_str("\\\\"),
            '\x08' => f.write_str("\\b"),
            '\x0c' => f.write_str("\\f"),
            '\n' => f.write_str("\\n"),
            '\r' => f.write_str("\\r"),
            '\t' => f.write_str("\\t"),
            ..' ' => write!(f, "\\u{:04x}", u32::from(character)),
            _ => f.write_char(character),
        }?;
    }
    f.write_char('"')
}
