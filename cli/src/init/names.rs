//! What a crate calls the harness.

use std::fs;

use cargo_conformance::cargo::HARNESS;
use cargo_metadata::{Dependency, Package};
use itertools::Itertools;
use walkdir::WalkDir;

/// The harness's name in a crate where `conformance` already means something else.
const SECOND_NAME: &str = "conformance-harness";

/// A dependency's name in source code.
pub(super) fn in_code(dependency: &Dependency) -> String {
    dependency.rename.as_ref().unwrap_or(&dependency.name).replace('-', "_")
}

/// A member's dependency on the harness, as opposed to one on another package of the same name.
pub(super) fn harness_of(member: &Package) -> Option<&Dependency> {
    let is_ours = |dependency: &&Dependency| match (&dependency.path, &dependency.source) {
        (Some(folder), _) => {
            folder.join("../derive/Cargo.toml").exists() && folder.join("src/gate.rs").exists()
        }
        (None, source) => source.as_ref().is_some_and(|source| !source.is_crates_io()),
    };
    member.dependencies.iter().filter(|dependency| dependency.name == HARNESS).find(is_ours)
}

/// The name under which to add the harness, so that no path in the crate changes its meaning.
pub(super) fn free_name(member: &Package) -> &'static str {
    let is_taken = member.name == HARNESS
        || member.targets.iter().any(|target| target.name == HARNESS && !target.is_test())
        || member.dependencies.iter().any(|dependency| in_code(dependency) == HARNESS)
        || has_module_named_so(member);
    if is_taken { SECOND_NAME } else { HARNESS }
}

fn has_module_named_so(member: &Package) -> bool {
    let folders = member.targets.iter().filter(|target| !target.is_custom_build());
    let folders = folders.filter_map(|target| target.src_path.parent()).unique();
    let files = folders.flat_map(|folder| {
        WalkDir::new(folder).into_iter().filter_entry(|it| it.file_name() != "target")
    });
    let sources =
        files.flatten().filter(|file| file.path().extension().is_some_and(|it| it == "rs"));
    sources
        .filter_map(|file| fs::read_to_string(file.path()).ok())
        .any(|source| declares_module(&source))
}

/// Whether the text has `mod conformance` or `as conformance`. A mention in a comment only costs
/// the second name.
fn declares_module(source: &str) -> bool {
    let words = source
        .split(|c: char| c.is_whitespace() || ";{},".contains(c))
        .filter(|word| !word.is_empty());
    words.tuple_windows().any(|pair| matches!(pair, ("mod" | "as", HARNESS)))
}
