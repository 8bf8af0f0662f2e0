use std::panic::{AssertUnwindSafe, catch_unwind};

use conformance_hemera::sponge::{BLOCK_BYTES, LENGTH_LANE, digest};
use conformance_hemera::{State, hash, permute};
use p3_field::PrimeCharacteristicRing;
use p3_goldilocks::Goldilocks;

use super::*;

const PUBLISHED: [(HashVersion, &str); 2] = [
    (HashVersion::V0_3, "ha67a71b221e6bdd6442a20432bf5d74c885d89e5dfbeec3ec4e334cb806d563c"),
    (HashVersion::V0_4, "h9e89f2487be432e48c27e24e6945adffe6918c8b5d6a62061e70e0bebd657326"),
];

fn message(length: usize) -> Vec<u8> {
    (0..length).map(|index| (index * index + 3) as u8).collect()
}

fn proves_the_published_vectors(peer: Peer) {
    for (version, published) in PUBLISHED {
        let sponge = PeerSponge::new(peer, version, 0).unwrap();
        let (_, proof) = sponge.prove(b"", |_| {}).unwrap();
        sponge.verify(&published.parse().unwrap(), &proof).unwrap();
        assert!(sponge.verify(&hash(version, b"other"), &proof).is_err());
    }
}

#[test]
fn winterfell_proves_the_published_vectors() {
    proves_the_published_vectors(Peer::Winterfell);
}

#[test]
fn fri_proves_the_published_vectors() {
    proves_the_published_vectors(Peer::Fri);
}

#[test]
fn fri3_proves_the_published_vectors() {
    proves_the_published_vectors(Peer::Fri3);
}

#[test]
fn a_message_may_end_inside_the_table_or_in_its_last_row() {
    for (peer, length) in
        Peer::ALL.into_iter().flat_map(|peer| [(peer, 130), (peer, 15 * BLOCK_BYTES)])
    {
        let message = message(length);
        let sponge = PeerSponge::new(peer, HashVersion::V0_3, length).unwrap();
        let (_, proof) = sponge.prove(&message, |_| {}).unwrap();
        let digest = Digest(*cyber_hemera::hash(&message).as_bytes());
        sponge.verify(&digest, &proof).unwrap();
        assert!(
            PeerSponge::new(peer, HashVersion::V0_3, length + 1)
                .unwrap()
                .verify(&digest, &proof)
                .is_err()
        );
    }
}

#[test]
fn every_peer_reaches_the_security_level_from_the_least_size_to_the_greatest() {
    for (peer, permutations) in Peer::ALL.into_iter().flat_map(|peer| [(peer, 1), (peer, 1 << 18)])
    {
        let sponge =
            PeerSponge::new(peer, HashVersion::V0_4, (permutations - 1) * BLOCK_BYTES).unwrap();
        assert!(sponge.security_bits() >= 127);
    }
}

fn passes(sponge: &PeerSponge, inputs: Vec<State>, digest: Digest) -> bool {
    let attempt = || {
        sponge.verify(&digest, &sponge.backend.prove(trace::fill(&sponge.table, inputs), &digest)?)
    };
    // With debug assertions, Winterfell's prover panics on a trace that breaks a constraint.
    matches!(catch_unwind(AssertUnwindSafe(attempt)), Ok(Ok(())))
}

#[test]
fn a_chain_may_change_its_words_but_not_its_capacity_length_or_padding() {
    let (version, message) = (HashVersion::V0_3, message(15 * BLOCK_BYTES + 7));
    for peer in Peer::ALL {
        let sponge = PeerSponge::new(peer, version, message.len()).unwrap();
        let honest = SpongeRun::of(&sponge.table, &message);
        for (lane, allowed) in
            [(0, true), (1, false), (7, false), (LENGTH_LANE, false), (15, false)]
        {
            let mut inputs = honest.inputs.clone();
            inputs[15][lane] += Goldilocks::ONE;
            let mut output = inputs[15];
            permute(version, &mut output);
            assert_eq!(passes(&sponge, inputs, digest(&output)), allowed, "{peer:?}, lane {lane}");
        }
        assert!(!passes(&sponge, honest.inputs, hash(version, b"other")), "{peer:?}");
    }
}

#[test]
fn the_manual_gives_the_tables_widths() {
    let manual =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/bench.md"))
            .unwrap();
    for (name, degree) in
        [("winterfell", SboxDegree::Seven), ("fri", SboxDegree::Seven), ("fri3", SboxDegree::Three)]
    {
        let [old, new] = HashVersion::ALL.map(|hash| PeerTable { hash, length: 0, degree }.width());
        let row = manual.lines().find(|line| line.starts_with(&format!("| `{name}` |"))).unwrap();
        assert!(row.ends_with(&format!("| {old} | {new} |")), "{row}");
    }
}
