//! From the bytes of a text file to its lines.

use alloc::borrow::Cow;
use alloc::string::String;
use core::iter;

/// A file that starts with UTF-16's byte order mark, as UTF-8. Any other file, or broken UTF-16,
/// stays as it is.
pub fn to_utf8(file: &[u8]) -> Cow<'_, [u8]> {
    let (unit, pairs): (fn([u8; 2]) -> u16, _) = match file.as_chunks() {
        ([[0xff, 0xfe], pairs @ ..], []) => (u16::from_le_bytes, pairs),
        ([[0xfe, 0xff], pairs @ ..], []) => (u16::from_be_bytes, pairs),
        _ => return file.into(),
    };
    let text: Result<String, _> = char::decode_utf16(pairs.iter().copied().map(unit)).collect();
    text.map_or(file.into(), |text| text.into_bytes().into())
}

/// The lines that are not blank, trimmed and numbered from 1. LF, CRLF and CR all end a line.
pub(crate) fn numbered(file: &[u8]) -> impl Iterator<Item = (usize, Cow<'_, [u8]>)> {
    let (text, mut start) = (to_utf8(file), 0);
    let lines = iter::from_fn(move || {
        let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
        let length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let line = start..start + length;
        start = line.end + if rest[length..].starts_with(b"\r\n") { 2 } else { 1 };
        Some(match &text {
            Cow::Borrowed(text) => Cow::Borrowed(trimmed(&text[line])),
            Cow::Owned(text) => Cow::Owned(trimmed(&text[line]).to_vec()),
        })
    });
    (1..).zip(lines).filter(|(_, line)| !line.is_empty())
}

/// Joining or merging files leaves a byte order mark on a later line than the first.
fn trimmed(line: &[u8]) -> &[u8] {
    line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(line).trim_ascii()
}
