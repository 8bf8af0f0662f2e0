//! The blind spots that samples leave, whatever writes the bytes.
#![allow(dead_code)]

use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use conformance::coverage::blind_spots;
use conformance::{Conformant, Encode, Encoder, Tier};

/// Requires one blind spot for each of `expected`, in order, that has those words.
#[track_caller]
fn finds<T: Encode>(samples: &[T], expected: &[&str]) {
    let spots = blind_spots(samples, Tier::Gamma, T::encode);
    let spots: Vec<_> =
        spots.iter().map(|it| it.spot.to_string().replace("harness::coverage::", "")).collect();
    assert_eq!(spots.len(), expected.len(), "{spots:#?}");
    assert!(spots.iter().zip(expected).all(|(spot, words)| spot.contains(words)), "{spots:#?}");
}

fn wire<T>(_: &T) -> [u8; 1] {
    [1]
}

#[derive(Encode)]
struct Pair<T>(T, T);

#[derive(Encode)]
enum Shape {
    Dot,
    Line(u8),
    Box { width: u8, height: u8 },
}

#[derive(Conformant)]
#[conformant(name = "test::Side@v1", tier = gamma, sample = Self::Buy, samples = [("sell", Self::Sell)])]
enum Side {
    Buy,
    Sell,
}

#[test]
fn every_variant_needs_a_sample_however_deep() {
    let maps = Pair(BTreeMap::from([(1u8, Shape::Dot)]), BTreeMap::from([(1, Shape::Line(1))]));
    finds(&[maps], &["the variant `Shape::Box` has no sample"]);
    finds(&[Pair(Ok::<u8, u8>(1), Err(1))], &[".0::Err` has no sample", ".1::Ok` has no sample"]);
}

#[test]
fn fields_whose_swap_changes_no_sample_are_found() {
    let all = |width| {
        [
            Shape::Dot,
            Shape::Line(1),
            Shape::Box { width: 2, height: 2 },
            Shape::Box { width, height: 2 },
        ]
    };
    finds(&all(2), &["fields `width` and `height` of `Shape::Box`"]);
    finds(&all(3), &[]);
    finds(&[(1u8, 1u8)], &["fields `0` and `1`"]);
}

#[test]
fn a_container_that_is_always_empty_hides_its_item_type() {
    finds(&[Pair(Some(1u8), None)], &[">.1` is empty in every sample"]);
    finds(&[Pair(Some(1u8), None), Pair(None, Some(1))], &[]);
}

#[test]
fn a_number_that_hides_its_width_or_byte_order_is_found_however_deep() {
    #[derive(Encode)]
    struct Header {
        id: u64,
        flags: u32,
        #[conformant(partial)]
        reserved: u16,
    }
    let header = |flags| Header { id: 1, flags, reserved: 0 };
    finds(&[header(0)], &["Header.flags` is zero in every sample"]);
    finds(&[header(0), header(u32::MAX)], &["Header.flags` is the same in both byte orders"]);
    finds(&[header(0), header(2)], &[]);
    finds(&[Pair((1u8, 0u8), (2, 3))], &[">.0.1` is zero"]);
    finds(&[(Some(0u8), vec![0u16], [0u8; 4])], &[".0` is zero", ".1` is zero", ".2` is zero"]);
    finds(&[("", 1u8, false)], &["fields `0` and `2`", ".0` is zero", ".2` is zero"]);
    finds(&[BTreeMap::from([(1u8, 0u8)])], &[".value` is zero"]);

    #[derive(Encode)]
    enum Only {
        One,
    }
    finds(&[(Only::One, ())], &[]);
}

#[test]
fn the_same_rules_hold_under_encode_with() {
    #[derive(Conformant)]
    #[conformant(name = "test::Message@v1", tier = gamma, sample = Self::Ping, encode_with = wire)]
    enum Message {
        Ping,
        Reading { level: f32, count: usize, history: Vec<f64>, peer: Option<Ipv4Addr> },
    }
    finds(&[Message::Ping], &["Message::Reading` has no sample"]);
    let weak = Message::Reading { level: 0.0, count: 1, history: vec![], peer: None };
    finds(&[Message::Ping, weak], &[".history` is empty", ".peer` is empty", ".level` is zero"]);
    let full = Message::Reading {
        level: 0.5,
        count: 1,
        history: vec![1.5],
        peer: Some(Ipv4Addr::LOCALHOST),
    };
    assert_eq!(full.canonical_encoding(), [1]);
    finds(&[Message::Ping, full], &[]);
}

#[test]
fn a_collection_with_no_encoding_still_shows_its_items() {
    #[derive(Conformant)]
    #[conformant(name = "test::Queue@v1", tier = gamma, sample = Self([Turn::Left].into()), encode_with = wire)]
    struct Queue(std::collections::BinaryHeap<Turn>);

    #[derive(Encode, PartialEq, Eq, PartialOrd, Ord)]
    enum Turn {
        Left,
        Right,
    }
    finds(&[Queue::snapshot_instance()], &["Turn::Right` has no sample"]);
}

#[test]
fn what_cannot_be_looked_inside_is_named() {
    enum Plain {
        A,
        B,
    }
    #[derive(Conformant)]
    #[conformant(name = "test::Outer@v1", tier = gamma, sample = Self(Box::new(Plain::A), Plain::A), encode_with = wire)]
    struct Outer(Box<Plain>, #[conformant(partial)] Plain);
    finds(&[Outer::snapshot_instance()], &["Outer.0` holds a `alloc::boxed::Box<"]);

    #[derive(Conformant)]
    #[conformant(name = "test::Packed@v1", tier = gamma, sample = Self(1, 2), encode_with = wire)]
    #[repr(C, packed)]
    struct Packed(u8, u32);
    finds(&[Packed(1, 2)], &["is a union or is packed"]);
}

#[test]
fn a_nested_entry_can_answer_only_for_its_own_bytes_at_its_own_tier() {
    fn answering<T: Encode>(sample: T, tier: Tier) -> Vec<Option<&'static str>> {
        blind_spots(&[sample], tier, T::encode).iter().map(|it| it.nested_entry).collect()
    }
    assert_eq!(answering((Side::Buy,), Tier::Gamma), [Some("test::Side@v1")]);
    assert_eq!(answering((Side::Buy,), Tier::Delta), [None]);
    assert_eq!(answering(Side::Buy, Tier::Gamma), [None]);

    #[derive(Encode)]
    struct Order(#[conformant(with = |_: &Side, out: &mut Encoder| out.u8(7))] Side);
    assert_eq!(Order(Side::Buy).to_canonical_bytes(), [7]);
    assert_eq!(answering(Order(Side::Buy), Tier::Gamma), [None]);
}

#[test]
fn a_type_with_a_format_of_its_own_is_noticed() {
    #[derive(serde::Serialize, Encode)]
    struct Derived(u8);
    finds(&[(Derived(1),)], &["Derived` implements `serde::Serialize`"]);

    #[derive(Encode)]
    enum Numbered {
        A = 10,
    }
    finds(&[Numbered::A], &["Numbered` has explicit discriminants"]);

    #[derive(serde::Serialize, Encode)]
    struct Generic<T>(#[serde(rename = "x")] T);
    finds(&[Generic(1u8)], &["has a `#[serde]` attribute"]);

    #[derive(serde::Serialize, Conformant)]
    #[conformant(name = "test::Pinned@v1", tier = gamma, sample = Self(Derived(1)), encode_with = wire)]
    struct Pinned(Derived);
    finds(&[Pinned::snapshot_instance()], &[]);
}
