//! Criterion benchmarks, in one executable so that the prover is linked once.
//! `cargo bench -- prove` runs one group.

use std::hint::black_box;
use std::sync::LazyLock;

use conformance_benches::{Case, CircuitKind, Engine, Input, Size};
use conformance_hemera::{HashVersion, hash};
use conformance_manifest::snapshot::Snapshot;
use conformance_manifest::{Kind, Layout, Manifest, Query, Scheme, sample};
use conformance_prover::{ProofFormat, Request, prove};
use conformance_verifier::{compare_manifests, verify_conformance};
use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};

const SEED: u64 = 1;
/// About as many entries as a real workspace has, and a large manifest.
const ENTRIES: [usize; 2] = [157, 10_000];
const PERMUTATIONS: usize = 1 << 14;

fn hashing(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("hash");
    for length in [32, 1 << 20] {
        let message: Vec<u8> = (0..length).map(|index| (index % 251) as u8).collect();
        group.throughput(Throughput::Bytes(length));
        for version in HashVersion::ALL {
            group.bench_function(BenchmarkId::new(version.name(), length), |timer| {
                timer.iter(|| hash(version, black_box(&message)));
            });
        }
        group.bench_function(BenchmarkId::new("cyber-hemera", length), |timer| {
            timer.iter(|| cyber_hemera::hash(black_box(&message)));
        });
    }
}

fn reading(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("read");
    let scheme = Scheme::default();
    for count in [157, 100_000] {
        let entries = sample::realistic(count, SEED);
        let files =
            Kind::ALL.map(|kind| (kind, sample::snapshot_file(&entries, kind, scheme.hash)));
        let read = || {
            let snapshots = files
                .iter()
                .map(|(kind, text)| Snapshot::parse(black_box(text.as_bytes()), *kind).unwrap());
            Manifest::new(scheme, snapshots.flat_map(|snapshot| snapshot.entries).collect())
                .unwrap()
        };
        let manifest = read();
        let encoded = manifest.encode();
        group.throughput(Throughput::Elements(count as u64));
        group.bench_function(BenchmarkId::new("snapshots", count), |timer| timer.iter(read));
        group.bench_function(BenchmarkId::new("encode", count), |timer| {
            timer.iter(|| manifest.encode())
        });
        group.bench_function(BenchmarkId::new("decode", count), |timer| {
            timer.iter(|| Manifest::decode(scheme.hash, black_box(&encoded)).unwrap());
        });
    }
}

/// Two large exports. Comparing them should take at most 1.5 times as long as hashing them.
fn comparing(criterion: &mut Criterion) {
    let earlier = sample::realistic(100_000, SEED);
    let later = sample::successor(&earlier, 1000, SEED);
    let [(old_root, old), (root, new)] = [earlier, later].map(|entries| {
        let manifest = Manifest::new(Scheme::default(), entries).unwrap();
        (manifest.root(), manifest.encode())
    });
    let mut group = criterion.benchmark_group("compare");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group.bench_function("hash-only", |timer| {
        timer.iter(|| [&old, &new].map(|file| hash(root.hash, black_box(file))))
    });
    group.bench_function("manifests", |timer| {
        timer.iter(|| compare_manifests(old_root, &old, root, black_box(&new)))
    });
}

/// Adds `prove/NAME` and `verify/NAME`. Nothing is proved unless one of them is chosen.
fn pair(
    criterion: &mut Criterion,
    name: &str,
    items: usize,
    prove: impl Fn() -> Vec<u8>,
    verify: impl Fn(&[u8]),
) {
    let mut group = criterion.benchmark_group("prove");
    group
        .sample_size(10)
        .sampling_mode(SamplingMode::Flat)
        .throughput(Throughput::Elements(items as u64));
    group.bench_function(name, |timer| {
        // A proof is checked as it is dropped, after its time is taken.
        timer.iter_with_large_drop(|| Checked(prove(), &verify));
    });
    group.finish();

    let proof = LazyLock::new(&prove);
    criterion.benchmark_group("verify").bench_function(name, |timer| {
        let proof: &[u8] = &proof;
        timer.iter(|| verify(black_box(proof)));
    });
}

struct Checked<'a>(Vec<u8>, &'a dyn Fn(&[u8]));

impl Drop for Checked<'_> {
    fn drop(&mut self) {
        self.1(&self.0);
    }
}

fn case(criterion: &mut Criterion, case: Case) {
    let Case {
        engine,
        format,
        circuit,
        size: Size::Entries(items) | Size::Permutations(items),
        scheme,
        ..
    } = case;
    let prover = if engine == Engine::Whir { format.to_string() } else { engine.to_string() };
    let name = format!("{circuit}/{prover}/{}/{items}", scheme.hash);
    let input = case.input().unwrap();
    let job = match case.job(input.facts()) {
        Ok(job) => job,
        Err(reason) => return eprintln!("skipping {name}: {reason}"),
    };
    pair(
        criterion,
        &name,
        items,
        || job.prove(&input, &mut |_| {}).unwrap(),
        |proof| job.verify(proof).unwrap(),
    );
}

fn proofs(criterion: &mut Criterion) {
    for hash in HashVersion::ALL {
        let scheme = Scheme { hash, layout: Layout::default() };
        let seeded =
            |engine, circuit, size| Case::new(engine, circuit, size).scheme(scheme).seed(SEED);
        let sponge = |engine| seeded(engine, CircuitKind::Sponge, Size::Permutations(PERMUTATIONS));
        for format in ProofFormat::ALL {
            for size in ENTRIES.map(Size::Entries) {
                for circuit in [CircuitKind::Manifest, CircuitKind::Stability] {
                    case(criterion, seeded(Engine::Whir, circuit, size).format(format));
                }
            }
            case(criterion, sponge(Engine::Whir).format(format));
        }
        for engine in [Engine::Winterfell, Engine::Fri, Engine::Fri3] {
            case(criterion, sponge(engine));
        }
    }
}

/// The large manifest with more and more of its entries disclosed.
fn disclosures(criterion: &mut Criterion) {
    let case = Case::new(Engine::Whir, CircuitKind::Manifest, Size::Entries(ENTRIES[1])).seed(SEED);
    let Ok(Input::Manifest { manifest, .. }) = case.input() else {
        unreachable!("the case is of a manifest")
    };
    let root = manifest.root();
    for count in [0, 5, 1000] {
        let spread = (0..count).map(|index| &manifest.entries()[index * ENTRIES[1] / count]);
        let disclose: Vec<Query> = spread.map(|entry| entry.key.clone().into()).collect();
        let request = Request::new(&manifest).disclose(&disclose);
        let verify = |proof: &[u8]| drop(verify_conformance(root, proof).unwrap());
        pair(
            criterion,
            &format!("disclose/{count}"),
            ENTRIES[1],
            || prove(&request, |_| {}).unwrap().bytes,
            verify,
        );
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    for benchmarks in [hashing, reading, comparing, proofs, disclosures] {
        benchmarks(&mut criterion);
    }
    criterion.final_summary();
}
