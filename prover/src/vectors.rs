//! Which vector instructions proving uses.

use conformance_hemera::Kernel;

use crate::field::{Path, PathError};

/// The vector instructions that proving uses: `avx512`, `avx2` or `scalar`.
///
/// They are the widest that the CPU has, unless the environment variable `CONFORMANCE_VECTORS`
/// names others. If it names none that the CPU has, proving fails with an error that says so.
pub fn vector_path() -> &'static str {
    Path::current().name()
}

/// Checks the setting. A narrower path than the CPU's widest holds the hash back to match.
pub fn apply_setting() -> Result<(), PathError> {
    match Path::chosen()? {
        path if path == Path::available()[0] => {}
        Path::Scalar => Kernel::limit_to(Kernel::Scalar),
        #[cfg(target_arch = "x86_64")]
        Path::Avx2 | Path::Avx512 => Kernel::limit_to(Kernel::Avx2),
    }
    Ok(())
}
