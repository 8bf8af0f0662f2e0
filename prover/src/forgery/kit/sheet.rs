//! A table that is edited by row and by column name.

use conformance_air::F;
use conformance_hemera::sponge::WORD_BYTES;
use p3_field::PrimeCharacteristicRing;

use crate::trace::Trace;

/// The rows of one table.
#[derive(Clone, Default)]
pub struct Sheet {
    names: Vec<&'static str>,
    pub rows: Vec<Vec<F>>,
}

impl Sheet {
    pub fn new(names: Vec<&'static str>, trace: &Trace) -> Self {
        let row = |row| (0..names.len()).map(|column| trace.column(column)[row]).collect();
        Self { rows: (0..1 << trace.log_height).map(row).collect(), names }
    }

    /// One row's cells in the columns with this name.
    pub fn cells(&mut self, row: usize, name: &str) -> &mut [F] {
        let first = self.names.iter().position(|&known| known == name).expect(name);
        let count = self.names.iter().filter(|&&known| known == name).count();
        &mut self.rows[row][first..][..count]
    }

    /// Writes some values, and zeros in any further columns with this name.
    pub fn set(&mut self, row: usize, name: &str, values: &[i64]) -> &mut Self {
        self.cells(row, name).fill(F::ZERO);
        self.add(row, name, values)
    }

    pub fn add(&mut self, row: usize, name: &str, values: &[i64]) -> &mut Self {
        let cells = &mut self.cells(row, name)[..values.len()];
        cells.iter_mut().zip(values).for_each(|(cell, &value)| *cell += F::from_i64(value));
        self
    }

    /// Moves a row to a position in the manifest.
    pub fn place(&mut self, row: usize, position: usize) -> &mut Self {
        self.set(row, "word", &[(position / WORD_BYTES) as i64]).set(
            row,
            "shift",
            &vec![1; position % WORD_BYTES],
        )
    }

    /// Writes a column in each active row of an entry.
    pub fn set_entry(&mut self, entry: usize, name: &str, values: &[i64]) -> &mut Self {
        for row in 0..self.rows.len() {
            if self.cells(row, "active") == [F::ONE]
                && self.cells(row, "entry") == [F::from_usize(entry)]
            {
                self.set(row, name, values);
            }
        }
        self
    }
}

/// The trace with these rows.
pub fn trace(rows: &[Vec<F>]) -> Trace {
    Trace::from_rows(rows.len(), rows[0].len(), |row, cells| cells.copy_from_slice(&rows[row]))
        .remove(0)
}
