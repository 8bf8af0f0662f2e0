//! A workspace's baseline in a revision: the members that cargo finds, wherever they were.

use std::fs;
use std::os::unix::fs::symlink;

use cargo_conformance::git::Git;
use cargo_conformance::proving::SinceScheme;
use cargo_conformance::snapshots::Snapshots;
use cargo_conformance::workspace::Workspace;

use crate::project::Project;
use crate::revisions::member;

impl Project {
    fn workspace(&self, folder: &str, settings: &str) {
        self.write(
            &format!("{folder}/Cargo.toml"),
            &format!("[workspace]\nresolver = '3'\n{settings}\n"),
        );
    }

    fn depend(&self, folder: &str, name: &str, path: &str) {
        let manifest = format!("{folder}/Cargo.toml");
        self.write(
            &manifest,
            &format!("{}[dependencies.{name}]\npath = '{path}'\n", self.read(&manifest)),
        );
    }

    fn relocate(&self, from: &str, to: &str) {
        fs::create_dir_all(self.path(to).parent().unwrap()).unwrap();
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    fn remove(&self, folder: &str) {
        fs::remove_dir_all(self.path(folder)).unwrap();
    }

    /// Makes a folder a repository of its own, which the next commit records as a submodule.
    fn commit_inner(&self, folder: &str) {
        for step in ["init --quiet", "add --all", "commit --quiet --message inner"] {
            self.git(&format!("-C {folder} {step}"));
        }
    }

    fn baseline(&self, folder: &str) -> Snapshots {
        let today = Workspace::find(Some(&self.path(folder).join("Cargo.toml"))).unwrap();
        let tree = Git::containing(today.root()).unwrap().tree("base").unwrap();
        Snapshots::in_committed_workspace(&tree, &today).unwrap()
    }

    /// The crates whose snapshots are in the baseline, before and after the work tree is committed.
    #[track_caller]
    fn has_baseline(&self, folder: &str, crates: &[&str], roots: &[&str]) {
        for _ in 0..2 {
            let base = self.baseline(folder);
            let names = base
                .files
                .iter()
                .map(|(_, file)| file.name.replace("/conformance/encoding.snap", ""));
            assert_eq!(names.map(|name| name.replace("base:", "")).collect::<Vec<_>>(), crates);
            assert_eq!(base.roots, roots);
            self.commit("later");
        }
    }
}

#[test]
fn a_revision_has_the_members_that_cargo_finds() {
    let project = Project::new(&[]);
    let top = project.path("").canonicalize().unwrap();
    let (name, absolute) = (top.file_name().unwrap().to_str().unwrap(), top.display());
    for folder in ["aa", "bb", "cc", "dd", "deep/er/ee", "many/ff", "many/gg"] {
        member(&project, folder, 1);
    }
    project.write("many/notes.txt", "");
    project.depend("aa", "bb", &format!("../../{name}/bb"));
    project.depend("bb", "cc", &format!("{absolute}/cc"));
    for settings in [
        "members = ['aa']".to_string(),
        "members = ['aa']\nexclude = ['aa/../bb']".into(),
        "members = ['aa']\nexclude = ['./bb/']".into(),
        format!("members = ['aa']\nexclude = ['{absolute}/cc']"),
        format!("members = ['../{name}/dd', '{absolute}/many/*']"),
        "members = ['many/*', 'many/gg']\nexclude = ['many']".into(),
        "members = ['many/?f/', 'deep/**/ee', 'aa/../dd']\nexclude = ['many/*']".into(),
    ] {
        project.workspace(".", &settings);
        project.land("release");
        let root = project.root();
        // With no member left today, only the commit's own manifests can say who was one.
        project.workspace(".", "");
        let manifest = project.baseline("").unhashed().unwrap();
        assert_eq!(manifest.root().to_string(), root.trim(), "{settings}");
    }
}

/// The workspace `rust` with `aa` and `bb`, beside the workspace `other` with `oo`.
fn two_workspaces() -> Project {
    let project = Project::new(&[]);
    project.workspace("rust", "members = ['aa', 'bb']");
    project.workspace("other", "members = ['oo']");
    ["rust/aa", "rust/bb", "other/oo"].iter().for_each(|folder| member(&project, folder, 1));
    project.land("release");
    project
}

#[test]
fn a_workspace_that_joins_another_keeps_its_baseline_and_its_root() {
    let project = two_workspaces();
    let root = project.run_in("rust", "manifest").exits(0).stdout;
    fs::remove_file(project.path("rust/Cargo.toml")).unwrap();
    project.members(&["rust/aa"]);
    project.remove("rust/bb");
    member(&project, "rust/aa", 2);
    project.has_baseline("", &["rust/aa", "rust/bb"], &["rust", ""]);
    project.run("diff base").exits(1).says("2 of 2");
    assert_eq!(project.baseline("").unhashed().unwrap().root().to_string(), root.trim());
}

#[test]
fn of_joined_or_split_workspaces_the_earlier_root_is_one_that_existed() {
    let project = two_workspaces();
    let released = |folder| project.baseline(folder).released.unwrap().len();
    project.relocate("other/oo", "rust/oo");
    project.remove("other");
    project.workspace("rust", "members = ['aa', 'bb', 'oo']");
    project.has_baseline("rust", &["other/oo", "rust/aa", "rust/bb"], &["rust", "other"]);
    assert_eq!(released("rust"), 2);
    project.git("worktree add --quiet --detach earlier base");
    let root = project.run_in("earlier/rust", "manifest").exits(0).stdout;
    project.git("worktree remove --force earlier");
    let earlier =
        SinceScheme::default().load(&project.baseline("rust"), Default::default()).unwrap();
    assert_eq!(earlier.root().to_string(), root.trim());

    project.land("joined");
    project.relocate("rust/bb", "split/bb");
    project.workspace("rust", "members = ['aa', 'oo']");
    project.workspace("split", "members = ['bb']");
    project.has_baseline("split", &["rust/bb"], &["rust"]);
    assert_eq!(released("split"), 3);
}

#[test]
fn a_move_keeps_the_baseline_even_if_every_name_changes() {
    let project = two_workspaces();
    project.relocate("rust", "moved/here");
    project.has_baseline("moved/here", &["rust/aa", "rust/bb"], &["rust"]);
    project.run_in("moved/here", "diff base").exits(0).says("0 changes");

    project.remove("moved");
    project.workspace("rust", "");
    project.workspace("anew", "members = ['cc']");
    member(&project, "anew/cc", 1);
    project.has_baseline("anew", &["rust/aa", "rust/bb"], &["rust"]);
}

#[test]
fn another_workspace_is_not_ours_and_a_new_one_has_an_empty_base() {
    let project = two_workspaces();
    project.workspace("fresh", "members = ['cc']");
    member(&project, "fresh/cc", 1);
    project.run_in("fresh", "diff base").exits(0).says("1 change; 0 of 0");
    project.relocate("other", "renamed");
    project.has_baseline("fresh", &[], &[]);
    project.has_baseline("rust", &["rust/aa", "rust/bb"], &["rust"]);
    project.remove("renamed");
    project.has_baseline("rust", &["rust/aa", "rust/bb"], &["rust"]);
}

#[test]
fn a_snapshot_folder_may_be_a_link_or_a_submodule() {
    let project = Project::new(&["aa", "bb"]);
    ["aa", "bb"].iter().for_each(|folder| member(&project, folder, 1));
    project.relocate("aa/conformance", "records");
    symlink("../records", project.path("aa/conformance")).unwrap();
    project.commit_inner("bb/conformance");
    project.land("release");
    ["aa", "bb"].iter().for_each(|folder| member(&project, folder, 2));
    project.commit_inner("bb/conformance");
    project.commit("change");
    project.run("diff base").exits(1).says("2 of 2");

    // As in a clone that has not fetched its submodules.
    project.remove("bb/conformance");
    fs::create_dir(project.path("bb/conformance")).unwrap();
    for revision in ["base", "HEAD"] {
        project
            .run(&format!("diff {revision}"))
            .exits(2)
            .says("is a submodule")
            .says("run: git fetch");
    }
}

#[test]
fn a_dependency_with_no_snapshots_may_be_a_submodule_or_ignored() {
    let project = Project::new(&["aa"]);
    member(&project, "aa", 1);
    for name in ["vendored", "generated"] {
        member(&project, name, 1);
        project.remove(&format!("{name}/conformance"));
        project.depend("aa", name, &format!("../{name}"));
    }
    project.write(".gitignore", "/generated\n");
    project.commit_inner("vendored");
    project.land("release");
    project.run("diff base").exits(0).says("0 changes");
    project.remove("vendored/.git");
    project.run("diff base").exits(0).says("0 changes");
}
