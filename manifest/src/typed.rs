//! Keys and queries as people type them.
//!
//! Nearly any text is a valid name, so a mistyped key would be looked up, not found, and reported
//! as absent. Text that looks like a common mistake is refused instead. `exact:"NAME"` asks for a
//! key that really looks so.

use alloc::vec::Vec;
use core::str::FromStr;

use crate::key::{no_control_byte, trim};
use crate::{Key, KeyError, Kind, MAX_NAME_BYTES, Query};

/// What stands before the quoted name in `exact:"NAME"`.
const EXACT: &str = "exact:";
const CURLY_QUOTES: [char; 8] = ['“', '”', '„', '‘', '’', '«', '»', '＂'];

/// How a key was probably mistyped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Typo {
    /// The tier or the fingerprint follows the key.
    #[error("this is a whole snapshot line, so leave out its tier and fingerprint")]
    SnapshotLine,
    /// Something follows the name, and is not in quotes.
    #[error("the quotes are missing; in a shell, put single quotes around the whole key")]
    MissingQuotes,
    /// An editor has replaced the straight quotes.
    #[error("these are curly quotes, and a scenario takes straight ones")]
    CurlyQuotes,
    /// Quotes stand around something other than the scenario, or one is not closed.
    #[error("quotes belong around the scenario alone")]
    StrayQuote,
    /// A `*` stands where it would match only itself.
    #[error("`*` stands only at the end of a prefix, and a lookup of one key takes none")]
    Wildcard,
    /// The text has an escape from a report, or a space that cannot be seen.
    #[error("it holds an escape or an invisible space, which would match only itself")]
    Escape,
}

/// The mistake that a key or a prefix looks like, if any.
pub(crate) fn typo_in(name: &str, scenario: Option<&str>) -> Option<Typo> {
    typo_in_name(name).or(match scenario {
        Some(scenario) if scenario.ends_with('*') => Some(Typo::Wildcard),
        Some(scenario) if scenario.contains(r"\u{") => Some(Typo::Escape),
        _ => None,
    })
}

fn typo_in_name(name: &str) -> Option<Typo> {
    let words: Vec<_> = name.split_whitespace().collect();
    let is_tier =
        |word: &&str| word.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("tier="));
    let lost_exact_quotes = name.strip_prefix(EXACT).is_some_and(|rest| !rest.starts_with(':'));
    let is_invisible =
        |c: char| c == '\u{200b}' || c == '\u{feff}' || (c.is_whitespace() && !c.is_ascii());
    if words.iter().skip(1).any(is_tier) {
        Some(Typo::SnapshotLine)
    } else if name.contains(CURLY_QUOTES) {
        Some(Typo::CurlyQuotes)
    } else if name.contains('"') || name.starts_with(['\'', '`']) {
        Some(Typo::StrayQuote)
    } else if name.contains(" ::")
        || name.contains(":: ")
        || runs_past_version(name)
        || lost_exact_quotes
    {
        Some(Typo::MissingQuotes)
    } else if name.contains('*') {
        Some(Typo::Wildcard)
    } else if name.contains(r"\u{") || name.contains(r"\x") || name.contains(is_invisible) {
        Some(Typo::Escape)
    } else {
        None
    }
}

/// Whether a space or a colon follows a version such as `@v1`, as if a scenario began there.
fn runs_past_version(name: &str) -> bool {
    name.split("@v").skip(1).any(|version| {
        let rest = version.trim_start_matches(|c: char| c.is_ascii_digit());
        rest.len() < version.len() && rest.starts_with([' ', ':'])
    })
}

/// What was typed, before the rules for names are applied.
enum Form<'a> {
    Key { name: &'a str, scenario: Option<&'a str> },
    Prefix(&'a str),
}

impl<'a> Form<'a> {
    fn read(text: &'a str) -> Result<Self, Typo> {
        let text = trim(text);
        if let Some(quoted) = text.strip_prefix(EXACT).and_then(|rest| rest.strip_prefix('"')) {
            return Self::read_exact(quoted).ok_or(Typo::StrayQuote);
        }
        let form = match (split_scenario(text), text.strip_suffix('*')) {
            (Some((name, scenario)), _) => Self::Key { name, scenario: Some(scenario) },
            (None, Some(prefix)) => Self::Prefix(prefix),
            (None, None) => Self::Key { name: text, scenario: None },
        };
        let typo = match form {
            Self::Key { name, scenario } => typo_in(name, scenario),
            Self::Prefix(prefix) => typo_in(prefix, None),
        };
        typo.map_or(Ok(form), Err)
    }

    /// Reads what follows the opening quote of `exact:"NAME"`.
    fn read_exact(quoted: &'a str) -> Option<Self> {
        match quoted.split_once('"')? {
            (name, "") => Some(Self::Key { name, scenario: None }),
            (prefix, "*") => Some(Self::Prefix(prefix)),
            (name, rest) => match split_scenario(rest)? {
                ("", scenario) => Some(Self::Key { name, scenario: Some(scenario) }),
                _ => None,
            },
        }
    }
}

/// The two parts of `NAME :: "SCENARIO"`.
pub(crate) fn split_scenario(text: &str) -> Option<(&str, &str)> {
    let (head, quoted) = text.split_once('"')?;
    Some((trim(trim(head).strip_suffix("::")?), quoted.strip_suffix('"')?))
}

/// Reads `NAME` or `NAME :: "SCENARIO"` as typed, and refuses a likely [`Typo`]. [`Key::from_text`]
/// refuses none.
impl FromStr for Key {
    type Err = KeyError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match Form::read(text).map_err(KeyError::Mistyped)? {
            Form::Key { name, scenario } => Self::new(name, scenario),
            Form::Prefix(_) => Err(KeyError::Mistyped(Typo::Wildcard)),
        }
    }
}

impl FromStr for Query {
    type Err = KeyError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match Form::read(text).map_err(KeyError::Mistyped)? {
            Form::Prefix(prefix) if prefix.len() > MAX_NAME_BYTES => {
                Err(KeyError::NameLength(prefix.len()))
            }
            Form::Prefix(prefix) => {
                no_control_byte(prefix.as_bytes()).map(|()| Self::Prefix(prefix.into()))
            }
            Form::Key { name, scenario } => Key::new(name, scenario).map(|key| match key.kind() {
                Kind::Encoding => Self::Name(key.name().into()),
                Kind::Mechanism => Self::Key(key),
            }),
        }
    }
}
