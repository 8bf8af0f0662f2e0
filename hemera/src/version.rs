//! The two versions of hemera, as data.

use alloc::string::{String, ToString};
use core::fmt;
use core::str::FromStr;

use crate::constants::{ROUND_CONSTANTS_0_3, ROUND_CONSTANTS_0_4};
use crate::rounds::{Block, PartialSbox, Profile};

/// A version of hemera.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum HashVersion {
    /// `hemera-0.3`, as in the `cyber-hemera` 0.3 crate. Its authors have replaced it.
    #[cfg_attr(feature = "serde", serde(rename = "hemera-0.3"))]
    V0_3,
    /// `hemera-0.4`.
    #[default]
    #[cfg_attr(feature = "serde", serde(rename = "hemera-0.4"))]
    V0_4,
}

impl HashVersion {
    /// Every version, oldest first.
    pub const ALL: [Self; 2] = [Self::V0_3, Self::V0_4];

    /// The name used in files and options.
    pub const fn name(self) -> &'static str {
        match self {
            Self::V0_3 => "hemera-0.3",
            Self::V0_4 => "hemera-0.4",
        }
    }

    /// The permutation's parameters.
    pub const fn profile(self) -> Profile {
        match self {
            Self::V0_3 => Profile {
                full_rounds: 8,
                partial_rounds: 16,
                partial_sbox: PartialSbox::Inverse,
                block: Block::Circulant,
                constants: &ROUND_CONSTANTS_0_3,
            },
            Self::V0_4 => Profile {
                full_rounds: 12,
                partial_rounds: 48,
                partial_sbox: PartialSbox::Seventh,
                block: Block::Poseidon2,
                constants: &ROUND_CONSTANTS_0_4,
            },
        }
    }
}

impl fmt::Display for HashVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Text that names no version of hemera.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown hash {0:?}: expected hemera-0.3 or hemera-0.4")]
pub struct ParseHashError(pub String);

impl FromStr for HashVersion {
    type Err = ParseHashError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let named = |version: &Self| version.name().eq_ignore_ascii_case(text);
        Self::ALL.into_iter().find(named).ok_or_else(|| ParseHashError(text.to_string()))
    }
}
