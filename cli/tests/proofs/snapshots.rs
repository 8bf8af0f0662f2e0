//! Reading snapshot files, and choosing the scheme.

use std::fs::File;

use conformance_manifest::{Digest, Entry, HashVersion, Key, Tier};

use crate::{ROOT, example};

const ENCODINGS: &str = "new/encoding.snap";

#[test]
fn manifest_prints_only_the_root_by_either_name() {
    let project = example();
    for lead in ["", "conformance"] {
        assert_eq!(
            project.run(&format!("{lead} manifest --snapshots new")).exits(0).text,
            format!("{ROOT}\n")
        );
    }
}

#[test]
fn how_files_are_saved_and_split_leaves_the_root() {
    let project = example();
    let clean = project.read(ENCODINGS);
    let reversed: Vec<_> = clean.lines().rev().collect();
    project.write(ENCODINGS, &format!("\u{feff}{}", reversed[..4].join("\r\n")));
    project.write("new/deep/er/encoding.snap", &reversed[4..].join("\n\n").replace("  ", "\t"));
    project.write("new/target/encoding.snap", &clean);
    project.write("new/.hidden/encoding.snap", &clean);
    assert_eq!(project.root_of("new"), ROOT);
}

#[test]
fn a_scenario_is_verbatim() {
    let project = example();
    let key = r#"odd::one@v1 :: "é "x" :: # tier=alpha""#;
    let line = format!("{key}  tier=delta  {}", Digest([7; 32]));
    project.write("new/odd/mechanism.snap", &line);
    assert_eq!(project.line(key), line);
}

#[test]
fn a_bad_file_exits_2_with_its_line_and_writes_nothing() {
    let project = example();
    let (clean, card) = (project.read(ENCODINGS), project.line("pay::Card@v1"));
    for (added, words) in [
        ("<<<<<<< HEAD", &["merge conflict"][..]),
        (&card, &["pay::Card@v1 occurs twice", "encoding.snap:3"]),
        ("pay::Coin@v1  tier=gamma  h1f3a...c2d", &["all 64 hex digits"]),
    ] {
        project.write(ENCODINGS, &format!("{clean}{added}\n"));
        for command in ["manifest", "show pay::Card@v1", "prove -o out.proof", "diff old"] {
            let ran = project
                .run(&format!("{command} --snapshots new"))
                .exits(2)
                .says("encoding.snap:13: ");
            assert_eq!(words.iter().fold(ran, |ran, words| ran.says(words)).stdout, "");
        }
    }
    assert!(!project.path("out.proof").exists());
}

#[test]
fn no_entries_is_an_error() {
    let project = example();
    project.write("empty/encoding.snap", "# nothing\n");
    project.write("other/notes.txt", "");
    project.run("manifest --snapshots empty").exits(2).says("no entries");
    project.run("manifest --snapshots other").exits(2).says("found no encoding.snap");
    assert!(
        project.run("manifest --json --snapshots missing").exits(2).json()["error"].is_string()
    );
}

#[test]
fn options_outrank_metadata_then_a_recorded_root_then_headers() {
    let project = example();
    let [older, soft3, older_soft3] =
        ["--hash hemera-0.3", "--layout soft3", "--hash hemera-0.3 --layout soft3"]
            .map(|options| project.root_of(&format!("new {options}")));

    project.edit(ENCODINGS, "hemera-0.4", "hemera-0.3");
    project
        .run("manifest --snapshots new")
        .exits(2)
        .says("encoding.snap:2")
        .says("mechanism.snap:2");
    project.edit("new/mechanism.snap", "hemera-0.4", "hemera-0.3");
    assert_eq!(project.root_of("new"), older);

    project.write("new/manifest.snap", &format!("root  {soft3}\n"));
    assert_eq!(project.root_of("new"), soft3);
    project.write("new/Cargo.toml", "[workspace.metadata.conformance]\nhash = \"hemera-0.3\"\n");
    assert_eq!(project.root_of("new"), older_soft3);
    assert_eq!(project.root_of("new --hash hemera-0.4 --layout canonical"), ROOT);

    project.edit(ENCODINGS, "tier=beta", "tier=gamma");
    project
        .run("manifest --snapshots new")
        .exits(2)
        .says("manifest.snap:1: no hash and layout give");
}

#[test]
fn show_suggests_near_names() {
    let project = example();
    assert_eq!(project.line("shop::Order@v2").lines().count(), 2);
    project
        .run("show --snapshots new shop::Odrer@v1")
        .exits(1)
        .says("did you mean")
        .says("shop::Order@v1");
    project.run("show --snapshots new checksum").exits(1).says("wire::checksum@v1");
}

#[test]
fn input_over_a_limit_is_refused_before_proving() {
    let project = example();
    let entry = |index| Entry {
        key: Key::mechanism(&format!("{index:0255}"), &"s".repeat(255)).unwrap(),
        tier: Tier::Gamma,
        fingerprint: Digest([0; 32]),
    };
    project.snapshots("large", &(0..27_000).map(entry).collect::<Vec<_>>(), HashVersion::V0_4);
    project.run("prove --snapshots large -o out.proof").exits(2).says("under 14 MiB");
    File::create(project.path(ENCODINGS)).unwrap().set_len(1 << 30).unwrap();
    project.run("prove --snapshots new -o out.proof").exits(2).says("128 MiB");
}
