//! No cell of the prover's own traces can change unnoticed, but for a few that nothing reads.

use std::collections::BTreeSet;

use conformance_air::bus::{Bus, WhichManifest};
use conformance_air::{Column, F, Role, Table, public};
use conformance_circuits::Circuit;
use conformance_hemera::sponge::digest;
use conformance_manifest::{Manifest, Query, Root};
use p3_field::PrimeCharacteristicRing;

use super::is_full_run;
use super::kit::check::{Row, faults, is_accepted, net};
use super::kit::{FORMAT, Setting, beta, entry, gamma};
use crate::trace::list::Record;
use crate::trace::{self, Trace};
use crate::{Request, statement};

/// Cells that may change.
struct Free {
    /// The rows: those of any table with this value in this column.
    rows: (&'static str, u64),
    columns: &'static [&'static str],
}

const FREE: [Free; 4] = [
    // A spare row's messages all count zero times, apart from range checks.
    Free {
        rows: ("active", 0),
        columns: &[
            "entry",
            "depth",
            "kind",
            "word",
            "gap",
            "target",
            "in_scenario",
            "remaining",
            "tier",
            "fingerprint",
        ],
    },
    // A chunk that is not tied is compared with nothing.
    Free { rows: ("tied", 0), columns: &["previous", "previous_kind"] },
    // An entry that is not kept has no later tier.
    Free { rows: ("kept", 0), columns: &["raise"] },
    // The bare sponge's rows after its last block absorb nothing. Elsewhere the word bus holds them
    // at zero.
    Free { rows: ("done", 1), columns: &["words"] },
];

/// The circuit and traces that the prover makes of a request.
fn honest(request: &Request<'_>) -> (Circuit, Vec<Trace>) {
    let statement = statement(request).unwrap();
    let witness = trace::witness(request, &statement, || ());
    let circuit = Circuit::new(FORMAT, &statement, &witness.chains).unwrap();
    let traces = witness.traces(&circuit);
    (circuit, traces)
}

/// Entries of both kinds that tie at each digit. They are disclosed, kept, promoted, changed and
/// removed.
fn sample(setting: Setting) -> (Circuit, Vec<Trace>) {
    let long = Record { name: &[b'n'; 128], ..gamma("") };
    let shared = [
        gamma("abcd"),
        gamma("abcd/x"),
        beta("abcd/x, then more"),
        gamma("abcd/x, then more again"),
        long,
    ];
    let manifest = |scheme, records: &[Record<'_>]| {
        Manifest::new(scheme, records.iter().map(|&r| entry(r)).collect())
    };
    let own = manifest(setting.scheme, &shared).unwrap();
    let changed =
        [Record { tier: 4, ..shared[0] }, Record { fingerprint: &[9; 32], ..shared[1] }, long];
    let later = manifest(setting.other_scheme(), &changed).unwrap();
    let disclose: &[Query] = &["abcd :: \"x\"".parse().unwrap()];
    match setting.side {
        Some(WhichManifest::Later) => honest(&Request { disclose, ..Request::new(&own) }),
        Some(WhichManifest::Earlier) => {
            honest(&Request { disclose, since: Some(&own), ..Request::new(&later) })
        }
        None => {
            let (hash, message) = (setting.scheme.hash, &own.encode()[..130]);
            let (traces, chain) = trace::sponge::traces(hash, message, None, || ());
            let root = Root { hash, digest: digest(&chain.ends[0]) };
            (Circuit::sponge(FORMAT, root, message.len(), &chain).unwrap(), traces)
        }
    }
}

/// Whether a changed row breaks a constraint, or unbalances a bus in a way that recounting letters
/// cannot mend.
fn is_noticed(
    table: &Table,
    [honest, changed]: [&Trace; 2],
    row: usize,
    letters: &BTreeSet<Vec<F>>,
) -> bool {
    let sent = |trace, sign: F| {
        Row::new(table, trace, row).lookups().map(move |(_, sent, count)| (sent, sign * count))
    };
    let is_recounted = |(bus, fields): &(Bus, Vec<F>)| {
        *bus == Bus::Alphabet && table.role != Role::Public(*bus) && letters.contains(fields)
    };
    (row.saturating_sub(1)..=row).any(|row| Row::new(table, changed, row).broken().next().is_some())
        || !net(sent(changed, F::ONE).chain(sent(honest, F::NEG_ONE))).keys().all(is_recounted)
}

/// The rule that frees a cell, and the cell's name.
fn rule(table: &Table, trace: &Trace, row: usize, column: Column) -> Option<(usize, &'static str)> {
    let names = &table.air.columns;
    let holds = |(name, value): (&str, u64), row: usize| {
        names
            .iter()
            .position(|&known| known == name)
            .is_some_and(|at| trace.column(at)[row] == F::new(value))
    };
    let row = match table.role {
        Role::Sponge(_, None) => row.checked_sub(1)?,
        Role::Sponge(..) => return None,
        _ => row,
    };
    let index = FREE
        .iter()
        .position(|free| free.columns.contains(&names[column]) && holds(free.rows, row))?;
    Some((index, names[column]))
}

#[test]
fn a_changed_cell_is_noticed_or_known_to_be_free() {
    /// One change in this many also goes through the engine.
    const THROUGH_ENGINE: [usize; 2] = [4001, 401];
    let changes: &[i64] = if is_full_run() { &[1, -1, 256, 0x1234_5678_9abc_def1] } else { &[1] };
    let letters = public::letters()
        .map(|(class, value)| vec![F::from_u8(class as u8), F::from_u8(value)])
        .collect();
    let (mut tried, mut free, mut proved, mut used) = (0, 0, 0, BTreeSet::new());
    for setting in Setting::all() {
        let (circuit, honest) = sample(setting);
        assert!(
            faults(&circuit, &honest).is_empty() && is_accepted(&circuit, &honest),
            "{setting:?}"
        );
        let mut changed = honest.clone();
        for (index, table) in circuit.tables.iter().enumerate() {
            for (cell, &change) in
                (0..table.cells()).flat_map(|cell| changes.iter().map(move |change| (cell, change)))
            {
                let (column, row) = (cell >> table.log_height, cell % (1 << table.log_height));
                let case = || {
                    format!(
                        "{} in row {row} of {:?}, by {change}",
                        table.air.columns[column], table.role
                    )
                };
                changed[index].cells[cell] += F::from_i64(change);
                tried += 1;
                if !is_noticed(table, [&honest[index], &changed[index]], row, &letters) {
                    used.insert(
                        rule(table, &honest[index], row, column)
                            .unwrap_or_else(|| panic!("{}", case())),
                    );
                    free += 1;
                } else if tried % THROUGH_ENGINE[usize::from(is_full_run())] == 0 {
                    assert!(!is_accepted(&circuit, &changed), "{}", case());
                    proved += 1;
                }
                changed[index].cells[cell] = honest[index].cells[cell];
            }
        }
    }
    let listed = FREE
        .iter()
        .enumerate()
        .flat_map(|(index, free)| free.columns.iter().map(move |&name| (index, name)));
    assert_eq!(used, listed.collect(), "each listed column is free somewhere");
    println!(
        "{tried} changes: {free} to free cells, and the rest noticed, {proved} of them by the engine too"
    );
}
