//! What a worker process tells the gate: a stream of events, written as they happen so that a crash loses none.
//!
//! An event is a tag byte, a field count, and that many length-prefixed fields.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use conformance_encoding::{Encoder, varint};

/// The first field of every log. It changes whenever a command could misread an older harness.
pub const PROTOCOL: &[u8] = b"conformance log 1";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    /// The protocol, then each active cfg.
    Start,
    /// A registration begins: its location and condition.
    Source,
    /// An entry begins: its tier byte, its name and, for a mechanism, its scenario.
    Entry,
    /// The entry's bytes.
    Output,
    /// The entry, or else the registration, failed: a code and a message.
    Fault,
    /// The table of a corpus, in JSON.
    Table,
    /// Every registration has run once.
    Pass,
}

impl Tag {
    const ALL: [Self; 7] = [Self::Start, Self::Source, Self::Entry, Self::Output, Self::Fault, Self::Table, Self::Pass];
}

pub struct Writer {
    file: File,
    pending: Encoder,
}

impl Writer {
    pub fn append(path: &Path) -> io::Result<Self> {
        Ok(Self { file: File::options().create(true).append(true).open(path)?, pending: Encoder::new() })
    }

    pub fn push(&mut self, tag: Tag, fields: &[&[u8]]) {
        self.pending.u8(tag as u8);
        self.pending.varint(fields.len() as u64);
        fields.iter().for_each(|field| self.pending.bytes(field));
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.file.write_all(&std::mem::take(&mut self.pending).finish())
    }
}

/// The events of a log, up to the first that is cut short.
pub fn events(mut rest: &[u8]) -> impl Iterator<Item = (Tag, Vec<&[u8]>)> {
    std::iter::from_fn(move || {
        let (&tag, after) = rest.split_first()?;
        let (count, mut after) = varint::decode(after).ok()?;
        let mut fields = Vec::new();
        for _ in 0..count {
            let (len, body) = varint::decode(after).ok()?;
            let (field, tail) = body.split_at_checked(usize::try_from(len).ok()?)?;
            fields.push(field);
            after = tail;
        }
        rest = after;
        Some((*Tag::ALL.get(usize::from(tag))?, fields))
    })
}
