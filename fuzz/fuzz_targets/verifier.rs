//! See [`conformance_fuzz::Honest::forge`]. The honest proofs are those that the `seeds` example
//! writes.
#![no_main]

use std::fs;
use std::sync::LazyLock;

use conformance_fuzz::Honest;

static HONEST: LazyLock<Vec<Honest>> = LazyLock::new(|| {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/honest"))
        .expect("fuzz/run writes these");
    let mut proofs: Vec<_> =
        folder.map(|file| fs::read(file?.path())).collect::<Result<_, _>>().expect("readable");
    proofs.sort();
    proofs.iter().map(|proof| Honest::new(proof)).collect()
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Some((&which, edits)) = input.split_first() {
        HONEST[usize::from(which) % HONEST.len()].forge(edits);
    }
});
