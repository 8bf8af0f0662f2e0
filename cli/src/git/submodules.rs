//! Finding the repository that holds a submodule's commit.

use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError};

use anyhow::Result;

use super::objects::{Listing, Objects};
use super::{Elsewhere, Git, Tree};
use crate::output::quote;

/// What `.gitmodules` says of one submodule.
struct DeclaredSubmodule {
    name: String,
    url: String,
}

impl Tree {
    /// The top folder of the commit that the submodule at `path` is at.
    pub(super) fn open_submodule(
        &self,
        path: &str,
        commit: &str,
    ) -> Result<(Arc<Objects>, Listing)> {
        let git = self.git();
        let open = |objects: Arc<Objects>| Some((objects.listing(commit).ok()??, objects));
        let open_at = |git_dir: PathBuf| open(git.objects_at(&git_dir)?);

        let checkout = git.top().join(path);
        let found = open_at(checkout.join(".git"))
            // Git keeps the repository of a submodule that was moved or removed, under its name.
            .or_else(|| open_at(git.kept_repository(&self.declared(path)?.name)?))
            .or_else(|| open(git.objects().clone()));
        if let Some((listing, objects)) = found {
            return Ok((objects, listing));
        }

        let fetch = if checkout.join(".git").exists() {
            format!("git -C {} fetch origin {commit}", quote(&checkout.to_string_lossy()))
        } else {
            let url = self
                .declared(path)
                .map_or("URL".into(), |declared| quote(&git.absolute_url(&declared.url)));
            format!("git fetch -- {url} {commit}")
        };
        Err(Elsewhere::Submodule { path: path.into(), commit: commit.into(), fetch }.into())
    }

    fn declared(&self, path: &str) -> Option<DeclaredSubmodule> {
        let blob = format!("--blob={}:.gitmodules", self.commit());
        let settings = self.git().text(["config", &blob, "--list", "-z"]).ok()?;
        let settings: Vec<_> =
            settings.split('\0').filter_map(|setting| setting.split_once('\n')).collect();
        let (key, _) =
            settings.iter().find(|(key, value)| key.ends_with(".path") && *value == path)?;
        let section = key.strip_suffix(".path")?;
        let (_, url) =
            settings.iter().find(|(key, _)| key.strip_suffix(".url") == Some(section))?;
        Some(DeclaredSubmodule {
            name: section.strip_prefix("submodule.")?.into(),
            url: url.to_string(),
        })
    }
}

impl Git {
    fn kept_repository(&self, name: &str) -> Option<PathBuf> {
        let path = format!("modules/{}", super::join("", name)?);
        Some(self.dir.join(self.text(["rev-parse", "--git-path", &path]).ok()?))
    }

    /// A submodule's address may be relative to that of this repository's remote.
    fn absolute_url(&self, url: &str) -> String {
        let remote =
            self.likely_remote().filter(|_| url.starts_with("../") || url.starts_with("./"));
        let Some(mut base) =
            remote.and_then(|remote| self.text(["remote", "get-url", "--", &remote]).ok())
        else {
            return url.to_string();
        };
        // What stands between the scheme and the host may be a password.
        if let Some((scheme, (_, host))) =
            base.split_once("://").and_then(|(a, b)| Some((a, b.split_once('@')?)))
            && scheme.starts_with("http")
        {
            base = format!("{scheme}://{host}");
        }
        base = format!("{}/", base.trim_end_matches('/'));
        let mut rest = url.trim_start_matches("./");
        while let Some(after) = rest.strip_prefix("../") {
            let parent_end = base.trim_end_matches('/').rfind(['/', ':']).map_or(0, |at| at + 1);
            base.truncate(parent_end);
            rest = after;
        }
        base + rest
    }

    fn objects_at(&self, git_dir: &Path) -> Option<Arc<Objects>> {
        if !git_dir.exists() {
            return None;
        }
        let mut known = self.shared.submodules.lock().unwrap_or_else(PoisonError::into_inner);
        let objects = known.entry(git_dir.into()).or_insert_with(|| {
            let mut command = self.command();
            // The work tree that it names may be gone, and none is needed.
            command.arg("--git-dir").arg(git_dir).arg("--work-tree=.");
            command.env_remove("GIT_OBJECT_DIRECTORY").env_remove("GIT_COMMON_DIR");
            Arc::new(Objects::new(command))
        });
        Some(objects.clone())
    }
}
