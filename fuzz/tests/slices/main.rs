//! A quick, seeded slice of each fuzz target.

mod seeds;

use conformance_fuzz::Honest;
use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

/// One edit, more often near the start, where a proof has its statement.
fn mutate(input: &mut Vec<u8>, donor: &[u8], rng: &mut Rng) {
    let reach = if rng.random() { input.len() } else { input.len().min(1024) };
    let at = rng.random_range(0..=reach);
    let end = input.len().min(at + rng.random_range(0..8));
    let from = rng.random_range(0..donor.len());
    let piece = match rng.random_range(0..5) {
        0 => input[at..end].iter().map(|byte| byte ^ 1).collect(),
        1 => vec![*b"\0\x01\t\n\r \"#*:[]\x7f\x80\xff".choose(rng).unwrap(); end - at],
        2 => donor[from..].iter().copied().take(rng.random_range(0..100)).collect(),
        3 => vec![rng.random(); rng.random_range(0..2)],
        _ => return input.truncate(at.max(rng.random_range(0..=input.len()))),
    };
    input.splice(at..end, piece);
}

fn slice(target: fn(&[u8]) -> bool, seeds: &[Vec<u8>], runs: usize) {
    let rng = &mut Rng::seed_from_u64(1);
    let mut accepted = 0;
    for _ in 0..runs {
        let mut input = seeds.choose(rng).unwrap().clone();
        for _ in 0..rng.random_range(1..=3) {
            mutate(&mut input, seeds.choose(rng).unwrap(), rng);
        }
        accepted += usize::from(target(&input));
    }
    assert!(
        (runs / 50..runs).contains(&accepted),
        "{accepted} of {runs} accepted, so one side went untested"
    );
}

#[test]
fn snapshot() {
    slice(conformance_fuzz::snapshot, &seeds::snapshots(), 5000);
}

#[test]
fn record() {
    slice(conformance_fuzz::record, &seeds::snapshots(), 5000);
}

#[test]
fn signature() {
    slice(conformance_fuzz::signature, &seeds::signatures(), 5000);
}

#[test]
fn nox() {
    slice(conformance_fuzz::nox, &seeds::scenarios(), 5000);
}

#[test]
fn matrix() {
    slice(conformance_fuzz::matrix, &seeds::matrices(), 5000);
}

#[test]
fn manifest() {
    slice(conformance_fuzz::manifest, &seeds::manifests(), 5000);
}

#[test]
fn proof() {
    slice(conformance_fuzz::proof, &seeds::skeletons(), 5000);
}

#[test]
fn verifier() {
    let rng = &mut Rng::seed_from_u64(1);
    for honest in seeds::proofs().iter().map(|proof| Honest::new(proof)) {
        let judged = (0..60).filter(|_| honest.forge(&rng.random::<[u8; 16]>())).count();
        assert!(judged >= 10, "only {judged} forgeries got past the parser");
    }
}
