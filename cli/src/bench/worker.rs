//! Each step of a measurement runs in a process of its own. So peak memory is that of one proof, no
//! run inherits warm tables from another, and the first verification really is the first.

use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use cargo_conformance::memory;
use cargo_conformance::output::{Answer, Output};
use conformance_benches::{Case, Facts, Job};
use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::outcome::median;

const REPEATED_VERIFICATIONS: usize = 9;

#[derive(Serialize, Deserialize)]
enum WorkerTask {
    Describe(Case),
    Prove { case: Case, facts: Facts, threads: usize },
    Verify { case: Case, facts: Facts, threads: usize, proof: String },
}

/// The time of one phase of proving.
#[derive(Clone, Serialize, Deserialize)]
pub struct PhaseTime {
    pub name: String,
    pub seconds: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Proving {
    pub seconds: f64,
    pub phases: Vec<PhaseTime>,
    pub hash_seconds: f64,
    pub proof_bytes: usize,
    pub peak_memory_bytes: Option<u64>,
    pub security_bits: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Verifying {
    pub first_seconds: f64,
    pub repeated_seconds: f64,
}

/// One timed proof, which has been verified.
#[derive(Clone, Serialize, Deserialize)]
pub struct TimedProof {
    pub proving: Proving,
    pub verifying: Verifying,
}

/// Generates a case's input, hashes it, and refuses it if memory is short or its engine cannot run.
pub fn describe(case: Case) -> Result<Facts> {
    ask(&WorkerTask::Describe(case))
}

pub fn run(case: Case, facts: Facts, threads: usize) -> Result<TimedProof> {
    ask(&WorkerTask::Prove { case, facts, threads }).with_context(|| {
        format!("cannot measure {} on {} at {}", case.circuit, case.engine, case.size)
    })
}

fn ask<T: DeserializeOwned>(step: &WorkerTask) -> Result<T> {
    let mut command = Command::new(std::env::current_exe()?);
    command
        .args(["bench", "--worker", "--json"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().context("cannot start a process to measure in")?;
    child.stdin.take().expect("stdin is piped").write_all(&serde_json::to_vec(step)?)?;
    let output = child.wait_with_output()?;
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr);
        match message.trim() {
            "" => bail!("the process ended with {}, perhaps for want of memory", output.status),
            message => bail!("{}", message.trim_start_matches("error: ")),
        }
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// The other end of [`ask`].
pub fn serve(out: &Output) -> Result<Answer> {
    let start = |case: Case, facts, threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
        anyhow::Ok(case.job(facts)?)
    };
    match serde_json::from_reader(io::stdin().lock())? {
        WorkerTask::Describe(case) => {
            let input = case.input()?;
            input.memory_needed(case.format)?.map(memory::require).transpose()?;
            let facts = input.facts();
            case.job(facts)?;
            out.report(&facts, |_| {})
        }
        WorkerTask::Prove { case, facts, threads } => {
            let (proving, proof) = prove(case, &*start(case, facts, threads)?)?;
            // A child's peak memory starts at its parent's, so no proof goes back to the first
            // process.
            let verifying = ask(&WorkerTask::Verify { case, facts, threads, proof })?;
            out.report(&TimedProof { proving, verifying }, |_| {})
        }
        WorkerTask::Verify { case, facts, threads, proof } => {
            out.report(&verify(&*start(case, facts, threads)?, &hex::decode(proof)?)?, |_| {})
        }
    }?;
    Ok(Answer::Yes)
}

fn prove(case: Case, job: &dyn Job) -> Result<(Proving, String)> {
    let input = case.input()?;
    let mut starts: Vec<(String, f64)> = Vec::new();
    let clock = Instant::now();
    let proof = job.prove(&input, &mut |phase| {
        starts.push((phase.to_owned(), clock.elapsed().as_secs_f64()))
    })?;
    let seconds = clock.elapsed().as_secs_f64();
    let peak_memory_bytes = peak_memory();

    let clock = Instant::now();
    std::hint::black_box(input.facts());
    let hash_seconds = clock.elapsed().as_secs_f64();

    let (phases, security_bits) = (phases(&starts, seconds), job.security_bits());
    let proving = Proving {
        seconds,
        phases,
        hash_seconds,
        proof_bytes: proof.len(),
        peak_memory_bytes,
        security_bits,
    };
    Ok((proving, hex::encode(proof)))
}

/// Divides all the time among the phases. The first begins with the job, and one that recurs is
/// summed.
fn phases(starts: &[(String, f64)], end: f64) -> Vec<PhaseTime> {
    let bounds =
        [0.0].into_iter().chain(starts.iter().skip(1).map(|&(_, start)| start)).chain([end]);
    let mut phases: Vec<PhaseTime> = Vec::new();
    for ((name, _), (start, end)) in starts.iter().zip(bounds.tuple_windows()) {
        match phases.iter_mut().find(|phase| phase.name == *name) {
            Some(phase) => phase.seconds += end - start,
            None => phases.push(PhaseTime { name: name.clone(), seconds: end - start }),
        }
    }
    phases
}

fn verify(job: &dyn Job, proof: &[u8]) -> Result<Verifying> {
    let once = || {
        let clock = Instant::now();
        job.verify(proof).map(|()| clock.elapsed().as_secs_f64())
    };
    let first_seconds = once()?;
    let repeated: Vec<f64> = (0..REPEATED_VERIFICATIONS).map(|_| once()).try_collect()?;
    Ok(Verifying { first_seconds, repeated_seconds: median(repeated) })
}

/// The most bytes that this process has had resident.
#[cfg(unix)]
fn peak_memory() -> Option<u64> {
    use nix::sys::resource::{UsageWho, getrusage};
    let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
    Some(u64::try_from(getrusage(UsageWho::RUSAGE_SELF).ok()?.max_rss()).ok()? * unit)
}

#[cfg(not(unix))]
fn peak_memory() -> Option<u64> {
    None
}
