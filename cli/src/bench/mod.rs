//! `bench`: time our prover and its peers on generated inputs.

mod outcome;
mod plot;
mod table;
mod units;
mod worker;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use cargo_conformance::files::{check_destination, write_atomically};
use cargo_conformance::output::{Answer, Output, Progress, tell};
use clap::ValueEnum;
use clap::builder::RangedU64ValueParser;
use conformance_benches::{BenchError, Case, CircuitKind, Engine, Size};
use conformance_manifest::{HashVersion, Layout, Scheme};
use conformance_prover::ProofFormat;
use itertools::{Itertools, iproduct};

use self::outcome::{Measurement, Report};

const DEFAULT_ENTRIES: usize = 10_000;
const DEFAULT_PERMUTATIONS: usize = 1 << 14;

/// Time proving and verifying, on generated entries or messages
///
/// An option with `...` takes several values, and every combination is measured. `--all-engines`
/// sets our prover beside its peers.
#[derive(clap::Args)]
pub struct Args {
    /// Entries in the manifest; the sponge circuit takes its encoding [default: 10000]
    #[arg(long, value_name = "N", num_args = 1.., value_delimiter = ',')]
    entries: Vec<usize>,
    /// Permutations that the sponge circuit's message takes [default: 16384]
    #[arg(long, value_name = "N", num_args = 1.., value_delimiter = ',', conflicts_with_all = ["entries", "layout"])]
    permutations: Vec<usize>,
    /// What to prove [default: manifest, or sponge with --permutations or a peer]
    #[arg(long, num_args = 1.., value_delimiter = ',')]
    circuit: Vec<CircuitKind>,
    /// Who proves; the peers prove only the sponge
    #[arg(long, num_args = 1.., value_delimiter = ',', default_value = "whir")]
    engine: Vec<Engine>,
    /// Measure every engine, side by side
    #[arg(long, conflicts_with = "engine")]
    all_engines: bool,
    /// Our kind of proof: small or fast [default: small, or both beside a peer]
    #[arg(long, value_name = "KIND", num_args = 1.., value_delimiter = ',')]
    proof: Vec<ProofFormat>,
    /// hemera-0.4 or hemera-0.3
    #[arg(long, num_args = 1.., value_delimiter = ',', default_values_t = [HashVersion::default()])]
    hash: Vec<HashVersion>,
    /// canonical or soft3
    #[arg(long, num_args = 1.., value_delimiter = ',', default_values_t = [Layout::default()])]
    layout: Vec<Layout>,
    /// Threads to prove on [default: all]
    #[arg(long, value_name = "N", num_args = 1.., value_delimiter = ',', value_parser = up_to(1024))]
    threads: Vec<usize>,
    /// Seed of the generated input
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Timed proofs of each combination; the median is reported
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = up_to(1000))]
    runs: usize,
    /// Also draw the results
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Do one step of a measurement, read from stdin
    #[arg(long, hide = true)]
    worker: bool,
}

fn up_to(most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most)
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Answer> {
        if self.worker {
            return worker::serve(out);
        }
        if let Some(path) = &self.plot {
            let is_svg =
                path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"));
            ensure!(is_svg, "the plot is an SVG image, so {} must end in .svg", path.display());
            check_destination(path)?;
        }
        let cases = self.cases()?;
        if cfg!(debug_assertions) {
            tell("warning", "this is a debug build; for real figures, build with --release");
        }

        let report = Report::new(self.seed, self.runs, self.measure(&cases)?);
        // The figures are printed even if the plot cannot be written.
        let plotted = self
            .plot
            .map(|path| write_atomically(&path, plot::draw(&report).as_bytes()))
            .transpose();
        if plotted.is_ok() || !out.is_json() {
            out.report(&report, |text| table::write(&report, text))?;
        }
        plotted.map(|_| Answer::Yes)
    }

    /// Each case with its threads, the sizes changing slowest.
    fn cases(&self) -> Result<Vec<(Case, usize)>> {
        let engines = if self.all_engines { Engine::value_variants() } else { &self.engine };
        let peer = engines.iter().copied().find(|&engine| engine != Engine::Whir);
        let implied = if peer.is_some() || !self.permutations.is_empty() {
            CircuitKind::Sponge
        } else {
            CircuitKind::Manifest
        };
        let circuits = given_or(self.circuit.clone(), implied);
        if let Some(peer) = peer {
            ensure!(circuits.contains(&CircuitKind::Sponge), BenchError::OnlySponge(peer));
        }

        let entries = self.entries.iter().copied().map(Size::Entries);
        let sizes =
            entries.chain(self.permutations.iter().copied().map(Size::Permutations)).collect();
        let sizes = match circuits[..] {
            [CircuitKind::Sponge] => given_or(sizes, Size::Permutations(DEFAULT_PERMUTATIONS)),
            _ => given_or(sizes, Size::Entries(DEFAULT_ENTRIES)),
        };
        let threads = given_or(self.threads.clone(), rayon::current_num_threads());
        let formats = match peer {
            Some(_) if self.proof.is_empty() => ProofFormat::ALL.to_vec(),
            _ => given_or(self.proof.clone(), ProofFormat::default()),
        };
        // A peer has one kind of proof, so it is measured once.
        let provers = iproduct!(engines.iter().copied(), formats.iter().copied())
            .filter(|&(engine, format)| engine == Engine::Whir || format == formats[0]);
        let cases = iproduct!(sizes, &self.hash, &self.layout, circuits, provers, threads)
            .filter(|&(.., circuit, (engine, _), _)| {
                engine == Engine::Whir || circuit == CircuitKind::Sponge
            })
            .map(|(size, &hash, &layout, circuit, (engine, format), threads)| {
                let case = Case::new(engine, circuit, size).format(format);
                (case.scheme(Scheme { hash, layout }).seed(self.seed), threads)
            });
        Ok(cases.unique().collect())
    }

    /// Every input is checked before the first proof. The cases take turns, so that a busy spell
    /// slows them alike.
    fn measure(&self, cases: &[(Case, usize)]) -> Result<Vec<Measurement>> {
        let mut progress = Progress::default();
        progress.show("generating inputs");
        let facts: Vec<_> = cases.iter().map(|&(case, _)| worker::describe(case)).try_collect()?;
        let mut runs = vec![Vec::new(); cases.len()];
        for (done, (_, index)) in iproduct!(0..self.runs, 0..cases.len()).enumerate() {
            let (case, threads) = cases[index];
            let total = self.runs * cases.len();
            progress.show(format_args!(
                "proof {} of {total}: {} on {}, {}",
                done + 1,
                case.circuit,
                case.engine,
                case.size
            ));
            runs[index].push(worker::run(case, facts[index], threads)?);
        }
        let outcomes = cases.iter().zip(facts).zip(runs);
        Ok(outcomes
            .map(|((&(case, threads), facts), runs)| Measurement::new(case, threads, facts, runs))
            .collect())
    }
}

fn given_or<T>(given: Vec<T>, default: T) -> Vec<T> {
    if given.is_empty() { vec![default] } else { given }
}
