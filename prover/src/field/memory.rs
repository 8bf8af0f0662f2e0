//! Large buffers.
//!
//! The operating system clears each page when it is first touched, which can cost as much as the
//! arithmetic on it. So the phases share one buffer, and no large one is filled by a single thread.

use bytemuck::Pod;
use rayon::prelude::*;

use super::{Vector, kernel, parallel};

/// The cells in a cache line.
pub const LINE_CELLS: usize = 8;
/// The bytes that are worth a task of their own.
const TASK_BYTES: usize = 1 << 16;

/// Memory that one phase after another uses for its largest tables.
pub struct Workspace(Vec<u64>);

impl Workspace {
    /// Room to align the widest vector.
    const SPARE_WORDS: usize = 8;

    /// Reserves memory, without touching it.
    pub fn new(bytes: usize) -> Self {
        Self(vec![0; bytes.div_ceil(size_of::<u64>()) + Self::SPARE_WORDS])
    }

    /// `count` values, which hold whatever the last phase left. The workspace grows if it must.
    pub fn take<T: Pod>(&mut self, count: usize) -> &mut [T] {
        let bytes = count * size_of::<T>();
        if size_of_val(&self.0[Self::SPARE_WORDS..]) < bytes {
            // The old buffer goes first, so that the two are never held at once.
            self.0 = Vec::new();
            *self = Self::new(bytes);
        }
        &mut bytemuck::pod_align_to_mut(&mut self.0).1[..count]
    }
}

/// `count` zeros, written by all threads.
pub fn zeros<T: Pod + Send>(count: usize) -> Vec<T> {
    let per_task = TASK_BYTES.div_ceil(size_of::<T>());
    (0..count).into_par_iter().with_min_len(per_task).map(|_| T::zeroed()).collect()
}

/// `value(0)`, `value(1)` and so on, computed by all threads with the instructions of `V`.
pub fn tabulate<V: Vector, T: Pod + Send>(
    count: usize,
    value: impl Fn(usize) -> T + Sync,
) -> Vec<T> {
    let per_task = TASK_BYTES.div_ceil(size_of::<T>());
    let mut values = zeros(count);
    parallel::for_each(values.chunks_mut(per_task).enumerate(), 1, |(task, values)| {
        kernel!(V, {
            for (at, out) in values.iter_mut().enumerate() {
                *out = value(task * per_task + at);
            }
        });
    });
    values
}

/// Asks for the cache line that lies `index` values from the start of `values`, wherever that is.
///
/// The CPU fetches ahead by itself only along a long run. A loop over short runs far apart calls
/// this for the next one, so that it arrives during the arithmetic on this one.
#[inline(always)]
#[allow(unsafe_code)]
pub fn prefetch<T>(values: &[T], index: usize) {
    let address = values.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has the instruction, which is a hint and is safe at any address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
