//! Annotations, sidecars and byte reports.

use std::path::Path;

use conformance_gate::corpus::{Matrix, MatrixError};
use conformance_gate::finding::{ByteDiff, Fix};
use conformance_gate::record::{
    Amendment, MAX_KEPT_BYTES, RecordFile, RecordProblem, Signature, State, StoredBytes,
};
use conformance_manifest::{Digest, Key, Kind, Tier};

fn parse(text: &str) -> RecordFile {
    RecordFile::parse("mechanism.snap".into(), text.as_bytes(), Some(Kind::Mechanism)).unwrap()
}

#[test]
fn annotations_survive_awkward_keys_and_any_line_order() {
    let (key, digest) = (r#"a::b@v1 :: "é "x"): :: # tier=alpha""#, Digest([7; 32]));
    let old = State {
        tier: Tier::Epsilon,
        fingerprint: digest,
        condition: Some("windows".parse().unwrap()),
    };
    let amendment = Amendment {
        project: "p".into(),
        key: key.into(),
        old,
        new: None,
        previous: Some(digest),
        time: "t".into(),
    };
    let signature = Signature::from_armored(amendment, "U1NI").unwrap();
    let text = format!(
        "# hash: hemera-0.4\n# a remark\n# cfg(feature = \"x):y\"): {key}\n{key}  tier=gamma  {digest}\n\
         # approved 0123456789abcdef: {key}\n# confirmed 0123456789abcdef after 0123456789ab: {key}\n\
         # signed: {signature}\n"
    );
    let rendered = parse(&text).render(None);
    assert!(text.lines().all(|line| rendered.lines().any(|it| it == line)), "{rendered}");
    let text = rendered;
    assert_eq!(parse(&text).signatures, [signature]);
    assert_eq!(parse(&text).render(None), text);
    assert_eq!(parse(&text.lines().rev().collect::<Vec<_>>().join("\r\n")).render(None), text);
}

#[test]
fn a_malformed_annotation_is_an_error_at_its_line() {
    let deep = format!("# cfg({}a{}): a::b :: \"c\"", "not(".repeat(100_000), ")".repeat(100_000));
    for line in ["# signed: {} U1NI", "# signed:", "# cfg(a b): a::b :: \"c\"", "# cfg(a)", &deep] {
        let file =
            RecordFile::parse("f".into(), format!("\n{line}").as_bytes(), Some(Kind::Mechanism));
        assert_eq!(file.unwrap_err().line, Some(2));
    }
}

#[test]
fn a_byte_report_points_at_the_first_difference() {
    let report = ByteDiff::new(&StoredBytes::of(&[1, 2, 3]), &[1, 2, 4, 5]).to_string();
    assert!(report.ends_with("byte 2\nold  01 02 03\nnew  01 02 04 05\n           ^^"), "{report}");
    let long = vec![0; MAX_KEPT_BYTES + 9];
    assert_eq!(ByteDiff::new(&StoredBytes::of(&long), &long[..100]).first_difference, Some(100));
    assert_eq!(ByteDiff::new(&StoredBytes::of(&long), &long[1..]).first_difference, None);
}

#[test]
fn a_printed_command_quotes_its_key_for_the_shell() {
    let key = Key::mechanism("-x::y", "it's $(here)").unwrap();
    let fix = Fix::bless(Some("a"), Tier::Gamma, false, Some(&key)).to_string();
    assert_eq!(fix, r#"cargo conformance bless -p a --tier=gamma -- '-x::y :: "it'\''s $(here)"'"#);
}

#[test]
fn an_error_keeps_its_cause() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let RecordProblem::Unreadable(cause) = Matrix::read(folder).unwrap_err().problem else {
        panic!()
    };
    assert!(cause.raw_os_error().is_some(), "{cause}");

    let error = Matrix::read(&folder.join("Cargo.toml")).unwrap_err();
    assert!(
        matches!(error.problem, RecordProblem::Matrix(MatrixError::Schema { line: 1, .. })),
        "{error}"
    );
    assert_eq!(error.line, Some(1));
}
