//! See [`conformance_fuzz::nox`].
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    conformance_fuzz::nox(input);
});
