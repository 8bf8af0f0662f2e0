//! Samples of tagged, untagged and flattened types, whose shape is learnt from their complaints.

use std::collections::BTreeMap;

use conformance::wire::generate::{Codec, from_serde};
use serde::{Deserialize, Serialize};

use crate::generate::{assert_covers, json};

#[derive(Serialize, Deserialize)]
enum Color {
    Red,
    Mix(u8, i8),
}

#[derive(Serialize, Deserialize)]
struct Inner {
    id: u16,
    tags: Vec<String>,
    color: Color,
}

#[test]
fn an_internally_tagged_enum_is_learnt() {
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "type")]
    enum Event {
        Join {
            inner: Inner,
            id: u32,
            who: uuid::Uuid,
        },
        Say {
            #[serde(skip_serializing_if = "Option::is_none")]
            note: Option<i16>,
            scores: BTreeMap<String, f64>,
        },
        Nested {
            events: Vec<Event>,
            first: Box<Event>,
        },
        Leave,
    }
    let generated = json::<Vec<Event>>(&[]);
    assert_covers(
        &generated,
        &["\"id\":65535", "\"id\":4294967295", "\"tags\":[]", "Red", "[255,127]", "Leave"],
    );
    assert_covers(&generated, &["\"note\":-32768", "\"Say\",\"scores\":{}", "\"events\":[{"]);
}

#[test]
fn an_adjacently_tagged_enum_is_learnt() {
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "t", content = "c")]
    enum Frame {
        Ack,
        Data(Vec<u8>),
        Pair(u16, bool),
        Move { x: i8, y: Option<u32> },
    }
    assert_covers(
        &json::<Frame>(&[]),
        &["Ack", "[255]", "[65535,true]", "-128", "4294967295", "\"y\":null"],
    );
}

#[test]
fn a_flattened_struct_is_learnt() {
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Body {
        Text { size: u8 },
        Blob { size: u64 },
    }
    #[derive(Serialize, Deserialize)]
    struct Outer {
        rev: i32,
        by: Option<i8>,
        #[serde(flatten)]
        inner: Inner,
        #[serde(flatten)]
        body: Body,
    }
    let pieces = [
        "-2147483648",
        "\"by\":-128",
        "\"by\":null",
        "65535",
        "Mix",
        "\"size\":255",
        "18446744073709551615",
    ];
    assert_covers(&json::<Outer>(&[]), &pieces);
}

#[test]
fn an_untagged_enum_and_a_json_value_are_learnt() {
    #[derive(Serialize, Deserialize)]
    #[serde(untagged)]
    enum Loose {
        Small(u8),
        Big(u64),
        Point { x: i8, y: i16 },
        Name(String),
        Many(Vec<Loose>),
    }
    assert_covers(
        &json::<Loose>(&[]),
        &["255", "18446744073709551615", "{\"x\":-128,\"y\":-32768}", "\"\"", "[]"],
    );
    assert_covers(
        &json::<serde_json::Value>(&[]),
        &["null", "true", "-9223372036854775808", "[]", "{}"],
    );
}

#[test]
fn a_tag_that_takes_any_name_needs_an_example() {
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "type")]
    enum Open {
        Known {
            size: u8,
        },
        #[serde(other)]
        Unknown,
    }
    assert_eq!(json::<Open>(&[]).gaps.len(), 1);
    assert_covers(&json(&[Open::Known { size: 1 }]), &["255", "Unknown"]);
}

#[test]
fn fields_that_a_flattened_struct_does_not_write_are_found() {
    #[derive(Serialize, Deserialize, Debug)]
    #[serde(rename_all = "camelCase")]
    struct Meta {
        #[serde(skip_serializing_if = "Option::is_none")]
        edited_by: Option<u16>,
    }
    #[derive(Serialize, Deserialize, Debug)]
    struct Page {
        #[serde(flatten)]
        meta: Meta,
    }
    let codec = Codec::<Page> {
        encode: &|value| serde_json::to_vec(value).map_err(|error| error.to_string()),
        decode: &|bytes| serde_json::from_slice(bytes).map_err(|error| error.to_string()),
        trying: &|_| {},
        debug: Some(|value| format!("{value:?}")),
    };
    assert_covers(&from_serde(&codec, &[]), &["{\"editedBy\":65535}", "{}"]);

    #[derive(Serialize, Deserialize)]
    struct Counts {
        id: u8,
        #[serde(flatten)]
        rest: BTreeMap<String, i16>,
    }
    assert_covers(&json::<Counts>(&[]), &["\"any other field\":-32768"]);
}

#[test]
fn nested_and_partly_untagged_enums_are_learnt() {
    #[derive(Serialize, Deserialize)]
    enum Target {
        Lib,
        Bin,
        #[serde(untagged)]
        Custom(String),
    }
    #[derive(Serialize, Deserialize)]
    #[serde(untagged)]
    enum Either<A, B> {
        Left(A),
        Right(B),
    }
    assert_covers(&json::<Target>(&[]), &["Lib", "Bin", "\"\""]);
    assert_covers(&json::<Either<bool, Either<Inner, i8>>>(&[]), &["false", "65535", "-128"]);
}

#[test]
fn a_flattened_option_and_a_flattened_adjacent_tag_are_learnt() {
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "t", content = "c")]
    enum Frame {
        Ack,
        Size(u32),
    }
    #[derive(Serialize, Deserialize)]
    struct Size {
        width: u16,
        height: i8,
    }
    #[derive(Serialize, Deserialize)]
    struct Outer {
        #[serde(flatten)]
        frame: Frame,
        #[serde(flatten)]
        size: Option<Size>,
    }
    assert_covers(
        &json::<Outer>(&[]),
        &["4294967295", "\"width\":65535,\"height\":127", "{\"t\":\"Ack\"}"],
    );
}
