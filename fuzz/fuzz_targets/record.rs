//! See [`conformance_fuzz::record`].
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    conformance_fuzz::record(input);
});
