//! Writes each target's first inputs below the given folder.

#[path = "../tests/slices/seeds.rs"]
mod seeds;

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let corpus = PathBuf::from(env::args_os().nth(1).ok_or(io::ErrorKind::InvalidInput)?);
    for (target, inputs) in [
        ("snapshot", seeds::snapshots()),
        ("record", seeds::snapshots()),
        ("signature", seeds::signatures()),
        ("nox", seeds::scenarios()),
        ("matrix", seeds::matrices()),
        ("manifest", seeds::manifests()),
        ("proof", seeds::skeletons()),
        ("honest", seeds::proofs()),
    ] {
        fs::create_dir_all(corpus.join(target))?;
        for (index, input) in inputs.iter().enumerate() {
            fs::write(corpus.join(target).join(format!("seed-{index}")), input)?;
        }
    }
    Ok(())
}
