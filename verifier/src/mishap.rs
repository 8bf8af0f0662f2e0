//! Telling what happened to a file that has already failed. Nothing here can make a file pass.

use alloc::boxed::Box;

use crate::Error;

/// The first bytes of a proof, which a build without the proof system must also know.
const PROOF_START: &[u8] = b"CONF\r\n\x1a\n";
/// What a conversion of line endings makes of them.
const CONVERTED_STARTS: [&[u8]; 4] =
    [b"CONF\n\x1a", b"CONF\r\r\n\x1a", b"CONF\r\n\x1a\r", b"CONF\r\x1a"];
/// In either layout, a manifest has the byte 0 or 1 this early.
const HEAD_BYTES: usize = 256;

/// A common accident that explains why a file failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Mishap {
    /// The file has no bytes.
    #[error("the file is empty; download it again")]
    Empty,
    /// It was copied as text.
    #[error(
        "the file's line endings were converted, as if it were text; copy it again as binary, and in git mark it \
         `binary` in .gitattributes"
    )]
    LineEndings,
    /// It is HTML or XML.
    #[error(
        "the file is a web page, such as a 404 or sign-in page; check the address and download it again"
    )]
    WebPage,
    /// It is some other text.
    #[error(
        "the file is text, such as a server's error or a snapshot file; download the release's proof or exported \
         manifest, which are binary"
    )]
    Text,
    /// It is still gzipped.
    #[error("the file is compressed; unpack it with gunzip first")]
    Compressed,
    /// It is a proof, and the call takes an exported manifest.
    #[error("the file is a proof, and this check takes the release's exported manifest")]
    Proof,
}

impl Mishap {
    fn of(file: &[u8]) -> Option<Self> {
        let head = &file[..file.len().min(HEAD_BYTES)];
        if file.is_empty() {
            Some(Self::Empty)
        } else if file.starts_with(PROOF_START) {
            Some(Self::Proof)
        } else if CONVERTED_STARTS.iter().any(|start| file.starts_with(start)) {
            Some(Self::LineEndings)
        } else if file.starts_with(b"\x1f\x8b") {
            Some(Self::Compressed)
        } else if head.iter().all(|&byte| byte > 1) {
            let text = head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head).trim_ascii_start();
            Some(if text.starts_with(b"<") { Self::WebPage } else { Self::Text })
        } else {
            has_only_crlf(file).then_some(Self::LineEndings)
        }
    }
}

/// Whether a carriage return stands before each of several line feeds, which chance does not bring
/// about.
fn has_only_crlf(file: &[u8]) -> bool {
    let line_ends = file.windows(2).filter(|pair| pair[1] == b'\n');
    line_ends.clone().all(|pair| pair[0] == b'\r') && line_ends.count() >= 2
}

/// Adds the likely cause to the error of a file that could not be read as what it should be.
pub(crate) fn explain(error: Error, file: &[u8]) -> Error {
    match Mishap::of(file) {
        Some(mishap) if error.is_refusal() => Error::Mishap { mishap, cause: Box::new(error) },
        _ => error,
    }
}
