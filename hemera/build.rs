//! Decides whether the vector kernels are built.

use std::env;

fn main() {
    let setting = |name: &str| env::var(name).unwrap_or_default();
    // Targets without SSE2, such as those of operating system kernels, may not touch vector
    // registers.
    let has_sse2 = setting("CARGO_CFG_TARGET_FEATURE").split(',').any(|feature| feature == "sse2");
    // Unoptimised, each intrinsic is a call, and plain words are up to six times faster.
    let is_optimised = setting("OPT_LEVEL") != "0";

    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(x86_vectors)");
    if setting("CARGO_CFG_TARGET_ARCH") == "x86_64" && has_sse2 && is_optimised {
        println!("cargo::rustc-cfg=x86_vectors");
    }
}
