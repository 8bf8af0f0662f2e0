//! The parts of a `Cargo.toml` that decide a workspace's members and scheme.

use std::path::Path;

use anyhow::{Context, Result};
use toml::{Table, Value};

use super::SchemeChoice;
use super::store::Store;

pub(super) const CARGO_TOML: &str = "Cargo.toml";

const MAX_BYTES: usize = 16 << 20;

const DEPENDENCY_TABLES: [&str; 5] = [
    "dependencies",
    "dev-dependencies",
    "dev_dependencies",
    "build-dependencies",
    "build_dependencies",
];

pub(super) struct CargoToml {
    name: String,
    value: Value,
}

impl CargoToml {
    /// The `Cargo.toml` of a folder, if it has one.
    pub fn read(store: &dyn Store, folder: &Path) -> Result<Option<Self>> {
        let Some(file) = store.read(&folder.join(CARGO_TOML), MAX_BYTES)? else { return Ok(None) };
        let table = toml::from_slice(&file.bytes).with_context(|| file.name.clone())?;
        Ok(Some(Self { name: file.name, value: Value::Table(table) }))
    }

    pub fn scheme_choice(&self) -> Result<SchemeChoice> {
        SchemeChoice::from_metadata(
            self.get(&["workspace", "metadata", "conformance"]).cloned(),
            &self.name,
        )
    }

    pub fn get(&self, keys: &[&str]) -> Option<&Value> {
        keys.iter().try_fold(&self.value, |value, key| value.get(key))
    }

    pub fn is_workspace(&self) -> bool {
        self.get(&["workspace"]).is_some()
    }

    /// A text under `[package]`.
    pub fn package(&self, key: &str) -> Option<&str> {
        self.get(&["package", key])?.as_str()
    }

    /// One of the lists of paths under `[workspace]`.
    pub fn paths(&self, list: &str) -> impl Iterator<Item = &str> {
        self.get(&["workspace", list])
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
    }

    /// The name and value of every dependency, for any target.
    pub fn dependencies(&self) -> impl Iterator<Item = (&String, &Value)> {
        let targets =
            self.get(&["target"]).and_then(Value::as_table).into_iter().flat_map(Table::values);
        let tables = targets
            .chain([&self.value])
            .flat_map(|scope| DEPENDENCY_TABLES.map(|name| scope.get(name)));
        tables.flatten().filter_map(Value::as_table).flatten()
    }
}
