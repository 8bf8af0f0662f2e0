//! Both versions against their published values.

use conformance_hemera::{Digest, HashVersion, ParseDigestError, hash};
use sha2::{Digest as _, Sha256};

fn message() -> Vec<u8> {
    (0..1024u32).map(|i| (i.wrapping_mul(0x9e37_79b9) >> 24) as u8).collect()
}

#[test]
fn the_empty_message_has_the_published_digests() {
    let digests = HashVersion::ALL.map(|version| hash(version, b"").to_string());
    assert_eq!(digests[0], "ha67a71b221e6bdd6442a20432bf5d74c885d89e5dfbeec3ec4e334cb806d563c");
    assert_eq!(digests[1], "h9e89f2487be432e48c27e24e6945adffe6918c8b5d6a62061e70e0bebd657326");
}

#[test]
fn version_0_4_has_the_published_round_constants() {
    let bytes: Vec<u8> =
        HashVersion::V0_4.profile().constants.iter().flat_map(|c| c.to_le_bytes()).collect();
    assert_eq!(
        hex::encode(Sha256::digest(bytes)),
        "a70d1f9881707585db210504746ba61802b1a3b6ec83e6ea85a42dfebb9e0cd5"
    );
}

#[test]
fn version_0_3_matches_the_cyber_hemera_crate_at_every_length() {
    let message = message();
    for length in 0..=1024 {
        let prefix = &message[..length];
        assert_eq!(
            &hash(HashVersion::V0_3, prefix).0,
            cyber_hemera::hash(prefix).as_bytes(),
            "length {length}"
        );
    }
}

/// No crate implements 0.4. The expected value comes from a model of its definition in big
/// integers.
#[test]
fn version_0_4_matches_an_independent_model_at_every_length() {
    let message = message();
    let digests: Vec<u8> =
        (0..=1024).flat_map(|length| hash(HashVersion::V0_4, &message[..length]).0).collect();
    assert_eq!(
        hex::encode(Sha256::digest(digests)),
        "f0ca2b8061df0cd884961b29485beb4436df7ceeed9e9f5da61aed0d9acd341d"
    );
}

#[test]
fn digests_parse_in_either_case_and_only_whole() {
    let digest = hash(HashVersion::V0_4, b"text");
    assert_eq!(digest.to_string().parse(), Ok(digest));
    assert_eq!(digest.to_string().to_uppercase().parse(), Ok(digest));
    assert_eq!("h1f3a...c2d".parse::<Digest>(), Err(ParseDigestError::Length { found: 10 }));
    assert_eq!(digest.to_string()[1..].parse::<Digest>(), Err(ParseDigestError::Prefix));
    assert_eq!(format!("h{}", "g".repeat(64)).parse::<Digest>(), Err(ParseDigestError::Digit));
}
