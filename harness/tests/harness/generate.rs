//! Samples of serde types that say what shape they want.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::time::{Duration, SystemTime};

use conformance::wire::generate::{Codec, Generated, from_serde};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub fn json<T: Serialize + DeserializeOwned>(examples: &[T]) -> Generated {
    let codec = Codec {
        encode: &|value| serde_json::to_vec(value).map_err(|error| error.to_string()),
        decode: &|bytes| serde_json::from_slice(bytes).map_err(|error| error.to_string()),
        trying: &|_| {},
        debug: None,
    };
    let generated = from_serde(&codec, examples);
    for sample in &generated.samples {
        println!("{}: {:.200}", sample.label, String::from_utf8_lossy(&sample.bytes));
    }
    println!("{:?} {:?}", generated.gaps, generated.uncarried);
    generated
}

fn binary<T: Serialize + DeserializeOwned>() -> Generated {
    let codec = Codec::<T> {
        encode: &|value| postcard::to_allocvec(value).map_err(|error| error.to_string()),
        decode: &|bytes| postcard::from_bytes(bytes).map_err(|error| error.to_string()),
        trying: &|_| {},
        debug: None,
    };
    from_serde(&codec, &[])
}

fn values<T: Serialize + DeserializeOwned>() -> Vec<T> {
    let generated = binary::<T>();
    assert_eq!(generated.gaps, []);
    generated.samples.iter().map(|sample| postcard::from_bytes(&sample.bytes).unwrap()).collect()
}

/// There is no gap, and each piece of JSON is in some sample.
#[track_caller]
pub fn assert_covers(generated: &Generated, pieces: &[&str]) {
    assert_eq!(generated.gaps, []);
    for piece in pieces {
        let has_piece = generated
            .samples
            .iter()
            .any(|sample| String::from_utf8_lossy(&sample.bytes).contains(piece));
        assert!(has_piece, "no sample has {piece}");
    }
}

macro_rules! checked {
    ($name:ident($inner:ty as $text:literal), $check:expr) => {
        #[derive(Serialize, Deserialize, Debug, PartialEq)]
        #[serde(try_from = $text)]
        struct $name($inner);
        impl TryFrom<$inner> for $name {
            type Error = &'static str;
            fn try_from(value: $inner) -> Result<Self, Self::Error> {
                let check: fn(&$inner) -> bool = $check;
                if check(&value) { Ok(Self(value)) } else { Err("invalid") }
            }
        }
    };
}
checked!(Email(String as "String"), |text| text.contains('@'));

#[derive(Serialize, Deserialize)]
enum Message {
    #[serde(alias = "Hello")]
    Ping,
    Transfer {
        from: u64,
        #[serde(alias = "a", alias = "z")]
        to: u64,
        amount: i16,
        memo: Option<String>,
    },
    Batch(Vec<Option<Result<u8, char>>>),
}

#[test]
fn variants_options_and_extremes_are_covered() {
    let generated = json::<Message>(&[]);
    let extremes = [
        "\"from\":18446744073709551615",
        "\"to\":0",
        "-32768",
        "32767",
        "\"memo\":null",
        "\"memo\":\"\"",
    ];
    assert_covers(&generated, &extremes);
    assert_covers(&generated, &["Ping", "[]", "[null]", "\"Ok\":255", "\"Err\""]);
    assert!(generated.samples.iter().all(|sample| !sample.label.contains("Hello")));
    assert!(generated.samples.len() < 25);
}

#[test]
fn a_type_that_grows_keeps_its_samples() {
    #[derive(Serialize, Deserialize)]
    enum Before {
        Get(u32),
        Put { key: u32, body: String },
    }
    #[derive(Serialize, Deserialize)]
    struct Key(u32);
    #[derive(Serialize, Deserialize)]
    enum After {
        Get(Key),
        Stats(u8),
        Put { key: Key, body: Box<str> },
    }
    let (before, after) = (json::<Before>(&[]).samples, json::<After>(&[]).samples);
    let kept: Vec<_> =
        after.into_iter().filter(|sample| !sample.label.starts_with("Stats")).collect();
    assert_eq!(before, kept);
}

#[test]
fn well_known_types_need_no_example() {
    type Known = (Duration, SystemTime, uuid::Uuid, SocketAddr, NonZeroU32, usize, f64, u128);
    let all = values::<Known>();
    assert!(all.iter().any(|value| value.0 == Duration::MAX
        && value.5 == u32::MAX as usize
        && value.7 == u128::MAX));
    assert!(all.iter().any(|value| value.3.is_ipv6()) && all.iter().any(|value| value.3.is_ipv4()));
    assert!(all.iter().any(|value| value.4.get() == 1) && all.iter().any(|value| value.6.is_nan()));
    assert_covers(&json::<Known>(&[]), &["ffffffff-ffff", "255.255.255.255:65535"]);
}

