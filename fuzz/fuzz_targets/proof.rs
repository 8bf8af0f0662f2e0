//! See [`conformance_fuzz::proof`].
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    conformance_fuzz::proof(input);
});
