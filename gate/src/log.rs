//! What a worker process tells the gate: a stream of events, written as they happen so that a crash
//! loses none.
//!
//! An event is a tag byte, a field count, and that many length-prefixed fields.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use conformance_encoding::{Encoder, varint};

/// The test's name, for `cargo test -- --exact`.
pub const TEST_NAME: &str = "conformance_gate::snapshots_hold";

/// Set to a folder, this makes the test leave its logs there for the command and judge nothing
/// itself.
pub const LOG_FOLDER_VARIABLE: &str = "CONFORMANCE_LOG_FOLDER";

/// Tells a copy of the test binary which worker it is.
pub const WORKER_VARIABLE: &str = "CONFORMANCE_WORKER";

/// How many passes each worker makes. Two processes expose addresses and random seeds; two passes
/// expose state.
pub const PASSES: [usize; 2] = [1, 2];

/// The log of one of a package's workers.
pub fn log_path(folder: &Path, package: &str, worker: usize) -> PathBuf {
    folder.join(format!("{package}.{worker}.log"))
}

/// The first field of every log. It changes whenever a command could misread an older harness.
pub const PROTOCOL: &[u8] = b"conformance log 1";

/// What an event is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind {
    /// The protocol, then each active cfg.
    Start,
    /// A registration begins: its location and condition.
    Registration,
    /// An entry begins: its tier byte, its name and, for a mechanism, its scenario.
    Entry,
    /// The entry's bytes.
    Output,
    /// The entry, or else the registration, failed: a code and a message.
    Fault,
    /// The table of a corpus, in JSON.
    CorpusResults,
    /// Every registration has run once.
    Pass,
    /// A blind spot inside a nested type: a code, a message, the outer entry's tier byte and the
    /// nested entry's name.
    NestedSpot,
    /// A type's codec is about to run: the type's name, and what on. A fault from here on is about
    /// that.
    Trying,
    /// The replay of a type.
    Replay,
}

impl EventKind {
    const ALL: [Self; 10] = [
        Self::Start,
        Self::Registration,
        Self::Entry,
        Self::Output,
        Self::Fault,
        Self::CorpusResults,
        Self::Pass,
        Self::NestedSpot,
        Self::Trying,
        Self::Replay,
    ];
}

/// Appends events to a log.
pub struct Writer {
    file: File,
    pending: Encoder,
}

impl Writer {
    /// Opens the log at `path`, creating it if need be.
    pub fn append(path: &Path) -> io::Result<Self> {
        Ok(Self {
            file: File::options().create(true).append(true).open(path)?,
            pending: Encoder::new(),
        })
    }

    /// Adds an event, which is written at the next flush.
    pub fn push(&mut self, tag: EventKind, fields: &[&[u8]]) {
        self.pending.u8(tag as u8);
        self.pending.varint(fields.len() as u64);
        fields.iter().for_each(|field| self.pending.bytes(field));
    }

    /// Writes the events that were pushed.
    pub fn flush(&mut self) -> io::Result<()> {
        self.file.write_all(&std::mem::take(&mut self.pending).finish())
    }
}

/// The events of a log, up to the first that is cut short.
pub fn events(mut rest: &[u8]) -> impl Iterator<Item = (EventKind, Vec<&[u8]>)> {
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
        Some((*EventKind::ALL.get(usize::from(tag))?, fields))
    })
}
