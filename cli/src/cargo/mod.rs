//! Choosing packages, and having cargo build and run their gates.

mod dependencies;
mod dependent;
mod features;
mod gated;
mod observe;
mod run;
mod sources;

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::{Package, Target, TargetKind};
use clap::ColorChoice;
use conformance_gate::build::plan::FeatureChoice;

pub use self::dependencies::{Dependencies, declarations};
pub use self::observe::observe;
use crate::workspace::{Workspace, package_folder};

/// The package name of the harness.
pub const HARNESS: &str = "conformance";

/// Which members to work on.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct Selection {
    /// Only this package; a glob is allowed
    #[arg(short, long, value_name = "SPEC", help_heading = "Package selection")]
    pub package: Vec<String>,
    /// Every member of the workspace
    #[arg(long, alias = "all", help_heading = "Package selection")]
    pub workspace: bool,
    /// Leave this package out; a glob is allowed
    #[arg(long, value_name = "SPEC", help_heading = "Package selection")]
    pub exclude: Vec<String>,
}

impl Selection {
    /// Whether it takes every member.
    pub fn is_everything(&self) -> bool {
        (self.workspace || self.package.is_empty()) && self.exclude.is_empty()
    }

    /// The chosen members. With no `-p`, that is the package nearest to `start` or the current
    /// folder, as with cargo.
    pub fn nearest_members<'a>(
        &self,
        workspace: &'a Workspace,
        start: Option<&Path>,
    ) -> Result<Vec<&'a Package>> {
        let members = self.members(workspace)?;
        if self.workspace || !self.package.is_empty() {
            return Ok(members);
        }
        let start = start.unwrap_or(Path::new(".")).canonicalize()?;
        let is_at = |folder: &Path, member: &Package| {
            package_folder(member).canonicalize().is_ok_and(|own| own == folder)
        };
        let nearest = start
            .ancestors()
            .find_map(|folder| members.iter().copied().find(|it| is_at(folder, it)));
        Ok(nearest.map_or(members, |member| vec![member]))
    }

    /// The chosen members. With no `-p`, that is all of them, from any folder.
    pub fn members<'a>(&self, workspace: &'a Workspace) -> Result<Vec<&'a Package>> {
        let all = workspace.members();
        let named = |specs: &[String]| {
            let mut found = Vec::new();
            for spec in specs {
                let pattern = glob::Pattern::new(spec)
                    .with_context(|| format!("`{spec}` is not a package pattern"))?;
                let matches = |it: &&&Package| {
                    pattern.matches(&it.name) || *spec == format!("{}@{}", it.name, it.version)
                };
                ensure!(
                    all.iter().any(|member| matches(&member)),
                    "no member of the workspace matches `{spec}`"
                );
                found.extend(all.iter().filter(matches).map(|member| &member.id));
            }
            Ok(found)
        };
        let (wanted, excluded) = (named(&self.package)?, named(&self.exclude)?);
        let chosen =
            |member: &&Package| self.workspace || wanted.is_empty() || wanted.contains(&&member.id);
        Ok(all
            .iter()
            .copied()
            .filter(chosen)
            .filter(|member| !excluded.contains(&&member.id))
            .collect())
    }
}

/// The options that the gate passes on to cargo.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct BuildArgs {
    /// Features to turn on, separated by spaces or commas [default: those that the entries need]
    #[arg(short = 'F', long, help_heading = "Build")]
    pub features: Vec<String>,
    /// Turn on every feature
    #[arg(long, help_heading = "Build")]
    pub all_features: bool,
    /// Leave the default features off
    #[arg(long, help_heading = "Build")]
    pub no_default_features: bool,
    /// Build with optimisations
    #[arg(long, help_heading = "Build")]
    pub release: bool,
    /// Build with this cargo profile
    #[arg(long, value_name = "NAME", conflicts_with = "release", help_heading = "Build")]
    pub profile: Option<String>,
    /// Build for this platform, and run the entries with cargo's runner for it
    #[arg(long, value_name = "TRIPLE", help_heading = "Build")]
    pub target: Option<String>,
    /// Fail if Cargo.lock would change
    #[arg(long, help_heading = "Build")]
    pub locked: bool,
    /// Do not use the network
    #[arg(long, help_heading = "Build")]
    pub offline: bool,
    /// Both --locked and --offline
    #[arg(long, help_heading = "Build")]
    pub frozen: bool,
    /// When to use colour [default: auto]
    #[arg(long, value_name = "WHEN", help_heading = "Build")]
    pub color: Option<ColorChoice>,
}

