//! What git and the CI service say about the branch that this work is headed for.

use std::{env, fs};

use conformance_gate::ceremony::Destination;

use crate::git::Git;

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The target of the pull request that GitHub or GitLab is running, if any.
pub fn target_branch() -> Option<String> {
    variable("GITHUB_BASE_REF").or_else(|| variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"))
}

/// The default branch as the CI service has it. A tag's pipeline fetches no branch, and is asked
/// for none.
fn default_branch_in_ci() -> Option<String> {
    if variable("GITHUB_REF_TYPE").is_some_and(|kind| kind == "tag")
        || variable("CI_COMMIT_TAG").is_some()
    {
        return None;
    }
    let from_github = || {
        let event: serde_json::Value =
            serde_json::from_slice(&fs::read(variable("GITHUB_EVENT_PATH")?).ok()?).ok()?;
        event["repository"]["default_branch"].as_str().map(String::from)
    };
    variable("CI_DEFAULT_BRANCH").or_else(from_github)
}

pub fn find(git: &Git) -> Destination {
    let remote = git.likely_remote();
    let from_clone = || {
        let branches = format!("refs/remotes/{}/", remote.as_ref()?);
        let default = git.text(["symbolic-ref", "--quiet", &format!("{branches}HEAD")]).ok()?;
        // When the remote renames its default branch, a pruning fetch leaves this pointing at
        // nothing.
        git.find_commit(&default)?;
        default.strip_prefix(&branches).map(String::from)
    };
    Destination {
        target_branch: target_branch(),
        default_branch: default_branch_in_ci().or_else(from_clone),
        remote,
    }
}
