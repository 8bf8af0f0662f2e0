use conformance_manifest::{Entry, Key, KeyError, Query, Tier, Typo, sample};

use crate::entry;

#[test]
fn the_snapshot_rule_refuses_what_would_not_read_back() {
    let long = "x".repeat(256);
    for (name, scenario, error) in [
        ("abc", None, KeyError::NameLength(3)),
        (&long, None, KeyError::NameLength(256)),
        ("abcd", Some(""), KeyError::ScenarioLength(0)),
        ("abcd", Some(&*long), KeyError::ScenarioLength(256)),
        ("ab\tcd", None, KeyError::ControlByte(9)),
        ("abcd", Some("a\x1fb"), KeyError::ControlByte(0x1f)),
        ("ab\"cd", None, KeyError::Quote),
        ("#abcd", None, KeyError::Comment),
        (" abcd", None, KeyError::Space(' ')),
        ("abcd\u{a0}", None, KeyError::Space('\u{a0}')),
        ("\u{feff}abcd", None, KeyError::Space('\u{feff}')),
    ] {
        assert_eq!(Key::new(name, scenario), Err(error));
    }
    assert!(Key::new("éé", None).is_ok(), "lengths are in bytes");
    assert!(Key::new(&long[1..], Some(&long[1..])).is_ok());
}

#[test]
fn keys_order_by_name_and_then_scenario() {
    let keys: Vec<_> = sample::awkward(150, 1).into_iter().map(|entry| entry.key).collect();
    for a in &keys {
        for b in &keys {
            assert_eq!(a.cmp(b), (a.name(), a.scenario()).cmp(&(b.name(), b.scenario())));
        }
    }
}

#[test]
fn a_key_from_a_proof_may_be_any_bytes_and_displays_safely() {
    let key = Key::from_bytes(b"#a\"\xff\x7f ", Some("\u{9b}2J\u{202e}é".as_bytes())).unwrap();
    assert_eq!(key.to_string(), r##"#a"\xff\u{7f}  :: "\u{9b}2J\u{202e}é""##);
}

#[test]
fn the_compact_form_accepts_exactly_the_rule_that_a_proof_enforces() {
    let config = bincode::config::legacy();
    let decode = |joined: &[u8]| {
        let bytes = [&(joined.len() as u64).to_le_bytes(), joined].concat();
        let key: Key = bincode::serde::decode_from_slice(&bytes, config).ok()?.0;
        assert_eq!(bincode::serde::encode_to_vec(&key, config).unwrap(), bytes);
        Some(key)
    };
    assert_eq!(decode(b" #\"\xff\0\xfe").unwrap().scenario(), Some(&b"\xfe"[..]));
    assert_eq!(decode(&[b'a'; 255]).unwrap().scenario(), None);
    for bad in [&b""[..], b"abc", b"abc\0de", b"abcd\0", b"abcd\0e\0f", b"ab\x1fd", &[b'a'; 256]] {
        assert_eq!(decode(bad), None, "{bad:?}");
    }
    for entry in sample::awkward(20, 2) {
        let bytes = bincode::serde::encode_to_vec(&entry, config).unwrap();
        assert_eq!(
            bincode::serde::decode_from_slice(&bytes, config).unwrap(),
            (entry, bytes.len())
        );
    }
}

#[test]
fn json_has_flat_entries() {
    let entry = entry(r#"vm::run@v1 :: "a "b"""#, Tier::Delta, 0xab);
    let json = serde_json::json!({
        "name": "vm::run@v1", "scenario": "a \"b\"", "tier": "delta", "fingerprint": format!("h{}", "ab".repeat(32)),
    });
    assert_eq!(serde_json::to_value(&entry).unwrap(), json);
    assert_eq!(serde_json::from_value::<Entry>(json).unwrap(), entry);
}

#[test]
fn queries_read_as_people_type_them() {
    let read = |text: &str| text.parse::<Query>();
    assert_eq!(read(" vm::run@v1 "), Ok(Query::Name(b"vm::run@v1".into())));
    assert_eq!(read("vm::*"), Ok(Query::Prefix(b"vm::".into())));
    assert_eq!(read("*"), Ok(Query::Prefix(vec![])));
    assert_eq!(
        read(r#"vm::run@v1::"2*3""#),
        Ok(Query::Key(Key::mechanism("vm::run@v1", "2*3").unwrap()))
    );
    assert_eq!(read(r#"vm::run@v1 :: "a*"#), Err(KeyError::Mistyped(Typo::StrayQuote)));
    assert_eq!(read("vm"), Err(KeyError::NameLength(2)));
}
