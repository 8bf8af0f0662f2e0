//! All cells of all tables as one polynomial, in the order of `p3_sumcheck::layout`.
//!
//! The columns lie end to end, tallest table first, and zeros pad them to a power of two. The first
//! fold cuts this stack into equal parts, and each part is a column of the first codeword.

use std::ops::Range;

use conformance_air::F;
use p3_sumcheck::TableShape;
use p3_sumcheck::layout::plan_stacked_layout;

use crate::field::{Trace, Vector, load_all};

#[derive(Clone)]
pub struct Stack<'a> {
    /// Each table's size, in the circuit's order.
    pub shapes: Vec<TableShape>,
    /// The tables, tallest first.
    pub placed: Vec<Placed<'a>>,
    /// The cells, without the padding.
    cells: usize,
    /// The cells in each part.
    pub part_len: usize,
}

/// A table in the stack.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    /// Which of the circuit's tables it is.
    pub index: usize,
    /// The cells before it.
    pub offset: usize,
    pub trace: &'a Trace,
}

impl<'a> Stack<'a> {
    pub fn new(traces: &'a [Trace], part_len: usize) -> Self {
        let shape = |trace: &Trace| {
            TableShape::new(trace.log_height, trace.cells.len() >> trace.log_height)
        };
        let shapes: Vec<TableShape> = traces.iter().map(shape).collect();
        let (mut placed, mut cells) = (Vec::new(), 0);
        for placement in plan_stacked_layout(&shapes).1 {
            let (index, trace) = (placement.idx(), &traces[placement.idx()]);
            placed.push(Placed { index, offset: cells, trace });
            cells += trace.cells.len();
        }
        Self { shapes, placed, cells, part_len }
    }

    /// The parts that are not all padding.
    pub fn filled_parts(&self) -> usize {
        self.cells.div_ceil(self.part_len)
    }

    /// Each table's cells within a range, with their distance from the range's start.
    ///
    /// A table has at least sixteen rows, so a range of whole vectors is cut into whole vectors.
    pub fn runs(&self, range: Range<usize>) -> impl Iterator<Item = (usize, &'a [F])> {
        self.placed.iter().filter_map(move |&Placed { offset, trace, .. }| {
            let start = range.start.max(offset);
            let end = range.end.min(offset + trace.cells.len());
            (start < end).then(|| (start - range.start, &trace.cells[start - offset..end - offset]))
        })
    }

    /// Copies cells from `start` on, padding included.
    pub fn read<V: Vector>(&self, start: usize, out: &mut [V]) {
        let end = start + out.len() * V::LANES;
        self.runs(start..end).for_each(|(at, cells)| load_all(cells, &mut out[at / V::LANES..]));
        let filled = self.cells.clamp(start, end) - start;
        out[filled / V::LANES..].fill(V::zero());
    }
}
