//! The byte sink that every canonical encoding is written to.

use alloc::boxed::Box;
use alloc::vec::Vec;

use crate::coverage::Probe;

/// Collects a canonical encoding.
#[derive(Clone, Debug, Default)]
pub struct Encoder {
    pub(crate) bytes: Vec<u8>,
    /// Present only while samples are searched for blind spots.
    pub(crate) probe: Option<Box<Probe>>,
}

macro_rules! fixed_width {
    ($($integer:ident)*) => {$(
        #[doc = concat!("Writes a `", stringify!($integer), "` in little-endian order.")]
        #[inline]
        pub fn $integer(&mut self, value: $integer) {
            self.number(&value.to_le_bytes());
        }
    )*};
}

impl Encoder {
    /// An empty encoding.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty encoding with room for `bytes` bytes, or with none if that much cannot be had.
    pub fn with_capacity(bytes: usize) -> Self {
        let mut encoder = Self::new();
        _ = encoder.bytes.try_reserve_exact(bytes);
        encoder
    }

    /// Writes bytes as they are, with no prefix.
    #[inline]
    pub fn raw(&mut self, bytes: &[u8]) {
        if let Some(probe) = &mut self.probe {
            probe.note_bytes(bytes);
        }
        self.bytes.extend_from_slice(bytes);
    }

    /// Writes the bytes of a number.
    #[inline]
    pub(crate) fn number(&mut self, bytes: &[u8]) {
        if let Some(probe) = &mut self.probe {
            probe.note_number(bytes);
        }
        self.raw(bytes);
    }

    /// Writes bytes after their length as a varint.
    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.varint(bytes.len() as u64);
        self.raw(bytes);
    }

    /// Writes a minimal unsigned LEB128 varint.
    #[inline]
    pub fn varint(&mut self, value: u64) {
        if let Some(probe) = &mut self.probe {
            probe.note_bytes(&value.to_le_bytes());
        }
        self.prefix(value);
    }

    /// Writes a count or a variant's index as a varint. Zero is no blind spot there.
    #[inline]
    pub(crate) fn prefix(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.bytes.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.bytes.push(value as u8);
    }

    fixed_width!(u8 u16 u32 u64 u128 i8 i16 i32 i64 i128);

    /// The bytes written.
    pub fn finish(self) -> Vec<u8> {
        self.bytes
    }
}
