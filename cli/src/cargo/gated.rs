//! Finding the target that holds a member's gate.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Result, ensure};
use cargo_metadata::{DependencyKind, Package, Target};
use conformance_gate::build::features::OWN_LIBRARIES;
use conformance_gate::build::plan::FeatureChoice;
use conformance_gate::record::Condition;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::{HARNESS, depends_on, gate_target, library};

/// A member whose unit tests the command runs.
#[derive(Clone, Copy)]
pub(super) struct Gated<'a> {
    pub package: &'a Package,
    pub target: &'a Target,
}

impl<'a> Gated<'a> {
    /// The target with `gate!` in its root, or else the one where it would go. None if there is
    /// nothing to run.
    pub fn find(package: &'a Package) -> Result<Option<Self>> {
        let Some(usual) = gate_target(package).filter(|_| depends_on(package, HARNESS)) else {
            return Ok(None);
        };
        let binaries = package.targets.iter().filter(|target| target.is_bin() && *target != usual);
        let others: Vec<_> = binaries.collect();
        let has_gate = |target: &&Target| gate_conditions(target).is_some();
        let other = others.into_iter().find(has_gate).filter(|_| !has_gate(&usual));
        let gated = Self { package, target: other.unwrap_or(usual) };
        if gated.uses_test_harness()? {
            return Ok((gated.target.test || has_gate(&gated.target)).then_some(gated));
        }
        ensure!(
            !has_gate(&gated.target),
            "{}: `{}` has `harness = false`, so its gate, which is a #[test], cannot run; remove that line, and give \
             the tests that need their own `main` a [[test]] target",
            package.manifest_path,
            gated.target.name,
        );
        Ok(None)
    }

    /// Cargo's metadata leaves this setting out, so it is read from the manifest.
    fn uses_test_harness(&self) -> Result<bool> {
        let path = &self.package.manifest_path;
        let text = fs::read_to_string(path).with_context(|| format!("cannot read {path}"))?;
        let manifest: toml::Table =
            toml::from_str(&text).with_context(|| format!("cannot read {path}"))?;
        let is_named = |table: &&toml::Value| {
            table.get("name").and_then(|it| it.as_str()) == Some(&self.target.name)
        };
        let table = match self.target.is_bin() {
            true => manifest.get("bin").and_then(|all| all.as_array()?.iter().find(is_named)),
            false => manifest.get("lib"),
        };
        Ok(table.and_then(|table| table.get("harness")?.as_bool()).unwrap_or(true))
    }

    /// The option that selects the target.
    pub fn target_option(&self) -> String {
        if self.target.is_bin() { format!("--bin={}", self.target.name) } else { "--lib".into() }
    }

    /// Whether the options that select its target would be wrong for a call that builds other
    /// members too.
    pub fn needs_own_call(&self) -> bool {
        let has_other_library = self.target.is_bin() && library(self.package).is_some();
        has_other_library || !self.target.required_features.is_empty()
    }

    /// Whether anything that it ships has features which could change its bytes.
    pub fn has_features(&self) -> bool {
        let mut shipped =
            self.package.dependencies.iter().filter(|it| it.kind == DependencyKind::Normal);
        !self.package.features.is_empty()
            || shipped.any(|it| !OWN_LIBRARIES.contains(&it.name.as_str()))
    }

    /// Whether `--features` can name `feature` when this member is built alone.
    pub fn accepts(&self, feature: &str) -> bool {
        let Some((owner, _)) = feature.split_once('/') else {
            return self.package.features.contains_key(feature);
        };
        let mut dependencies =
            self.package.dependencies.iter().map(|it| it.rename.as_ref().unwrap_or(&it.name));
        *self.package.name == owner || dependencies.any(|name| name == owner.trim_end_matches('?'))
    }

    /// The part of `choice` that concerns this member, with the features that its target requires.
    pub fn share_of(&self, choice: &FeatureChoice) -> FeatureChoice {
        let own_prefix = format!("{}/", self.package.name);
        let accepted = choice.named.iter().filter(|feature| self.accepts(feature));
        let mut named: BTreeSet<_> =
            accepted.map(|it| it.strip_prefix(&own_prefix).unwrap_or(it).into()).collect();
        named.extend(self.target.required_features.iter().cloned());
        FeatureChoice { named, ..choice.clone() }
    }

    /// Where the gate is compiled, or none if the target's root has no `gate!`.
    pub fn gate_condition(&self) -> Result<Option<Condition>> {
        let joined = gate_conditions(self.target).map(|mut conditions| {
            conditions.retain(|condition| condition != "test");
            match &conditions[..] {
                [only] => only.clone(),
                all => format!("all({})", all.join(", ")),
            }
        });
        let condition = joined.map(|text| text.parse()).transpose();
        condition.with_context(|| {
            format!("cannot read the condition on the gate in {}", self.target.src_path)
        })
    }
}

/// The inside of each `#![cfg(...)]` of a target's root and of each `#[cfg(...)]` on its `gate!`,
/// if it has one.
fn gate_conditions(target: &Target) -> Option<Vec<String>> {
    let source = fs::read_to_string(&target.src_path).ok()?;
    let tokens: Vec<_> = source.parse::<TokenStream>().ok()?.into_iter().collect();
    let is_mark =
        |token: &TokenTree, mark| matches!(token, TokenTree::Punct(it) if it.as_char() == mark);
    let (mut on_crate, mut on_item) = (Vec::new(), Vec::new());
    for pair in tokens.windows(2) {
        match (&pair[0], &pair[1]) {
            (TokenTree::Ident(name), next) if name == "gate" && is_mark(next, '!') => {
                return Some([on_crate, on_item].concat());
            }
            (before, TokenTree::Group(group)) if group.delimiter() == Delimiter::Bracket => {
                let conditions = if is_mark(before, '!') { &mut on_crate } else { &mut on_item };
                conditions.extend(cfg_attribute(group.stream()));
            }
            (_, TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace => {
                on_item.clear()
            }
            (_, next) if is_mark(next, ';') => on_item.clear(),
            _ => {}
        }
    }
    None
}

fn cfg_attribute(attribute: TokenStream) -> Option<String> {
    match &Vec::from_iter(attribute)[..] {
        [TokenTree::Ident(name), TokenTree::Group(inside)] if name == "cfg" => {
            Some(inside.stream().to_string())
        }
        _ => None,
    }
}
