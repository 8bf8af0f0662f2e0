//! Names the features that a package gets from the rest of the workspace, since they can move its fingerprints.

use std::collections::{BTreeMap, BTreeSet};

use cargo_metadata::Package;
use conformance_gate::finding::{Code, Finding, Severity};
use rayon::prelude::*;

use super::BuildArgs;
use super::HARNESS;
use crate::workspace::Workspace;

/// Each `NAME VERSION` in a build with its features.
type Resolved = BTreeMap<String, BTreeSet<String>>;

fn resolve(workspace: &Workspace, build: &BuildArgs, selection: &str) -> Option<Resolved> {
    let mut command = build.cargo("tree", workspace);
    command.args([selection, "--edges=normal,dev,no-proc-macro", "--prefix=none", "--format={f}|{p}"]);
    command.args([HARNESS, "conformance-encoding"].map(|name| format!("--prune={name}")));
    let output = command.output().ok().filter(|output| output.status.success())?;
    let mut resolved = Resolved::new();
    for (features, package) in String::from_utf8_lossy(&output.stdout).lines().filter_map(|line| line.split_once('|')) {
        let package = package.split(' ').take(2).collect::<Vec<_>>().join(" ");
        let features = features.split(',').filter(|feature| !["", "default"].contains(feature));
        resolved.entry(package).or_default().extend(features.map(String::from));
    }
    Some(resolved)
}

/// A note for each of `members` that is built with fewer features alone than with the whole workspace.
pub(super) fn notes(workspace: &Workspace, build: &BuildArgs, members: &[&Package]) -> Vec<Finding> {
    if members.is_empty() || workspace.members().len() == 1 {
        return Vec::new();
    }
    let Some(together) = resolve(workspace, build, "--workspace") else { return Vec::new() };
    let note = |member: &&Package| {
        let alone = resolve(workspace, build, &format!("--package={}", member.id))?;
        let mut gained = Vec::new();
        for (package, features) in &alone {
            let name = package.split(' ').next().unwrap_or_default();
            let more = together.get(package).into_iter().flat_map(|all| all.difference(features));
            gained.extend(more.map(|feature| format!("{name}/{feature}")));
        }
        let message = format!("other members turn on features that {} lacks alone: {}", member.name, gained.join(", "));
        (!gained.is_empty()).then(|| Finding {
            package: Some(member.name.to_string()),
            help: Some("if the bytes depend on one, turn it on in this crate too, so that every build agrees".into()),
            ..Finding::new(Code::FeaturesDiffer, Severity::Note, message)
        })
    };
    members.par_iter().filter_map(note).collect()
}
