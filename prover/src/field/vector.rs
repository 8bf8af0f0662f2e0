//! What each kind of vector provides.
//!
//! The field's order is p = 2^64 - 2^32 + 1, so 2^64 = 2^32 - 1 and 2^96 = -1. Every reduction
//! rests on those two identities. A lane may hold any 64-bit word, which stands for its residue.

use std::ops::{Add, Mul, Sub};

use bytemuck::Pod;
use conformance_air::F;

/// The field's order.
pub const ORDER: u64 = 0xffff_ffff_0000_0001;
/// 2^64 in the field, which is what a carry out of a word is worth.
pub const CARRY: u64 = 0xffff_ffff;
/// The most products that a [`Vector::Unreduced`] may hold.
pub const MAX_PRODUCTS: usize = 1024;

/// Some field elements side by side, each in a lane. Arithmetic is lane by lane.
pub trait Vector:
    Pod + Send + Sync + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
    /// The elements in a vector: a power of two, and at most eight.
    const LANES: usize = size_of::<Self>() / size_of::<F>();

    /// How many sums a loop should keep going at once: one, two or four. With fewer, each waits
    /// for its last product, and more do not fit in the registers.
    const CHAINS: usize = 1;

    /// A sum of products, held as wide integers so that one reduction serves them all.
    type Unreduced: Copy;

    /// Calls `kernel` from a function that may use this type's instructions.
    fn with_instructions<R>(kernel: impl FnOnce() -> R) -> R;

    /// `value` in every lane.
    fn splat(value: F) -> Self;

    /// The same elements, as words below the field's order.
    fn canonical(self) -> Self;

    /// The lanes of `self` and `other` in turn, across two vectors.
    fn interleave(self, other: Self) -> [Self; 2];

    /// The butterflies of a radix-4 transform. With i = 2^48 as the fourth root of unity, and once
    /// b, c and d are multiplied by their twiddles, each a, b, c and d become
    ///
    /// ```text
    /// (a + c) + (b + d),  (a + c) - (b + d),  (a - c) + i (b - d),  (a - c) - i (b - d)
    /// ```
    fn butterflies(quarters: [&mut [Self]; 4], twiddles: [Self; 3]);

    /// A sum that starts at `self`.
    fn unreduced(self) -> Self::Unreduced;

    /// `sum + a * b`.
    fn add_product(sum: Self::Unreduced, a: Self, b: Self) -> Self::Unreduced;

    /// The value of a sum.
    fn reduce(sum: Self::Unreduced) -> Self;

    /// Zero in every lane.
    #[inline(always)]
    fn zero() -> Self {
        Self::zeroed()
    }

    /// The first [`LANES`](Self::LANES) cells.
    #[inline(always)]
    fn load(cells: &[F]) -> Self {
        let mut vector = Self::zero();
        vector.lanes_mut().copy_from_slice(&cells[..Self::LANES]);
        vector
    }

    /// The vector whose lanes are `value(0)`, `value(1)` and so on.
    #[inline(always)]
    fn from_fn(mut value: impl FnMut(usize) -> F) -> Self {
        let mut vector = Self::zero();
        for (lane, cell) in vector.lanes_mut().iter_mut().enumerate() {
            *cell = value(lane);
        }
        vector
    }

    /// Writes the first elements as canonical little-endian words.
    #[inline(always)]
    fn write_bytes(self, out: &mut [[u8; 8]]) {
        let canonical = self.canonical();
        for (bytes, &cell) in out.iter_mut().zip(canonical.lanes()) {
            *bytes = word(cell).to_le_bytes();
        }
    }

    /// The elements.
    #[inline(always)]
    fn lanes(&self) -> &[F] {
        all_lanes(std::slice::from_ref(self))
    }

    /// The elements.
    #[inline(always)]
    fn lanes_mut(&mut self) -> &mut [F] {
        as_cells_mut(bytemuck::cast_slice_mut(std::slice::from_mut(self)))
    }
}

/// [`Vector::butterflies`], from sums and products that are each reduced.
#[inline(always)]
pub fn plain_butterflies<V: Vector>(
    [a, b, c, d]: [&mut [V]; 4],
    twiddles: [V; 3],
    times_i: impl Fn(V) -> V,
) {
    const RUN: usize = 16;
    let first_half = a.chunks_mut(RUN).zip(b.chunks_mut(RUN));
    let second_half = c.chunks_mut(RUN).zip(d.chunks_mut(RUN));
    for ((a, b), (c, d)) in first_half.zip(second_half) {
        // In one loop each step would wait for the last. Short loops give the CPU other work.
        for ((b, c), d) in b.iter_mut().zip(&mut *c).zip(&mut *d) {
            (*b, *c, *d) = (*b * twiddles[0], *c * twiddles[1], *d * twiddles[2]);
        }
        for (((a, b), c), d) in a.iter_mut().zip(&mut *b).zip(&mut *c).zip(&mut *d) {
            (*b, *d) = (*b + *d, times_i(*b - *d));
            (*a, *c) = (*a + *c, *a - *c);
        }
        for (((a, b), c), d) in a.iter_mut().zip(b).zip(c).zip(d) {
            (*a, *b) = (*a + *b, *a - *b);
            (*c, *d) = (*c + *d, *c - *d);
        }
    }
}

/// Copies `cells` into the first lanes of `vectors`.
#[inline(always)]
pub fn load_all<V: Vector>(cells: &[F], vectors: &mut [V]) {
    as_cells_mut(bytemuck::cast_slice_mut(vectors))[..cells.len()].copy_from_slice(cells);
}

/// The lanes of some vectors, end to end.
#[inline(always)]
pub fn all_lanes<V: Vector>(vectors: &[V]) -> &[F] {
    as_cells(bytemuck::cast_slice(vectors))
}

/// The word that holds an element, which need not be below the field's order.
#[inline(always)]
#[allow(unsafe_code)]
pub fn word(value: F) -> u64 {
    // SAFETY: `F` is a transparent wrapper of a `u64`.
    unsafe { std::mem::transmute::<F, u64>(value) }
}

#[inline(always)]
#[allow(unsafe_code)]
fn as_cells(words: &[u64]) -> &[F] {
    // SAFETY: `F` is a transparent wrapper of a `u64`, and any word is an element.
    unsafe { std::slice::from_raw_parts(words.as_ptr().cast(), words.len()) }
}

#[inline(always)]
#[allow(unsafe_code)]
fn as_cells_mut(words: &mut [u64]) -> &mut [F] {
    // SAFETY: as in `as_cells`.
    unsafe { std::slice::from_raw_parts_mut(words.as_mut_ptr().cast(), words.len()) }
}
