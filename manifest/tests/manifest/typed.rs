use conformance_manifest::{Entry, Key, KeyError, Query, Typo};

fn mistakes() -> Vec<(String, Typo)> {
    let value = format!("tier=gamma  h{}", "ab".repeat(32));
    let lines =
        [format!("shop::Order@v1  {value}"), format!("pay::charge@v1 :: \"declined\"  {value}")];
    let keys = [
        ("pay::charge@v1 :: declined", Typo::MissingQuotes),
        ("pay::charge@v1::declined", Typo::MissingQuotes),
        ("pay::charge@v1 declined", Typo::MissingQuotes),
        ("pay::charge :: 'declined'", Typo::MissingQuotes),
        ("pay::charge@v1 :: *", Typo::MissingQuotes),
        ("exact:ptr::*", Typo::MissingQuotes),
        ("pay::charge@v1 :: “declined”", Typo::CurlyQuotes),
        ("‘pay::Card@v1’", Typo::CurlyQuotes),
        ("'pay::Card@v1'", Typo::StrayQuote),
        ("\"pay::*\"", Typo::StrayQuote),
        ("pay::charge@v1 \"declined\"", Typo::StrayQuote),
        ("pay::*@v1", Typo::Wildcard),
        ("*::Card*", Typo::Wildcard),
        ("pay::* :: \"declined\"", Typo::Wildcard),
        ("pay::charge@v1 :: \"decl*\"", Typo::Wildcard),
        (r"pay::\u{200c}Card@v1", Typo::Escape),
        (r#"pay::charge@v1 :: "a\u{200c}b""#, Typo::Escape),
        ("pay::Card@v1\u{200b}", Typo::Escape),
    ];
    let lines = lines.into_iter().map(|line| (line, Typo::SnapshotLine));
    lines.chain(keys.map(|(text, typo)| (text.into(), typo))).collect()
}

#[test]
fn a_mistyped_key_is_an_error_that_shows_the_three_forms() {
    for (text, typo) in mistakes() {
        assert_eq!(text.parse::<Query>(), Err(KeyError::Mistyped(typo)), "{text}");
        let error = text.parse::<Key>().unwrap_err().to_string();
        assert!(error.contains(r#"NAME, NAME :: "SCENARIO" or PREFIX*"#), "{text}: {error}");
    }
    assert_eq!("pay::*".parse::<Key>(), Err(KeyError::Mistyped(Typo::Wildcard)));
}

#[test]
fn a_real_key_that_looks_odd_can_be_recorded_and_asked_for() {
    let names = [
        "ptr::*",
        "Ptr<*const u8>@v1",
        "a :: b",
        "it’s@v1",
        "exact:a",
        "'static@v1",
        "Pair<A, B>@v1",
    ];
    for name in names {
        let keys =
            [None, Some("a \"b\""), Some("2*")].map(|scenario| Key::new(name, scenario).unwrap());
        for key in &keys {
            let entry: Entry =
                format!("{}  tier=gamma  h{}", key.text(), "ab".repeat(32)).parse().unwrap();
            assert_eq!(&entry.key, key);
        }
        let [plain, quoted, starred] = keys;
        assert_eq!(format!("exact:\"{name}\"").parse(), Ok(plain));
        for query in
            [Query::Name(name.into()), Query::Prefix(name.into()), quoted.into(), starred.into()]
        {
            assert_eq!(query.to_string().parse(), Ok(query));
        }
    }
    assert_eq!("exact::Sum@v1".parse(), Ok(Query::Name(b"exact::Sum@v1".into())));
}

#[test]
fn a_byte_and_its_escape_have_different_json() {
    let keys =
        [&b"abcd\xff"[..], br"abcd\xff"].map(|name| Key::from_bytes(name, Some(b"s")).unwrap());
    let json = keys.each_ref().map(|key| serde_json::to_string(key).unwrap());
    assert_ne!(json[0], json[1]);
    assert_eq!(json.map(|json| serde_json::from_str::<Key>(&json).unwrap()), keys);
}
