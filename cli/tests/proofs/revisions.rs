//! A revision gives the manifest that a checkout of it would, or an error.

use std::fs;
use std::os::unix::fs::symlink;

use conformance_manifest::Digest;

use crate::example;
use crate::project::{COMMAND, Project, Ran};

/// Writes a crate with one enforced entry, whose fingerprint repeats `byte`.
pub fn member(project: &Project, folder: &str, byte: u8) {
    let name = folder.rsplit('/').next().unwrap();
    project.write(
        &format!("{folder}/Cargo.toml"),
        &format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n"),
    );
    project.write(&format!("{folder}/src/lib.rs"), "");
    let line = format!("{name}::Type@v1  tier=gamma  {}\n", Digest([byte; 32]));
    project.write(&format!("{folder}/conformance/encoding.snap"), &line);
}

#[test]
fn a_tag_cannot_stand_in_for_a_branch() {
    let project = example();
    project.commit("first");
    project.git("update-ref refs/remotes/origin/main HEAD");
    project.edit("new/encoding.snap", "h5b", "h5c");
    project.commit("second");
    project.git("tag origin/main");
    project.git("config core.warnAmbiguousRefs false");
    for revision in ["origin/main", "origin/main~0"] {
        let refused = project.run(&format!("diff --snapshots new {revision}")).exits(2);
        refused.says("refs/remotes/origin/main or refs/tags/origin/main");
    }
    project.run("diff --snapshots new refs/remotes/origin/main").exits(1);
}

#[test]
fn a_file_whose_contents_the_clone_lacks_is_not_taken_for_absent() {
    for path in ["new/encoding.snap", "new/more/encoding.snap", "linked.txt"] {
        let project = example();
        project.write("linked.txt", &format!("more::Type@v1  tier=gamma  {}\n", Digest([1; 32])));
        fs::create_dir(project.path("new/more")).unwrap();
        symlink("../../linked.txt", project.path("new/more/encoding.snap")).unwrap();
        project.land("release");
        project.run("diff --snapshots new base").exits(0).says("0 changes");

        let id = project.git(&format!("rev-parse base:{path}")).stdout;
        fs::remove_file(project.path(&format!(".git/objects/{}/{}", &id[..2], id[2..].trim())))
            .unwrap();
        project.run("diff --snapshots new base").exits(2).says("this clone lacks its contents");
    }
}

#[test]
fn members_behind_links_count_as_they_do_for_cargo() {
    let project = Project::new(&["crates/*", "linked/*"]);
    let folders = ["crates/aa", "vendor/bb", "elsewhere/cc"];
    folders.iter().for_each(|folder| member(&project, folder, 1));
    for (target, link) in
        [("../vendor/bb", "crates/bb"), ("elsewhere", "linked"), ("../Cargo.toml", "crates/file")]
    {
        symlink(target, project.path(link)).unwrap();
    }
    project.land("release");
    project.run("diff base").exits(0).says("0 changes");
    folders.iter().for_each(|folder| member(&project, folder, 2));
    project.run("diff base").exits(1).says("3 of 3");
}

#[test]
fn in_a_hook_a_folder_is_not_taken_for_the_top() {
    let project = example();
    project.land("release");
    for git_dir in [project.path(".git"), ".git".into()] {
        let mut command = project.command(COMMAND, "diff --snapshots new base");
        Ran::of(command.env("GIT_DIR", git_dir)).exits(0).says("0 changes");
    }
}
