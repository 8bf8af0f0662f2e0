//! What `Cargo.toml` says under `metadata.conformance`, and which hash a workspace has.
//!
//! `cargo test`, `check` and `manifest` all settle the hash here. Tables are given as JSON, as
//! `cargo metadata` prints them.

use std::fmt::Display;

use conformance_manifest::{HashVersion, Layout};

use crate::json::{Json, JsonError};
use crate::record::Records;

/// Every key of `[workspace.metadata.conformance]`.
const WORKSPACE_KEYS: &[&str] = &["hash", "layout", "neutral-features"];

/// Every key of `[package.metadata.conformance]`.
const PACKAGE_KEYS: &[&str] = &["neutral-features"];

/// Which `metadata` table of a `Cargo.toml`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// `[workspace.metadata]`
    Workspace,
    /// `[package.metadata]`
    Package,
}

impl Scope {
    fn name(self) -> &'static str {
        match self {
            Self::Workspace => "workspace",
            Self::Package => "package",
        }
    }

    fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Workspace => WORKSPACE_KEYS,
            Self::Package => PACKAGE_KEYS,
        }
    }
}

/// Why a workspace's hash or layout cannot be settled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SettingsError {
    /// A setting has a value that it cannot take.
    #[error("{file}: [{}.metadata.conformance]: {cause}", scope.name())]
    Value {
        /// The `Cargo.toml`.
        file: String,
        /// The table.
        scope: Scope,
        /// What is wrong.
        cause: JsonError,
    },
    /// A setting would have no effect where it is, or as it is spelt.
    #[error("{file}: `{key}` under [{}.metadata.{table}] has no effect; {}", scope.name(), way_out(key))]
    Unread {
        /// The `Cargo.toml`.
        file: String,
        /// The table that holds `table`.
        scope: Scope,
        /// The name of the table that holds the key.
        table: String,
        /// The key as it is written.
        key: String,
    },
    /// Two `# hash:` headers disagree.
    #[error("{}: this header says {}, but {} says {}; one manifest has one hash", other.1, other.0, first.1, first.0)]
    TwoHashes {
        /// The first header's hash and place.
        first: (HashVersion, String),
        /// Those of the header that differs.
        other: (HashVersion, String),
    },
}

fn way_out(key: &str) -> String {
    let meant = key.to_ascii_lowercase().replace('_', "-");
    match [Scope::Workspace, Scope::Package]
        .into_iter()
        .find(|scope| scope.keys().contains(&meant.as_str()))
    {
        Some(scope) => format!(
            "delete it to keep things as they are, or write `{meant}` under [{}.metadata.conformance]",
            scope.name()
        ),
        None => {
            format!("delete it, or correct it to one of `{}`", WORKSPACE_KEYS.join("`, `"))
        }
    }
}

/// Refuses whatever in the `metadata` table of `file` looks like one of our settings and would not
/// be read.
///
/// This is for files that can still be edited. A commit is read without it, so that a release keeps
/// the root that it was published with.
pub fn refuse_unread(file: &str, scope: Scope, metadata: &str) -> Result<(), SettingsError> {
    let malformed = |cause| SettingsError::Value { file: file.into(), scope, cause };
    // Cargo lets `metadata` be any value. One that is not a table holds nothing of ours.
    let Ok(tables) = Json::parse(metadata).map_err(malformed)?.members::<_, Vec<_>>(Ok) else {
        return Ok(());
    };
    for (table, settings) in tables {
        let spelling = table.to_ascii_lowercase().replace('_', "-");
        if spelling != "conformance" && spelling != "cargo-conformance" {
            continue;
        }
        let is_read = |key: &str| table == "conformance" && scope.keys().contains(&key);
        if let Some(key) = settings.fields().map_err(malformed)?.names().find(|key| !is_read(key)) {
            return Err(SettingsError::Unread { file: file.into(), scope, table, key: key.into() });
        }
    }
    Ok(())
}

/// What a workspace chooses of its scheme.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// The hash of the fingerprints and the root.
    pub hash: Option<HashVersion>,
    /// The manifest's layout.
    pub layout: Option<Layout>,
}

impl Settings {
    /// Reads the `[workspace.metadata]` of `file`, which is `null` if it has none.
    pub fn read(file: &str, metadata: &str) -> Result<Self, SettingsError> {
        let read = || {
            let Ok(tables) = Json::parse(metadata)?.fields() else { return Ok(Self::default()) };
            let Some(table) = tables.optional("conformance", Json::fields)? else {
                return Ok(Self::default());
            };
            Ok(Self {
                hash: table.optional("hash", Json::parsed)?,
                layout: table.optional("layout", Json::parsed)?,
            })
        };
        read().map_err(|cause| SettingsError::Value {
            file: file.into(),
            scope: Scope::Workspace,
            cause,
        })
    }
}

/// The hash that an option or the settings chose, or else the one that every `# hash:` header
/// names.
pub fn settle_hash(
    chosen: Option<HashVersion>,
    headers: impl IntoIterator<Item = (HashVersion, impl Display)>,
) -> Result<Option<HashVersion>, SettingsError> {
    if chosen.is_some() {
        return Ok(chosen);
    }
    let mut headers = headers.into_iter();
    let Some((hash, place)) = headers.next() else { return Ok(None) };
    match headers.find(|(other, _)| *other != hash) {
        None => Ok(Some(hash)),
        Some((other, there)) => Err(SettingsError::TwoHashes {
            first: (hash, place.to_string()),
            other: (other, there.to_string()),
        }),
    }
}

/// The hash of the fingerprints in a workspace whose members have these records.
pub fn fingerprint_hash<'a>(
    chosen: Option<HashVersion>,
    members: impl IntoIterator<Item = &'a Records>,
) -> Result<HashVersion, SettingsError> {
    let files = members.into_iter().flat_map(|records| &records.0);
    let headers = files.filter_map(|file| Some((file.hash?, file.path.display())));
    Ok(settle_hash(chosen, headers)?.unwrap_or_default())
}
