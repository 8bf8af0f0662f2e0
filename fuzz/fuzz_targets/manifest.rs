//! See [`conformance_fuzz::manifest`].
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    conformance_fuzz::manifest(input);
});
