//! The figures in the manual's table of tables are the code's.

use conformance_air::bus::Side;
use conformance_air::{Air, sponge, tail, text};
use conformance_manifest::{HashVersion, Layout};

fn figures(air: &Air) -> [usize; 3] {
    [air.columns.len(), air.constraint_degree().max(air.lookup_degree()), air.lookups.len()]
}

#[test]
fn the_manual_has_each_table_s_width_degree_and_lookups() {
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/circuit.md")).unwrap();
    let sponges = HashVersion::ALL.map(|hash| (format!("sponge, {hash}"), sponge::air(hash, Some(Side::Later))));
    let texts = Layout::ALL.map(|layout| (format!("text, {layout}"), text::air(layout, Side::Later)));
    for (name, air) in sponges.into_iter().chain(texts).chain([("tail".into(), tail::air(Side::Later))]) {
        let [columns, degree, lookups] = figures(&air);
        let line = manual.lines().find(|line| line.starts_with(&format!("| {name} |"))).expect(&name);
        let expected = format!("| {columns} | {degree} | {lookups} |");
        assert!(line.ends_with(&expected), "{line} should end in {expected}");
    }

    let added = |air: &dyn Fn(Side) -> Air| {
        let ([columns, _, lookups], later) = (figures(&air(Side::Earlier)), figures(&air(Side::Later)));
        let (columns, lookups) = (columns - later[0], lookups - later[2]);
        format!("{columns} columns and {lookups} lookup{}", if lookups == 1 { "" } else { "s" })
    };
    let prose = manual.split_whitespace().collect::<Vec<_>>().join(" ");
    for layout in Layout::ALL {
        let expected =
            format!("adds {} to text, and {} to tail", added(&|side| text::air(layout, side)), added(&tail::air));
        assert!(prose.contains(&expected), "the manual should say that the earlier manifest {expected}");
    }
}
