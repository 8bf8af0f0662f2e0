//! Giving one member a gate.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use cargo_conformance::cargo::{BuildArgs, HARNESS, depends_on, gate_target, run_cargo};
use cargo_conformance::files::write_atomically;
use cargo_conformance::workspace::{Workspace, snapshot_folder};
use cargo_metadata::Package;
use conformance_gate::record::ATTRIBUTES;

use super::source::DependencySource;
use super::starter::Starter;
use super::undo::Undo;
use super::{create, names};

const ENCODING: &str = "conformance-encoding";

const NO_SOURCE: &str = "this command does not know the git repository that it came from; say where the libraries \
                         are with --git URL, or with --path DIR for a checkout";

/// One run of `init`, with what it has changed so far.
pub(super) struct Setup<'a> {
    pub workspace: &'a Workspace,
    pub source: Option<DependencySource>,
    pub offline: bool,
    pub ship_trait: bool,
    pub undo: Undo,
    pub changes: Vec<String>,
    /// The starters that it wrote.
    pub starters: Vec<Starter>,
}

impl Setup<'_> {
    /// Adds whatever the member lacks, and returns the harness's name in its code.
    pub fn add_gate(&mut self, member: &Package) -> Result<String> {
        let name = &member.name;
        let root = &gate_target(member)
            .with_context(|| format!("{name} has no library or binary"))?
            .src_path;
        let code = fs::read_to_string(root).with_context(|| format!("cannot read {root}"))?;

        let harness = match names::harness_of(member) {
            Some(dependency) => names::in_code(dependency),
            None => self.add_harness(member)?,
        };
        if self.ship_trait && !depends_on(member, ENCODING) {
            let is_no_std =
                code.lines().any(|line| line.starts_with("#![") && line.contains("no_std"));
            let options: &[&str] =
                if is_no_std { &["--no-default-features", "--features=derive"] } else { &[] };
            self.add_library(member, ENCODING, "encoding", options)?;
        }
        if !calls_gate(&code, &harness) {
            self.append(root.as_ref(), &format!("#[cfg(test)]\n{harness}::gate!();\n"))?;
            self.changes.push(format!("{name}: added the gate to {root}"));
            if let Some(starter) = Starter::plan(member, root.as_ref(), &harness) {
                self.add_starter(member, starter)?;
            }
        }
        let attributes = snapshot_folder(member).join(".gitattributes");
        if !attributes.exists() {
            self.undo.remember(&attributes)?;
            create(&attributes, ATTRIBUTES)?;
            self.changes.push(format!("{name}: created {}", attributes.display()));
        }
        Ok(harness)
    }

    /// Adds text to the end of a source file, with the file's own line ends.
    fn append(&mut self, file: &Path, text: &str) -> Result<()> {
        let mut code =
            fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
        let gap = if code.is_empty() { "" } else { "\n" };
        let line_end = if code.contains("\r\n") { "\r\n" } else { "\n" };
        code += &format!("{gap}{text}").replace('\n', line_end);
        self.undo.remember(file)?;
        write_atomically(file, code.as_bytes())
    }

    fn add_starter(&mut self, member: &Package, starter: Starter) -> Result<()> {
        let name = &member.name;
        if let Some(arguments @ [codec, ..]) = starter.missing_codec {
            let mut command = self.cargo_add(member)?;
            command.arg("--dev").args(arguments);
            // The gate is of use without a starter, so a registry that is out of reach does not
            // undo it.
            if run_cargo(command, "cannot add a codec").is_err() {
                self.changes.push(format!(
                    "{name}: wrote no `wire!`, since it has no codec and {codec} could not be added"
                ));
                return Ok(());
            }
            self.changes
                .push(format!("{name}: found no codec, so added {codec} as a dev-dependency"));
        }
        self.append(&starter.file, &starter.text)?;
        self.changes.push(format!(
            "{name}: listed its serde types in a `wire!` in {}",
            starter.file.display()
        ));
        if !starter.left_out.is_empty() {
            let types = starter.left_out.join(", ");
            self.changes
                .push(format!("{name}: did not list {types}; add those that you send or store"));
        }
        self.starters.push(starter);
        Ok(())
    }

    /// `cargo add` for the member, once the files that it changes can be restored.
    fn cargo_add(&mut self, member: &Package) -> Result<Command> {
        self.undo.remember(member.manifest_path.as_ref())?;
        self.undo.remember(&self.workspace.root().join("Cargo.lock"))?;
        let mut command = BuildArgs { offline: self.offline, ..BuildArgs::default() }
            .cargo("add", self.workspace);
        command.args(["--quiet", "--package", &member.name]);
        Ok(command)
    }

    fn add_harness(&mut self, member: &Package) -> Result<String> {
        let name = names::free_name(member);
        let options: &[&str] =
            if name == HARNESS { &["--dev"] } else { &["--dev", "--rename", name] };
        self.add_library(member, HARNESS, "harness", options)?;
        Ok(name.replace('-', "_"))
    }

    fn add_library(
        &mut self,
        member: &Package,
        library: &str,
        folder: &str,
        options: &[&str],
    ) -> Result<()> {
        let source = &self.source.clone().context(NO_SOURCE)?;
        let mut command = self.cargo_add(member)?;
        command.arg(library).args(options).args(source.options(folder));
        run_cargo(command, &self.failure(member, library, source))?;
        self.changes.push(format!("{}: added {library} from {source}", member.name));
        Ok(())
    }

    fn failure(&self, member: &Package, library: &str, source: &DependencySource) -> String {
        let failure = format!("cannot add {library} to {}", member.name);
        let has_namesake = self.workspace.members().iter().any(|it| it.name == library);
        match source {
            DependencySource::Checkout(_) if has_namesake => format!(
                "{failure}: a lock file cannot hold two path packages of one name and version, so give --git URL, \
                 which may be a file:// URL"
            ),
            _ => failure,
        }
    }
}

fn calls_gate(code: &str, harness: &str) -> bool {
    let (by_path, import) = (format!("{harness}::gate!"), format!("use {harness}::"));
    let mut lines = code.lines().map(str::trim_start).filter(|line| !line.starts_with("//"));
    lines.any(|line| {
        line.contains(&by_path) || (line.starts_with("gate!") && code.contains(&import))
    })
}
