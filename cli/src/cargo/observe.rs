//! Finding out what the code of each selected member gives.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use conformance_gate::build::features::Feature;
use conformance_gate::build::merge::merge;
use conformance_gate::build::plan::{FeatureChoice, choices, needs};
use conformance_gate::build::shipped::{self, FeatureAudit, NEUTRAL_KEY, SHIPPED_FILE};
use conformance_gate::compare::differences;
use conformance_gate::finding::{Code, Finding, Severity};
use conformance_gate::observe::Observed;
use conformance_gate::project::{Member, Project};
use conformance_gate::record::{CfgExpr, FOLDER};
use conformance_manifest::HashVersion;
use itertools::Itertools;
use rayon::prelude::*;

use super::gated::Gated;
use super::run::Cargo;
use super::{BuildArgs, Selection};
use crate::git::Tree;
use crate::workspace::Workspace;

/// Builds and runs the selected members, and fills in what each gives and what the builds showed.
pub fn observe(
    workspace: &Workspace,
    selection: &Selection,
    build: &BuildArgs,
    base: Option<&Tree>,
    project: &mut Project,
) -> Result<()> {
    let (cargo, hash) = (Cargo { workspace, build }, project.hash);
    let selected = selection.members(workspace)?;
    let gated: Vec<_> =
        selected.iter().filter_map(|it| Gated::find(it).transpose()).try_collect()?;
    let choice = build.feature_choice().unwrap_or_default();
    for feature in &choice.named {
        let is_known = gated.is_empty() || gated.iter().any(|member| member.accepts(feature));
        ensure!(is_known, "no selected package with a gate has the feature `{feature}`");
    }
    let mut runs = plan(cargo, &gated, &choice)?;
    run_first_builds(cargo, &mut runs, &choice, hash)?;

    let is_selected =
        |member: &&mut Member| selected.iter().any(|package| *package.name == member.name);
    for member in project.members.iter_mut().filter(is_selected) {
        let Some(run) = runs.iter_mut().find(|run| *run.gated.package.name == member.name) else {
            member.observed = Some(Observed::default());
            continue;
        };
        if build.feature_choice().is_none() {
            run.build_what_entries_need(cargo, member, hash)?;
        }
        if run.gated.has_features() {
            let review = run.review_features(cargo, member, base)?;
            let members = workspace.members();
            let declared =
                members.iter().flat_map(|it| &it.dependencies).map(|it| it.name.as_str()).collect();
            let has_entries =
                !run.observed.entries.is_empty() || member.records.entries().next().is_some();
            let file = review.file(&declared).filter(|_| has_entries);
            if file.as_deref().map(shipped::parse).unwrap_or_default() != review.recorded {
                project.build_files.push((member.folder.join(FOLDER).join(SHIPPED_FILE), file));
            }
        }
        for mut finding in run.findings.drain(..) {
            finding.package = Some(member.name.clone());
            project.build_findings.push(finding);
        }
        member.observed = Some(std::mem::take(&mut run.observed));
    }
    project.refuse_shared_keys();
    project.refuse_unrecorded_nested_types();
    crate::ungated::refuse(workspace, project);
    Ok(())
}

/// The builds of one member, and what they gave.
struct MemberBuilds<'a> {
    gated: Gated<'a>,
    /// The features of its first build.
    choice: FeatureChoice,
    /// What the other selected members would turn on in its dependencies.
    from_others: BTreeSet<Feature>,
    /// What its dev-dependencies turn on in them.
    test_only: BTreeSet<Feature>,
    observed: Observed,
    findings: Vec<Finding>,
}

