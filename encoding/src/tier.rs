//! Stability tiers and what each asks of a change.

use alloc::string::{String, ToString};
use core::fmt;
use core::str::FromStr;

/// How stable an entry promises to be. Later tiers compare as greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
#[repr(u8)]
pub enum Tier {
    /// May change freely.
    Alpha,
    /// May change, with a warning.
    Beta,
    /// Changes only on purpose. This and the later tiers are enforced.
    Gamma,
    /// Changes only in a marked commit.
    Delta,
    /// Changes only with a signature.
    Epsilon,
}

/// What `check` does when an entry's fingerprint has moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Drift {
    /// It passes and says nothing.
    Silent,
    /// It passes with a warning.
    Warn,
    /// It fails.
    Fail,
}

impl Tier {
    /// Every tier, least stable first. A tier's index is its byte in a manifest.
    pub const ALL: [Self; 5] = [Self::Alpha, Self::Beta, Self::Gamma, Self::Delta, Self::Epsilon];

    /// The name used in files and options.
    pub const fn name(self) -> &'static str {
        ["alpha", "beta", "gamma", "delta", "epsilon"][self as usize]
    }

    /// The tier that a manifest writes as `byte`.
    pub fn from_byte(byte: u8) -> Option<Self> {
        Self::ALL.get(usize::from(byte)).copied()
    }

    /// Whether drift at this tier fails the gate and breaks stability.
    pub const fn is_enforced(self) -> bool {
        matches!(self.drift(), Drift::Fail)
    }

    /// What `check` does about drift at this tier.
    pub const fn drift(self) -> Drift {
        match self {
            Self::Alpha => Drift::Silent,
            Self::Beta => Drift::Warn,
            Self::Gamma | Self::Delta | Self::Epsilon => Drift::Fail,
        }
    }
}

impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Text that names no tier.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown tier {0:?}: expected alpha, beta, gamma, delta or epsilon")]
pub struct ParseTierError(pub String);

impl FromStr for Tier {
    type Err = ParseTierError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let named = |tier: &Self| tier.name().eq_ignore_ascii_case(text);
        Self::ALL.into_iter().find(named).ok_or_else(|| ParseTierError(text.to_string()))
    }
}
