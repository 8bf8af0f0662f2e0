//! Evaluating some nodes of a table's graph of arithmetic, a tile of rows at a time.

use conformance_air::{F, Id, Input, Node, Table};
use conformance_hemera::rounds::seventh;
use p3_field::PrimeCharacteristicRing;

use crate::field::{LINE_CELLS, Trace, Vector, inlined, kernel, load_all};

/// The rows in a tile. Each step is decoded once for all of them.
pub const TILE_ROWS: usize = 64;

/// The vectors that one node has in a tile.
pub const fn tile_len<V: Vector>() -> usize {
    TILE_ROWS / V::LANES
}

/// The steps that some nodes need. A tile holds the values of each step, one step after another.
pub struct Evaluator<'a> {
    table: &'a Table,
    trace: &'a Trace,
    /// Operands are earlier steps here, and a node that is the same in every row is a constant.
    steps: Vec<Node>,
    /// The step of each node that has one.
    step_of: Vec<usize>,
}

/// The value of each node that is the same in every row. The others' are meaningless.
pub fn constants(table: &Table) -> Vec<F> {
    table.air.evaluate(|input| match input {
        Input::Constant(value) => value,
        Input::Public(index) => table.public[index],
        _ => F::ZERO,
    })
}

impl<'a> Evaluator<'a> {
    pub fn new(table: &'a Table, trace: &'a Trace, wanted: impl IntoIterator<Item = Id>) -> Self {
        let (air, constants) = (&table.air, constants(table));
        let node = |id: Id| match air.degrees[id] {
            0 => Node::Input(Input::Constant(constants[id])),
            _ => air.nodes[id],
        };

        let mut needed = vec![false; air.nodes.len()];
        wanted.into_iter().for_each(|id| needed[id] = true);
        for id in (0..needed.len()).rev() {
            match node(id) {
                _ if !needed[id] => {}
                Node::Add(a, b) | Node::Sub(a, b) | Node::Mul(a, b) => {
                    [needed[a], needed[b]] = [true; 2]
                }
                Node::Seventh(a) => needed[a] = true,
                Node::Input(_) => {}
            }
        }

        let (mut steps, mut step_of) = (Vec::new(), vec![usize::MAX; needed.len()]);
        for id in (0..needed.len()).filter(|&id| needed[id]) {
            step_of[id] = steps.len();
            steps.push(match node(id) {
                Node::Add(a, b) => Node::Add(step_of[a], step_of[b]),
                Node::Sub(a, b) => Node::Sub(step_of[a], step_of[b]),
                Node::Mul(a, b) => Node::Mul(step_of[a], step_of[b]),
                Node::Seventh(a) => Node::Seventh(step_of[a]),
                input => input,
            });
        }
        Self { table, trace, steps, step_of }
    }

    /// The vectors from one step's values to the next's. The gap spreads them over the cache.
    const fn stride<V: Vector>() -> usize {
        tile_len::<V>() + LINE_CELLS / V::LANES
    }

    /// Where in a tile a wanted node's values start.
    pub fn offset<V: Vector>(&self, id: Id) -> usize {
        self.step_of[id] * Self::stride::<V>()
    }

    /// The vectors in a tile.
    pub fn len<V: Vector>(&self) -> usize {
        self.steps.len() * Self::stride::<V>()
    }

    /// Room for `count` tiles, end to end, with the constants in place.
    pub fn tiles<V: Vector>(&self, count: usize) -> Vec<V> {
        let mut tiles = vec![V::zero(); count * self.len::<V>()];
        for (values, step) in
            tiles.chunks_exact_mut(Self::stride::<V>()).zip(self.steps.iter().cycle())
        {
            if let Node::Input(Input::Constant(value)) = *step {
                values.fill(V::splat(value));
            }
        }
        tiles
    }

    /// Evaluates the tile that starts at row `first`. Rows past the table's end hold nonsense.
    pub fn run<V: Vector>(&self, first: usize, tile: &mut [V]) {
        let last = (1 << self.table.log_height) - 1;
        kernel!(V, {
            let (stride, len) = (Self::stride::<V>(), tile_len::<V>());
            for (index, step) in self.steps.iter().enumerate() {
                let (earlier, rest) = tile.split_at_mut(index * stride);
                let out = &mut rest[..len];
                let operand = |step: usize| &earlier[step * stride..][..len];
                match *step {
                    Node::Input(Input::Constant(_) | Input::Public(_)) => {}
                    Node::Input(Input::Cell(column)) => load(self.trace.column(column), first, out),
                    Node::Input(Input::Next(column)) => {
                        load(self.trace.column(column), first + 1, out)
                    }
                    Node::Input(Input::Known(column)) => {
                        load(&self.table.known[column], first, out)
                    }
                    Node::Input(Input::First) => select(0, first, out),
                    Node::Input(Input::Last) => select(last, first, out),
                    Node::Add(a, b) => combine(out, operand(a), operand(b), inlined!(|a, b| a + b)),
                    Node::Sub(a, b) => combine(out, operand(a), operand(b), inlined!(|a, b| a - b)),
                    Node::Mul(a, b) => combine(out, operand(a), operand(b), inlined!(|a, b| a * b)),
                    Node::Seventh(a) => {
                        for (out, &value) in out.iter_mut().zip(operand(a)) {
                            *out = seventh(value);
                        }
                    }
                }
            }
        });
    }
}

#[inline(always)]
fn combine<V: Vector>(out: &mut [V], a: &[V], b: &[V], operation: impl Fn(V, V) -> V) {
    for at in 0..tile_len::<V>() {
        out[at] = operation(a[at], b[at]);
    }
}

/// Reads a column from row `first` on. The last row is its own next row.
#[inline(always)]
fn load<V: Vector>(column: &[F], first: usize, out: &mut [V]) {
    match column.get(first..first + TILE_ROWS) {
        Some(cells) => load_all(cells, out),
        None => load_past_end(column, first, out),
    }
}

#[cold]
fn load_past_end<V: Vector>(column: &[F], first: usize, out: &mut [V]) {
    let cells: [F; TILE_ROWS] =
        std::array::from_fn(|row| column[(first + row).min(column.len() - 1)]);
    load_all(&cells, out);
}

/// Writes 1 in `row` and 0 in every other.
#[inline(always)]
fn select<V: Vector>(row: usize, first: usize, out: &mut [V]) {
    out.fill(V::zero());
    if let Some(at) = row.checked_sub(first).filter(|&at| at < TILE_ROWS) {
        out[at / V::LANES].lanes_mut()[at % V::LANES] = F::ONE;
    }
}
