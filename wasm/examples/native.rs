//! The native side of `npm run bench`: verifies one proof ROUNDS times and prints each time, in
//! milliseconds.

use std::error::Error;
use std::time::Instant;

use conformance_verifier::{Root, verify_conformance};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, digest, hash, file, rounds] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: native ROOT HASH FILE ROUNDS".into());
    };
    let (root, proof) =
        (Root { digest: digest.parse()?, hash: hash.parse()? }, std::fs::read(file)?);
    for _ in 0..rounds.parse::<u32>()? {
        let start = Instant::now();
        verify_conformance(root, &proof)?;
        println!("{}", start.elapsed().as_secs_f64() * 1e3);
    }
    Ok(())
}
