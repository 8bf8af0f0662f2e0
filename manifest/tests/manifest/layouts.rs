use conformance_encoding::varint::VarintError;
use conformance_manifest::{
    DecodeError, Entry, HashVersion, Kind, Layout, MAX_ENCODED_BYTES, Manifest, ManifestError,
    Scheme, Tier, sample,
};

use crate::{entry, manifest};

fn decode(bytes: &[u8]) -> Result<Manifest, DecodeError> {
    Manifest::decode(HashVersion::V0_4, bytes)
}

fn three() -> [Entry; 3] {
    [
        entry("wxyz", Tier::Alpha, 3),
        entry(r#"abcd :: "s""#, Tier::Epsilon, 2),
        entry("abcd", Tier::Gamma, 1),
    ]
}

#[test]
fn the_layouts_have_their_documented_bytes() {
    let canonical = [
        &b"\x03\0\x04abcd\x02"[..],
        &[1; 32],
        b"\x01\x04abcd\x01s\x04",
        &[2; 32],
        b"\0\x04wxyz\0",
        &[3; 32],
    ];
    let soft3 = [&b"abcd\0\x02"[..], &[1; 32], b"wxyz\0\0", &[3; 32], b"abcd\0s\0\x04", &[2; 32]];
    assert_eq!(manifest(Layout::Canonical, &three()).encode(), canonical.concat());
    assert_eq!(manifest(Layout::Soft3, &three()).encode(), soft3.concat());
}

#[test]
fn every_manifest_decodes_to_itself() {
    for (seed, count) in (0..).zip([1, 1, 1, 2, 31, 32, 127, 128, 129, 16_384]) {
        for layout in Layout::ALL {
            let entries = if count > 200 {
                sample::realistic(count, seed)
            } else {
                sample::awkward(count, seed)
            };
            let manifest = manifest(layout, &entries);
            assert_eq!(manifest.encode().len(), manifest.encoded_len());
            assert_eq!(decode(&manifest.encode()).unwrap(), manifest);
        }
    }
}

#[test]
fn whatever_decodes_is_the_one_encoding_of_its_entries() {
    for layout in Layout::ALL {
        let bytes = manifest(layout, &three()).encode();
        let mut mutants: Vec<_> = (0..bytes.len()).map(|len| bytes[..len].to_vec()).collect();
        for at in 0..bytes.len() {
            for byte in [0, 1, 2, 4, 5, 0x1f, 0x20, b'a', 0x7f, 0x80, 0x84, 0xff] {
                mutants.push([&bytes[..at], &[byte], &bytes[at + 1..]].concat());
                mutants.push([&bytes[..=at], &[byte], &bytes[at + 1..]].concat());
            }
        }
        let accepted: Vec<_> =
            mutants.iter().filter_map(|bytes| Some((decode(bytes).ok()?, bytes))).collect();
        assert!(accepted.len() > 100 && accepted.len() < mutants.len() / 2);
        for (decoded, bytes) in accepted {
            assert_eq!(&manifest(decoded.scheme().layout, decoded.entries()).encode(), bytes);
        }
    }
}

#[test]
fn decoding_says_what_is_wrong() {
    let one = [&b"\0\x04abcd\x02"[..], &[1; 32]].concat();
    for (bytes, error) in [
        (vec![], DecodeError::Empty),
        (vec![0], DecodeError::Empty),
        ([&[2], &one[..]].concat(), DecodeError::Count { declared: 2, found: 1 }),
        ([&[2], &one[..], &one].concat(), DecodeError::Order(1)),
        ([&[0x81, 0], &one[..]].concat(), DecodeError::Varint(VarintError::NotMinimal)),
        ([&[1, 2], &one[1..]].concat(), DecodeError::Kind(0)),
        ([&b"abcd\0\x05"[..], &[1; 32]].concat(), DecodeError::Tier(0)),
        (b"\x01\0\xff\xff\xff\xff\xff\xff\xff\xff\x7f".to_vec(), DecodeError::Truncated),
        (vec![0; MAX_ENCODED_BYTES + 1], DecodeError::TooLarge(MAX_ENCODED_BYTES + 1)),
    ] {
        assert_eq!(decode(&bytes), Err(error));
    }
}

#[test]
fn a_manifest_has_distinct_keys_and_stays_under_the_limit() {
    let scheme = Scheme { layout: Layout::Soft3, ..Scheme::default() };
    assert_eq!(Manifest::new(scheme, vec![]), Err(ManifestError::Empty));
    let twice = [&three()[..], &[entry("wxyz", Tier::Beta, 9)]].concat();
    assert_eq!(
        Manifest::new(scheme, twice),
        Err(ManifestError::Duplicate("wxyz".parse().unwrap()))
    );

    // Entries of 256 bytes fill 14 MiB exactly.
    let count = (14 << 20) / 256;
    let mut entries: Vec<_> =
        (0..count).map(|index| entry(&format!("{index:0222}"), Tier::Gamma, 0)).collect();
    assert_eq!(
        Manifest::new(scheme, entries.clone()),
        Err(ManifestError::TooLarge { entries: count, bytes: 14 << 20 })
    );
    entries[0] = entry(&"x".repeat(221), Tier::Gamma, 0);
    assert_eq!(Manifest::new(scheme, entries).unwrap().encoded_len(), MAX_ENCODED_BYTES);
}

#[test]
fn realistic_entries_average_61_bytes() {
    let manifest = manifest(Layout::Soft3, &sample::realistic(10_000, 7));
    let encodings = manifest.counts().kind(Kind::Encoding);
    assert_eq!((manifest.encoded_len() + 5_000) / 10_000, 61, "{} bytes", manifest.encoded_len());
    assert!((1_400..1_800).contains(&encodings), "{encodings}");
}
