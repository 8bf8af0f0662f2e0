//! Evaluating some nodes of a table's graph on a run of rows.

use conformance_air::{F, Id, Input, Node, Table};
use conformance_hemera::rounds::seventh;
use p3_field::{PackedValue, PrimeCharacteristicRing};

use super::field::{LANES, P};
use crate::trace::Trace;

/// The vectors of rows in a tile. Each step is decoded once for all of them.
pub const TILE: usize = 32 / LANES;

/// The values of a [`Plan`]'s nodes in one tile, by slot.
pub type Values = Vec<[P; TILE]>;

/// The steps that some nodes need.
pub struct Plan<'a> {
    table: &'a Table,
    trace: &'a Trace,
    /// One for each slot, with slots for operands. A node that is the same in every row is a constant here.
    steps: Vec<Node>,
    slots: Vec<usize>,
}

/// The value of each node that is the same in every row. The others' are meaningless.
pub fn constants(table: &Table) -> Vec<F> {
    table.air.evaluate(|input| match input {
        Input::Constant(value) => value,
        Input::Public(index) => table.public[index],
        _ => F::ZERO,
    })
}

impl<'a> Plan<'a> {
    pub fn new(table: &'a Table, trace: &'a Trace, wanted: impl IntoIterator<Item = Id>) -> Self {
        let (air, constants) = (&table.air, constants(table));
        let node =
            |id: Id| if air.degrees[id] == 0 { Node::Input(Input::Constant(constants[id])) } else { air.nodes[id] };
        let mut needed = vec![false; air.nodes.len()];
        wanted.into_iter().for_each(|id| needed[id] = true);
        for id in (0..needed.len()).rev() {
            match node(id) {
                Node::Add(a, b) | Node::Sub(a, b) | Node::Mul(a, b) if needed[id] => [needed[a], needed[b]] = [true; 2],
                Node::Seventh(a) if needed[id] => needed[a] = true,
                _ => {}
            }
        }
        let (mut steps, mut slots) = (Vec::new(), vec![usize::MAX; needed.len()]);
        for id in (0..needed.len()).filter(|&id| needed[id]) {
            slots[id] = steps.len();
            steps.push(match node(id) {
                Node::Add(a, b) => Node::Add(slots[a], slots[b]),
                Node::Sub(a, b) => Node::Sub(slots[a], slots[b]),
                Node::Mul(a, b) => Node::Mul(slots[a], slots[b]),
                Node::Seventh(a) => Node::Seventh(slots[a]),
                input => input,
            });
        }
        Self { table, trace, steps, slots }
    }

    /// Where a wanted node's values are.
    pub fn slot(&self, id: Id) -> usize {
        self.slots[id]
    }

    /// Room for one tile, with the constants in place.
    pub fn values(&self) -> Values {
        let constant = |step: &Node| if let Node::Input(Input::Constant(value)) = *step { value } else { F::ZERO };
        self.steps.iter().map(|step| [constant(step).into(); TILE]).collect()
    }

    /// Evaluates the tile that starts at vector `start`. Rows past the table's end hold nonsense.
    pub fn run(&self, start: usize, values: &mut Values) {
        let (first, height) = (LANES * start, 1 << self.table.log_height);
        let load = |column: &[F], from: usize, out: &mut [P; TILE]| match column.get(from..from + LANES * TILE) {
            Some(cells) => out.copy_from_slice(P::pack_slice(cells)),
            None => *out = rows(from, |row| column[row.min(height - 1)]),
        };
        for (slot, step) in self.steps.iter().enumerate() {
            let (earlier, [out, ..]) = values.split_at_mut(slot) else { continue };
            match *step {
                Node::Input(Input::Constant(_) | Input::Public(_)) => {}
                Node::Input(Input::Cell(column)) => load(self.trace.column(column), first, out),
                Node::Input(Input::Next(column)) => load(self.trace.column(column), first + 1, out),
                Node::Input(Input::Known(column)) => load(&self.table.known[column], first, out),
                Node::Input(Input::First) => *out = rows(first, |row| F::from_bool(row == 0)),
                Node::Input(Input::Last) => *out = rows(first, |row| F::from_bool(row + 1 == height)),
                Node::Add(a, b) => (0..TILE).for_each(|at| out[at] = earlier[a][at] + earlier[b][at]),
                Node::Sub(a, b) => (0..TILE).for_each(|at| out[at] = earlier[a][at] - earlier[b][at]),
                Node::Mul(a, b) => (0..TILE).for_each(|at| out[at] = earlier[a][at] * earlier[b][at]),
                Node::Seventh(a) => *out = earlier[a].map(seventh),
            }
        }
    }
}

fn rows(first: usize, value: impl Fn(usize) -> F) -> [P; TILE] {
    std::array::from_fn(|vector| P::from_fn(|lane| value(first + LANES * vector + lane)))
}
