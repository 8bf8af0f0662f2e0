//! Files that are easy to miss, standard streams, and text that others would obey.

use std::fs;
use std::os::unix::fs::symlink;

use conformance_manifest::Digest;

use crate::project::{COMMAND, Project, Ran};
use crate::revisions::member;
use crate::{ROOT, example, proved};

/// Runs a script in which `$0` is the command.
fn shell(project: &Project, script: &str) -> Ran {
    Ran::of(project.command("sh", "-ec").arg(script).arg(COMMAND))
}

#[test]
fn a_linked_folder_counts_once_and_a_broken_link_or_odd_case_is_named() {
    let project = example();
    fs::create_dir(project.path("outside")).unwrap();
    fs::rename(project.path("new/mechanism.snap"), project.path("outside/mechanism.snap")).unwrap();
    for (target, link) in
        [("../outside", "new/linked"), ("linked", "new/again"), (".", "new/circle")]
    {
        symlink(target, project.path(link)).unwrap();
    }
    project.land("release");
    assert_eq!(project.root_of("new"), ROOT);
    project.run("diff --snapshots new base").exits(0).says("0 changes");

    let refused = |words: &str| {
        project.run("manifest --snapshots new").exits(2).says(words);
        project.commit("later");
        project.run("diff --snapshots new HEAD old").exits(2).says(words);
    };
    fs::rename(project.path("outside/mechanism.snap"), project.path("outside/Mechanism.snap"))
        .unwrap();
    refused("Mechanism.snap would be read on some systems");
    fs::remove_dir_all(project.path("outside")).unwrap();
    refused("new/again is a link to nothing");
}

#[test]
fn a_file_of_entries_that_is_not_read_is_named() {
    let project = example();
    project.write("new/ledger.snap", &format!("ledger::Row@v1  tier=gamma  {}\n", Digest([1; 32])));
    project.write("new/of_another_tool.snap", "---\nsource: lib.rs\n---\n42\n");
    assert_eq!(project.root_of("new"), ROOT);
    for command in ["manifest", "show pay::Card@v1", "diff new", "prove -o out.proof"] {
        let ran = project.run(&format!("{command} --json --snapshots new")).exits(0);
        assert_eq!(
            ran.says("warning: new/ledger.snap is not read").json()["unread"],
            serde_json::json!(["new/ledger.snap"])
        );
    }
    project.members(&["aa"]);
    member(&project, "aa", 1);
    project.write("aa/conformance/ledger.snap", &project.read("new/ledger.snap"));
    project.land("release");
    project
        .run("diff base")
        .exits(0)
        .says("warning: aa/conformance/ledger.snap")
        .says("base:aa/conformance/ledger");
    project.write("conformance/encoding.snap", &project.read("new/ledger.snap"));
    project.run("manifest").exits(0).says("warning: conformance/encoding.snap is not read");
}

#[test]
fn utf_16_gives_the_same_root() {
    let project = example();
    for (file, bytes) in
        [("encoding", u16::to_le_bytes as fn(u16) -> [u8; 2]), ("mechanism", u16::to_be_bytes)]
    {
        let path = format!("new/{file}.snap");
        let text = format!("\u{feff}# \u{1f980}\n{}", project.read(&path)).replace('\n', "\r\n");
        fs::write(project.path(&path), text.encode_utf16().flat_map(bytes).collect::<Vec<_>>())
            .unwrap();
    }
    assert_eq!(project.root_of("new"), ROOT);
    fs::write(project.path("new/encoding.snap"), &project.bytes("new/encoding.snap")[..41])
        .unwrap();
    project.run("manifest --snapshots new").exits(2).says("encoding.snap:1: ");
}

#[test]
fn standard_streams_carry_the_bytes_alone() {
    let project = proved();
    shell(&project, r#""$0" prove --snapshots new -o /dev/stdout | cat > piped"#)
        .exits(0)
        .says("To check it");
    assert!(project.bytes("piped") == project.bytes("plain.proof"));
    shell(&project, &format!(r#""$0" verify --root {ROOT} - < piped; "$0" inspect - < piped"#))
        .exits(0);

    let export = r#""$0" manifest --snapshots new --export"#;
    shell(&project, &format!(r#"{export} file; {export} - | "$0" verify --root {ROOT} -"#))
        .exits(0);
    for rest in
        ["- >> log", "/dev/stdout --json >> log", "/dev/stderr 2>> log", "/dev/fd/3 3>> log"]
    {
        shell(&project, &format!("echo kept > log; {export} {rest}")).exits(0);
        assert!(
            project.bytes("log") == [b"kept\n".to_vec(), project.bytes("file")].concat(),
            "{rest}"
        );
    }
    assert!(!project.path("-").exists());
}

#[test]
fn a_printed_command_works_when_pasted() {
    let project = example();
    let mut prove = project.command(COMMAND, "prove --snapshots new -o 'a b.proof' --label");
    let printed = Ran::of(prove.arg("mi\u{200c}khaham 'v1' ##[error] $HOME")).exits(0).omits("##[");
    shell(&project, &format!(r#""$0" {}"#, printed.verify_args())).exits(0);
}

#[test]
fn a_name_is_never_a_command_to_a_ci_runner() {
    let project = example();
    let names = ["::error::one", "a##[error]two"];
    let lines = names.map(|name| format!("{name}  tier=gamma  {}\n", Digest([1; 32])));
    project.write("new/odd/encoding.snap", &lines.concat());
    for command in ["show ::error::one", "show a#*", "show error", "diff old", "diff old --json"] {
        let ran = project.run(&format!("{command} --snapshots new")).says("error").omits("##[");
        assert!(ran.text.lines().all(|line| !line.trim_start().starts_with("::")), "{}", ran.text);
    }
    assert_eq!(
        project.run("show --json --snapshots new a#*").json()["entries"][0]["name"],
        names[1]
    );
}

#[test]
fn a_huge_snapshot_is_refused_by_its_size() {
    let project = Project::new(&["aa"]);
    member(&project, "aa", 1);
    project.land("release");
    let path = "aa/conformance/encoding.snap";
    let tree =
        cargo_conformance::git::Git::containing(&project.path("")).unwrap().tree("base").unwrap();
    assert!(tree.read_at_most(path, 10).unwrap_err().is::<cargo_conformance::git::TooLarge>());
    assert_eq!(tree.read_one(path).unwrap().unwrap(), project.bytes(path));

    fs::File::create(project.path(path)).unwrap().set_len(1500 << 20).unwrap();
    for command in ["manifest", "manifest --snapshots aa"] {
        project.run(command).exits(2).says(path).says("128 MiB in all");
    }
}
