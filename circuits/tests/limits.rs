//! The fields of a statement that size the tables are bounded before any table is built.

use conformance_circuits::{
    Circuit, Claim, Listed, ProofFormat, Rejected, Statement, StatementError,
};
use conformance_manifest::{Counts, Digest, MAX_ENCODED_BYTES, Manifest, Scheme, sample};

/// A statement of three entries that lists the first at each of these positions.
fn refusal(positions: &[u32], change: impl FnOnce(&mut Claim)) -> Option<StatementError> {
    let entries = sample::realistic(3, 1);
    let disclosed =
        positions.iter().map(|&position| Listed { position, entry: entries[0].clone() }).collect();
    let mut manifest =
        Claim::new(&Manifest::new(Scheme::default(), entries).unwrap(), Digest::default());
    change(&mut manifest);
    match Circuit::unhashed(
        ProofFormat::default(),
        &Statement { manifest, disclosed, since: None, label: None },
    ) {
        Ok(_) => None,
        Err(Rejected::Statement(error)) => Some(error),
        Err(other) => panic!("{other}"),
    }
}

#[test]
fn sizes_are_admitted_up_to_each_bound_and_no_further() {
    let most = MAX_ENCODED_BYTES as u32;
    // Three entries take at least 114 bytes. In 118 they leave 19 for keys, which is room for seven
    // chunks.
    for (length, key_rows, admitted) in [
        (114, 3, true),
        (113, 3, false),
        (114, 2, false),
        (118, 7, true),
        (118, 8, false),
        (117, 7, false),
        (most, 3, true),
        (most + 1, 3, false),
    ] {
        let expected = (!admitted).then_some(StatementError::Size { entries: 3, length, key_rows });
        assert_eq!(
            refusal(&[], |claim| (claim.length, claim.key_rows) = (length, key_rows)),
            expected
        );
    }
    let empty = refusal(&[], |claim| (claim.counts, claim.key_rows) = (Counts::default(), 0));
    assert!(matches!(empty, Some(StatementError::Size { entries: 0, .. })));
}

#[test]
fn listed_positions_ascend_within_the_manifest() {
    assert_eq!(refusal(&[0, 1, 2], |_| {}), None);
    for (positions, position) in [([0, 3], 3), ([1, 1], 1), ([2, 0], 0)] {
        assert_eq!(refusal(&positions, |_| {}), Some(StatementError::Position(position)));
    }
}
