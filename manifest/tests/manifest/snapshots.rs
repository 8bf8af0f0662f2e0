use conformance_manifest::snapshot::{self, Line, LineError, Marker, Snapshot, SnapshotError};
use conformance_manifest::{Digest, Entry, HashVersion, Key, Kind, Tier, sample};

use crate::entry;

const PRINT: Digest = Digest([0xab; 32]);

fn refusal(file: impl AsRef<[u8]>, kind: Kind) -> String {
    Snapshot::parse(file.as_ref(), kind).unwrap_err().to_string()
}

#[test]
fn how_a_file_was_saved_changes_nothing() {
    let entries = [entry(r#"a::b@v1 :: "x  y""#, Tier::Gamma, 0xab), entry(r#"c::d@v1 :: "z""#, Tier::Beta, 0xab)];
    let clean = sample::snapshot_file(&entries, Kind::Mechanism, HashVersion::V0_3);
    for saved in [
        clean.clone(),
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', " \t\n\n  "),
        clean.replace("\nc::d", "\n\u{feff}c::d"),
        clean.replace("  tier", "\ttier").replace("  h", " \t h").replace(" :: ", "\t::   "),
        clean.replace("gamma", "GAMMA").replace("beta", "Beta").replace("abab", "ABaB"),
        clean.replace("# hash: ", "#Hash :"),
        clean.trim_end().to_string(),
    ] {
        let snapshot = Snapshot::parse(saved.as_bytes(), Kind::Mechanism).unwrap();
        assert_eq!((snapshot.hash, &snapshot.entries[..]), (Some((1, HashVersion::V0_3)), &entries[..]), "{saved:?}");
    }
}

#[test]
fn every_key_reads_back_from_its_line() {
    let mut entries = sample::awkward(300, 3);
    for (name, scenario) in [
        ("name", Some(r#"é "x" :: # tier=alpha"#)),
        ("name ::", Some(" \" ")),
        ("name ::", None),
        ("a tier=beta b", None),
        ("<<<<<<< HEAD", None),
    ] {
        entries.push(Entry { key: Key::new(name, scenario).unwrap(), tier: Tier::Delta, fingerprint: PRINT });
    }
    for entry in entries {
        let line = entry.line();
        assert_eq!(snapshot::lines(line.as_bytes()).collect::<Vec<_>>(), [(1, Ok(Line::Entry(entry)))]);
    }
}

#[test]
fn a_bad_line_is_refused_with_its_number_and_cause() {
    for (line, cause) in [
        ("abcd  tier=gamma  h1f3a...c2d".to_string(), "all 64 hex digits are needed"),
        (format!("abcd  tier=gamma  {PRINT}0"), "found 65 characters"),
        (format!("abcd  tier=zeta  {PRINT}"), "unknown tier \"zeta\""),
        (format!("abcd  {PRINT}"), "expected `NAME"),
        (format!("abcd  tier=gamma  {PRINT}  # note"), "expected `NAME"),
        (format!("abc  tier=gamma  {PRINT}"), "4 to 255 bytes"),
        (format!("abcd\u{a0} tier=gamma  {PRINT}"), "U+00A0"),
        (format!("abcd :: \"x  tier=gamma  {PRINT}"), "NAME :: \"SCENARIO\""),
        (format!("abcd :: \"x\"  tier=gamma  {PRINT}"), "belongs in mechanism.snap"),
        (format!("\x1b[32mabcd  tier=gamma  {PRINT}\x1b[0m"), "colour codes"),
        ("<<<<<<< HEAD".to_string(), "merge conflict"),
        ("# hash: hemera-0.5".to_string(), "unknown hash"),
        ("# hash: hemera-0.3".to_string(), "contradicts line 1"),
    ] {
        let message = refusal(format!("# hash: hemera-0.4\r\n\r\n{line}\r\n"), Kind::Encoding);
        assert!(message.starts_with("line 3: ") && message.contains(cause), "{message}");
    }
    assert!(refusal(format!("abcd :: “x”  tier=gamma  {PRINT}"), Kind::Mechanism).contains("NAME :: \"SCENARIO\""));
    assert!(refusal(b"\xff\xfe#\0 \0a\0\n\0", Kind::Encoding).starts_with("line 1: the text is not UTF-8"));
}

#[test]
fn lines_go_on_past_conflicts_and_errors() {
    let lines: Vec<_> =
        snapshot::lines(b"<<<<<<< ours\n#  a \x97 \n||||||| base\n=======\n\n?\n>>>>>>> theirs").collect();
    let marker = |line, marker| (line, Ok(Line::Conflict(marker)));
    let expected = [
        marker(1, Marker::Ours),
        (2, Ok(Line::Comment("a \u{fffd}".into()))),
        marker(3, Marker::Base),
        marker(4, Marker::Split),
        (6, Err(LineError::Shape)),
        marker(7, Marker::Theirs),
    ];
    assert_eq!(lines, expected);
}

#[test]
fn a_record_gives_one_root() {
    let read = |text: String| snapshot::recorded_root(text.as_bytes());
    assert_eq!(read(format!("\u{feff}# root\r\nencodings 2\r\nroot\t {PRINT} ")), Ok(Some((3, PRINT))));
    assert_eq!(read("encodings 2".into()), Ok(None));
    let error = SnapshotError { line: 2, error: LineError::Contradiction(1) };
    assert_eq!(read(format!("root {PRINT}\nroot {}", Digest::default())), Err(error));
}
