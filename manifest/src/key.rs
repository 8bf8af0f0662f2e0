//! An entry's key: a name, and for a mechanism a scenario.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
#[cfg(feature = "serde")]
use alloc::vec::Vec;
use core::fmt;

#[cfg(feature = "serde")]
use serde::de::Error as _;
#[cfg(feature = "serde")]
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::typed::split_scenario;
use crate::{Escaped, Typo};

/// The shortest name. It keeps the two layouts apart: no bytes are valid in both.
pub const MIN_NAME_BYTES: usize = 4;
/// The longest name.
pub const MAX_NAME_BYTES: usize = 255;
/// The longest scenario.
pub const MAX_SCENARIO_BYTES: usize = 255;

/// What an entry fingerprints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
#[repr(u8)]
pub enum Kind {
    /// The canonical encoding of a type.
    Encoding,
    /// The output of a mechanism on one scenario.
    Mechanism,
}

impl Kind {
    /// Both kinds. A kind's index is its byte in the canonical layout.
    pub const ALL: [Self; 2] = [Self::Encoding, Self::Mechanism];

    /// `encoding` or `mechanism`.
    pub const fn name(self) -> &'static str {
        ["encoding", "mechanism"][self as usize]
    }

    /// The name of the snapshot file that holds entries of this kind.
    pub const fn file_name(self) -> &'static str {
        ["encoding.snap", "mechanism.snap"][self as usize]
    }
}

/// Why a name and scenario are not a key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum KeyError {
    /// The name is too short or too long.
    #[error("a name is {MIN_NAME_BYTES} to {MAX_NAME_BYTES} bytes long, but this one has {0}")]
    NameLength(usize),
    /// The scenario is empty or too long.
    #[error("a scenario is 1 to {MAX_SCENARIO_BYTES} bytes long, but this one has {0}")]
    ScenarioLength(usize),
    /// The name or the scenario holds a byte below 0x20.
    #[error(
        "a name or scenario may not hold a tab or other control byte, but this one holds {0:#04x}"
    )]
    ControlByte(u8),
    /// The name holds `"`.
    #[error("a name may not hold `\"`; a mechanism is written NAME :: \"SCENARIO\"")]
    Quote,
    /// The name starts with `#`.
    #[error("a name may not start with `#`")]
    Comment,
    /// The name starts or ends with a space, visible or not.
    #[error("a name may not start or end with a space, but this one has U+{:04X} there", u32::from(*.0))]
    Space(char),
    /// The text looks like a mistake, which would otherwise be reported as absent.
    #[error(
        "{0}. A key is NAME, NAME :: \"SCENARIO\" or PREFIX*; for a key that really looks like this, write \
         exact:\"NAME\" in place of NAME"
    )]
    Mistyped(Typo),
}

/// A name, and for a mechanism a scenario. Keys order as the canonical layout does.
///
/// A key from a proof or an encoded manifest may hold any bytes from 0x20 up. `Display` escapes
/// them.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    /// The name, then for a mechanism a zero and the scenario. No other byte is zero, so these sort
    /// as the pair does.
    joined: Box<[u8]>,
    name_len: u8,
}

impl Key {
    /// A key under the rule that a proof enforces: the lengths, and no byte below 0x20.
    pub fn from_bytes(name: &[u8], scenario: Option<&[u8]>) -> Result<Self, KeyError> {
        if !(MIN_NAME_BYTES..=MAX_NAME_BYTES).contains(&name.len()) {
            return Err(KeyError::NameLength(name.len()));
        }
        no_control_byte(name)?;
        let joined = match scenario {
            None => name.into(),
            Some(scenario) if (1..=MAX_SCENARIO_BYTES).contains(&scenario.len()) => {
                no_control_byte(scenario)?;
                [name, &[0], scenario].concat().into()
            }
            Some(scenario) => return Err(KeyError::ScenarioLength(scenario.len())),
        };
        Ok(Self { joined, name_len: name.len() as u8 })
    }

    /// A key under the stricter rule of snapshot files, where it must read back as it was written.
    pub fn new(name: &str, scenario: Option<&str>) -> Result<Self, KeyError> {
        let mut ends = name.chars().next().into_iter().chain(name.chars().next_back());
        if let Some(space) = ends.find(|&c| c.is_whitespace() || c == '\u{feff}') {
            return Err(KeyError::Space(space));
        }
        if name.starts_with('#') {
            return Err(KeyError::Comment);
        }
        if name.contains('"') {
            return Err(KeyError::Quote);
        }
        Self::from_bytes(name.as_bytes(), scenario.map(str::as_bytes))
    }

