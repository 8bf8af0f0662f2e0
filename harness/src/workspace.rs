//! What the workspace around the crate under test says of the hash.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use conformance_gate::json::{Json, JsonError};
use conformance_gate::record::Records;
use conformance_gate::settings::{Scope, Settings, fingerprint_hash, refuse_unread};
use conformance_manifest::HashVersion;

/// The hash that `cargo conformance check` would use for the crate in `folder`, whose records are
/// `own`.
///
/// A test binary that runs where there is no cargo, as on a device, has only its own headers to go
/// by.
pub(crate) fn hash(folder: &Path, own: &Records) -> io::Result<HashVersion> {
    let Some(metadata) = cargo_metadata(folder)? else {
        return fingerprint_hash(None, [own]).map_err(io::Error::other);
    };
    let workspace = WorkspaceRoot::parse(&metadata).map_err(io::Error::other)?;
    let chosen = workspace.settings()?.hash;
    // A member whose files cannot be read fails its own gate.
    let folders = workspace.members.iter().filter_map(|member| member.file.parent());
    let members: Vec<_> = folders.filter_map(|folder| Records::read(folder).ok()).collect();
    fingerprint_hash(chosen, &members).map_err(io::Error::other)
}

/// What cargo says of the workspace. It builds, fetches and writes nothing.
fn cargo_metadata(folder: &Path) -> io::Result<Option<String>> {
    let Some(cargo) = env::var_os("CARGO").filter(|cargo| Path::new(cargo).exists()) else {
        return Ok(None);
    };
    let options = ["metadata", "--format-version=1", "--no-deps", "--offline"];
    let output = Command::new(cargo).args(options).current_dir(folder).output()?;
    if !output.status.success() {
        return Err(io::Error::other(format!(
            "cargo metadata: {}",
            String::from_utf8_lossy(&output.stderr)
        )));
    }
    String::from_utf8(output.stdout).map(Some).map_err(io::Error::other)
}

/// A `metadata` table, and the `Cargo.toml` that has it.
struct Metadata<'a> {
    file: PathBuf,
    metadata: &'a str,
}

struct WorkspaceRoot<'a> {
    top: Metadata<'a>,
    members: Vec<Metadata<'a>>,
}

impl<'a> WorkspaceRoot<'a> {
    fn parse(metadata: &'a str) -> Result<Self, JsonError> {
        let fields = Json::parse(metadata)?.fields()?;
        let root = PathBuf::from(fields.required("workspace_root")?.string()?);
        let top = Metadata {
            file: root.join("Cargo.toml"),
            metadata: fields.required("metadata")?.text(),
        };
        let members = fields.required("packages")?.items(|package| {
            let fields = package.fields()?;
            let file = fields.required("manifest_path")?.string()?.into();
            Ok(Metadata { file, metadata: fields.required("metadata")?.text() })
        })?;
        Ok(Self { top, members })
    }

    fn settings(&self) -> io::Result<Settings> {
        let members = self.members.iter().map(|member| (Scope::Package, member));
        for (scope, table) in members.chain([(Scope::Workspace, &self.top)]) {
            refuse_unread(&table.file.to_string_lossy(), scope, table.metadata)
                .map_err(io::Error::other)?;
        }
        Settings::read(&self.top.file.to_string_lossy(), self.top.metadata)
            .map_err(io::Error::other)
    }
}
