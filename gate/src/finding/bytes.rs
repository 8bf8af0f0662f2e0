//! Shows where two byte strings differ.

use std::fmt;

#[cfg(feature = "serde")]
use serde::Serialize;

use crate::record::StoredBytes;

/// Bytes shown before the first difference, and in all.
const LEAD: usize = 8;
const WINDOW: usize = 32;

/// The offset of the first byte that differs, or the shorter length.
pub fn first_difference(old: &[u8], new: &[u8]) -> usize {
    old.iter().zip(new).take_while(|(old, new)| old == new).count()
}

/// The old and new bytes of an entry, around their first difference.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(Serialize))]
#[non_exhaustive]
pub struct ByteDiff {
    /// The recorded length.
    pub old_len: usize,
    /// Today's length.
    pub new_len: usize,
    /// Where they first differ, or none if that is past what the sidecar keeps.
    pub first_difference: Option<usize>,
    /// The offset at which `old` and `new` start.
    pub offset: usize,
    /// The recorded bytes from there, in spaced hex.
    pub old: String,
    /// Today's bytes from there, in spaced hex.
    pub new: String,
}

impl ByteDiff {
    /// Compares what was kept with today's bytes.
    pub fn new(old: &StoredBytes, new: &[u8]) -> Self {
        let at = first_difference(&old.start, new);
        let known = at < old.start.len() || old.start.len() == old.len;
        let offset = if old.len.max(new.len()) <= WINDOW { 0 } else { at.saturating_sub(LEAD) };
        let window = |bytes: &[u8]| {
            bytes[offset..]
                .iter()
                .take(WINDOW)
                .map(|byte| format!("{byte:02x}"))
                .collect::<Vec<_>>()
                .join(" ")
        };
        let (old_len, new_len) = (old.len, new.len());
        Self {
            old_len,
            new_len,
            first_difference: known.then_some(at),
            offset,
            old: window(&old.start),
            new: window(new),
        }
    }
}

impl fmt::Display for ByteDiff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes before and {} now; ", self.old_len, self.new_len)?;
        let Some(at) = self.first_difference else {
            return write!(f, "they differ past the part that is kept");
        };
        writeln!(f, "the first difference is at byte {at}")?;
        let lead = if self.offset > 0 { "... " } else { "" };
        for (label, hex, len) in
            [("old", &self.old, self.old_len), ("new", &self.new, self.new_len)]
        {
            writeln!(
                f,
                "{label}  {lead}{hex}{}",
                if len > self.offset + WINDOW { " ..." } else { "" }
            )?;
        }
        write!(f, "{:1$}^^", "", "old  ".len() + lead.len() + 3 * (at - self.offset))
    }
}
