//! Which vector instructions this build uses. The field arithmetic chooses at compile time.

/// The vector instructions of this build: `avx512`, `avx2`, `neon` or `scalar`.
pub const fn vector_path() -> &'static str {
    if cfg!(target_feature = "avx512f") {
        "avx512"
    } else if cfg!(target_feature = "avx2") {
        "avx2"
    } else if cfg!(target_feature = "neon") {
        "neon"
    } else {
        "scalar"
    }
}

/// Wider vector instructions that this CPU has and this build leaves unused.
pub fn unused_vector_path() -> Option<&'static str> {
    #[cfg(target_arch = "x86_64")]
    {
        let paths = [("avx512", is_x86_feature_detected!("avx512f")), ("avx2", is_x86_feature_detected!("avx2"))];
        paths.into_iter().find(|&(_, found)| found).map(|(path, _)| path).filter(|&path| path != vector_path())
    }
    #[cfg(not(target_arch = "x86_64"))]
    None
}
