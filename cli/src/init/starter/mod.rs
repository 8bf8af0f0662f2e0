//! The first `wire!` of a crate that uses serde.

mod types;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use cargo_metadata::{Dependency, DependencyKind, Package};
use itertools::Itertools;

use self::types::{DeclaredType, Types};
use super::names::in_code;

/// A `wire!` to append to a file.
pub(super) struct Starter {
    /// The serde types that it does not reach, such as generic ones and those that need examples.
    pub left_out: Vec<String>,
    pub file: PathBuf,
    pub text: String,
    /// The arguments of `cargo add` for the codec, if the crate has none.
    pub missing_codec: Option<&'static [&'static str]>,
    /// Whether some of its types are compiled only under a condition.
    pub is_conditional: bool,
}

impl Starter {
    /// The starter for the target with this `root`, if it has a type to list.
    pub fn plan(member: &Package, root: &Path, harness: &str) -> Option<Self> {
        member.dependencies.iter().find(|dependency| dependency.name == "serde")?;
        let types = Types::read(root);
        let top_level = types.top_level();
        let homes = top_level.iter().filter_map(|declared| Some(&declared.home.as_ref()?.0));
        let file = homes.min_by_key(|file| *file != root)?.clone();
        let lines = top_level
            .iter()
            .filter_map(|declared| line(member, declared, &file))
            .unique_by(|line| line.0.clone());

        let (codec, missing_codec): (_, Option<&[&str]>) = match own_codec(member, harness) {
            Some(codec) => (codec, None),
            None if types.need_self_describing_format() => {
                (call_pair("serde_json", "to_vec", "from_slice"), Some(&["serde_json"]))
            }
            None => (
                call_pair("postcard", "to_allocvec", "from_bytes"),
                Some(&["postcard", "--no-default-features", "--features=alloc"]),
            ),
        };
        let remark = match missing_codec {
            Some(_) => {
                "// No codec was found among the dependencies. Name the one that these types really travel in."
            }
            None => "// The types that are sent or stored, and the codec that they travel in.",
        };
        let lines: String = lines.map(|(_, line)| line).collect();
        let text = format!(
            "{remark}\n#[cfg(test)]\n{harness}::wire! {{\n    tier = gamma,{codec};\n{lines}}}\n"
        );
        let is_conditional = top_level.iter().any(|declared| !declared.conditions.is_empty());
        let listed = top_level.iter().copied().filter(|it| line(member, it, &file).is_some());
        let left_out = types.outside(listed).into_iter().map(String::from).collect();
        Some(Self { file, text, left_out, missing_codec, is_conditional })
    }
}

/// The name and the line of a type, if `file` is where it can be named.
fn line(member: &Package, declared: &DeclaredType, file: &Path) -> Option<(String, String)> {
    let (_, path) = declared.home.as_ref().filter(|(home, _)| home == file)?;
    let name = format!("{}::{path}@v1", member.name.replace('-', "_"));
    let line = format!("    \"{name}\" => {path}{};\n", condition(&declared.conditions));
    Some((name, line))
}

fn condition(conditions: &BTreeSet<String>) -> String {
    match conditions.len() {
        0 => String::new(),
        1 => format!(", cfg({})", conditions.iter().join("")),
        _ => format!(", cfg(all({}))", conditions.iter().join(", ")),
    }
}

/// The arguments for a codec that the crate always has. One that it ships with comes first.
fn own_codec(member: &Package, harness: &str) -> Option<String> {
    let is_always_there =
        |it: &&Dependency| !it.optional && it.target.is_none() && it.kind != DependencyKind::Build;
    // JSON is often there for something else, such as settings.
    let order = |it: &&Dependency| (it.kind != DependencyKind::Normal, it.name == "serde_json");
    let mut dependencies = member.dependencies.iter().filter(is_always_there).sorted_by_key(order);
    dependencies.find_map(|dependency| codec_arguments(dependency, harness))
}

fn codec_arguments(dependency: &Dependency, harness: &str) -> Option<String> {
    let name = in_code(dependency);
    let has = |feature: &str| dependency.features.iter().any(|it| it == feature);
    let major = dependency.req.comparators.first().map(|comparator| comparator.major);
    let closures =
        |encode: String, decode: String| format!("\n    encode = {encode},\n    decode = {decode}");
    Some(match dependency.name.as_str() {
        "postcard" if has("alloc") || has("use-std") => {
            call_pair(&name, "to_allocvec", "from_bytes")
        }
        "postcard" => closures(
            format!("|value| {name}::to_extend(value, {harness}::Vec::new())"),
            format!("{name}::from_bytes"),
        ),
        "bincode" if major == Some(1) => call_pair(&name, "serialize", "deserialize"),
        "bincode" if has("serde") => closures(
            format!("|value| {name}::serde::encode_to_vec(value, {name}::config::standard())"),
            format!(
                "|bytes| {name}::serde::decode_from_slice(bytes, {name}::config::standard()).map(|read| read.0)"
            ),
        ),
        "ciborium" => closures(
            format!(
                "|value| {{ let mut out = {harness}::Vec::new(); {name}::into_writer(value, &mut out).map(|()| out) }}"
            ),
            format!("{name}::from_reader"),
        ),
        "bcs" => call_pair(&name, "to_bytes", "from_bytes"),
        "serde_json" | "rmp-serde" | "serde_cbor" => call_pair(&name, "to_vec", "from_slice"),
        _ => return None,
    })
}

fn call_pair(library: &str, encode: &str, decode: &str) -> String {
    format!(" encode = {library}::{encode}, decode = {library}::{decode}")
}
