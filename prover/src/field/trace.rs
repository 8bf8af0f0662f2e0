//! The cells of one table, and filling them from several threads.

use conformance_air::{Column, F};
use conformance_circuits::log_heights;
use p3_field::PrimeCharacteristicRing;

use super::parallel;

/// The cells of one table.
#[derive(Clone, Debug)]
pub struct Trace {
    /// It has 2 to this power of rows.
    pub log_height: usize,
    /// The columns, end to end.
    pub cells: Vec<F>,
}

impl Trace {
    /// Tables of zeros with room for `rows` rows.
    pub fn holding(rows: usize, width: usize) -> Vec<Self> {
        let zeros =
            |log_height: usize| Self { log_height, cells: F::zero_vec(width << log_height) };
        log_heights(rows).into_iter().map(zeros).collect()
    }

    /// Tables whose first `rows` rows are written by `fill`, which gets each as zeros.
    pub fn from_rows(
        rows: usize,
        width: usize,
        fill: impl Fn(usize, &mut [F]) + Sync,
    ) -> Vec<Self> {
        let mut traces = Self::holding(rows, width);
        let pieces = Self::pieces(&mut traces).into_iter();
        parallel::for_each(pieces, 1, |(first, mut columns)| {
            touch_pages(first, &mut columns);
            let count = rows.saturating_sub(first).min(columns[0].len());
            fill_piece(&mut columns, count, |at, row| fill(first + at, row));
        });
        traces
    }

    /// Cuts tables into runs of rows. Each comes with its first row, counted through them all.
    pub fn pieces(traces: &mut [Self]) -> Vec<(usize, Vec<&mut [F]>)> {
        /// A page of each column.
        const ROWS: usize = 512;
        let (mut all, mut first) = (Vec::new(), 0);
        for trace in traces {
            for columns in pieces(&mut trace.cells, 1 << trace.log_height, ROWS) {
                let rows = columns[0].len();
                all.push((first, columns));
                first += rows;
            }
        }
        all
    }

    /// One column.
    pub fn column(&self, column: Column) -> &[F] {
        &self.cells[column << self.log_height..][..1 << self.log_height]
    }
}

/// Writes the first `rows` rows of some columns.
fn fill_piece(columns: &mut [&mut [F]], rows: usize, fill: impl Fn(usize, &mut [F])) {
    /// Rows are staged so that each column is written some cache lines at a time.
    const STAGED: usize = 32;
    let width = columns.len();
    let mut staged = F::zero_vec(STAGED * width);
    for start in (0..rows).step_by(STAGED) {
        let end = rows.min(start + STAGED);
        staged.fill(F::ZERO);
        for (index, row) in (start..end).zip(staged.chunks_exact_mut(width)) {
            fill(index, row);
        }
        for (column, cells) in columns.iter_mut().enumerate() {
            for (cell, row) in cells[start..end].iter_mut().zip(staged.chunks_exact(width)) {
                *cell = row[column];
            }
        }
    }
}

/// Cuts columns of `height` values, lying end to end, into runs of `rows` rows.
pub fn pieces<T>(values: &mut [T], height: usize, rows: usize) -> Vec<Vec<&mut [T]>> {
    let width = values.len() / height;
    let count = height.div_ceil(rows);
    let mut pieces: Vec<Vec<&mut [T]>> = (0..count).map(|_| Vec::with_capacity(width)).collect();
    for column in values.chunks_exact_mut(height) {
        pieces.iter_mut().zip(column.chunks_mut(rows)).for_each(|(piece, run)| piece.push(run));
    }
    pieces
}

/// Writes a zero at the start of each column of a piece that is still blank.
///
/// The first write to a page makes the system clear it, and a large page spans many pieces. So each
/// piece starts at a column of its own, and threads clear different pages and do not wait for one.
pub fn touch_pages(first_row: usize, columns: &mut [&mut [F]]) {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let scattered = (first_row as u64).wrapping_mul(GOLDEN_RATIO) >> 40;
    let (before, after) = columns.split_at_mut(scattered as usize % columns.len());
    after.iter_mut().chain(before).for_each(|column| column[0] = F::ZERO);
}
