use conformance_manifest::snapshot::{self, Line, LineError, Marker, SnapshotError};
use conformance_manifest::{Digest, Entry, Key, Tier, sample};

const PRINT: Digest = Digest([0xab; 32]);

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
        entries.push(Entry {
            key: Key::new(name, scenario).unwrap(),
            tier: Tier::Delta,
            fingerprint: PRINT,
        });
    }
    for entry in entries {
        let line = entry.line();
        assert_eq!(
            snapshot::lines(line.as_bytes()).collect::<Vec<_>>(),
            [(1, Ok(Line::Entry(entry)))]
        );
    }
}

#[test]
fn lines_go_on_past_conflicts_and_errors() {
    let lines: Vec<_> =
        snapshot::lines(b"<<<<<<< ours\n#  a \x97 \n||||||| base\n=======\n\n?\n>>>>>>> theirs")
            .collect();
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
    assert_eq!(
        read(format!("\u{feff}# root\r\nencodings 2\r\nroot\t {PRINT} ")),
        Ok(Some((3, PRINT)))
    );
    assert_eq!(read("encodings 2".into()), Ok(None));
    let SnapshotError { line, error, .. } =
        read(format!("root {PRINT}\nroot {}", Digest::default())).unwrap_err();
    assert_eq!((line, error), (2, LineError::Contradiction(1)));
}
