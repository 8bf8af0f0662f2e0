//! The JSON of code that is linked into users' tests, against `serde_json`, which wrote the files
//! of release 0.1.

use std::collections::BTreeMap;

use conformance_gate::corpus::{Allowance, Cell, CorpusResults, Matrix, Outcome, Policy, Refusal};
use conformance_gate::json::{Json, Value};
use conformance_gate::record::Signature;
use conformance_manifest::Tier;
use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

#[test]
fn random_text_is_accepted_exactly_when_serde_json_accepts_it() {
    let pieces = [
        "[", "]", "{", "}", "{\"a\":", ",", ":", " ", "\n", "\"", "\"", "\"b\"", "\\", "\\n",
        "\\/", "\\u00e9", "\\ud83d", "\\ude00", "\\u+123", "é", "0", "1", "-", ".5", "e+1", "null",
        "true", "\u{1}",
    ];
    let (mut rng, mut strings) = (Rng::seed_from_u64(1), 0);
    for round in 0..100_000 {
        let text: String =
            (0..rng.random_range(0..6)).map(|_| *pieces.choose(&mut rng).unwrap()).collect();
        let text = [format!("\"{text}\""), format!("[{text}]"), text][round % 3].clone();
        let (ours, theirs) = (Json::parse(&text), serde_json::from_str::<serde_json::Value>(&text));
        if theirs.as_ref().is_err_and(|error| error.to_string().contains("out of range")) {
            continue;
        }
        assert_eq!(ours.is_ok(), theirs.is_ok(), "{text:?}");
        match theirs {
            Ok(serde_json::Value::String(expected)) => {
                assert_eq!(ours.unwrap().string().unwrap(), expected);
                strings += 1;
            }
            Ok(serde_json::Value::Array(all)) => {
                assert_eq!(ours.unwrap().items::<_, Vec<_>>(Ok).unwrap().len(), all.len());
            }
            _ => {}
        }
    }
    assert!(strings > 1000);
    assert!(Json::parse(&"[".repeat(1 << 20)).unwrap_err().message.contains("128 levels"));
}

#[test]
fn values_are_written_as_serde_json_writes_them() {
    let text: String = ('\0'..'\u{300}').chain(['\u{2028}', '\u{feff}', '😀']).collect();
    let items = [
        Value::Null,
        Value::Integer(-7),
        Value::array([]),
        Value::Object(Vec::new()),
        Value::string(&text),
    ];
    let ours = Value::object([(&text, Value::array(items))]);
    let theirs = serde_json::json!({ text.clone(): [null, -7, [], {}, text] });
    assert_eq!(format!("{ours}"), format!("{theirs}"));
    assert_eq!(format!("{ours:#}"), format!("{theirs:#}"));
}

#[test]
fn a_signed_message_keeps_its_bytes() {
    let digest = format!("h{}", "0a".repeat(32));
    let state = format!(r#"{{"tier":"epsilon","fingerprint":"{digest}""#);
    for (new, previous) in [
        ("null".to_string(), "null".to_string()),
        (format!(r#"{state},"cfg":"all(unix, feature = \"a\")"}}"#), format!("\"{digest}\"")),
    ] {
        let line = format!(
            r#"{{"project":"p","key":"a::f@v1 :: \"é\\\"","old":{state}}},"new":{new},"previous":{previous},"time":"t"}} AA=="#
        );
        assert_eq!(line.parse::<Signature>().unwrap().to_string(), line);
        assert!(line.replace("\"time\"", "\"more\":1,\"time\"").parse::<Signature>().is_err());
        assert!(line.replace("\"time\"", "\"key\":\"b\",\"time\"").parse::<Signature>().is_err());
    }
}

#[test]
fn a_table_survives_the_log_and_its_matrix_survives_the_file() {
    let refusal = Refusal::new("E1", "\"x\"").kind("k").detail("line\nbreak");
    let refused =
        Cell::new(Outcome::Refused(vec![refusal.clone(), Refusal::new("E2", "y")]), &[]).unwrap();
    let allowance = Allowance {
        surface: "a".into(),
        fingerprint: refusal.fingerprint().clone(),
        reason: "r".into(),
    };
    let table = CorpusResults {
        name: "c@v1".into(),
        tier: Tier::Gamma,
        version: "1".into(),
        surfaces: vec!["a".into(), "b".into()],
        rows: BTreeMap::from([("v".into(), vec![Some(refused.clone()), None])]),
        policy: Policy {
            by_design: [("v".into(), vec![allowance])].into(),
            reserved: [(u64::MAX, ["E1".into()].into())].into(),
            assigned: [("E2".into(), 7)].into(),
            barred: ["k".into()].into(),
        },
    };
    assert_eq!(CorpusResults::from_json(&table.to_json()).unwrap(), table);
    let details = BTreeMap::from([("v", BTreeMap::from([("a", &refused.refusals)]))]);
    assert_eq!(table.details(), serde_json::to_string_pretty(&details).unwrap() + "\n");

    let text = Matrix::updated(None, &table, |_| true).render();
    let matrix = Matrix::parse(text.as_bytes()).unwrap();
    assert_eq!(matrix.render(), text);
    let lines: Vec<_> =
        matrix.rows["v"].cells[0].1.refusals.iter().map(|record| record.line).collect();
    assert_eq!(lines, [Some(9), Some(10)]);
}
