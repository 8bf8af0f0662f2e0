//! What `bless` and `check` add to cargo's own time on a built crate with 200 types under `wire!`.
//!
//! Run it with `cargo bench -p cargo-conformance --bench wire`. The crate is built in cargo's
//! default debug profile.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

const TYPES: usize = 200;
const RUNS: usize = 5;

const COMMAND: &str = env!("CARGO_BIN_EXE_cargo-conformance");
const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// What the listed types hold.
const PARTS: &str = "
    use serde::{Deserialize, Serialize};
    #[derive(Serialize, Deserialize, Debug)]
    pub struct Header { id: u64, sent: std::time::Duration, trace: Option<String> }
    #[derive(Serialize, Deserialize, Debug)]
    pub enum Currency { Euro, Dollar, Yen }
    #[derive(Serialize, Deserialize, Debug)]
    pub struct Money { cents: i64, currency: Currency }
    #[derive(Serialize, Deserialize, Debug)]
    pub struct Line { sku: String, count: u16, price: Money }
";

/// Each type is five levels deep, and reaches 7 variants and 18 fields. Half use postcard, and half
/// JSON.
fn source() -> Result<String> {
    let mut source = format!("#![allow(dead_code)]\n#[cfg(test)]\nconformance::gate!();\n{PARTS}");
    for n in 0..TYPES {
        let (encode, decode) = match n % 2 {
            0 => ("postcard::to_allocvec", "postcard::from_bytes"),
            _ => ("serde_json::to_vec", "serde_json::from_slice"),
        };
        writeln!(
            source,
            r#"#[derive(Serialize, Deserialize, Debug)]
            pub struct Message{n} {{ header: Header, sequence{n}: u32, body: Body{n} }}
            #[derive(Serialize, Deserialize, Debug)]
            pub enum Body{n} {{
                Ping,
                Order {{ lines: Vec<Line>, is_gift: bool }},
                Refund {{ order: u64, amount: Money, reason: Option<String> }},
                Upload {{ offset: u32, data: Vec<u8> }},
            }}
            #[cfg(test)]
            conformance::wire! {{
                tier = gamma, encode = {encode}, decode = {decode};
                "shop::Message{n}@v1" => Message{n};
            }}"#
        )?;
    }
    Ok(source)
}

fn generate(root: &Path) -> Result<()> {
    let manifest = format!(
        "[package]\nname = 'shop'\nedition = '2024'\n[workspace]\n\
         [dependencies]\nserde = {{ version = '1', features = ['derive'] }}\nserde_json = '1'\n\
         postcard = {{ version = '1', default-features = false, features = ['alloc'] }}\n\
         [dev-dependencies]\nconformance.path = '{CHECKOUT}/harness'\n"
    );
    fs::create_dir_all(root.join("src"))?;
    fs::write(root.join("Cargo.toml"), manifest)?;
    fs::write(root.join("src/lib.rs"), source()?)?;
    fs::copy(Path::new(CHECKOUT).join("Cargo.lock"), root.join("Cargo.lock"))?;
    Ok(())
}

/// Runs a command that must succeed, and returns its time and the last line that it printed.
fn time(root: &Path, program: &str, args: &str) -> Result<(Duration, String)> {
    let mut command = Command::new(program);
    command.args(args.split(' ')).current_dir(root).env_remove("CARGO_TARGET_DIR");
    let start = Instant::now();
    let output = command.output()?;
    let elapsed = start.elapsed();
    let printed = String::from_utf8([output.stderr, output.stdout].concat())?;
    ensure!(output.status.success(), "`{args}` printed:\n{printed}");
    Ok((elapsed, printed.lines().last().unwrap_or_default().to_owned()))
}

fn median(run: impl Fn() -> Result<(Duration, String)>) -> Result<(Duration, String)> {
    let mut runs = (0..RUNS).map(|_| run()).collect::<Result<Vec<_>>>()?;
    runs.sort();
    Ok(runs.swap_remove(RUNS / 2))
}

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("wire-bench");
    generate(&root)?;
    time(&root, COMMAND, "bless --tier=gamma")?;
    let (bless, _) = median(|| {
        fs::remove_dir_all(root.join("conformance"))?;
        time(&root, COMMAND, "bless --tier=gamma")
    })?;
    let (check, verdict) = median(|| time(&root, COMMAND, "check"))?;
    let (cargo, _) = median(|| time(&root, env!("CARGO"), "test --lib --no-run"))?;
    println!("{TYPES} types, {verdict}; medians of {RUNS} runs");
    println!("cargo test --no-run            {cargo:>8.0?}");
    println!(
        "first cargo conformance bless  {bless:>8.0?}, which adds {:.0?}",
        bless.saturating_sub(cargo)
    );
    println!(
        "cargo conformance check        {check:>8.0?}, which adds {:.0?}",
        check.saturating_sub(cargo)
    );
    Ok(())
}