#[test]
fn collections_descend_and_grow_unless_their_order_is_random() {
    let lists = values::<Vec<u32>>();
    assert!(lists.iter().any(|list| list.len() > 127) && lists.iter().any(Vec::is_empty));
    assert!(
        lists.iter().any(|list| matches!(list[..], [high, low, same] if high > low && low == same))
    );
    assert!(values::<BTreeSet<String>>().iter().any(|set| set.len() > 127));
    assert_eq!(values::<HashMap<u8, u8>>().iter().map(HashMap::len).max(), Some(1));
}

#[test]
fn any_two_flags_differ_in_some_sample() {
    let all = values::<[bool; 5]>();
    assert!(
        (0..5).all(|one| (0..one).all(|other| all.iter().any(|flags| flags[one] != flags[other])))
    );
}

#[test]
fn the_edges_of_checks_are_found() {
    checked!(Limit(u32 as "u32"), |value| (1000..=5000).contains(value));
    checked!(Name(String as "String"), |text| (8..=1000).contains(&text.len()));
    checked!(Few(Vec<u8> as "Vec<u8>"), |list| list.len() <= 500);
    checked!(Span((u8, u8) as "(u8, u8)"), |(low, high)| low < high && high - low < 3);
    #[derive(serde_repr::Serialize_repr, serde_repr::Deserialize_repr, PartialEq)]
    #[repr(u16)]
    enum Code {
        Ok = 200,
        Gone = 410,
        Odd = 7000,
    }
    let all = values::<(Limit, Name, Few, Span, Code)>();
    assert!([1000, 5000].iter().all(|edge| all.iter().any(|value| value.0.0 == *edge)));
    assert!([8, 1000].iter().all(|edge| all.iter().any(|value| value.1.0.len() == *edge)));
    assert!(all.iter().any(|value| value.2.0.len() == 500));
    assert!(
        [Code::Ok, Code::Gone, Code::Odd]
            .iter()
            .all(|code| all.iter().any(|value| value.4 == *code))
    );
}

#[test]
fn recursive_types_end() {
    #[derive(Serialize, Deserialize)]
    enum Expr {
        Neg(Box<Expr>),
        Div { num: Box<Expr>, den: Box<Expr> },
        Block(Tree),
        Lit(i64),
    }
    #[derive(Serialize, Deserialize)]
    struct Tree {
        head: Box<Expr>,
        children: Vec<Tree>,
    }
    #[derive(Serialize, Deserialize)]
    #[serde(transparent)]
    struct Rose(Vec<Rose>);
    assert_covers(&json::<Rose>(&[]), &["[[[]]]"]);
    assert_covers(
        &json::<Expr>(&[]),
        &["Neg", "Div", "\"children\":[{", "{\"Lit\":9223372036854775807}"],
    );
}

#[test]
fn a_syntax_check_is_a_gap_until_an_example_fills_it() {
    #[derive(Serialize, Deserialize)]
    enum Account {
        Guest,
        User { contacts: Vec<(Email, u16)> },
    }
    let gaps = json::<Account>(&[]).gaps;
    assert_eq!(gaps.iter().map(|gap| gap.path.as_str()).collect::<Vec<_>>(), ["User.contacts[].0"]);
    assert!(gaps[0].reason.contains("example"));
    assert_eq!(json(&[Account::Guest]).gaps, gaps);
    let example = Account::User { contacts: vec![(Email("a@example.org".into()), 1)] };
    assert_covers(&json(&[example]), &["[\"a@example.org\",1]", "65535", "\"@\""]);
}

#[test]
fn what_the_codec_cannot_carry_is_left_out_and_the_rest_is_kept() {
    let generated = json::<(BTreeMap<(u8, u8), u8>, Vec<u16>, f32)>(&[]);
    assert_covers(&generated, &["65535"]);
    assert_eq!(generated.uncarried[0].path, "0");
}

#[test]
fn a_default_that_is_left_out_has_a_sample() {
    #[derive(Serialize, Deserialize)]
    struct Server {
        id: u8,
        #[serde(default = "usual")]
        port: u16,
    }
    fn usual() -> u16 {
        8080
    }
    assert_covers(&json::<Server>(&[]), &["8080"]);
}

#[test]
fn a_panic_is_reported_by_label() {
    checked!(Fragile(u8 as "u8"), |value| 100u8.checked_div(*value).expect("no zero") < 200);
    let generated = binary::<Fragile>();
    assert_eq!(generated.gaps[0].path, "value = min (u8)");
    assert!(generated.gaps[0].reason.contains("no zero"));
}
