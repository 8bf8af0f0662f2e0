//! Choosing the features under which an entry is compiled.

use std::collections::{BTreeMap, BTreeSet};

use crate::observe::Observed;
use crate::record::{Cfg, CfgExpr, Condition, Records};

/// Every combination of a condition's features is tried, up to this many features.
const MAX_COMBINED_FEATURES: usize = 12;

/// A package's `[features]`: what each one turns on.
pub type FeatureTable = BTreeMap<String, Vec<String>>;

/// Cargo's options for choosing features.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FeatureChoice {
    /// The features that are asked for by name.
    pub named: BTreeSet<String>,
    /// Whether every feature is on.
    pub all: bool,
    /// Whether the default features are left off.
    pub no_default: bool,
}

impl FeatureChoice {
    /// The options, as cargo and the command both take them.
    pub fn options(&self) -> Vec<String> {
        let named = Vec::from_iter(self.named.iter().map(String::as_str)).join(",");
        let options = [
            self.all.then(|| "--all-features".to_string()),
            self.no_default.then(|| "--no-default-features".to_string()),
            (!named.is_empty()).then(|| format!("--features={named}")),
        ];
        options.into_iter().flatten().collect()
    }

    /// The features of a package that this choice turns on, directly or through one another.
    pub fn enabled<'a>(&self, table: &'a FeatureTable) -> BTreeSet<&'a str> {
        let mut waiting: Vec<&str> = self.named.iter().map(String::as_str).collect();
        waiting.extend((!self.no_default).then_some("default"));
        waiting.extend(table.keys().map(String::as_str).filter(|_| self.all));
        let mut enabled = BTreeSet::new();
        while let Some(wanted) = waiting.pop() {
            // `serde/std` also turns on the feature `serde`, if there is one. `serde?/std` names
            // none.
            let name = wanted.split_once('/').map_or(wanted, |(dependency, _)| dependency);
            if let Some((name, implied)) = table.get_key_value(name)
                && enabled.insert(name.as_str())
            {
                waiting.extend(implied.iter().map(String::as_str));
            }
        }
        enabled
    }

    /// The cfg values of a build with this choice, on the platform that gave `platform`.
    pub fn cfgs(&self, table: &FeatureTable, platform: &[Cfg]) -> Vec<Cfg> {
        let is_feature = |cfg: &&Cfg| matches!(cfg, Cfg::KeyPair(name, _) if name == "feature");
        let pair = |name: &str, value: &str| Cfg::KeyPair(name.into(), value.into());
        let mut cfgs: Vec<_> = platform.iter().filter(|cfg| !is_feature(cfg)).cloned().collect();
        cfgs.extend(self.enabled(table).into_iter().map(|feature| pair("feature", feature)));
        cfgs.extend(table.keys().map(|feature| pair("declared_feature", feature)));
        cfgs
    }
}

/// What must hold for each recorded entry to be compiled, and for the gate itself, without repeats.
pub fn needs(records: &Records, first: &Observed) -> Vec<CfgExpr> {
    let mut conditions: BTreeSet<Option<&Condition>> = [None].into();
    conditions.extend(records.entries().map(|(_, recorded)| recorded.state.condition.as_ref()));
    let with_gate = |condition: Option<&Condition>| {
        let parts = first.gate_condition.iter().chain(condition);
        CfgExpr::All(parts.map(|part| part.expression().clone()).collect())
    };
    conditions.into_iter().map(with_gate).collect()
}

/// The choices of features under which `need` holds on `platform`, nearest to the default build
/// first.
///
/// Cargo does not know which features exclude each other, so a caller tries the choices until one
/// compiles. The later ones give up one default feature, and the last gives up all of them.
pub fn choices(need: &CfgExpr, table: &FeatureTable, platform: &[Cfg]) -> Vec<FeatureChoice> {
    let defaults: BTreeSet<String> = table.get("default").into_iter().flatten().cloned().collect();
    // `dep:NAME` and `NAME?/FEATURE` cannot be given on a command line.
    let defaults: BTreeSet<_> =
        defaults.into_iter().filter(|name| !name.contains([':', '?'])).collect();
    let only = |named| FeatureChoice { named, all: false, no_default: true };
    let without =
        |dropped: &String| only(defaults.iter().filter(|name| *name != dropped).cloned().collect());
    let mut starts = vec![FeatureChoice::default()];
    starts.extend(defaults.iter().map(without));
    starts.extend(table.contains_key("default").then(|| only(BTreeSet::new())));

    let additions = combinations(need, table);
    let mut found = Vec::new();
    for start in starts {
        let extended =
            |more: &BTreeSet<String>| FeatureChoice { named: &start.named | more, ..start.clone() };
        let choice = additions
            .iter()
            .map(extended)
            .find(|choice| need.matches(&choice.cfgs(table, platform)));
        found.extend(choice.filter(|choice| !found.contains(choice)));
    }
    found
}

/// The sets of features that `need` names, smallest first.
fn combinations(need: &CfgExpr, table: &FeatureTable) -> Vec<BTreeSet<String>> {
    let mut named = BTreeSet::new();
    collect_features(need, &mut named);
    named.retain(|feature| table.contains_key(feature));
    let mut sets = vec![BTreeSet::new()];
    for (index, feature) in named.iter().enumerate() {
        let extendable = if index < MAX_COMBINED_FEATURES { sets.len() } else { 1 };
        let with_feature = |set: &BTreeSet<String>| set.iter().chain([feature]).cloned().collect();
        let larger: Vec<_> = sets[..extendable].iter().map(with_feature).collect();
        sets.extend(larger);
    }
    sets.push(named);
    sets.sort_by_key(BTreeSet::len);
    sets
}

fn collect_features(expression: &CfgExpr, features: &mut BTreeSet<String>) {
    match expression {
        CfgExpr::Not(inner) => collect_features(inner, features),
        CfgExpr::All(parts) | CfgExpr::Any(parts) => {
            parts.iter().for_each(|part| collect_features(part, features))
        }
        CfgExpr::Value(Cfg::KeyPair(name, feature)) if name == "feature" => {
            features.extend([feature.clone()])
        }
        _ => {}
    }
}
