//! The figures of a benchmark, which are also its JSON.

use conformance_benches::{Case, CircuitKind, Engine, Facts};
use conformance_manifest::{Digest, HashVersion, Layout};
use itertools::Itertools;
use serde::Serialize;
use sysinfo::{CpuRefreshKind, RefreshKind, System};

use super::worker::{PhaseTime, TimedProof};

#[derive(Serialize)]
pub struct Report {
    pub version: &'static str,
    pub cpu: String,
    pub vector_path: &'static str,
    pub debug_build: bool,
    pub seed: u64,
    pub runs: usize,
    pub results: Vec<Measurement>,
}

impl Report {
    pub fn new(seed: u64, runs: usize, results: Vec<Measurement>) -> Self {
        let system =
            System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
        let brand = system
            .iter()
            .flat_map(System::cpus)
            .map(|cpu| cpu.brand().trim())
            .find(|brand| !brand.is_empty());
        Self {
            version: env!("CARGO_PKG_VERSION"),
            cpu: brand.unwrap_or(std::env::consts::ARCH).to_owned(),
            vector_path: conformance_prover::vector_path(),
            debug_build: cfg!(debug_assertions),
            seed,
            runs,
            results,
        }
    }

    /// What the figures were measured on, and how.
    pub fn method(&self) -> String {
        let Self { cpu, vector_path, seed, runs, .. } = self;
        let build = if self.debug_build { ", debug build" } else { "" };
        let runs = if *runs == 1 { "one run".to_owned() } else { format!("median of {runs} runs") };
        format!(
            "{cpu}, {vector_path}{build}; seed {seed}, {runs}; witness included, every proof verified"
        )
    }
}

/// One case over all its runs.
#[derive(Serialize)]
pub struct Measurement {
    pub engine: Engine,
    /// The name of our proof's format.
    pub proof: Option<&'static str>,
    pub circuit: CircuitKind,
    pub hash: HashVersion,
    pub layout: Option<Layout>,
    pub threads: usize,
    pub entries: Option<usize>,
    pub permutations: usize,
    pub hashed_bytes: usize,
    pub digest: Digest,
    pub prove_seconds: f64,
    /// In the order in which they ran.
    pub prove_seconds_each: Vec<f64>,
    /// The slowest run less the fastest, over the median.
    pub spread: f64,
    /// Those of the median run.
    pub phases: Vec<PhaseTime>,
    pub entries_per_second: Option<f64>,
    pub permutations_per_second: f64,
    pub hash_seconds: f64,
    pub proof_bytes: usize,
    pub first_verify_seconds: f64,
    pub verify_seconds: f64,
    pub peak_memory_bytes: Option<u64>,
    pub security_bits: usize,
}

impl Measurement {
    pub fn new(case: Case, threads: usize, facts: Facts, mut runs: Vec<TimedProof>) -> Self {
        let prove_seconds_each = runs.iter().map(|run| run.proving.seconds).collect();
        runs.sort_by(|a, b| a.proving.seconds.total_cmp(&b.proving.seconds));
        let [fastest, middle, slowest] =
            [0, runs.len() / 2, runs.len() - 1].map(|rank| &runs[rank].proving);
        let median_of = |figure: fn(&TimedProof) -> f64| median(runs.iter().map(figure).collect());
        Self {
            engine: case.engine,
            proof: (case.engine == Engine::Whir).then(|| case.format.name()),
            circuit: case.circuit,
            hash: case.scheme.hash,
            layout: facts.entries.map(|_| case.scheme.layout),
            threads,
            entries: facts.entries,
            permutations: facts.permutations,
            hashed_bytes: facts.bytes,
            digest: facts.digest,
            prove_seconds: middle.seconds,
            prove_seconds_each,
            spread: (slowest.seconds - fastest.seconds) / middle.seconds,
            phases: middle.phases.clone(),
            entries_per_second: facts.entries.map(|entries| entries as f64 / middle.seconds),
            permutations_per_second: facts.permutations as f64 / middle.seconds,
            hash_seconds: median_of(|run| run.proving.hash_seconds),
            proof_bytes: middle.proof_bytes,
            first_verify_seconds: median_of(|run| run.verifying.first_seconds),
            verify_seconds: median_of(|run| run.verifying.repeated_seconds),
            peak_memory_bytes: runs.iter().filter_map(|run| run.proving.peak_memory_bytes).max(),
            security_bits: middle.security_bits,
        }
    }

    /// The size that was asked for.
    pub fn size(&self) -> usize {
        self.entries.unwrap_or(self.permutations)
    }
}

/// Of an even number of values, the greater of the middle two.
pub fn median(values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    values.into_iter().sorted_by(f64::total_cmp).nth(middle).expect("there is at least one run")
}
