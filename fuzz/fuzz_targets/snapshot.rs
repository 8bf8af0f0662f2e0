//! See [`conformance_fuzz::snapshot`].
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    conformance_fuzz::snapshot(input);
});
