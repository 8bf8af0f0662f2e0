//! The circuit refuses each forgery, and needs each of its constraints and lookups to do so.

use conformance_air::bus::WhichManifest;
use conformance_air::sponge::Columns;
use conformance_air::{Column, Role};

use super::is_full_run;
use super::kit::check::{faults, is_accepted};
use super::kit::{Attempt, Cut, Draft, Setting, beta, gamma};
use super::lies::{self, Forgery};
use crate::trace::list::Record;

/// A true statement through the forging kit, in which every lookup has some use.
fn control(setting: Setting) -> Attempt {
    let records = [gamma("abcd"), beta("abcde"), gamma("nineteen bytes long/x")];
    let mut draft = Draft::new(setting, 0);
    draft.spell(&records).list(0, records[0]);
    if setting.side == Some(WhichManifest::Earlier) {
        draft.then(&[Record { tier: 4, ..records[2] }]).keep(2, 0).tail.set(2, "raise", &[2]);
    }
    Attempt::new(&draft, None)
}

fn assert_accepted(attempt: &Attempt, cut: Option<Cut>, case: &str) {
    let (circuit, traces) = attempt.against(cut);
    assert!(
        is_accepted(&circuit, &traces),
        "{case} is refused, with faults in {:?}",
        faults(&circuit, &traces)
    );
}

fn is_refused(attempt: &Attempt, cut: Option<Cut>) -> bool {
    let (circuit, traces) = attempt.against(cut);
    !is_accepted(&circuit, &traces)
}

/// Each setting and sponge column that a forgery is tried in. A slice has one of them, picked by
/// `seed`.
fn places(forgery: &Forgery, seed: usize) -> Vec<(Setting, Column)> {
    let columns = |setting: Setting| -> Vec<Column> {
        let names = Columns::new(setting.scheme.hash).names;
        forgery.lanes.map_or(vec![0], |lanes| {
            (0..names.len()).filter(|&column| names[column] == lanes).collect()
        })
    };
    let in_setting =
        |&setting: &Setting| columns(setting).into_iter().map(move |column| (setting, column));
    let places: Vec<_> = forgery.settings.iter().flat_map(in_setting).collect();
    if is_full_run() { places } else { vec![places[seed * 1009 % places.len()]] }
}

fn try_all(forgeries: Vec<Forgery>) {
    let (mut refused, mut passed) = (0, 0);
    for (seed, forgery) in forgeries.iter().enumerate() {
        let cuts: Vec<Option<Cut>> = forgery.cuts.iter().copied().map(Some).collect();
        for (setting, column) in places(forgery, seed) {
            let mut draft = Draft::new(setting, column);
            (forgery.lie)(&mut draft);
            for &cut in if cuts.is_empty() { &[None] } else { &cuts[..] } {
                let case =
                    format!("\"{}\" in {setting:?}, column {column}, with {cut:?}", forgery.what);
                let attempt = Attempt::new(&draft, cut);
                assert!(!attempt.is_true(), "{case} is no lie");
                assert!(is_refused(&attempt, None), "the whole circuit accepts {case}");
                refused += 1;
                if cut.is_some() {
                    assert_accepted(&attempt, cut, &case);
                    passed += 1;
                }
            }
        }
    }
    println!(
        "{} forgeries: {refused} false traces refused, {passed} accepted after a cut",
        forgeries.len()
    );
}

#[test]
fn the_kit_proves_what_is_true() {
    for setting in Setting::all() {
        let control = control(setting);
        assert!(control.is_true());
        assert_accepted(&control, None, &format!("the control in {setting:?}"));
    }
}

#[test]
fn false_roots_are_refused() {
    try_all(lies::hashing::all());
}

#[test]
fn malformed_lists_are_refused() {
    try_all(lies::spelling::all());
}

#[test]
fn unsorted_lists_are_refused() {
    try_all(lies::order::all());
}

#[test]
fn false_disclosures_are_refused() {
    try_all(lies::disclosure::all());
}

#[test]
fn hidden_breaks_are_refused() {
    try_all(lies::stability::all());
}

#[test]
fn every_name_in_every_table_stops_a_forgery() {
    let mut cut: Vec<(Role, &str)> = Vec::new();
    for Forgery { cuts, settings, .. } in lies::all() {
        cut.extend(
            settings.iter().flat_map(|&setting| {
                cuts.iter().map(move |cut| (cut.part.role(setting), cut.name))
            }),
        );
    }
    let mut names: Vec<(Role, &str)> = Vec::new();
    for table in Setting::all().flat_map(|setting| control(setting).against(None).0.tables) {
        let constraints = table.air.constraints.iter().map(|constraint| constraint.name);
        for name in constraints.chain(table.air.lookups.iter().map(|lookup| lookup.name)) {
            if !names.contains(&(table.role, name)) {
                names.push((table.role, name));
            }
        }
    }
    for named in &names {
        assert!(
            cut.contains(named),
            "{named:?} needs a forgery. If the others imply it, delete it"
        );
    }
    println!("{} names, counted once in each table", names.len());
}

#[test]
fn a_lookup_is_freed_only_if_removing_it_refuses_the_truth() {
    let mut seen = Vec::new();
    for Forgery { cuts, settings, .. } in lies::all() {
        for cut in cuts.into_iter().filter(|cut| cut.frees) {
            if !seen.contains(&(cut.part, cut.name)) {
                seen.push((cut.part, cut.name));
                assert!(
                    is_refused(&control(settings[0]), Some(Cut { frees: false, ..cut })),
                    "{cut:?}"
                );
            }
        }
    }
    assert!(!seen.is_empty());
}
