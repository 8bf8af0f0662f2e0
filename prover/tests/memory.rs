//! `memory_needed` against what the system counts. The test has this process to itself.
#![cfg(target_os = "linux")]

use conformance_manifest::{Manifest, Scheme, sample};
use conformance_prover::{ProofFormat, Request, memory_needed, prove_as};

fn resident_bytes(field: &str) -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|line| line.starts_with(field)).unwrap();
    1024 * line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap()
}

#[test]
fn the_estimate_is_a_little_above_the_peak() {
    let manifest = Manifest::new(Scheme::default(), sample::realistic(14_000, 1)).unwrap();
    let request = Request::new(&manifest);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let estimate = pool.install(|| memory_needed(ProofFormat::Fast, &request)).unwrap();

    let before = resident_bytes("VmRSS:");
    pool.install(|| prove_as(ProofFormat::Fast, &request, |_| {})).unwrap();
    let used = resident_bytes("VmHWM:") - before;
    assert!(
        used <= estimate && estimate < 2 * used,
        "{used} bytes were used, and {estimate} expected"
    );
    assert!(estimate < 350_000_000, "{estimate}");
}
