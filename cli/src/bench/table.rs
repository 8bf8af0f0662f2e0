//! The figures as text: a column for each case.

use cargo_conformance::output::Text;
use itertools::Itertools;

use super::outcome::{Measurement, Report};
use super::units::{bytes, count, duration};

const MOST_COLUMNS: usize = 6;

pub fn write(report: &Report, text: &mut Text) {
    text.line(report.method());
    // Cases of one size stand together, unless each size has just one.
    let sizes = report.results.chunk_by(|a, b| a.size() == b.size()).collect_vec();
    let groups =
        if sizes.len() == report.results.len() { vec![&report.results[..]] } else { sizes };
    for group in groups {
        for outcomes in group.chunks(group.len().div_ceil(group.len().div_ceil(MOST_COLUMNS))) {
            text.line("");
            columns(outcomes, text);
        }
    }
}

fn columns(outcomes: &[Measurement], text: &mut Text) {
    let mut row = |name: &str, cell: &dyn Fn(&Measurement) -> Option<String>| {
        let cells = outcomes.iter().map(cell).collect_vec();
        if cells.iter().any(Option::is_some) {
            let cells =
                cells.iter().map(|cell| format!("{:>12}", cell.as_deref().unwrap_or("-"))).join("");
            text.line(format_args!("{name:<16}{cells}"));
        }
    };
    row("engine", &|o| Some(o.engine.to_string()));
    row("proof", &|o| o.proof.map(String::from));
    row("circuit", &|o| Some(o.circuit.to_string()));
    row("hash", &|o| Some(o.hash.to_string()));
    row("layout", &|o| o.layout.map(|layout| layout.to_string()));
    row("threads", &|o| Some(o.threads.to_string()));
    row("entries", &|o| o.entries.map(|entries| count(entries as f64)));
    row("permutations", &|o| Some(count(o.permutations as f64)));
    row("prove", &|o| Some(duration(o.prove_seconds)));
    for name in outcomes.iter().flat_map(|o| &o.phases).map(|phase| &phase.name).unique() {
        row(&format!("  {name}"), &|o| {
            o.phases.iter().find(|phase| phase.name == *name).map(|p| duration(p.seconds))
        });
    }
    row("spread", &|o| {
        (o.prove_seconds_each.len() > 1).then(|| format!("{:.0}%", 100.0 * o.spread))
    });
    row("entries/s", &|o| o.entries_per_second.map(count));
    row("permutations/s", &|o| Some(count(o.permutations_per_second)));
    row("hash, no proof", &|o| Some(duration(o.hash_seconds)));
    row("proof size", &|o| Some(bytes(o.proof_bytes as f64)));
    row("verify, first", &|o| Some(duration(o.first_verify_seconds)));
    row("verify, again", &|o| Some(duration(o.verify_seconds)));
    row("peak memory", &|o| o.peak_memory_bytes.map(|peak| bytes(peak as f64)));
    row("provable bits", &|o| Some(o.security_bits.to_string()));
}
