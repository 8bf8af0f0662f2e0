//! See [`conformance_fuzz::signature`].
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    conformance_fuzz::signature(input);
});