/// Finds out which features each member would get that it does not ship with.
fn plan<'a>(
    cargo: Cargo<'_>,
    gated: &[Gated<'a>],
    choice: &FeatureChoice,
) -> Result<Vec<MemberBuilds<'a>>> {
    let together = gated
        .iter()
        .any(Gated::has_features)
        .then(|| cargo.tested_features(gated, &shared(gated, choice)));
    let together = together.transpose()?.unwrap_or_default();
    let plan_one = |member: &Gated<'a>| {
        let choice = member.share_of(choice);
        let (mut from_others, mut test_only) = Default::default();
        if member.has_features() {
            let shipped = cargo.shipped_features(*member, &choice)?;
            if !shipped.added(&shipped, &together).is_empty() {
                let alone = cargo.tested_features(&[*member], &choice)?;
                (from_others, test_only) =
                    (shipped.added(&alone, &together), shipped.added(&shipped, &alone));
            }
        }
        Ok(MemberBuilds {
            gated: *member,
            choice,
            from_others,
            test_only,
            observed: Observed::default(),
            findings: Vec::new(),
        })
    };
    gated.par_iter().map(plan_one).collect()
}

/// The part of `choice` for one call of cargo on `members`.
fn shared(members: &[Gated<'_>], choice: &FeatureChoice) -> FeatureChoice {
    if let [only] = members {
        return only.share_of(choice);
    }
    let is_accepted = |feature: &&String| members.iter().any(|member| member.accepts(feature));
    FeatureChoice {
        named: choice.named.iter().filter(is_accepted).cloned().collect(),
        ..choice.clone()
    }
}

/// Builds the members in one call, except that one which would get features from the others is
/// built alone.
fn run_first_builds(
    cargo: Cargo<'_>,
    runs: &mut [MemberBuilds<'_>],
    choice: &FeatureChoice,
    hash: HashVersion,
) -> Result<()> {
    let (alone, together): (Vec<_>, Vec<_>) =
        runs.iter_mut().partition(|run| !run.from_others.is_empty() || run.gated.needs_own_call());
    let groups = [together].into_iter().chain(alone.into_iter().map(|run| vec![run]));
    for group in groups.filter(|group| !group.is_empty()) {
        let members: Vec<_> = group.iter().map(|run| run.gated).collect();
        let logs = cargo.run_gates(&members, &shared(&members, choice))?.map_err(|failure| {
            let names = members.iter().map(|member| &member.package.name).join(", ");
            failure.report(format!(
                "cargo could not build the unit tests of {names}, so nothing was compared"
            ))
        })?;
        group.into_par_iter().try_for_each(|run| {
            run.observed = read_logs(cargo, run.gated, &run.choice, logs.path(), hash)?;
            anyhow::Ok(())
        })?;
    }
    Ok(())
}

/// Reads what a member gave in one build, and if its gate did not run, finds out why.
fn read_logs(
    cargo: Cargo<'_>,
    gated: Gated<'_>,
    choice: &FeatureChoice,
    logs: &Path,
    hash: HashVersion,
) -> Result<Observed> {
    let mut observed = Observed::read(logs, &gated.package.name, hash)?;
    if observed.cfgs.is_some() {
        return Ok(observed);
    }
    let Some(condition) = gated.gate_condition()? else { return Ok(observed) };
    let cfgs = choice.cfgs(&gated.package.features, &cargo.platform_cfgs()?);
    ensure!(
        !condition.expression().matches(&cfgs),
        "the gate in {} left no results; if cargo has a runner, it must pass on the environment and share the \
         temporary folder, or else give `--target host-tuple`",
        gated.target.src_path,
    );
    observed.cfgs = Some(cfgs);
    observed.gate_condition = Some(condition);
    Ok(observed)
}

impl MemberBuilds<'_> {
    /// Makes a further build for each recorded condition that no build so far has met.
    fn build_what_entries_need(
        &mut self,
        cargo: Cargo<'_>,
        member: &Member,
        hash: HashVersion,
    ) -> Result<()> {
        let Some(platform) = self.observed.cfgs.clone() else { return Ok(()) };
        for need in needs(&member.records, &self.observed) {
            if !self.observed.builds().any(|cfgs| need.matches(cfgs)) {
                let candidates = choices(&need, &self.gated.package.features, &platform);
                self.build_first_that_compiles(cargo, member, &need, &candidates, hash)?;
            }
        }
        Ok(())
    }

    fn build_first_that_compiles(
        &mut self,
        cargo: Cargo<'_>,
        member: &Member,
        need: &CfgExpr,
        candidates: &[FeatureChoice],
        hash: HashVersion,
    ) -> Result<()> {
        let mut first_failure = None;
        for choice in candidates.iter().map(|choice| self.gated.share_of(choice)) {
            let logs = match cargo.run_gates(&[self.gated], &choice)? {
                Ok(logs) => logs,
                Err(failure) => {
                    first_failure.get_or_insert((failure, choice));
                    continue;
                }
            };
            let later = read_logs(cargo, self.gated, &choice, logs.path(), hash)?;
            self.findings.extend(merge(&mut self.observed, later, &choice, &member.records));
            let shipped = cargo.shipped_features(self.gated, &choice)?;
            self.test_only
                .extend(shipped.added(&shipped, &cargo.tested_features(&[self.gated], &choice)?));
            return Ok(());
        }
        let Some((failure, choice)) = first_failure else { return Ok(()) };
        Err(failure.report(format!(
            "cargo could not build the unit tests of {} with {}, which its entries under cfg({need}) need; mend that \
             build, or add `--features=` to this command to leave them unchecked",
            member.name,
            choice.options().join(" "),
        )))
    }

    /// Reports the features that may stand between the entries and the shipped bytes.
    fn review_features(
        &mut self,
        cargo: Cargo<'_>,
        member: &Member,
        base: Option<&Tree>,
    ) -> Result<FeatureAudit> {
        let path = member.folder.join(FOLDER).join(SHIPPED_FILE);
        let mut recorded = match fs::read_to_string(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            result => result.with_context(|| format!("cannot read {}", path.display()))?,
        };
        // What the base lists counts too, or deleting a line would hide that its feature used to
        // ship.
        if let Some((base, path)) =
            base.and_then(|base| Some((base, base.git().resolve("", &path)?)))
        {
            recorded += "\n";
            recorded += &String::from_utf8_lossy(&base.read_one(&path)?.unwrap_or_default());
        }
        let review = FeatureAudit {
            shipped: cargo
                .shipped_features(self.gated, &self.gated.share_of(&FeatureChoice::default()))?,
            test_only: std::mem::take(&mut self.test_only),
            recorded: shipped::parse(&recorded),
            neutral: neutral_features(cargo.workspace, self.gated)?,
        };
        let recorded_tiers = member.records.entries().map(|(_, recorded)| recorded.state.tier);
        let tier =
            recorded_tiers.chain(self.observed.entries.values().map(|seen| seen.state.tier)).max();
        self.findings.extend(tier.into_iter().flat_map(|tier| review.findings(&member.name, tier)));

        let has_moved = || {
            let all = differences(&member.records, &self.observed);
            all.iter().any(|it| matches!(it.code, Code::Drift | Code::Stale))
        };
        if !self.from_others.is_empty() && has_moved() {
            let features = self.from_others.iter().join(", ");
            let message = format!(
                "{} is built alone, without what other members turn on: {features}",
                member.name
            );
            let help = "if the recorded bytes depend on one of these, turn it on in this crate too";
            let mut note = Finding::new(Code::FeaturesDiffer, Severity::Note, message);
            note.help = Some(help.into());
            self.findings.push(note);
        }
        Ok(review)
    }
}

/// The features that the workspace or the member declares to change no bytes.
fn neutral_features(workspace: &Workspace, gated: Gated<'_>) -> Result<BTreeSet<String>> {
    let tables = [
        (&workspace.metadata.workspace_metadata, workspace.root().join("Cargo.toml")),
        (&gated.package.metadata, gated.package.manifest_path.clone().into()),
    ];
    let mut neutral = BTreeSet::new();
    for (metadata, file) in tables {
        let list: Option<Vec<String>> =
            serde_json::from_value(metadata["conformance"][NEUTRAL_KEY].clone()).with_context(
                || format!("{}: `{NEUTRAL_KEY}` is a list of \"PACKAGE/FEATURE\"", file.display()),
            )?;
        neutral.extend(list.into_iter().flatten());
    }
    Ok(neutral)
}
