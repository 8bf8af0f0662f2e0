//! `wire!`: the four outcomes of a replay, the file of vectors, and codecs other than serde's.

use crate::project::{MECHANISMS, Project, Ran};

const DEPENDENCIES: &str = r#"serde = { version = "1", features = ["derive"] }
serde_json = "1"
postcard = { version = "1", default-features = false, features = ["alloc"] }"#;

const SHOP: &str = r#"#![allow(dead_code)]
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)] struct Transfer { to: u8, amount: u32 }
#[derive(Serialize, Deserialize)] struct Route { from: u64, to: u64 }
#[derive(Debug, Serialize, Deserialize)] enum Grows { Ping, Get(u8) }
#[derive(Debug, Serialize, Deserialize)] struct Line { qty: u8, price: u8 }
#[derive(Debug, Serialize, Deserialize)] struct Page<T> { items: Vec<T>, next: u16 }
#[derive(Debug, Serialize, Deserialize)] struct Note { body: bool }
#[derive(Debug, Serialize, Deserialize)] struct Cursor(u16);
#[derive(Debug)] struct Span { start: u8, end: u8 }

fn read_span(bytes: &[u8]) -> Option<Span> {
    match std::env::var("DECODER").as_deref() {
        Ok("abort") => std::process::abort(),
        Ok("hang") => loop { std::thread::park() },
        Ok("panic") => panic!("out of cheese"),
        Ok("swap") => Some(Span { start: bytes[1], end: bytes[0] }),
        _ => Some(Span { start: bytes[0], end: bytes[1] }),
    }
}

#[cfg(test)]
conformance::wire! {
    tier = gamma, encode = postcard::to_allocvec, decode = postcard::from_bytes;
    "shop::Route@v1" => Route;
    "shop::Grows@v1" => Grows;
    "shop::Line@v1" => Line, tier = delta;
    "shop::Page@v1" => Page<u32>, cfg(not(target_os = "none"));
    "shop::Transfer@v1" => Transfer;
}
#[cfg(test)]
conformance::wire! {
    tier = gamma, encode = serde_json::to_string, decode = serde_json::from_slice;
    "shop::Note@v1" => Note;
}
#[cfg(test)]
conformance::wire! {
    tier = gamma, encode = |span| [span.start, span.end], decode = read_span;
    "shop::Span@v1" => Span, examples = [Span { start: 1, end: 2 }];
}
#[cfg(test)]
conformance::gate!();
"#;

fn shop() -> Project {
    let project = Project::new(&["a"]);
    project.source("a", SHOP, DEPENDENCIES);
    project.run("bless --new").exits(0).says("added  shop::Route@v1 (gamma, ");
    project.land("start");
    project
}

/// The shop after one edit to each type.
fn edit(project: &Project) {
    let edits = [
        ("amount: u32", "amount: i32"),
        ("from: u64, to: u64", "to: u64, from: u64"),
        ("Get(u8)", "Get(u8), Quit"),
        ("qty", "quantity"),
        ("next: u16", "#[serde(skip)] seen: bool, next: Cursor"),
        ("body: bool", "#[serde(rename = \"text\")] body: bool"),
        ("    \"shop::Span@v1\" => Span,", "    \"shop::Range@v1\" => Span,"),
    ];
    project.source(
        "a",
        &edits.iter().fold(SHOP.to_string(), |code, (old, new)| code.replace(old, new)),
        DEPENDENCIES,
    );
}

fn file_of(name: &str) -> String {
    format!("a/conformance/wire/{}", conformance_gate::wire::file_name(name))
}

fn broken(project: &Project) -> Vec<String> {
    let diff = project.run("diff base --json").json();
    let mut names: Vec<String> = diff["broken"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["name"].as_str().unwrap().into())
        .collect();
    names.dedup();
    names
}

#[test]
fn each_edit_has_one_finding_and_only_a_break_takes_the_ceremony() {
    let project = shop();
    let before = project.read(&file_of("shop::Grows@v1"));
    edit(&project);
    let report = project.run("check").fails(&[
        "unrecorded",
        "drift",
        "unrecorded",
        "drift",
        "stale",
        "drift",
        "renamed",
    ]);
    let report =
        report.omits("shop::Page@v1").says("new: Quit").says("`Line.qty` is now `Line.quantity`");
    let report = report
        .says("`Transfer.amount` was written as ")
        .says("`Route.to` now comes before `Route.from`");
    report
        .says("the old bytes still decode")
        .says("no longer decode")
        .says("- {\"body\":")
        .says("+ {\"text\":");
    let test =
        Ran::of(&mut project.command("cargo", "test --lib")).exits(101).omits("shop::Page@v1");
    test.says("error[drift]: shop::Route@v1")
        .says("error[renamed]")
        .says("error[unrecorded]: shop::Grows@v1");

    project.run("bless --new").exits(0);
    assert!(broken(&project).is_empty());
    let after = project.read(&file_of("shop::Grows@v1"));
    assert!(after.contains("Quit") && before.split("\n\n").all(|block| after.contains(block)));
    project.run("check").says("error[renamed]");

    project
        .run("bless")
        .fails(&["drift", "drift", "stale", "drift"])
        .says("confirmed  shop::Line@v1");
    assert!(broken(&project).is_empty());
    project.run("bless --tier=gamma shop::Route@v1").exits(0);
    assert_eq!(broken(&project), ["shop::Route@v1"]);
    project.run("bless --tier=gamma").exits(0);
    assert_eq!(
        broken(&project),
        ["shop::Note@v1", "shop::Route@v1", "shop::Span@v1", "shop::Transfer@v1"]
    );
    assert!(!project.path(&file_of("shop::Span@v1")).exists());
    project.against_base().exits(0);

    let vectors = project.files("a/conformance/wire");
    project.run("bless --tier=delta --hash hemera-0.3").exits(0);
    project.run("check").exits(0);
    assert_eq!(project.files("a/conformance/wire"), vectors);
}

