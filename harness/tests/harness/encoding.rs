//! The encoding rules through the derives.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use conformance_encoding::{Conformant, Encode, Encoder, HashVersion, Tier, register};

fn hex(value: impl Encode) -> String {
    hex::encode(value.to_canonical_bytes())
}

#[test]
fn standard_types_follow_the_five_rules() {
    assert_eq!(hex((1u8, 2u16, -2i32, 3u128)), "010200feffffff03000000000000000000000000000000");
    assert_eq!(hex((true, 'é', (), [7u16; 2])), "01e900000007000700");
    assert_eq!(hex(("é", vec![1u16], VecDeque::from([2u8]))), "02c3a90101000102");
    assert_eq!(
        hex((None::<u8>, Some(5u8), Ok::<u8, u16>(1), Err::<u8, u16>(1))),
        "0001050001010100"
    );
    assert!(hex(vec![0u8; 300]).starts_with("ac0200"));
    assert_ne!(hex("a\r\n"), hex("a\n"));
}

#[test]
fn sets_and_maps_sort_by_encoded_key_and_not_by_ord() {
    assert_eq!(hex(BTreeSet::from([1u16, 256])), "0200010100");
    assert_eq!(hex(HashSet::from([1u16, 256])), "0200010100");
    assert_eq!(hex(BTreeMap::from([("aa", 1u8), ("b", 2)])), "0201620202616101");
    let pairs = || (0..500i32).map(|n| (n * 7919 - 1_000_000, BTreeSet::from([n, -n])));
    assert_eq!(hex(HashMap::<_, _>::from_iter(pairs())), hex(BTreeMap::from_iter(pairs())));
}

#[derive(Encode)]
struct Pair<T>(T, T);

#[derive(Encode)]
enum Never {}

#[derive(Encode)]
#[repr(u8)]
enum Shape {
    Dot = 9,
    Line(u8) = 4,
    Box { width: u8, height: u8 } = 1,
}

fn big_endian(value: &u16, out: &mut Encoder) {
    out.raw(&value.to_be_bytes());
}

#[derive(Conformant, Default)]
#[conformant(name = "test::Order@v2", tier = gamma, sample = Self { id: 1, port: 2, note: "n", _cache: 0.5 })]
#[conformant(name = "test::Order@v1", tier = "delta", encode_with = |order: &Self| order.id.to_string())]
struct Order<'a> {
    id: u32,
    #[conformant(with = big_endian)]
    port: u16,
    note: &'a str,
    #[conformant(skip)]
    _cache: f64,
}

struct Wire;

#[register]
impl Conformant for Wire {
    const NAME: &'static str = "test::Wire@v1";
    const TIER: Tier = Tier::Beta;

    fn canonical_encoding(&self) -> Vec<u8> {
        b"wire".to_vec()
    }

    fn snapshot_instance() -> Self {
        Self
    }
}

#[test]
fn derived_types_are_their_fields_in_order_after_the_variant_index() {
    assert_eq!(
        hex([Shape::Dot, Shape::Line(7), Shape::Box { width: 1, height: 2 }]),
        "000107020102"
    );
    assert_eq!(hex((Pair(Wire, Wire), None::<Never>)), hex::encode("wirewire\0"));
    let order = Order::snapshot_instance();
    assert_eq!((Order::NAME, Order::TIER), ("test::Order@v2", Tier::Gamma));
    assert_eq!(hex::encode(order.canonical_encoding()), "010000000002016e");
    assert_eq!(
        order.fingerprint(),
        conformance_hemera::hash(HashVersion::V0_4, &order.canonical_encoding())
    );
}
