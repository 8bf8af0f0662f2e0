//! Reading values out of JSON text, with the line of each.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::iter;
use std::str::FromStr;

use super::JsonError;
use super::scan::Scanner;

/// One well-formed value. It borrows its text, and takes it apart only when asked.
#[derive(Clone, Copy, Debug)]
pub struct Json<'a> {
    text: &'a str,
    line: usize,
}

impl<'a> Json<'a> {
    /// The one value that `text` holds.
    pub fn parse(text: &'a str) -> Result<Self, JsonError> {
        let mut scanner = Scanner { rest: text, line: 1 };
        let value = Self::next(&mut scanner)?;
        scanner.skip_space();
        if scanner.rest.is_empty() {
            Ok(value)
        } else {
            Err(scanner.expected("the end of the text"))
        }
    }

    fn next(scanner: &mut Scanner<'a>) -> Result<Self, JsonError> {
        scanner.skip_space();
        let Scanner { rest: start, line } = *scanner;
        scanner.skip_value(0)?;
        Ok(Self { text: &start[..start.len() - scanner.rest.len()], line })
    }

    /// A scanner just inside this value, which must open with `bracket`.
    fn inside(self, bracket: char, expected: &str) -> Result<Scanner<'a>, JsonError> {
        let rest = self
            .text
            .strip_prefix(bracket)
            .ok_or_else(|| self.error(format!("expected {expected}")))?;
        Ok(Scanner { rest, line: self.line })
    }

    /// The value as it is written.
    pub fn text(self) -> &'a str {
        self.text
    }

    /// The line where it starts, from 1.
    pub fn line(self) -> usize {
        self.line
    }

    /// An error at this value's line.
    pub fn error(self, message: impl Display) -> JsonError {
        JsonError { line: self.line, message: message.to_string() }
    }

    /// This value, unless it is `null`.
    pub fn non_null(self) -> Option<Self> {
        (self.text != "null").then_some(self)
    }

    /// The text of a string.
    pub fn string(self) -> Result<String, JsonError> {
        Scanner { rest: self.text, line: self.line }.string()
    }

    /// What the text of a string parses to.
    pub fn parsed<T: FromStr<Err: Display>>(self) -> Result<T, JsonError> {
        self.string()?.parse().map_err(|error| self.error(error))
    }

    /// A whole number that fits in `T`.
    pub fn integer<T: TryFrom<i128>>(self) -> Result<T, JsonError> {
        let number: i128 = self.text.parse().map_err(|_| self.error("expected a whole number"))?;
        T::try_from(number).map_err(|_| self.error(format!("{number} is out of range")))
    }

    /// What `read` makes of each item of an array.
    pub fn items<T, All: FromIterator<T>>(
        self,
        mut read: impl FnMut(Self) -> Result<T, JsonError>,
    ) -> Result<All, JsonError> {
        let mut scanner = self.inside('[', "an array")?;
        let items = iter::from_fn(|| {
            scanner.take_token(",");
            (!scanner.take_token("]")).then(|| Self::next(&mut scanner).and_then(&mut read))
        });
        items.collect()
    }

    /// What `read` makes of each member of an object, with its name. A name that is given twice is
    /// an error.
    pub fn members<T, All: FromIterator<(String, T)>>(
        self,
        mut read: impl FnMut(Self) -> Result<T, JsonError>,
    ) -> Result<All, JsonError> {
        let mut scanner = self.inside('{', "an object")?;
        let mut names = BTreeSet::new();
        let mut member = |scanner: &mut Scanner<'a>| {
            let name = scanner.member_name()?;
            let value = Self::next(scanner)?;
            if !names.insert(name.clone()) {
                return Err(value.error(format!("duplicate field `{name}`")));
            }
            Ok((name, read(value)?))
        };
        let members = iter::from_fn(|| {
            scanner.take_token(",");
            (!scanner.take_token("}")).then(|| member(&mut scanner))
        });
        members.collect()
    }

    /// The members of an object, to look up by name.
    pub fn fields(self) -> Result<Fields<'a>, JsonError> {
        Ok(Fields { object: self, members: self.members(Ok)? })
    }
}

/// The members of an object.
#[derive(Clone, Debug)]
pub struct Fields<'a> {
    object: Json<'a>,
    members: Vec<(String, Json<'a>)>,
}

impl<'a> Fields<'a> {
    /// Refuses a member with any other name than these.
    pub fn only(self, known: &[&str]) -> Result<Self, JsonError> {
        let Some((name, value)) =
            self.members.iter().find(|(name, _)| !known.contains(&name.as_str()))
        else {
            return Ok(self);
        };
        Err(value
            .error(format!("unknown field `{name}`, expected one of `{}`", known.join("`, `"))))
    }

    /// The names, in the text's order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.members.iter().map(|(name, _)| name.as_str())
    }

    /// A member that must be there.
    pub fn required(&self, name: &str) -> Result<Json<'a>, JsonError> {
        let member = self.members.iter().find(|(known, _)| known == name);
        member
            .map(|(_, value)| *value)
            .ok_or_else(|| self.object.error(format!("missing field `{name}`")))
    }

    /// What `read` makes of a member, unless it is missing or `null`.
    pub fn optional<T>(
        &self,
        name: &str,
        read: impl FnOnce(Json<'a>) -> Result<T, JsonError>,
    ) -> Result<Option<T>, JsonError> {
        self.required(name).ok().and_then(Json::non_null).map(read).transpose()
    }
}
