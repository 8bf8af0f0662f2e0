//! Where a crate gets our libraries from.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use anyhow::{Result, ensure};
use cargo_metadata::Dependency;

/// A copy of this project that cargo can depend on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum DependencySource {
    /// A repository, with the `cargo add` option that picks a commit of it, such as `--rev=...`.
    Git { url: String, commit: Option<String> },
    /// The top of a checkout.
    Checkout(PathBuf),
}

impl DependencySource {
    pub fn git(url: &str, revision: Option<&str>) -> Self {
        Self::Git { url: url.into(), commit: revision.map(|revision| format!("--rev={revision}")) }
    }

    pub fn checkout(folder: &Path) -> Result<Self> {
        let shown = folder.display();
        ensure!(
            folder.join("harness/Cargo.toml").exists(),
            "{shown} is not a checkout of conformance"
        );
        Ok(Self::Checkout(std::path::absolute(folder)?))
    }

    /// The source of a dependency on one of our libraries.
    pub fn of_dependency(dependency: &Dependency) -> Option<Self> {
        if let Some(library) = &dependency.path {
            return Self::checkout(library.parent()?.as_ref()).ok();
        }
        let location = dependency.source.as_ref()?.repr.strip_prefix("git+")?;
        let (url, query) = location.split_once('?').unzip();
        // Cargo escapes the slashes in the name of a branch or tag.
        let commit = query.map(|query| format!("--{}", query.replace("%2F", "/")));
        Some(Self::Git { url: url.unwrap_or(location).into(), commit })
    }

    /// The repository and commit that this command was built from, if it knows them.
    ///
    /// A released binary is told them when it is built. `cargo install --git` notes them beside its
    /// `bin` folder.
    pub fn of_this_command() -> Option<Self> {
        if let (Some(url), Some(revision)) =
            (option_env!("CONFORMANCE_GIT_URL"), option_env!("CONFORMANCE_GIT_REV"))
        {
            return Some(Self::git(url, Some(revision)));
        }
        let command = fs::canonicalize(env::current_exe().ok()?).ok()?;
        let notes = fs::read_to_string(command.parent()?.with_file_name(".crates.toml")).ok()?;
        let notes: toml::Table = notes.parse().ok()?;
        notes.get("v1")?.as_table()?.keys().find_map(|package| Self::of_installed(package))
    }

    /// Reads `cargo-conformance VERSION (git+URL?QUERY#COMMIT)`.
    fn of_installed(package: &str) -> Option<Self> {
        let start = concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION"), " (git+");
        let (location, commit) =
            package.strip_prefix(start)?.strip_suffix(')')?.rsplit_once('#')?;
        let url = location.split('?').next()?;
        Some(Self::git(&without_login(url), Some(commit)))
    }

    /// The `cargo add` options for the library in `folder` of the repository.
    pub fn options(&self, folder: &str) -> Vec<OsString> {
        match self {
            Self::Git { url, commit } => [format!("--git={url}")]
                .into_iter()
                .chain(commit.clone())
                .map(OsString::from)
                .collect(),
            Self::Checkout(top) => vec!["--path".into(), top.join(folder).into()],
        }
    }
}

impl fmt::Display for DependencySource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Git { url, .. } => f.write_str(&without_login(url)),
            Self::Checkout(top) => top.display().fmt(f),
        }
    }
}

/// A web address may carry a token before an `@`, and `Cargo.toml` is shared.
fn without_login(url: &str) -> String {
    let Some((scheme @ ("http" | "https"), rest)) = url.split_once("://") else {
        return url.into();
    };
    let authority = rest.split('/').next().unwrap_or_default();
    let host_start = authority.rfind('@').map_or(0, |at| at + 1);
    format!("{scheme}://{}", &rest[host_start..])
}

#[cfg(test)]
mod tests {
    use super::DependencySource;

    #[test]
    fn an_installed_command_gives_its_repository_and_commit_but_no_token() {
        let installed = |source| {
            DependencySource::of_installed(&format!(
                "cargo-conformance {} ({source})",
                env!("CARGO_PKG_VERSION")
            ))
        };
        let at = |url| Some(DependencySource::git(url, Some("abc")));
        assert_eq!(
            installed("git+https://me:token@example.org/a@b?tag=v1#abc"),
            at("https://example.org/a@b")
        );
        assert_eq!(installed("git+ssh://git@example.org/a#abc"), at("ssh://git@example.org/a"));
        assert_eq!(installed("path+file:///checkout/cli"), None);
        assert_eq!(
            DependencySource::of_installed("other 1.0.0 (git+https://example.org/a#abc)"),
            None
        );
    }
}
