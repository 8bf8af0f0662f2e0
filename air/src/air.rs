//! The constraints and lookups of one table, as a graph of arithmetic.
//!
//! A constraint C states `C(row, next row) = 0` in every row, which the protocol's zerocheck shows.
//! A lookup adds one fraction a row to the sum of its [bus](crate::bus). The form is the AIR of
//! Ben-Sasson et al. (<https://eprint.iacr.org/2018/046>), as `p3-air` has it.

use alloc::vec::Vec;

use conformance_hemera::rounds::seventh;
use p3_field::PrimeCharacteristicRing;

use crate::F;
use crate::bus::Bus;
use crate::symbolic::Expressions;

/// The index of a column in its table.
pub type Column = usize;

/// The index of a node in its [`Air`].
pub type Id = usize;

/// A value that constraints are made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// A number.
    Constant(F),
    /// One of the table's public values.
    Public(usize),
    /// A cell of this row.
    Cell(Column),
    /// A cell of the next row. The last row's next row is itself.
    Next(Column),
    /// This row's value in a column that the verifier knows.
    Known(usize),
    /// 1 in the first row, else 0.
    First,
    /// 1 in the last row, else 0.
    Last,
}

/// One step of arithmetic on earlier nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    /// An input.
    Input(Input),
    /// A sum.
    Add(Id, Id),
    /// A difference.
    Sub(Id, Id),
    /// A product.
    Mul(Id, Id),
    /// A seventh power.
    Seventh(Id),
}

/// A value that is zero in every row.
#[derive(Clone, Copy, Debug)]
pub struct Constraint {
    /// What it says. Constraints that say the same of different lanes share a name.
    pub name: &'static str,
    /// The value.
    pub value: Id,
}

/// A message that every row puts on a bus. The counts of equal messages sum to zero over all
/// tables.
#[derive(Clone, Debug)]
pub struct Lookup {
    /// What it says.
    pub name: &'static str,
    /// The bus.
    pub bus: Bus,
    /// The message.
    pub fields: Vec<Id>,
    /// How many times it is put there.
    pub count: Id,
    /// Whether the constraints keep the count between -1 and 1.
    pub bounded: bool,
}

/// What the rows of a table must satisfy.
#[derive(Clone, Debug, Default)]
pub struct Air {
    /// The name of each column. The columns of an array share one.
    pub columns: Vec<&'static str>,
    /// The arithmetic. A node's operands come before it.
    pub nodes: Vec<Node>,
    /// Each node's degree in the cells, the known columns and the row selectors.
    pub degrees: Vec<usize>,
    /// The constraints.
    pub constraints: Vec<Constraint>,
    /// The lookups.
    pub lookups: Vec<Lookup>,
    pub(crate) expressions: Expressions,
}

impl Air {
    /// The value of every node, in any ring.
    pub fn evaluate<T: PrimeCharacteristicRing>(&self, input: impl Fn(Input) -> T) -> Vec<T> {
        let mut values: Vec<T> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let at = |id: Id| values[id].clone();
            values.push(match *node {
                Node::Input(leaf) => input(leaf),
                Node::Add(a, b) => at(a) + at(b),
                Node::Sub(a, b) => at(a) - at(b),
                Node::Mul(a, b) => at(a) * at(b),
                Node::Seventh(a) => seventh(at(a)),
            });
        }
        values
    }

    /// The columns that are read in the next row, ascending.
    pub fn next_columns(&self) -> Vec<Column> {
        let next = |node: &Node| {
            if let Node::Input(Input::Next(column)) = *node { Some(column) } else { None }
        };
        let mut columns: Vec<Column> = self.nodes.iter().filter_map(next).collect();
        columns.sort_unstable();
        columns.dedup();
        columns
    }

    /// The highest degree of a constraint.
    pub fn constraint_degree(&self) -> usize {
        self.constraints.iter().map(|constraint| self.degrees[constraint.value]).max().unwrap_or(0)
    }

    /// The highest degree of a lookup's field or count.
    pub fn lookup_degree(&self) -> usize {
        self.lookup_nodes().map(|id| self.degrees[id]).max().unwrap_or(0)
    }

    /// The fields and the count of each lookup.
    pub fn lookup_nodes(&self) -> impl Iterator<Item = Id> {
        self.lookups.iter().flat_map(|lookup| lookup.fields.iter().copied().chain([lookup.count]))
    }

    /// Every constraint and lookup at one fixed point. It follows the polynomials, not the way they
    /// are written.
    pub fn fingerprint(&self) -> Vec<F> {
        let scatter = |kind: usize, index: usize| {
            seventh(F::from_usize(8 * index + kind) + F::new(0x9e37_79b9_7f4a))
        };
        let values = self.evaluate(|input| match input {
            Input::Constant(value) => value,
            Input::Public(index) => scatter(0, index),
            Input::Cell(column) => scatter(1, column),
            Input::Next(column) => scatter(2, column),
            Input::Known(column) => scatter(3, column),
            Input::First => scatter(4, 0),
            Input::Last => scatter(5, 0),
        });
        let constraints = self.constraints.iter().map(|constraint| constraint.value);
        constraints.chain(self.lookup_nodes()).map(|id| values[id]).collect()
    }
}
