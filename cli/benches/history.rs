//! What `check --against` takes with 200 signatures over 3,000 commits.
//!
//! Run it with `cargo bench -p cargo-conformance --bench history`.

use std::fmt::Write as _;
use std::fs;
use std::io::Write as _;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

const COMMITS: usize = 3000;
const SIGNATURES: usize = 200;
const RUNS: usize = 5;

const COMMAND: &str = env!("CARGO_BIN_EXE_cargo-conformance");
const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const SNAPSHOT: &str = "conformance/mechanism.snap";

/// The first `changed` scenarios give other bytes than the rest, so the entries change without a
/// build.
const SOURCE: &str = r#"#[cfg(test)]
conformance::gate!();
#[cfg_attr(test, conformance::mechanism(name = "signed::f@v1", tier = epsilon, scenarios = (0..200).map(|n| (format!("{n:03}"), n))))]
pub fn f(n: u32) -> bool { n < std::fs::read_to_string("changed").unwrap().parse().unwrap() }
"#;

/// Runs a command that must succeed.
fn run(root: &Path, program: &str, args: &str, input: &str) -> Result<()> {
    let mut command = Command::new(program);
    command
        .args(shlex::split(args).context("bad quoting")?)
        .current_dir(root)
        .env_remove("CARGO_TARGET_DIR");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    child.stdin.take().context("stdin is piped")?.write_all(input.as_bytes())?;
    let output = child.wait_with_output()?;
    ensure!(
        output.status.success(),
        "`{args}` printed:\n{}",
        String::from_utf8_lossy(&output.stdout)
    );
    Ok(())
}

/// One commit for `git fast-import`, which writes these files.
fn commit(stream: &mut String, files: &[(&str, &str)]) -> Result<()> {
    write!(
        stream,
        "commit refs/heads/main\ncommitter bench <bench@example.org> 0 +0000\ndata 0\n"
    )?;
    files.iter().try_for_each(|(path, text)| {
        write!(stream, "M 644 inline {path}\ndata {}\n{text}\n", text.len())
    })?;
    Ok(())
}

/// Writes a history whose first half ends at the tag `base`, and whose second half has every
/// signature.
fn generate(root: &Path) -> Result<()> {
    let manifest = format!(
        "[package]\nname = 'signed'\nedition = '2024'\n[dev-dependencies]\nconformance.path = '{CHECKOUT}/harness'\n\
         [workspace]\n"
    );
    fs::create_dir_all(root.join("src"))?;
    for (path, text) in
        [("Cargo.toml", manifest.as_str()), ("src/lib.rs", SOURCE), ("changed", "0")]
    {
        fs::write(root.join(path), text)?;
    }
    run(root, "git", "init --quiet --initial-branch=main", "")?;
    run(root, "ssh-keygen", "-q -t ed25519 -N '' -f key", "")?;
    run(root, COMMAND, "init --signer key.pub", "")?;
    run(root, COMMAND, "bless --new", "")?;
    let unsigned = fs::read_to_string(root.join(SNAPSHOT))?;
    fs::write(root.join("changed"), SIGNATURES.to_string())?;
    run(root, COMMAND, "bless --tier=epsilon --key key", "")?;
    let signed = fs::read_to_string(root.join(SNAPSHOT))?;

    let (mut stream, signers) =
        (String::new(), fs::read_to_string(root.join("conformance/allowed_signers"))?);
    commit(
        &mut stream,
        &[
            ("Cargo.toml", &manifest),
            (SNAPSHOT, &unsigned),
            ("conformance/allowed_signers", &signers),
        ],
    )?;
    for number in 1..COMMITS {
        // The header and the blocks that are signed so far, and then the rest as they were.
        let blocks = 1 + (2 * number).saturating_sub(COMMITS - 2) * SIGNATURES / COMMITS;
        let snapshot: Vec<_> =
            signed.split("\n\n").take(blocks).chain(unsigned.split("\n\n").skip(blocks)).collect();
        let other_file = format!("notes/{}/{}", number % 30, number % 700);
        commit(
            &mut stream,
            &[(SNAPSHOT, &snapshot.join("\n\n")), (&other_file, &number.to_string())],
        )?;
        if number == COMMITS / 2 {
            stream += "reset refs/tags/base\nfrom refs/heads/main\n";
        }
    }
    run(root, "git", "fast-import --quiet", &stream)?;
    run(root, "git", "reset --quiet", "")?;
    run(root, "git", "checkout --quiet notes", "")
}

fn main() -> Result<()> {
    let root = tempfile::tempdir()?;
    generate(root.path())?;
    println!("{SIGNATURES} signatures over {COMMITS} commits; medians of {RUNS} runs");
    for args in ["check", "check --against base"] {
        let time = |_| {
            let start = Instant::now();
            run(root.path(), COMMAND, args, "").map(|()| start.elapsed())
        };
        let mut times = (0..RUNS).map(time).collect::<Result<Vec<_>>>()?;
        times.sort();
        println!("cargo conformance {args:<22} {:>8.0?}", times[RUNS / 2]);
    }
    Ok(())
}
