//! What `check` adds to cargo's own time on a built workspace of 20 crates and 10,000 entries.
//!
//! Run it with `cargo bench -p cargo-conformance --bench gate`.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

const CRATES: usize = 20;
/// Each crate has this many derived types, and this many scenarios of one mechanism.
const TYPES: usize = 50;
const SCENARIOS: usize = 450;
const RUNS: usize = 9;

const COMMAND: &str = env!("CARGO_BIN_EXE_cargo-conformance");
const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

fn source(name: &str) -> Result<String> {
    let mut source = format!(
        r#"#[cfg(test)]
        conformance::gate!();
        #[cfg_attr(test, conformance::mechanism(
            name = "{name}::squares@v1", tier = gamma, scenarios = (0..{SCENARIOS}).map(|n| (format!("case {{n}}"), n))
        ))]
        pub fn squares(from: u64) -> Vec<u64> {{ (from..from + 16).map(|n| n * n).collect() }}"#
    );
    for n in 0..TYPES {
        writeln!(
            source,
            r#"#[derive(conformance_encoding::Conformant)]
            #[conformant(name = "{name}::T{n}@v1", tier = gamma, sample = Self({n} + 1, "text".into(), Some([7; 32])))]
            pub struct T{n}(u64, String, Option<[u8; 32]>);"#
        )?;
    }
    Ok(source)
}

/// Writes the workspace, with cargo's default profile.
fn generate(root: &Path) -> Result<()> {
    for name in (0..CRATES).map(|n| format!("member{n}")) {
        let manifest = format!(
            "[package]\nname = '{name}'\nedition = '2024'\n\
             [dependencies]\nconformance-encoding.path = '{CHECKOUT}/encoding'\n\
             [dev-dependencies]\nconformance.path = '{CHECKOUT}/harness'\n"
        );
        fs::create_dir_all(root.join(&name).join("src"))?;
        fs::write(root.join(&name).join("Cargo.toml"), manifest)?;
        fs::write(root.join(&name).join("src/lib.rs"), source(&name)?)?;
    }
    fs::copy(Path::new(CHECKOUT).join("Cargo.lock"), root.join("Cargo.lock"))?;
    Ok(fs::write(root.join("Cargo.toml"), "[workspace]\nresolver = '3'\nmembers = ['member*']\n")?)
}

/// Runs a command that must succeed and print `expected`.
fn time(root: &Path, program: &str, args: &str, expected: &str) -> Result<Duration> {
    let mut command = Command::new(program);
    command.args(args.split(' ')).current_dir(root).env_remove("CARGO_TARGET_DIR");
    let start = Instant::now();
    let output = command.output()?;
    let elapsed = start.elapsed();
    let printed = String::from_utf8([output.stdout, output.stderr].concat())?;
    ensure!(output.status.success() && printed.contains(expected), "`{args}` printed:\n{printed}");
    Ok(elapsed)
}

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("gate-bench");
    generate(&root)?;
    let verdict = format!("ok: {} entries in {CRATES} crates", CRATES * (TYPES + SCENARIOS));
    time(&root, COMMAND, "bless --tier=gamma", &verdict)?;
    let median = |program: &str, args: &str, expected: &str| {
        let mut times =
            (0..RUNS).map(|_| time(&root, program, args, expected)).collect::<Result<Vec<_>>>()?;
        times.sort();
        anyhow::Ok(times[RUNS / 2])
    };
    let cargo = median(env!("CARGO"), "test --workspace --lib --no-run", "Finished")?;
    let check = median(COMMAND, "check", &verdict)?;
    println!("{verdict}; medians of {RUNS} runs");
    println!("cargo test --no-run      {cargo:>8.0?}");
    println!(
        "cargo conformance check  {check:>8.0?}, which adds {:.0?}",
        check.saturating_sub(cargo)
    );
    println!("cargo conformance bless  {:>8.0?}", median(COMMAND, "bless", &verdict)?);
    println!(
        "cargo test               {:>8.0?}",
        median(env!("CARGO"), "test --workspace --lib", "1 passed")?
    );
    Ok(())
}
