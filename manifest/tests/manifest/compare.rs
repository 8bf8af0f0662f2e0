use std::collections::{BTreeMap, BTreeSet};

use conformance_manifest::{Change, ChangeKind, Entry, Layout, Tier, broken, changes, sample};

use crate::{entry, manifest};

#[test]
fn comparison_agrees_with_plain_sets_across_layouts() {
    let mut breaks = 0;
    for seed in 0..200 {
        let pool = sample::awkward(40, seed);
        let earlier = &pool[..1 + seed as usize % 30];
        let later = sample::successor(&pool[seed as usize % 3..], seed as usize % 20, seed);
        let (old, new) = (
            manifest(Layout::ALL[seed as usize % 2], earlier),
            manifest(Layout::ALL[seed as usize / 2 % 2], &later),
        );

        let by_key = |entries: &[Entry]| -> BTreeMap<_, _> {
            entries
                .iter()
                .map(|entry| (entry.key.clone(), (entry.fingerprint, entry.tier)))
                .collect()
        };
        let (before, after) = (by_key(earlier), by_key(&later));
        let lost = before.iter().filter(|(key, (fingerprint, tier))| {
            *tier >= Tier::Gamma
                && after.get(*key).is_none_or(|now| now.0 != *fingerprint || now.1 < *tier)
        });
        let lost: BTreeSet<_> = lost.map(|(key, _)| key).collect();
        let differing: BTreeSet<_> = before
            .keys()
            .chain(after.keys())
            .filter(|key| before.get(key) != after.get(key))
            .collect();

        let (positions, changes) = (broken(&old, &new), changes(&old, &new));
        assert!(positions.is_sorted_by(|a, b| a < b));
        assert_eq!(
            positions.iter().map(|&at| &old.entries()[at as usize].key).collect::<BTreeSet<_>>(),
            lost
        );
        assert!(changes.iter().map(Change::key).eq(differing));
        assert!(changes.iter().filter(|change| change.is_break()).map(Change::key).eq(lost));
        breaks += positions.len();
    }
    assert!(breaks > 200);
}

#[test]
fn each_change_has_its_kind_and_tier() {
    use Tier::{Beta, Delta, Epsilon, Gamma};
    for (old, new, kind, tier, breaks) in [
        (None, Some((Epsilon, 1)), ChangeKind::Added, None, false),
        (Some((Gamma, 1)), Some((Delta, 1)), ChangeKind::Promoted, None, false),
        (Some((Beta, 1)), None, ChangeKind::Removed, Some(Beta), false),
        (Some((Beta, 1)), Some((Delta, 2)), ChangeKind::Changed, Some(Beta), false),
        (Some((Gamma, 1)), Some((Delta, 2)), ChangeKind::Changed, Some(Gamma), true),
        (Some((Delta, 1)), Some((Gamma, 1)), ChangeKind::Demoted, Some(Delta), true),
        (Some((Epsilon, 1)), None, ChangeKind::Removed, Some(Epsilon), true),
    ] {
        let [old, new] =
            [old, new].map(|state| state.map(|(tier, byte)| entry("abcd", tier, byte)));
        let change = Change::between(old.as_ref(), new.as_ref()).unwrap();
        assert_eq!((change.kind(), change.tier(), change.is_break()), (kind, tier, breaks));
        assert_eq!(Change::between(old.as_ref(), old.as_ref()), None);
    }
}
