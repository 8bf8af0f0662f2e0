//! Choosing the vector type while the program runs.

use std::sync::LazyLock;

use super::{Scalar, Vector};

/// The environment variable that forces a path.
const SETTING: &str = "CONFORMANCE_VECTORS";

/// A kind of vector instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Path {
    /// Eight lanes, on x86-64 with AVX-512 and IFMA.
    #[cfg(target_arch = "x86_64")]
    Avx512,
    /// Four lanes, on x86-64 with AVX2.
    #[cfg(target_arch = "x86_64")]
    Avx2,
    /// One lane, anywhere.
    Scalar,
}

/// `CONFORMANCE_VECTORS` names no path that this CPU has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{SETTING} is {asked:?}, but this CPU has only {}; name one of those, or unset it", available.join(", "))]
#[non_exhaustive]
pub struct PathError {
    /// The variable's value.
    pub asked: String,
    /// The paths that this CPU has, widest first.
    pub available: Vec<&'static str>,
}

/// Work that is generic over the vector type.
pub trait Task {
    /// Its result, which is the same on every path.
    type Output;

    /// Does the work.
    fn run<V: Vector>(self) -> Self::Output;
}

impl Path {
    /// The paths that this CPU has, widest first.
    pub fn available() -> Vec<Self> {
        let mut paths = Vec::new();
        #[cfg(target_arch = "x86_64")]
        {
            paths.extend(super::avx512::is_available().then_some(Self::Avx512));
            paths.extend(super::avx2::is_available().then_some(Self::Avx2));
        }
        paths.extend([Self::Scalar]);
        paths
    }

    /// The path that the setting names, or without one the widest. The setting is read once.
    pub fn chosen() -> Result<Self, PathError> {
        static CHOSEN: LazyLock<Result<Path, PathError>> = LazyLock::new(|| {
            let setting = std::env::var_os(SETTING).unwrap_or_default();
            Path::named(&setting.to_string_lossy())
        });
        CHOSEN.clone()
    }

    /// The [chosen](Self::chosen) path. Entry points refuse a bad setting before they come here.
    pub fn current() -> Self {
        Self::chosen().unwrap_or_else(|_| Self::available()[0])
    }

    /// The path with this name, or for an empty name the widest.
    pub(super) fn named(name: &str) -> Result<Self, PathError> {
        let (paths, wanted) = (Self::available(), name.trim());
        let is_wanted = |path: &Self| wanted.is_empty() || wanted.eq_ignore_ascii_case(path.name());
        let available = paths.iter().map(|path| path.name()).collect();
        paths.into_iter().find(is_wanted).ok_or_else(|| PathError { asked: name.into(), available })
    }

    /// Its name in the setting.
    pub fn name(self) -> &'static str {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => "avx512",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => "avx2",
            Self::Scalar => "scalar",
        }
    }

    /// Runs a task with this path's vector type.
    ///
    /// # Panics
    ///
    /// If the CPU lacks the path. This check is what makes the vector types safe to use.
    pub fn run<T: Task>(self, task: T) -> T::Output {
        assert!(Self::available().contains(&self), "this CPU has no {}", self.name());
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => task.run::<super::avx512::Avx512>(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => task.run::<super::avx2::Avx2>(),
            Self::Scalar => task.run::<Scalar>(),
        }
    }
}