fn switches<const N: usize>(all: [(bool, &str); N]) -> impl Iterator<Item = String> {
    all.into_iter().filter(|(on, _)| *on).map(|(_, name)| name.to_string())
}

impl BuildArgs {
    /// The features that the options choose, or none if the gate is to choose.
    fn feature_choice(&self) -> Option<FeatureChoice> {
        let names = self
            .features
            .iter()
            .flat_map(|list| list.split([' ', ',']))
            .filter(|name| !name.is_empty());
        let (all, no_default) = (self.all_features, self.no_default_features);
        let is_given = !self.features.is_empty() || all || no_default;
        is_given.then(|| FeatureChoice {
            named: names.map(String::from).collect(),
            all,
            no_default,
        })
    }

    fn target_option(&self) -> Option<String> {
        self.target.as_ref().map(|target| format!("--target={target}"))
    }

    fn profile_options(&self) -> impl Iterator<Item = String> {
        let profile = self.profile.iter().map(|profile| format!("--profile={profile}"));
        switches([(self.release, "--release")]).chain(profile)
    }

    /// The options that can change a fingerprint, which a printed `bless` command must repeat.
    pub fn code_options(&self) -> Vec<String> {
        let mut options: Vec<_> =
            self.features.iter().map(|features| format!("--features={features}")).collect();
        options.extend(switches([
            (self.all_features, "--all-features"),
            (self.no_default_features, "--no-default-features"),
        ]));
        options.extend(self.profile_options().chain(self.target_option()));
        options
    }

    /// `cargo SUBCOMMAND` on the workspace, with the options for the lock file and the network.
    ///
    /// It runs in the workspace's root, so that the folder a user happens to be in does not choose
    /// the configuration.
    pub fn cargo(&self, subcommand: &str, workspace: &Workspace) -> Command {
        let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        command.arg(subcommand).current_dir(workspace.root()).stdin(Stdio::null());
        command.args(switches([
            (self.locked, "--locked"),
            (self.offline, "--offline"),
            (self.frozen, "--frozen"),
        ]));
        command.envs(self.color.map(|color| ("CARGO_TERM_COLOR", color.to_string())));
        command
    }
}

/// What the compiler that cargo uses prints, once `configure` has given it its arguments.
fn ask_rustc(configure: impl FnOnce(&mut Command) -> &mut Command) -> Result<String> {
    let mut command = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    let output = configure(&mut command).output().context("cannot run rustc")?;
    ensure!(output.status.success(), "rustc: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Whether a member depends on the package with this name.
pub fn depends_on(member: &Package, name: &str) -> bool {
    member.dependencies.iter().any(|dependency| dependency.name == name)
}

fn library(member: &Package) -> Option<&Target> {
    use TargetKind::{CDyLib, DyLib, Lib, ProcMacro, RLib, StaticLib};
    let is_library =
        |kind: &TargetKind| matches!(kind, Lib | RLib | DyLib | CDyLib | StaticLib | ProcMacro);
    member.targets.iter().find(|target| target.kind.iter().any(is_library))
}

/// The target that holds a member's gate: its library, or else its first binary.
pub fn gate_target(member: &Package) -> Option<&Target> {
    library(member).or_else(|| member.targets.iter().find(|target| target.is_bin()))
}

/// Runs cargo, showing its progress on a terminal and otherwise its output only if it fails.
pub fn run_cargo(mut command: Command, failure: &str) -> Result<()> {
    if io::stderr().is_terminal() {
        command.stderr(Stdio::inherit());
    }
    let output = command.output().context("cannot run cargo")?;
    if !output.status.success() {
        io::stderr().write_all(&[output.stdout, output.stderr].concat())?;
        bail!("{failure}");
    }
    Ok(())
}
