//! The language of `cfg(...)`.
//!
//! Approvals and signatures cover the text that these types display, so it can never change.

use std::fmt;
use std::str::FromStr;

use super::ConditionError;

/// Parsing recurses, so the length of a condition is bounded.
pub(super) const MAX_CONDITION_BYTES: usize = 1024;

/// One option of a build.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cfg {
    /// Such as `unix`.
    Name(String),
    /// Such as `feature = "std"`.
    KeyPair(String, String),
}

impl Cfg {
    /// The name, without the `r#` of a raw identifier, and the value.
    fn parts(&self) -> (&str, Option<&String>) {
        match self {
            Self::Name(name) => (name.trim_start_matches("r#"), None),
            Self::KeyPair(name, value) => (name.trim_start_matches("r#"), Some(value)),
        }
    }
}

/// The inside of a `cfg(...)`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum CfgExpr {
    /// `not(...)`
    Not(Box<CfgExpr>),
    /// `all(...)`
    All(Vec<CfgExpr>),
    /// `any(...)`
    Any(Vec<CfgExpr>),
    /// One option.
    Value(Cfg),
    /// `true`
    True,
    /// `false`
    False,
}

impl CfgExpr {
    /// Whether it holds in a build with these options.
    pub fn matches(&self, cfgs: &[Cfg]) -> bool {
        match self {
            Self::Not(inner) => !inner.matches(cfgs),
            Self::All(parts) => parts.iter().all(|part| part.matches(cfgs)),
            Self::Any(parts) => parts.iter().any(|part| part.matches(cfgs)),
            Self::Value(wanted) => cfgs.iter().any(|cfg| cfg.parts() == wanted.parts()),
            Self::True => true,
            Self::False => false,
        }
    }
}

impl fmt::Display for Cfg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => f.write_str(name),
            Self::KeyPair(name, value) => write!(f, "{name} = \"{value}\""),
        }
    }
}

impl fmt::Display for CfgExpr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list =
            |parts: &[Self]| parts.iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Self::Not(inner) => write!(f, "not({inner})"),
            Self::All(parts) => write!(f, "all({})", list(parts)),
            Self::Any(parts) => write!(f, "any({})", list(parts)),
            Self::Value(cfg) => cfg.fmt(f),
            Self::True => f.write_str("true"),
            Self::False => f.write_str("false"),
        }
    }
}

impl FromStr for Cfg {
    type Err = ConditionError;

    fn from_str(text: &str) -> Result<Self, ConditionError> {
        CfgParser::whole(text, CfgParser::option)
    }
}

impl FromStr for CfgExpr {
    type Err = ConditionError;

    fn from_str(text: &str) -> Result<Self, ConditionError> {
        if text.len() > MAX_CONDITION_BYTES {
            return Err(ConditionError);
        }
        CfgParser::whole(text, CfgParser::expression)
    }
}

/// The text that is still to be read.
struct CfgParser<'a>(&'a str);

impl<'a> CfgParser<'a> {
    /// What `read` makes of all of `text`.
    fn whole<T>(text: &'a str, read: fn(&mut Self) -> Option<T>) -> Result<T, ConditionError> {
        let mut parser = Self(text.trim_matches(' '));
        read(&mut parser).filter(|_| parser.0.is_empty()).ok_or(ConditionError)
    }

    /// Steps over a punctuation mark and the space after it, if the mark comes next.
    fn take(&mut self, mark: char) -> bool {
        self.0.strip_prefix(mark).map(|rest| self.0 = rest.trim_start_matches(' ')).is_some()
    }

    fn identifier(&mut self) -> Option<String> {
        let bare = self.0.strip_prefix("r#").unwrap_or(self.0);
        if !bare.starts_with(|c: char| c == '_' || c.is_ascii_alphabetic()) {
            return None;
        }
        let rest = bare.trim_start_matches(|c: char| c == '_' || c.is_ascii_alphanumeric());
        let identifier = &self.0[..self.0.len() - rest.len()];
        self.0 = rest.trim_start_matches(' ');
        Some(identifier.into())
    }

    fn option(&mut self) -> Option<Cfg> {
        let name = self.identifier()?;
        if !self.take('=') {
            return Some(Cfg::Name(name));
        }
        let (value, rest) = self.0.strip_prefix('"')?.split_once('"')?;
        self.0 = rest.trim_start_matches(' ');
        Some(Cfg::KeyPair(name, value.into()))
    }

    fn expression(&mut self) -> Option<CfgExpr> {
        let option = self.option()?;
        let Cfg::Name(name) = &option else { return Some(CfgExpr::Value(option)) };
        Some(match name.as_str() {
            "all" => CfgExpr::All(self.arguments()?),
            "any" => CfgExpr::Any(self.arguments()?),
            "not" => {
                let [inner] = self.arguments()?.try_into().ok()?;
                CfgExpr::Not(Box::new(inner))
            }
            "true" | "r#true" => CfgExpr::True,
            "false" | "r#false" => CfgExpr::False,
            _ => CfgExpr::Value(option),
        })
    }

    /// A list in parentheses, which may end in a comma.
    fn arguments(&mut self) -> Option<Vec<CfgExpr>> {
        self.take('(').then_some(())?;
        let mut arguments = Vec::new();
        while !self.take(')') {
            arguments.push(self.expression()?);
            if !self.take(',') && !self.0.starts_with(')') {
                return None;
            }
        }
        Some(arguments)
    }
}
