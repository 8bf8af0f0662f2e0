//! `init`: gives crates a gate, or the workspace a signer.

mod member;
mod names;
mod signer;
mod source;
mod starter;
mod undo;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cargo_conformance::cargo::{Selection, gate_target};
use cargo_conformance::files::{folder_of, write_atomically};
use cargo_conformance::output::{Answer, Output};
use cargo_conformance::workspace::Workspace;

use self::member::Setup;
use self::signer::add_signer;
use self::source::DependencySource;
use self::starter::Starter;
use self::undo::Undo;

/// Add the gate to a crate: a dev-dependency, a test and a folder
#[derive(clap::Args)]
pub struct Args {
    /// Take the libraries from this git repository [default: where another member or this command
    /// came from]
    #[arg(long, value_name = "URL")]
    git: Option<String>,
    /// Take this commit or tag of that repository
    #[arg(long, value_name = "REV", requires = "git")]
    rev: Option<String>,
    /// Take the libraries from this checkout of conformance
    #[arg(long, value_name = "DIR", conflicts_with = "git")]
    path: Option<PathBuf>,
    /// Also depend on conformance-encoding, for a crate that uses the encoding outside its own
    /// tests
    #[arg(long)]
    ship_trait: bool,
    /// Instead, allow this SSH public key to sign epsilon changes
    #[arg(long, value_name = "FILE.pub")]
    #[arg(conflicts_with_all = ["path", "git", "ship_trait", "package", "workspace", "exclude"])]
    signer: Option<PathBuf>,
    /// The Cargo.toml of the crate, or of a virtual workspace for all its members [default: the
    /// nearest]
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Do not use the network
    #[arg(long)]
    offline: bool,
    #[command(flatten)]
    selection: Selection,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Answer> {
        let workspace = Workspace::find(self.manifest_path.as_deref())?;
        let (changes, advice) = match &self.signer {
            Some(key) => (Vec::from_iter(add_signer(&workspace, key)?), None),
            None => self.add_gates(&workspace)?,
        };
        out.report(&serde_json::json!({ "changes": changes }), |text| {
            changes.iter().for_each(|change| text.line(change));
            if changes.is_empty() {
                text.line("nothing to do");
            } else if let Some(advice) = &advice {
                advice.lines().for_each(|line| text.line(line));
            }
        })?;
        Ok(Answer::Yes)
    }

    /// Gives every chosen member a gate, or none of them. Returns the changes, and what to do next.
    fn add_gates(&self, workspace: &Workspace) -> Result<(Vec<String>, Option<String>)> {
        let mut members =
            self.selection.nearest_members(workspace, self.manifest_path.as_deref())?;
        members.retain(|member| gate_target(member).is_some());
        ensure!(
            !members.is_empty(),
            "no chosen package has a library or a binary, which is where the gate goes"
        );
        let mut setup = Setup {
            workspace,
            source: self.source(workspace)?,
            offline: self.offline,
            ship_trait: self.ship_trait,
            undo: Undo::default(),
            changes: Vec::new(),
            starters: Vec::new(),
        };
        match members.iter().map(|member| setup.add_gate(member)).collect::<Result<Vec<_>>>() {
            Ok(names) => Ok((
                setup.changes,
                names.first().map(|harness| next_steps(harness, &setup.starters)),
            )),
            Err(error) => {
                setup
                    .undo
                    .restore()
                    .with_context(|| format!("{error:#}; and undoing the changes failed"))?;
                Err(error.context("nothing was changed"))
            }
        }
    }

    /// The options come first. After them, one workspace keeps to one copy of the libraries.
    fn source(&self, workspace: &Workspace) -> Result<Option<DependencySource>> {
        if let Some(url) = &self.git {
            return Ok(Some(DependencySource::git(url, self.rev.as_deref())));
        }
        if let Some(folder) = &self.path {
            return DependencySource::checkout(folder).map(Some);
        }
        let in_use = workspace
            .members()
            .into_iter()
            .filter_map(names::harness_of)
            .find_map(DependencySource::of_dependency);
        Ok(in_use.or_else(DependencySource::of_this_command))
    }
}

fn next_steps(harness: &str, starters: &[Starter]) -> String {
    if !starters.is_empty() {
        let features = if starters.iter().any(|starter| starter.is_conditional) {
            " --all-features"
        } else {
            ""
        };
        return format!(
            "\nNext, see that the `wire!` names the codec and the types that you really send, and record them with: \
             cargo conformance bless --new{features}"
        );
    }
    format!(
        r#"
Next, name your codec and the types that it carries:

    #[cfg(test)]
    {harness}::wire! {{
        tier = gamma, encode = postcard::to_allocvec, decode = postcard::from_bytes;
        "my_crate::Message@v1" => Message;
    }}

or register a type whose encoding is the canonical one:

    #[cfg_attr(test, derive({harness}::Conformant))]
    #[cfg_attr(test, conformant(name = "my_crate::Point@v1", tier = gamma, sample = Point {{ x: 1, y: 2 }}))]
    pub struct Point {{ x: u32, y: u32 }}

Record them with: cargo conformance bless --new"#
    )
}

fn create(path: &Path, text: &str) -> Result<()> {
    fs::create_dir_all(folder_of(path))
        .with_context(|| format!("cannot write {}", path.display()))?;
    write_atomically(path, text.as_bytes())
}
