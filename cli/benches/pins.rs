//! What `check` with 5,000 pins adds to `cargo metadata`.
//!
//! Run it with `cargo bench -p cargo-conformance --bench pins`.

use std::fs;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use conformance_manifest::{Digest, Entry, Key, Tier};

const PINS: usize = 5000;
const RUNS: usize = 9;
const COMMAND: &str = env!("CARGO_BIN_EXE_cargo-conformance");

fn main() -> Result<()> {
    let root = tempfile::tempdir()?;
    let line = |n: usize| {
        let key = Key::mechanism(&format!("shop::Type{}@v1", n / 25), &format!("sample {n}"))?;
        anyhow::Ok(
            Entry { key, tier: Tier::Gamma, fingerprint: Digest([n as u8; 32]) }.line() + "\n",
        )
    };
    let package = |name: &str| {
        format!("[package]\nname = '{name}'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n")
    };
    fs::create_dir_all(root.path().join("shop/conformance"))?;
    fs::create_dir_all(root.path().join("client"))?;
    for (path, text) in [
        ("shop/Cargo.toml", package("shop")),
        ("shop/conformance/mechanism.snap", (0..PINS).map(line).collect::<Result<_>>()?),
        ("client/Cargo.toml", package("client") + "[dependencies]\nshop.path = '../shop'\n"),
    ] {
        fs::write(root.path().join(path), text)?;
    }
    let median = |program: &str, args: &str, expected: &str| {
        let time = |_| {
            let start = Instant::now();
            let output = Command::new(program)
                .args(args.split(' '))
                .current_dir(root.path().join("client"))
                .output()?;
            ensure!(
                output.status.success() && String::from_utf8(output.stdout)?.contains(expected),
                "`{args}` failed"
            );
            Ok(start.elapsed())
        };
        let mut times = (0..RUNS).map(time).collect::<Result<Vec<_>>>()?;
        times.sort();
        anyhow::Ok(times[RUNS / 2])
    };
    let pin = median(COMMAND, "pin shop", "5000 pins")?;
    let cargo = median(env!("CARGO"), "metadata --format-version=1", "shop")?;
    let check = median(COMMAND, "check", "5000 pins")?;
    println!("{PINS} pins; medians of {RUNS} runs");
    println!("cargo metadata           {cargo:>8.0?}");
    println!(
        "cargo conformance check  {check:>8.0?}, which adds {:.0?}",
        check.saturating_sub(cargo)
    );
    println!("cargo conformance pin    {pin:>8.0?}");
    Ok(())
}
