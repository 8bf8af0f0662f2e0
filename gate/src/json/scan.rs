//! The grammar of JSON (RFC 8259).

use super::JsonError;

/// Scanning recurses, so nesting is bounded.
const MAX_DEPTH: usize = 128;

/// A place in some JSON text.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scanner<'a> {
    pub rest: &'a str,
    pub line: usize,
}

impl Scanner<'_> {
    pub fn expected(&self, what: &str) -> JsonError {
        JsonError { line: self.line, message: format!("expected {what}") }
    }

    pub fn skip_space(&mut self) {
        while let Some(space @ (b' ' | b'\t' | b'\r' | b'\n')) = self.rest.bytes().next() {
            self.line += usize::from(space == b'\n');
            self.rest = &self.rest[1..];
        }
    }

    /// Steps over `text` if it comes next.
    fn take(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    /// Steps over `token` if it comes next, after any space.
    pub fn take_token(&mut self, token: &str) -> bool {
        self.skip_space();
        self.take(token)
    }

    /// Steps over one value, which lies inside `depth` others.
    pub fn skip_value(&mut self, depth: usize) -> Result<(), JsonError> {
        self.skip_space();
        match self.rest.bytes().next() {
            Some(b'[' | b'{') if depth == MAX_DEPTH => {
                Err(self.expected(&format!("at most {MAX_DEPTH} levels")))
            }
            Some(b'[') => self.skip_items("]", |scanner| scanner.skip_value(depth + 1)),
            Some(b'{') => self.skip_items("}", |scanner| {
                scanner.member_name()?;
                scanner.skip_value(depth + 1)
            }),
            Some(b'"') => self.string().map(drop),
            Some(b'-' | b'0'..=b'9') => self.skip_number(),
            _ if self.take("null") || self.take("true") || self.take("false") => Ok(()),
            _ => Err(self.expected("a value")),
        }
    }

    /// Steps from an opening bracket to the end of `close`.
    fn skip_items(
        &mut self,
        close: &str,
        item: impl Fn(&mut Self) -> Result<(), JsonError>,
    ) -> Result<(), JsonError> {
        self.rest = &self.rest[1..];
        if self.take_token(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if self.take_token(close) {
                return Ok(());
            }
            if !self.take(",") {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
    }

    fn skip_number(&mut self) -> Result<(), JsonError> {
        self.take("-");
        if !self.take("0") {
            self.skip_digits()?;
        }
        if self.take(".") {
            self.skip_digits()?;
        }
        if self.take("e") || self.take("E") {
            _ = self.take("+") || self.take("-");
            self.skip_digits()?;
        }
        Ok(())
    }

    fn skip_digits(&mut self) -> Result<(), JsonError> {
        let count = self.rest.bytes().take_while(u8::is_ascii_digit).count();
        self.rest = &self.rest[count..];
        if count == 0 { Err(self.expected("a digit")) } else { Ok(()) }
    }

    /// Reads a member's name and its colon.
    pub fn member_name(&mut self) -> Result<String, JsonError> {
        let name = self.string()?;
        if self.take_token(":") { Ok(name) } else { Err(self.expected("`:`")) }
    }

    pub fn string(&mut self) -> Result<String, JsonError> {
        if !self.take_token("\"") {
            return Err(self.expected("a string"));
        }
        let mut text = String::new();
        loop {
            let plain = self.rest.bytes().position(|byte| matches!(byte, b'"' | b'\\' | ..0x20));
            let (plain, rest) = self.rest.split_at(plain.unwrap_or(self.rest.len()));
            text += plain;
            self.rest = rest;
            if self.take("\"") {
                return Ok(text);
            }
            if !self.take("\\") {
                return Err(self.expected("a closing quote"));
            }
            text.push(
                self.escape()
                    .ok_or_else(|| self.expected(r"an escape such as \\, \n or \u00e9"))?,
            );
        }
    }

    /// The character that the text after a backslash stands for.
    fn escape(&mut self) -> Option<char> {
        let (letter, rest) = self.rest.split_at_checked(1)?;
        self.rest = rest;
        if letter != "u" {
            return r#""\/bfnrt"#.find(letter).map(|at| char::from(b"\"\\/\x08\x0c\n\r\t"[at]));
        }
        let first = self.utf16_unit()?;
        if let Some(character) = char::from_u32(first.into()) {
            return Some(character);
        }
        let second = if self.take("\\u") { self.utf16_unit()? } else { return None };
        char::decode_utf16([first, second]).next()?.ok()
    }

    fn utf16_unit(&mut self) -> Option<u16> {
        let (digits, rest) = self.rest.split_at_checked(4)?;
        self.rest = rest;
        let mut unit = [0; 2];
        hex::decode_to_slice(digits, &mut unit).ok()?;
        Some(u16::from_be_bytes(unit))
    }
}
