//! What is recorded about one key, and what it takes to change that.

use std::fmt;
use std::str::FromStr;

use conformance_manifest::{Digest, Escaped, HashVersion, Key, Tier};
#[cfg(feature = "serde")]
use serde::Serialize;

use super::cfg::{Cfg, CfgExpr, MAX_CONDITION_BYTES};
use crate::json::{Json, JsonError, Value};

/// Where an entry is compiled: the inside of a `cfg(...)`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(Serialize))]
#[cfg_attr(feature = "serde", serde(into = "String"))]
pub struct Condition(CfgExpr);

/// Text that is not a condition.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "expected a condition such as `cfg(windows)` or `cfg(feature = \"std\")`, of at most {MAX_CONDITION_BYTES} bytes"
)]
pub struct ConditionError;

impl Condition {
    /// What it says.
    pub fn expression(&self) -> &CfgExpr {
        &self.0
    }

    /// Whether the condition explains why a build with these `cfgs` lacks an entry.
    ///
    /// One that names a feature which the crate no longer has does not, or dropping the feature
    /// would end the checks.
    pub fn excuses(&self, cfgs: &[Cfg]) -> bool {
        !self.0.matches(cfgs) && features_exist(&self.0, cfgs)
    }
}

fn features_exist(condition: &CfgExpr, cfgs: &[Cfg]) -> bool {
    match condition {
        CfgExpr::Not(inner) => features_exist(inner, cfgs),
        CfgExpr::All(parts) | CfgExpr::Any(parts) => parts.iter().all(|part| features_exist(part, cfgs)),
        CfgExpr::Value(Cfg::KeyPair(name, feature)) if name == "feature" => {
            cfgs.iter().any(|cfg| matches!(cfg, Cfg::KeyPair(name, it) if name == "declared_feature" && it == feature))
        }
        _ => true,
    }
}

impl FromStr for Condition {
    type Err = ConditionError;

    fn from_str(text: &str) -> Result<Self, ConditionError> {
        // The compiler breaks long token streams into lines.
        let text = text.replace(['\n', '\t'], " ");
        if text.contains(char::is_control) { Err(ConditionError) } else { text.parse().map(Self) }
    }
}

impl From<Condition> for String {
    fn from(condition: Condition) -> Self {
        condition.0.to_string()
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cfg({})", self.0)
    }
}

/// Everything that a snapshot says about a key.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(Serialize))]
pub struct State {
    /// How stable it promises to be.
    pub tier: Tier,
    /// The hash of its bytes.
    pub fingerprint: Digest,
    /// Where it is compiled, if not everywhere.
    #[cfg_attr(feature = "serde", serde(rename = "cfg", skip_serializing_if = "Option::is_none"))]
    pub condition: Option<Condition>,
}

impl State {
    /// The state as a signed message has it.
    pub(crate) fn to_json(&self) -> Value {
        let mut fields = vec![
            ("tier", Value::string(self.tier)),
            ("fingerprint", Value::string(self.fingerprint)),
        ];
        fields
            .extend(self.condition.as_ref().map(|condition| ("cfg", Value::string(&condition.0))));
        Value::object(fields)
    }

    pub(crate) fn from_json(state: Json<'_>) -> Result<Self, JsonError> {
        let fields = state.fields()?.only(&["tier", "fingerprint", "cfg"])?;
        Ok(Self {
            tier: fields.required("tier")?.parsed()?,
            fingerprint: fields.required("fingerprint")?.parsed()?,
            condition: fields.optional("cfg", Json::parsed)?,
        })
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "tier={}  {}", self.tier, self.fingerprint)?;
        self.condition
            .as_ref()
            .map_or(Ok(()), |cfg| write!(f, "  {}", Escaped(cfg.to_string().as_bytes())))
    }
}

/// The tier whose ceremony it takes to go from `old` to `new`. An addition or a promotion has none.
pub fn ceremony(old: Option<&State>, new: Option<&State>) -> Option<Tier> {
    let old = old?;
    let kept = |new: &State| {
        new.fingerprint == old.fingerprint && new.condition == old.condition && new.tier >= old.tier
    };
    (!new.is_some_and(kept)).then_some(old.tier)
}

/// The mark that `bless --tier` leaves when it moves a key to `state`, by which a hand edit is told
/// from it.
///
/// It is no secret: it shows intent, not authority.
pub fn approval(key: &Key, state: Option<&State>) -> String {
    let text = format!("{}\n{}", key.text(), state.map(State::to_string).unwrap_or_default());
    hex::encode(&conformance_hemera::hash(HashVersion::V0_4, text.as_bytes()).0[..8])
}
