//! Writing an [`Air`] with ordinary operators.
//!
//! Each operator appends one node to the graph and records its degree. Finishing a table checks
//! that the prover [supports its shapes](Air::check_shapes).

use alloc::vec::Vec;
use core::array::from_fn;
use core::cell::RefCell;
use core::ops::{Add, Mul, Neg, Sub};

use crate::bus::{Message, WhichManifest};
use crate::{Air, Column, Constraint, F, Id, Input, Lookup, Node};

/// Hands out a table's columns in order, and keeps their names.
#[derive(Default)]
pub(crate) struct Names(pub Vec<&'static str>);

impl Names {
    pub fn one(&mut self, name: &'static str) -> Column {
        self.0.push(name);
        self.0.len() - 1
    }

    pub fn array<const N: usize>(&mut self, name: &'static str) -> [Column; N] {
        from_fn(|_| self.one(name))
    }
}

/// An [`Air`] in the making.
pub(crate) struct Builder(RefCell<Air>);

/// A node of the [`Air`] in the making.
#[derive(Clone, Copy)]
pub(crate) struct Expr<'a> {
    builder: &'a Builder,
    id: Id,
}

impl Builder {
    /// Starts with one node for each column, so that a column's index is its cell's.
    pub fn new(columns: Vec<&'static str>) -> Self {
        let width = columns.len();
        let builder = Self(RefCell::new(Air { columns, ..Air::default() }));
        for column in 0..width {
            builder.input(Input::Cell(column));
        }
        builder
    }

    /// Panics at a shape that the prover does not support. Only this crate's own tables come here.
    pub fn finish(self) -> Air {
        let air = self.0.into_inner();
        if let Err(unsupported) = air.check_shapes() {
            panic!("{unsupported}");
        }
        air
    }

    fn push(&self, node: Node) -> Expr<'_> {
        let air = &mut *self.0.borrow_mut();
        air.degrees.push(match node {
            Node::Input(Input::Constant(_) | Input::Public(_)) => 0,
            Node::Input(_) => 1,
            Node::Add(a, b) | Node::Sub(a, b) => air.degrees[a].max(air.degrees[b]),
            Node::Mul(a, b) => air.degrees[a] + air.degrees[b],
            Node::Seventh(a) => 7 * air.degrees[a],
        });
        air.nodes.push(node);
        Expr { builder: self, id: air.nodes.len() - 1 }
    }

    pub fn input(&self, input: Input) -> Expr<'_> {
        self.push(Node::Input(input))
    }

    pub fn constant(&self, value: u64) -> Expr<'_> {
        self.input(Input::Constant(F::new(value)))
    }

    pub fn cell(&self, column: Column) -> Expr<'_> {
        Expr { builder: self, id: column }
    }

    pub fn cells<const N: usize>(&self, columns: [Column; N]) -> [Expr<'_>; N] {
        columns.map(|column| self.cell(column))
    }

    pub fn sum<'a>(&'a self, terms: impl IntoIterator<Item = Expr<'a>>) -> Expr<'a> {
        terms.into_iter().reduce(Add::add).unwrap_or_else(|| self.constant(0))
    }

    pub fn assert_zero(&self, name: &'static str, value: Expr<'_>) {
        self.0.borrow_mut().constraints.push(Constraint { name, value: value.id });
    }

    /// Puts a message on its bus `count` times, where the constraints keep `count` between -1 and
    /// 1.
    pub fn send<'a>(
        &self,
        name: &'static str,
        side: WhichManifest,
        message: impl Message<Expr<'a>>,
        count: Expr<'a>,
    ) {
        self.lookup(name, side, message, count, true);
    }

    /// Adds any field element to a message's count.
    pub fn add<'a>(
        &self,
        name: &'static str,
        side: WhichManifest,
        message: impl Message<Expr<'a>>,
        count: Expr<'a>,
    ) {
        self.lookup(name, side, message, count, false);
    }

    fn lookup<'a, M>(
        &self,
        name: &'static str,
        side: WhichManifest,
        message: M,
        count: Expr<'a>,
        bounded: bool,
    ) where
        M: Message<Expr<'a>>,
    {
        let fields = message.fields().iter().map(|field| field.id).collect();
        self.push_lookup(Lookup { name, bus: M::bus(side), fields, count: count.id, bounded });
    }

    pub fn push_lookup(&self, lookup: Lookup) {
        self.0.borrow_mut().lookups.push(lookup);
    }
}

impl Expr<'_> {
    pub fn seventh(self) -> Self {
        self.builder.push(Node::Seventh(self.id))
    }

    /// `1 - self`.
    pub fn not(self) -> Self {
        self.builder.constant(1) - self
    }

    pub fn id(self) -> Id {
        self.id
    }
}

macro_rules! operator {
    ($operator:ident, $method:ident, $identity:literal) => {
        impl $operator for Expr<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.builder.push(Node::$operator(self.id, other.id))
            }
        }

        impl $operator<u64> for Expr<'_> {
            type Output = Self;

            fn $method(self, other: u64) -> Self {
                if other == $identity { self } else { self.$method(self.builder.constant(other)) }
            }
        }
    };
}
operator!(Add, add, 0);
operator!(Sub, sub, 0);
operator!(Mul, mul, 1);

impl Neg for Expr<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.builder.constant(0) - self
    }
}