#[test]
fn the_file_is_no_way_round_a_ceremony() {
    let project = shop();
    let path = file_of("shop::Route@v1");
    let recorded = project.read(&path);
    project.write(&path, &format!("\u{feff}{}", recorded.replace('\n', "\r\n")));
    project.run("check").exits(0);

    let (half, conflict) =
        (&recorded[..recorded.len() / 2], recorded.replace("format", "<<<<<<< ours\nformat"));
    for damaged in ["", half, &conflict, &recorded.replace("\"from\"", "\"via\"")] {
        project.write(&path, damaged);
        project.run("check").exits(1).says("error[bad-vectors]");
        project.run("bless").exits(0);
        assert_eq!(project.read(&path), recorded);
    }
    project.write(&path, &recorded.replace("format = 1", "format = 2"));
    project.run("bless --tier=gamma").fails(&["bad-vectors"]).says("update `conformance`");

    // The fields are swapped, which leaves the bytes alone. Each of these files would make that
    // look right.
    edit(&project);
    let swap = |line: &str| {
        line.replace("\"from\"", "\"x\"").replace("\"to\"", "\"from\"").replace("\"x\"", "\"to\"")
    };
    let as_rename = |line: &str| match line.starts_with("value") {
        true => format!("{}\nfirst-{line}\n", swap(line)),
        false => format!("{line}\n"),
    };
    for forged in [String::new(), swap(&recorded), recorded.lines().map(as_rename).collect()] {
        project.git("checkout --quiet base -- a/conformance");
        project.write(&path, &forged);
        project.run("bless shop::Route@v1").exits(1).says("--tier=gamma shop::Route@v1");
        project.run("bless --tier=gamma shop::Route@v1").exits(0);
        assert_eq!(broken(&project), ["shop::Route@v1"]);
    }
}

#[test]
fn a_decoder_that_fails_is_named() {
    let project = shop();
    let check = |decoder: &str| {
        let mut command = project.command(crate::project::COMMAND, "check");
        Ran::of(
            command
                .env("DECODER", decoder)
                .env("CONFORMANCE_TIMEOUT", if decoder == "hang" { "2" } else { "60" }),
        )
    };
    check("abort").fails(&["crashed"]).says("shop::Span@v1 on its examples ended the process");
    check("hang").fails(&["timed-out"]).says("shop::Span@v1 on its examples gave no result");
    check("panic")
        .fails(&["panicked"])
        .says("shop::Span@v1 on its examples panicked")
        .says("out of cheese");
    check("swap").fails(&["bad-scenario"]).says("example 1 of shop::Span@v1 has other bytes");
    assert!(project.read(MECHANISMS).contains("shop::Span@v1 :: \"example 1 #"));
}

#[test]
fn init_writes_a_starter_that_works_as_it_is() {
    let code = r#"#![allow(dead_code)]
pub mod net {
    use serde::{Deserialize, Serialize};
    #[derive(Serialize, Deserialize)] pub enum Message { Ping, Put(Item) }
    #[derive(Serialize, Deserialize)] pub struct Item { id: u32 }
    #[derive(Serialize, Deserialize)] pub struct Page<T>(T);
    #[derive(Serialize, Deserialize)] #[serde(untagged)] pub enum Loose { Number(u8) }
    #[derive(Serialize, Deserialize)] struct Hidden(u8);
}
"#;
    let project = Project::new(&["a"]);
    project.source("a", code, DEPENDENCIES);
    project.run("init").exits(0).says("listed its serde types");
    let starter = project.read("a/src/lib.rs").split_off(code.len());
    assert!(starter.contains("encode = postcard::to_allocvec"), "{starter}");
    assert!(
        starter.contains("\"a::net::Message@v1\" => net::Message;")
            && starter.matches("=>").count() == 1,
        "{starter}"
    );
    project.run("bless --new").exits(0);
    project.run("check").exits(0);
    project.run("init").exits(0).says("nothing to do");
}
