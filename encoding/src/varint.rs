//! Minimal unsigned LEB128. [`Encoder::varint`](crate::Encoder::varint) writes it.

/// Why some bytes do not start with a varint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum VarintError {
    /// The bytes end before the varint does.
    #[error("the bytes end inside a varint")]
    Truncated,
    /// A shorter varint has the same value.
    #[error("the varint is not minimal")]
    NotMinimal,
    /// The value is 2^64 or more.
    #[error("the varint does not fit in 64 bits")]
    Overflow,
}

/// How many bytes the varint of `value` takes.
pub const fn len(value: u64) -> usize {
    (value | 1).ilog2() as usize / 7 + 1
}

/// Reads the varint at the start of `bytes`, and returns it with the bytes after it.
pub fn decode(bytes: &[u8]) -> Result<(u64, &[u8]), VarintError> {
    let mut value = 0;
    for (index, &byte) in bytes.iter().enumerate() {
        if index == 9 && byte > 1 {
            return Err(VarintError::Overflow);
        }
        value |= u64::from(byte & 0x7f) << (7 * index);
        match byte {
            0 if index > 0 => return Err(VarintError::NotMinimal),
            0..0x80 => return Ok((value, &bytes[index + 1..])),
            _ => {}
        }
    }
    Err(VarintError::Truncated)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Encoder;

    #[test]
    fn values_round_trip_at_every_length() {
        for value in (0..64).flat_map(|bit| [(1 << bit) - 1, 1 << bit]).chain([u64::MAX]) {
            let mut out = Encoder::new();
            out.varint(value);
            out.u8(7);
            let bytes = out.finish();
            assert_eq!(bytes.len(), len(value) + 1);
            assert_eq!(decode(&bytes), Ok((value, &[7][..])));
        }
    }

    #[test]
    fn only_the_minimal_form_decodes() {
        assert_eq!(decode(&[0xac, 0x02]), Ok((300, &[][..])));
        assert_eq!(decode(&[0x80, 0x00]), Err(VarintError::NotMinimal));
        assert_eq!(decode(&[0x80]), Err(VarintError::Truncated));
        assert_eq!(decode(&[0xff; 10]), Err(VarintError::Overflow));
    }
}
