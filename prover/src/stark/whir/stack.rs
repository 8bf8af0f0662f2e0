//! All cells of all tables as one polynomial, in the engine's order.

use std::ops::Range;

use conformance_air::F;
use p3_sumcheck::TableShape;
use p3_sumcheck::layout::plan_stacked_layout;

use crate::trace::Trace;

pub struct Stack<'a> {
    pub shapes: Vec<TableShape>,
    /// The tables, tallest first.
    pub placed: Vec<Placed<'a>>,
    /// The cells, without the zeros that pad them to a power of two.
    pub cells: usize,
}

#[derive(Clone, Copy)]
pub struct Placed<'a> {
    /// Which table it is.
    pub index: usize,
    /// The cells before it.
    pub offset: usize,
    pub trace: &'a Trace,
}

impl<'a> Stack<'a> {
    pub fn new(traces: &'a [Trace]) -> Self {
        let shape = |trace: &Trace| TableShape::new(trace.log_height, trace.cells.len() >> trace.log_height);
        let shapes: Vec<TableShape> = traces.iter().map(shape).collect();
        let (mut placed, mut cells) = (Vec::new(), 0);
        for placement in plan_stacked_layout(&shapes).1 {
            let (index, trace) = (placement.idx(), &traces[placement.idx()]);
            placed.push(Placed { index, offset: cells, trace });
            cells += trace.cells.len();
        }
        Self { shapes, placed, cells }
    }

    /// The runs of cells in a range, each with its distance from the range's start.
    pub fn runs(&self, range: Range<usize>) -> impl Iterator<Item = (usize, &'a [F])> {
        self.placed.iter().filter_map(move |&Placed { offset, trace, .. }| {
            let (start, end) = (range.start.max(offset), range.end.min(offset + trace.cells.len()));
            (start < end).then(|| (start - range.start, &trace.cells[start - offset..end - offset]))
        })
    }

    /// Copies cells from `start` on. Past the last cell, `out` stays as it is.
    pub fn read(&self, start: usize, out: &mut [F]) {
        self.runs(start..start + out.len()).for_each(|(at, cells)| out[at..][..cells.len()].copy_from_slice(cells));
    }
}
