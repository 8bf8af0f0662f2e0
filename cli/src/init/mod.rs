//! `init`: gives crates a gate, or the workspace a signer.

mod signer;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use cargo_conformance::cargo::{BuildArgs, HARNESS, Selection, depends_on, gate_target, run_cargo};
use cargo_conformance::files::{folder_of, write_atomically};
use cargo_conformance::output::{Answer, Output};
use cargo_conformance::workspace::{Workspace, snapshot_folder};
use cargo_metadata::Package;

use self::signer::add_signer;

const GATE: &str = "\n#[cfg(test)]\nconformance::gate!();\n";

const ATTRIBUTES: &str = "# Scenario files are fingerprinted byte for byte, so git must not convert them.\n* -text\n";

const NEXT_STEPS: &str = "
Next, register a type:

    #[derive(conformance_encoding::Conformant)]
    #[conformant(name = \"my_crate::Point@v1\", tier = gamma, sample = Point { x: 1, y: 2 })]
    pub struct Point { x: u32, y: u32 }

and record it with: cargo conformance bless --tier=gamma";

/// Add the gate to a crate: two dependencies, one test and a folder
#[derive(clap::Args)]
pub struct Args {
    /// Take the libraries from this checkout of conformance [default: the one this command was built from]
    #[arg(long, value_name = "DIR")]
    path: Option<PathBuf>,
    /// Take the libraries from this git repository
    #[arg(long, value_name = "URL", conflicts_with = "path")]
    git: Option<String>,
    /// Instead, allow this SSH public key to sign epsilon changes
    #[arg(long, value_name = "FILE.pub", conflicts_with_all = ["path", "git", "package", "workspace", "exclude"])]
    signer: Option<PathBuf>,
    /// The Cargo.toml of the crate, or of a virtual workspace for all its members [default: the nearest]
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
        let mut done = Vec::new();
        match &self.signer {
            Some(key) => done.extend(add_signer(&workspace, key)?),
            None => self.members(&workspace)?.iter().try_for_each(|it| self.add_gate(&workspace, it, &mut done))?,
        }
        out.report(&serde_json::json!({ "changes": done }), |text| {
            done.iter().for_each(|change| text.line(change));
            if done.is_empty() {
                text.line("nothing to do");
            } else if self.signer.is_none() {
                NEXT_STEPS.lines().for_each(|line| text.line(line));
            }
        })?;
        Ok(Answer::Yes)
    }

    /// As with cargo, no selection means the nearest package.
    fn members<'a>(&self, workspace: &'a Workspace) -> Result<Vec<&'a Package>> {
        let members = self.selection.members(workspace)?;
        if self.selection.workspace || !self.selection.package.is_empty() {
            return Ok(members);
        }
        let start = fs::canonicalize(self.manifest_path.clone().map_or_else(env::current_dir, Ok)?)?;
        let is_at = |folder: &Path, member: &Package| {
            fs::canonicalize(folder_of(member.manifest_path.as_ref())).is_ok_and(|own| own == folder)
        };
        let nearest = start.ancestors().find_map(|folder| members.iter().copied().find(|it| is_at(folder, it)));
        Ok(nearest.map_or(members, |member| vec![member]))
    }

    /// The `cargo add` options for the library in `folder` of the repository.
    fn source(&self, folder: &str) -> Result<[OsString; 2]> {
        if let Some(url) = &self.git {
            return Ok(["--git".into(), url.into()]);
        }
        let checkout = self.path.as_deref().unwrap_or(folder_of(Path::new(env!("CARGO_MANIFEST_DIR"))));
        let library = std::path::absolute(checkout.join(folder))?;
        if !library.join("Cargo.toml").exists() {
            bail!("{} is not a checkout of conformance; give one with --path DIR, or --git URL", checkout.display());
        }
        Ok(["--path".into(), library.into()])
    }

    fn add_gate(&self, workspace: &Workspace, member: &Package, done: &mut Vec<String>) -> Result<()> {
        let name = &member.name;
        let root = &gate_target(member).with_context(|| format!("{name} has no library or binary"))?.src_path;
        let mut source = fs::read_to_string(root).with_context(|| format!("cannot read {root}"))?;
        for (library, folder, dev) in [("conformance-encoding", "encoding", None), (HARNESS, "harness", Some("--dev"))]
        {
            if !depends_on(member, library) {
                let [option, from] = self.source(folder)?;
                let mut command = BuildArgs { offline: self.offline, ..BuildArgs::default() }.cargo("add", workspace);
                command.args(["--quiet", library, "--package", name]).args(dev).args([&option, &from]);
                if dev.is_none() && source.lines().any(|line| line.starts_with("#![") && line.contains("no_std")) {
                    command.args(["--no-default-features", "--features=derive"]);
                }
                run_cargo(command, &format!("cannot add {library} to {name}"))?;
                done.push(format!("{name}: added {library} from {}", from.display()));
            }
        }
        if !source.lines().any(|line| line.contains("conformance::gate!") && !line.trim_start().starts_with("//")) {
            let gate = if source.is_empty() { GATE.trim_start() } else { GATE };
            source += &gate.replace('\n', if source.contains("\r\n") { "\r\n" } else { "\n" });
            write_atomically(root.as_ref(), source.as_bytes())?;
            done.push(format!("{name}: added the gate to {root}"));
        }
        let attributes = snapshot_folder(member).join(".gitattributes");
        if !attributes.exists() {
            create(&attributes, ATTRIBUTES)?;
            done.push(format!("{name}: created {}", attributes.display()));
        }
        Ok(())
    }
}

fn create(path: &Path, text: &str) -> Result<()> {
    fs::create_dir_all(folder_of(path)).with_context(|| format!("cannot write {}", path.display()))?;
    write_atomically(path, text.as_bytes())
}
