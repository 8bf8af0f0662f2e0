//! Running `bless`: its options, its lock, and writing what the gate planned.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::PathBuf;

use anyhow::{Context, Result};
use conformance_gate::bless::{FileChange, Permission, plan};
use conformance_gate::ceremony::{Base, Ceremonies};
use conformance_gate::record::FOLDER;
use conformance_gate::report::Report;
use conformance_manifest::{Key, Query, Tier};

use super::history::GitHistory;
use super::ssh::SshKeygen;
use super::{GateArgs, given_base, read_project, read_shared, repeated_options};
use crate::cargo::observe;
use crate::files::{folder_of, write_atomically};
use crate::workspace::Workspace;

/// The entries that a command is limited to.
#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
pub struct KeyFilters {
    /// Only these entries: NAME, 'NAME :: "SCENARIO"' or 'PREFIX*'
    #[arg(value_name = "KEY")]
    filters: Vec<String>,
    /// Read each KEY as exactly one key, even if it ends in `*`
    #[arg(long, requires = "filters")]
    exact: bool,
}

impl KeyFilters {
    /// The filters. With none, a command takes every entry.
    pub fn queries(&self) -> Result<Vec<Query>> {
        let query = |text: &String| {
            let context = || format!("`{text}` is not a key");
            match self.exact {
                true => Key::from_text(text).map(Query::from).with_context(context),
                false => text.parse::<Query>().with_context(context),
            }
        };
        self.filters.iter().map(query).collect()
    }
}

/// What `bless` may change.
#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
pub struct BlessArgs {
    /// Which entries.
    #[command(flatten)]
    pub filters: KeyFilters,
    /// Only record entries that are new, and leave the recorded ones as they are
    #[arg(long, conflicts_with_all = ["prune", "key"])]
    pub new: bool,
    /// Allow changes up to this tier [default: beta, or with --new any]
    #[arg(long)]
    pub tier: Option<Tier>,
    /// The SSH key that signs epsilon changes: a private key, or a public key whose other half is
    /// in the agent
    #[arg(long, value_name = "FILE")]
    pub key: Option<PathBuf>,
    /// Remove entries that this build cannot see: those of a crate with no registrations, or with
    /// KEY unchecked ones
    #[arg(long)]
    pub prune: bool,
    /// Say what would change, and write and sign nothing
    #[arg(long)]
    pub dry_run: bool,
}

impl BlessArgs {
    fn permission(&self, gate: &GateArgs) -> Result<Permission> {
        Ok(Permission {
            filters: self.filters.queries()?,
            tier: self.tier.unwrap_or(if self.new { Tier::Epsilon } else { Tier::Beta }),
            only_new: self.new,
            prune: self.prune,
            can_sign: self.key.is_some(),
            whole_workspace: gate.selection.is_everything(),
            dry_run: self.dry_run,
        })
    }
}

/// Rewrites the snapshots that differ from the code. The report's findings are what is left.
pub fn bless(workspace: &Workspace, gate: &GateArgs, args: &BlessArgs) -> Result<Report> {
    let permission = args.permission(gate)?;
    let _lock = lock(workspace)?;
    let (mut project, shared) = (read_project(workspace, gate)?, read_shared(workspace)?);
    let (history, signing) =
        (GitHistory::open(workspace)?, SshKeygen { key_file: args.key.clone() });
    let base = given_base(history.as_ref(), gate)?
        .or_else(|| history.as_ref().map(|history| Base::head(history)));
    let ceremonies =
        base.zip(history.as_ref()).map(|(base, history)| Ceremonies::new(base, history, &signing));
    let ceremonies = ceremonies.transpose()?;

    observe(workspace, &gate.selection, &gate.build, None, &mut project)?;
    let (changes, mut report) =
        plan(&project, &shared, ceremonies.as_ref(), &signing, &permission)?;
    if !args.dry_run {
        let owners = project.selected().map(|(member, _)| &member.folder).chain([&project.root]);
        sweep(owners.map(|owner| owner.join(FOLDER)).collect());
        changes.iter().try_for_each(apply)?;
    }
    report.repeat_options(&repeated_options(workspace, gate));
    Ok(report)
}

/// Makes a second `bless` of the workspace wait, so that it starts from what the first wrote.
fn lock(workspace: &Workspace) -> Result<File> {
    let folder = &workspace.metadata.target_directory;
    let take = || {
        fs::create_dir_all(folder)?;
        let file = File::create(folder.join("conformance.lock"))?;
        file.lock().map(|()| file)
    };
    take().with_context(|| format!("cannot take a lock in {folder}"))
}

/// Writes a file in one step, or removes it.
pub fn apply(FileChange { path, text }: &FileChange) -> Result<()> {
    let failed = || format!("cannot write {}", path.display());
    let Some(text) = text else { return fs::remove_file(path).with_context(failed) };
    fs::create_dir_all(folder_of(path)).with_context(failed)?;
    write_atomically(path, text.as_bytes())
}

/// Removes the half-written temporary files of a `bless` that was killed, so that nobody commits
/// one.
fn sweep(folders: BTreeSet<PathBuf>) {
    let is_random_suffix =
        |suffix: &str| suffix.len() == 6 && suffix.bytes().all(|byte| byte.is_ascii_alphanumeric());
    for file in folders.into_iter().flat_map(fs::read_dir).flatten().flatten() {
        let name = file.file_name();
        if name
            .to_str()
            .and_then(|name| name.strip_prefix(".conformance"))
            .is_some_and(is_random_suffix)
        {
            // One that stays does no harm.
            let _ = fs::remove_file(file.path());
        }
    }
}
