//! What the compiler was told about the crate in which a macro runs.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::LazyLock;

use proc_macro2::{Ident, Span};

/// The compiler's arguments, with each `@file` replaced by its lines. An editor's macro server has
/// none of interest.
static ARGUMENTS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let given = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned());
    let expand = |argument: String| match argument.strip_prefix('@').map(std::fs::read_to_string) {
        Some(Ok(file)) => file.lines().map(String::from).collect(),
        _ => vec![argument],
    };
    given.flat_map(expand).collect()
});

/// Each value of an option, given as `--option value` or `--option=value`.
fn values(option: &'static str) -> impl Iterator<Item = &'static str> {
    let spaced =
        ARGUMENTS.windows(2).filter(move |pair| pair[0] == option).map(|pair| pair[1].as_str());
    let joined = ARGUMENTS
        .iter()
        .filter_map(move |argument| argument.strip_prefix(option)?.strip_prefix('='));
    spaced.chain(joined)
}

/// The `--cfg` values, and `declared_feature="NAME"` for each feature that the crate has.
pub fn cfgs() -> Vec<String> {
    let lists =
        ARGUMENTS.iter().filter_map(|argument| argument.strip_prefix("cfg(feature, values("));
    let features = lists.flat_map(|list| list.split('"').skip(1).step_by(2));
    let declared = features.map(|feature| format!("declared_feature=\"{feature}\""));
    values("--cfg").map(String::from).chain(declared).collect()
}

/// The names under which the crate depends on a library. `Cargo.toml` may rename it, but its file
/// keeps its own name.
pub fn names_of(library: &str) -> impl Iterator<Item = Ident> {
    let prefix = format!("lib{library}-");
    values("--extern").filter_map(move |dependency| {
        let (name, path) = dependency.split_once('=')?;
        let file = Path::new(path).file_name().and_then(OsStr::to_str)?;
        let name = name.rsplit(':').next()?;
        file.starts_with(&prefix).then(|| Ident::new_raw(name, Span::call_site()))
    })
}
