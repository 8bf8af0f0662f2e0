//! Choosing the scheme: options, then workspace metadata, then a recorded root, then headers, then
//! the defaults.

use std::path::Path;

use anyhow::{Result, bail};
use cargo_metadata::Metadata;
use conformance_gate::settings::{Scope, Settings, refuse_unread, settle_hash};
use conformance_manifest::snapshot::recorded_root;
use conformance_manifest::{Entry, HashVersion, Layout, Manifest, Root, Scheme};
use serde::Serialize;
use serde_json::json;

use super::cargo_toml::{CARGO_TOML, CargoToml};
use super::store::Disk;
use super::{Parsed, Snapshots};

/// A hash and a layout, either of which may be left open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::Args)]
pub struct SchemeChoice {
    /// The root's hash: hemera-0.4 or hemera-0.3 [default: what the workspace or the files say,
    /// else hemera-0.4]
    #[arg(long)]
    pub hash: Option<HashVersion>,
    /// The manifest's layout: canonical or soft3 [default: what the workspace or the files say,
    /// else canonical]
    #[arg(long)]
    pub layout: Option<Layout>,
}

impl SchemeChoice {
    /// Reads the `[workspace.metadata.conformance]` table of the named `Cargo.toml`. Other keys are
    /// passed over.
    pub fn from_metadata(table: Option<impl Serialize>, file: &str) -> Result<Self> {
        let settings = Settings::read(file, &json!({ "conformance": table }).to_string())?;
        Ok(Self { hash: settings.hash, layout: settings.layout })
    }

    /// What a workspace on disk chooses. A setting that is misspelt or misplaced is an error.
    pub fn of_workspace(workspace: &Metadata) -> Result<Self> {
        for member in workspace.workspace_packages() {
            refuse_unread(
                member.manifest_path.as_str(),
                Scope::Package,
                &member.metadata.to_string(),
            )?;
        }
        let file = workspace.workspace_root.join("Cargo.toml");
        refuse_unread(file.as_str(), Scope::Workspace, &workspace.workspace_metadata.to_string())?;
        Self::from_metadata(workspace.workspace_metadata.get("conformance"), file.as_str())
    }

    /// This choice, with what it leaves open taken from another.
    pub fn or(self, other: Self) -> Self {
        Self { hash: self.hash.or(other.hash), layout: self.layout.or(other.layout) }
    }

    /// This choice, with the defaults for what it leaves open.
    pub fn scheme(self) -> Scheme {
        Scheme { hash: self.hash.unwrap_or_default(), layout: self.layout.unwrap_or_default() }
    }
}

/// Refuses a setting that is misspelt or misplaced in the `Cargo.toml` of a folder on disk.
pub(super) fn refuse_unread_settings(folder: &Path) -> Result<()> {
    let Some(tables) = CargoToml::read(&Disk, folder)? else { return Ok(()) };
    let file = folder.join(CARGO_TOML).display().to_string();
    for (name, scope) in [("workspace", Scope::Workspace), ("package", Scope::Package)] {
        let metadata = tables.get(&[name, "metadata"]);
        refuse_unread(&file, scope, &serde_json::to_string(&metadata)?)?;
    }
    Ok(())
}

impl From<Scheme> for SchemeChoice {
    fn from(scheme: Scheme) -> Self {
        Self { hash: Some(scheme.hash), layout: Some(scheme.layout) }
    }
}

/// A manifest under the scheme that applies to it.
#[derive(Clone, Debug)]
pub struct LoadedManifest {
    /// The manifest.
    pub manifest: Manifest,
    known_root: Option<Root>,
}

impl LoadedManifest {
    /// The root. It hashes the manifest, unless choosing the scheme already did.
    pub fn root(&self) -> Root {
        self.known_root.unwrap_or_else(|| self.manifest.root())
    }
}

impl Snapshots {
    /// Parses the files into a manifest. `options` outranks all that the workspace and the files
    /// say of the scheme.
    pub fn load(&self, options: SchemeChoice) -> Result<LoadedManifest> {
        self.load_or(options, SchemeChoice::default())
    }

    /// Like [`load`](Self::load), with `fallback` ahead of the defaults.
    pub fn load_or(&self, options: SchemeChoice, fallback: SchemeChoice) -> Result<LoadedManifest> {
        let Parsed { mut entries, headers } = self.parse()?;
        let chosen = options.or(self.choice);
        let hash = settle_hash(chosen.hash, headers)?;
        let mut scheme = SchemeChoice { hash, ..chosen }.or(fallback).scheme();
        if let Some(record) =
            self.record.as_ref().filter(|_| chosen.hash.is_none() || chosen.layout.is_none())
        {
            let Some((line, digest)) =
                recorded_root(&record.bytes).map_err(|error| record.blame(error))?
            else {
                bail!("{}: no line records a root as `root  h<64 hex digits>`", record.name);
            };
            let Some(recorded) =
                self.reproduce(entries, scheme.hash, |root| root.digest == digest)?
            else {
                bail!(
                    "{}: no hash and layout give the recorded root {digest}, so the snapshots changed after it was \
                     written; restore them, delete this file, or give both the hash and the layout",
                    record.place(line)
                );
            };
            scheme = chosen.or(recorded.manifest.scheme().into()).scheme();
            if scheme == recorded.manifest.scheme() {
                return Ok(recorded);
            }
            entries = recorded.manifest.into_entries();
        }
        Ok(LoadedManifest { manifest: self.manifest(scheme, entries)?, known_root: None })
    }

    /// The manifest under the first scheme whose root is wanted. The likeliest scheme is hashed
    /// first.
    fn reproduce(
        &self,
        mut entries: Vec<Entry>,
        likely: HashVersion,
        wanted: impl Fn(Root) -> bool,
    ) -> Result<Option<LoadedManifest>> {
        let mut schemes = Scheme::ALL;
        // The soft3 layout is the shorter, and it is soft3's tool that records roots.
        schemes.sort_by_key(|scheme| (scheme.layout != Layout::Soft3, scheme.hash != likely));
        for scheme in schemes {
            let manifest = self.manifest(scheme, entries)?;
            let root = manifest.root();
            if wanted(root) {
                return Ok(Some(LoadedManifest { manifest, known_root: Some(root) }));
            }
            entries = manifest.into_entries();
        }
        Ok(None)
    }
}
