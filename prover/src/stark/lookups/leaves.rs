//! The leaves of the lookup circuit: one fraction for each lookup in each row,
//!
//! ```text
//! count / (bus prefix - the sum over i of beta^i * field[i])
//! ```
//!
//! They lie in the order of `p3_multi_stark::lookup::LookupPlan`: tallest table first, a lookup
//! after a lookup, and then 0 / 1 up to a power of two. Stored, they would be larger than the
//! tables, so they are computed each time they are read. Only those counts and fields that are
//! not cells are kept, as *derived* columns.

use conformance_air::{F, Id, Lookup, Table};
use conformance_circuits::engine::EF;

use crate::field::{Ext, Factor, Trace, Vector, all_lanes, dot, inlined, kernel, parallel, pieces};
use crate::stark::evaluator::{Evaluator, TILE_ROWS, constants, tile_len};

/// A fraction in each lane. The numerator is a [`Factor`]: of the base field in a leaf.
#[derive(Clone, Copy)]
pub struct Fraction<N, V> {
    pub numerator: N,
    pub denominator: Ext<V>,
}

/// A leaf in each lane.
pub type Leaf<V> = Fraction<V, V>;

impl<V: Vector> Leaf<V> {
    /// 0 / 1.
    #[inline(always)]
    pub fn padding() -> Self {
        Self { numerator: V::zero(), denominator: Ext::one() }
    }
}

impl<V: Vector, N: Factor<V>> Fraction<N, V> {
    /// Its numerator and denominator.
    #[inline(always)]
    pub fn lift(self) -> [Ext<V>; 2] {
        [self.numerator.lift(), self.denominator]
    }
}

/// A table, with the derived columns that its lookups need.
pub struct LookupTable<'a> {
    table: &'a Table,
    trace: &'a Trace,
    constants: Vec<F>,
    /// The node of each derived column, ascending.
    derived_nodes: Vec<Id>,
    derived: &'a [F],
}

/// The counts and fields that are neither cells nor constants.
fn derived_nodes(table: &Table) -> Vec<Id> {
    let air = &table.air;
    let is_derived = |&id: &Id| id >= air.columns.len() && air.degrees[id] > 0;
    let mut nodes: Vec<Id> = air.lookup_nodes().filter(is_derived).collect();
    nodes.sort_unstable();
    nodes.dedup();
    nodes
}

/// The cells of a table's derived columns.
pub fn derived_cells(table: &Table) -> usize {
    derived_nodes(table).len() << table.log_height
}

impl<'a> LookupTable<'a> {
    /// Writes the derived columns to `room`, which holds [`derived_cells`].
    pub fn new<V: Vector>(table: &'a Table, trace: &'a Trace, room: &'a mut [V]) -> Self {
        /// The rows in one task: a page of each column.
        const TASK_ROWS: usize = 8 * TILE_ROWS;
        let derived_nodes = derived_nodes(table);
        let evaluator = Evaluator::new(table, trace, derived_nodes.iter().copied());
        let height = (1 << table.log_height) / V::LANES;
        let tasks = pieces(room, height, TASK_ROWS / V::LANES).into_iter().enumerate();
        let fill = |tile: &mut Vec<V>, (task, mut columns): (usize, Vec<&mut [V]>)| {
            let length = columns.first().map_or(0, |column| column.len());
            let count = tile_len::<V>().min(height);
            for start in (0..length).step_by(count) {
                evaluator.run(task * TASK_ROWS + start * V::LANES, tile);
                for (column, &id) in columns.iter_mut().zip(&derived_nodes) {
                    column[start..][..count]
                        .copy_from_slice(&tile[evaluator.offset::<V>(id)..][..count]);
                }
            }
        };
        parallel::fold(tasks, 1, || evaluator.tiles(1), fill);
        Self { table, trace, constants: constants(table), derived_nodes, derived: all_lanes(room) }
    }

    fn source(&self, id: Id) -> Source<'a> {
        let height = 1 << self.table.log_height;
        match self.derived_nodes.binary_search(&id) {
            Ok(column) => Source::Column(&self.derived[column * height..][..height]),
            Err(_) if self.table.air.degrees[id] == 0 => Source::Constant(self.constants[id]),
            // A column's index is its cell's node.
            Err(_) => Source::Column(self.trace.column(id)),
        }
    }
}

/// A count or a field, in every row.
#[derive(Clone, Copy)]
enum Source<'a> {
    Constant(F),
    Column(&'a [F]),
}

/// The leaves of one lookup.
struct Run<'a> {
    /// The leaves before the first of these.
    start: usize,
    /// The leaves before the next lookup's.
    end: usize,
    count: Source<'a>,
    /// The part of the denominator that is the same in every row.
    constant: EF,
    /// The other fields, each with its factor.
    fields: Vec<(EF, &'a [F])>,
}

/// All the leaves.
#[derive(Default)]
pub struct Leaves<'a> {
    runs: Vec<Run<'a>>,
}

impl<'a> Leaves<'a> {
    /// Appends one lookup's leaves. `factors` are what the denominator multiplies its fields by.
    pub fn push(
        &mut self,
        table: &LookupTable<'a>,
        lookup: &Lookup,
        bus_prefix: EF,
        factors: &[EF],
    ) {
        let (mut constant, mut fields) = (bus_prefix, Vec::new());
        for (&field, &factor) in lookup.fields.iter().zip(factors) {
            match table.source(field) {
                Source::Constant(value) => constant += factor * value,
                Source::Column(cells) => fields.push((factor, cells)),
            }
        }
        let start = self.filled();
        let end = start + (1 << table.table.log_height);
        self.runs.push(Run { start, end, count: table.source(lookup.count), constant, fields });
    }

    /// The leaves before the padding.
    pub fn filled(&self) -> usize {
        self.runs.last().map_or(0, |run| run.end)
    }

    /// Whether all leaves from vector `first` on are padding.
    pub fn is_padding<V: Vector>(&self, first: usize) -> bool {
        first * V::LANES >= self.filled()
    }

    /// Computes the leaves from vector `first` on.
    pub fn read<V: Vector>(&self, first: usize, mut out: &mut [Leaf<V>]) {
        let mut leaf = first * V::LANES;
        for run in &self.runs[self.runs.partition_point(|run| run.end <= leaf)..] {
            let (these, rest) = out.split_at_mut(out.len().min((run.end - leaf) / V::LANES));
            run.read(leaf - run.start, these);
            if rest.is_empty() {
                return;
            }
            (leaf, out) = (run.end, rest);
        }
        kernel!(V, out.fill(Leaf::padding()));
    }
}

impl Run<'_> {
    fn read<V: Vector>(&self, first_row: usize, out: &mut [Leaf<V>]) {
        kernel!(V, {
            let (constant, fields) = (Ext::splat(self.constant), &self.fields[..]);
            for (at, out) in out.iter_mut().enumerate() {
                let row = first_row + at * V::LANES;
                out.numerator = match self.count {
                    Source::Constant(value) => V::splat(value),
                    Source::Column(cells) => V::load(&cells[row..]),
                };
                let term = inlined!(|field: usize| (
                    Ext::splat(fields[field].0),
                    V::load(&fields[field].1[row..])
                ));
                // Most lookups check one byte.
                out.denominator = match fields.len() {
                    1 => dot(constant, 1, term),
                    count => dot(constant, count, term),
                };
            }
        });
    }
}
