//! Field arithmetic on vectors: the layer on which the traces and the protocol each stand.
//!
//! A [`Vector`] is a few Goldilocks elements that one instruction works on. There is a vector
//! type for each [`Path`], and every loop above this layer is written once, generic over it.
//! [`Path::run`] picks the type while the program runs, so one binary suits every CPU.
//!
//! # Writing a kernel
//!
//! The compiler emits AVX instructions only in a function that is marked for them, and
//! [`kernel!`] makes one. So each hot loop stands in a `kernel!`, inside any parallel loop, and
//! all that it calls on vectors is `#[inline(always)]`. Prefer `for` to iterator adapters there,
//! since those may not be inlined. Code that breaks these rules is still right, but far slower.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod eq;
mod extension;
mod memory;
pub mod parallel;
mod path;
mod scalar;
#[cfg(test)]
mod tests;
mod trace;
mod vector;

pub use eq::{SplitEq, eq, eq_table};
pub use extension::{Ext, Factor, Sum, dot, pack, unpack};
pub use memory::{LINE_CELLS, Workspace, prefetch, tabulate, zeros};
pub use path::{Path, PathError, Task};
pub use scalar::Scalar;
pub use trace::{Trace, pieces, touch_pages};
pub use vector::{MAX_PRODUCTS, Vector, all_lanes, load_all};

/// Compiles `body` with the instructions of the vector type `V`.
macro_rules! kernel {
    ($V:ty, $body:expr) => {
        <$V as $crate::field::Vector>::with_instructions(
            #[inline(always)]
            || $body,
        )
    };
}

/// A closure that is compiled as part of the [`kernel!`] that calls it.
macro_rules! inlined {
    ($($closure:tt)*) => {
        std::convert::identity(
            #[inline(always)]
            $($closure)*
        )
    };
}

pub(crate) use {inlined, kernel};