    /// Reads what [`text`](Self::text) writes, however odd the name. For what a person typed, use
    /// `str::parse`.
    pub fn from_text(text: &str) -> Result<Self, KeyError> {
        let text = trim(text);
        match split_scenario(text) {
            Some((name, scenario)) => Self::mechanism(name, scenario),
            None if text.contains('"') => Err(KeyError::Quote),
            None => Self::encoding(text),
        }
    }

    /// The key of a type's encoding.
    pub fn encoding(name: &str) -> Result<Self, KeyError> {
        Self::new(name, None)
    }

    /// The key of one scenario of a mechanism.
    pub fn mechanism(name: &str, scenario: &str) -> Result<Self, KeyError> {
        Self::new(name, Some(scenario))
    }

    /// The name.
    #[inline]
    pub fn name(&self) -> &[u8] {
        &self.joined[..usize::from(self.name_len)]
    }

    /// The scenario, which only a mechanism has.
    #[inline]
    pub fn scenario(&self) -> Option<&[u8]> {
        self.joined.get(usize::from(self.name_len) + 1..)
    }

    /// The name, then for a mechanism a zero byte and the scenario. Keys order as these bytes do.
    #[inline]
    pub fn joined(&self) -> &[u8] {
        &self.joined
    }

    /// Whether this is the key of an encoding or of a mechanism.
    #[inline]
    pub fn kind(&self) -> Kind {
        if self.scenario().is_some() { Kind::Mechanism } else { Kind::Encoding }
    }

    /// `NAME` or `NAME :: "SCENARIO"` with nothing escaped, as a snapshot file has it. Show people
    /// the `Display` form.
    pub fn text(&self) -> String {
        self.spell(String::from_utf8_lossy)
    }

    fn spell<'a, T: fmt::Display>(&'a self, show: impl Fn(&'a [u8]) -> T) -> String {
        match self.scenario() {
            None => show(self.name()).to_string(),
            Some(scenario) => format!("{} :: \"{}\"", show(self.name()), show(scenario)),
        }
    }
}

pub(crate) fn no_control_byte(bytes: &[u8]) -> Result<(), KeyError> {
    match bytes.iter().copied().min() {
        Some(byte @ ..0x20) => Err(KeyError::ControlByte(byte)),
        _ => Ok(()),
    }
}

/// Trims the spaces and tabs that may stand between fields.
pub(crate) fn trim(text: &str) -> &str {
    text.trim_matches([' ', '\t'])
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.spell(Escaped))
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Key({self})")
    }
}

/// A key in formats that people read.
#[cfg(feature = "serde")]
#[derive(Serialize, Deserialize)]
struct ReadableKey {
    name: String,
    scenario: Option<String>,
    /// [`Key::joined`], for a key that is not UTF-8. Its escapes could also be another key's own
    /// characters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    key_bytes: Option<Vec<u8>>,
}

/// `{name, scenario}` in formats that people read, and [`Key::joined`] in the others.
///
/// A key that is not UTF-8 has its text escaped, and the joined bytes beside it as `key_bytes`.
#[cfg(feature = "serde")]
impl Serialize for Key {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return serializer.serialize_bytes(&self.joined);
        }
        let text =
            |bytes| str::from_utf8(bytes).map_or_else(|_| Escaped(bytes).to_string(), String::from);
        let key_bytes = str::from_utf8(&self.joined).is_err().then(|| self.joined.to_vec());
        ReadableKey { name: text(self.name()), scenario: self.scenario().map(text), key_bytes }
            .serialize(serializer)
    }
}

/// Accepts exactly what [`Key::from_bytes`] does.
#[cfg(feature = "serde")]
impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let from_joined = |joined: Vec<u8>| {
            let mut parts = joined.splitn(2, |&byte| byte == 0);
            Self::from_bytes(parts.next().unwrap_or_default(), parts.next())
        };
        let key = if deserializer.is_human_readable() {
            let ReadableKey { name, scenario, key_bytes } = ReadableKey::deserialize(deserializer)?;
            let from_text =
                || Self::from_bytes(name.as_bytes(), scenario.as_deref().map(str::as_bytes));
            key_bytes.map_or_else(from_text, from_joined)
        } else {
            from_joined(Vec::deserialize(deserializer)?)
        };
        key.map_err(D::Error::custom)
    }
}
