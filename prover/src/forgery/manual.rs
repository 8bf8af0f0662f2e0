//! The figures and the worked entry in the manual are the code's.

use conformance_air::bus::WhichManifest;
use conformance_air::{Air, F, sponge, tail, text};
use conformance_manifest::{HashVersion, Layout, Tier};

use crate::trace::list::{List, Record};

fn figures(air: &Air) -> [usize; 3] {
    [air.columns.len(), air.constraint_degree().max(air.lookup_degree()), air.lookups.len()]
}

#[test]
fn the_manual_has_each_table_s_width_degree_and_lookups() {
    let manual =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/circuit.md"))
            .unwrap();
    let sponges = HashVersion::ALL
        .map(|hash| (format!("sponge, {hash}"), sponge::air(hash, Some(WhichManifest::Later))));
    let texts = Layout::ALL
        .map(|layout| (format!("text, {layout}"), text::air(layout, WhichManifest::Later)));
    for (name, air) in
        sponges.into_iter().chain(texts).chain([("tail".into(), tail::air(WhichManifest::Later))])
    {
        let [columns, degree, lookups] = figures(&air);
        let line =
            manual.lines().find(|line| line.starts_with(&format!("| {name} |"))).expect(&name);
        let expected = format!("| {columns} | {degree} | {lookups} |");
        assert!(line.ends_with(&expected), "{line} should end in {expected}");
    }

    let added = |air: &dyn Fn(WhichManifest) -> Air| {
        let ([columns, _, lookups], later) =
            (figures(&air(WhichManifest::Earlier)), figures(&air(WhichManifest::Later)));
        let (columns, lookups) = (columns - later[0], lookups - later[2]);
        format!("{columns} columns and {lookups} lookup{}", if lookups == 1 { "" } else { "s" })
    };
    let prose = manual.split_whitespace().collect::<Vec<_>>().join(" ");
    for layout in Layout::ALL {
        let expected = format!(
            "adds {} to text, and {} to tail",
            added(&|side| text::air(layout, side)),
            added(&tail::air)
        );
        assert!(
            prose.contains(&expected),
            "the manual should say that the earlier manifest {expected}"
        );
    }
}

#[test]
fn the_manual_s_worked_entry_has_the_prover_s_cells() {
    let manual =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/circuit.md"))
            .unwrap();
    let record = Record {
        name: b"frame::Header@v1",
        scenario: None,
        tier: Tier::Epsilon as u8,
        fingerprint: &[9; 32],
    };
    let traces = List::new(Layout::Canonical, WhichManifest::Later, [record].into_iter()).traces();
    let tables = [
        ("text", text::air(Layout::Canonical, WhichManifest::Later)),
        ("tail", tail::air(WhichManifest::Later)),
    ];
    let number = |text: &str| {
        text.strip_prefix("0x").map_or(text.parse(), |hex| u64::from_str_radix(hex, 16)).unwrap()
    };

    for ((table, air), trace) in tables.into_iter().zip(traces) {
        let start = format!("| {table} | `");
        let lines: Vec<&str> =
            manual.lines().filter_map(|line| line.strip_prefix(&start)).collect();
        assert!(!lines.is_empty(), "the manual has no cells of the {table} table");
        for line in lines {
            let (name, rest) = line.split_once("` | ").unwrap();
            let written: Vec<F> =
                rest.split(" | ").next().unwrap().split(' ').map(number).map(F::new).collect();
            let columns = (0..air.columns.len()).filter(|&column| air.columns[column] == name);
            let cells: Vec<F> = columns.map(|column| trace.column(column)[0]).collect();
            assert_eq!(written, cells, "{table}: {name}");
        }
    }
}
