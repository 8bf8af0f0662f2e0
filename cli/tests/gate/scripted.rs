//! A crate whose entries are the lines of its `entries.txt`, so that a test changes them without a
//! build.
//!
//! A line is `TIER|KEY|VALUE`, where KEY is `NAME` or `NAME/SCENARIO`.

use std::sync::atomic::{AtomicU8, Ordering};

conformance::gate!();
conformance::inventory::submit!(conformance::Registration { location: "src/lib.rs:1", condition: "", run });

fn run(run: &mut conformance::Recorder<'_>) {
    for line in std::fs::read_to_string("entries.txt").unwrap().lines() {
        let [tier, key, value] = line.split('|').collect::<Vec<_>>()[..] else { panic!("bad line") };
        let (name, scenario) = key.split_once('/').map_or((key, None), |(name, rest)| (name, Some(rest)));
        run.entry(name, scenario, tier.parse().unwrap(), || produce(value));
    }
}

fn produce(value: &str) -> Vec<u8> {
    static CALLS: AtomicU8 = AtomicU8::new(0);
    match value {
        "panic" => panic!("out of cheese"),
        "exit" => std::process::exit(0),
        "hang" => loop {
            std::thread::park();
        },
        "process id" => std::process::id().to_le_bytes().into(),
        "counter" => vec![CALLS.fetch_add(1, Ordering::Relaxed)],
        _ => value.replace("\\r", "\r").replace("\\n", "\n").into(),
    }
}
