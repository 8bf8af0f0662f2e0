//! Choosing the permutation's instructions at run time.

use core::sync::atomic::{AtomicU8, Ordering};

use super::Words;
use super::portable::Portable;
use crate::HashVersion;

/// The instructions that the hash runs on, slowest first. All give the same digests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Kernel {
    /// Plain words, on any CPU.
    Scalar,
    /// AVX2 and BMI2.
    Avx2,
    /// AVX-512 with its 52-bit products (IFMA). It needs this crate's `avx512` feature.
    Avx512,
}

/// The fastest kernel that may be used.
static LIMIT: AtomicU8 = AtomicU8::new(u8::MAX);

impl Kernel {
    /// Whether this build has the kernel and this CPU can run it.
    pub fn is_available(self) -> bool {
        match self {
            #[cfg(x86_vectors)]
            Self::Avx2 => super::avx2::is_available(),
            #[cfg(all(x86_vectors, feature = "avx512"))]
            Self::Avx512 => super::ifma::is_available(),
            other => other == Self::Scalar,
        }
    }

    /// The kernel in use: the fastest that is available and within the limit.
    pub fn current() -> Self {
        let limit = LIMIT.load(Ordering::Relaxed);
        let is_usable = |kernel: &Self| *kernel as u8 <= limit && kernel.is_available();
        [Self::Avx512, Self::Avx2].into_iter().find(is_usable).unwrap_or(Self::Scalar)
    }

    /// Keeps the whole process from using a faster kernel than `fastest`, to compare them.
    pub fn limit_to(fastest: Self) {
        LIMIT.store(fastest as u8, Ordering::Relaxed);
    }

    /// Applies the permutation, on plain words if this kernel is not available.
    #[allow(unsafe_code)]
    pub(crate) fn permute(self, version: HashVersion, words: &Words) -> Words {
        match self {
            // SAFETY: the guard has found the instructions on this CPU.
            #[cfg(x86_vectors)]
            Self::Avx2 if self.is_available() => unsafe { super::avx2::permute(version, words) },
            // SAFETY: as above.
            #[cfg(all(x86_vectors, feature = "avx512"))]
            Self::Avx512 if self.is_available() => unsafe { super::ifma::permute(version, words) },
            _ => permute_scalar(version, words),
        }
    }
}

#[inline(never)]
fn permute_scalar(version: HashVersion, words: &Words) -> Words {
    super::permute::<Portable>(version, words)
}
