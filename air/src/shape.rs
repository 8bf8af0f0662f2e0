//! The shapes of constraint that `conformance-prover` supports.
//!
//! Its zerocheck sums a table's constraints and lookups, with random weights, into
//!
//! ```text
//! the sum over j of weight[j] * atom[j]^7  +  a cubic in the atoms
//! ```
//!
//! where an atom is any expression of degree one. It has a kernel for each of the two parts and for
//! nothing else, so a table is checked when it is built.

use alloc::vec::Vec;

use crate::{Air, Id, Input, Node};

/// A constraint or lookup that the prover has no kernel for. See [`Air::check_shapes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum UnsupportedShape {
    /// The constraint with this name.
    #[error(
        "constraint {0:?} is not a cubic plus multiples of seventh powers: store part of it in a column"
    )]
    Constraint(&'static str),
    /// The lookup with this name.
    #[error(
        "lookup {0:?} has a degree above three or reads a known column: store that value in a column"
    )]
    Lookup(&'static str),
}

/// What a node is, from the most usable to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shape {
    Cubic,
    CubicWithKnownColumns,
    WithSevenths,
    Unsupported,
}

impl Air {
    /// Checks that the prover supports every constraint and lookup.
    ///
    /// - A constraint is a polynomial of degree at most three, plus multiples of seventh powers.
    /// - Only an expression of degree one is raised to the seventh power.
    /// - What holds a seventh power is multiplied only by a constant or public value, on its right.
    /// - A lookup's fields and count have degree at most three, and read no known column.
    ///
    /// Cells of either row, known columns and the row selectors each have degree one.
    pub fn check_shapes(&self) -> Result<(), UnsupportedShape> {
        let mut shapes: Vec<Shape> = Vec::with_capacity(self.nodes.len());
        for (&node, &degree) in self.nodes.iter().zip(&self.degrees) {
            let of = |id: Id| shape_at(&shapes, id);
            shapes.push(match node {
                Node::Input(Input::Known(_)) => Shape::CubicWithKnownColumns,
                Node::Input(_) => Shape::Cubic,
                Node::Add(a, b) | Node::Sub(a, b) => of(a).max(of(b)),
                Node::Mul(a, b) if degree <= 3 || self.degrees.get(b) == Some(&0) => {
                    of(a).max(of(b))
                }
                Node::Seventh(a) if degree == 7 => of(a).max(Shape::WithSevenths),
                Node::Mul(..) | Node::Seventh(_) => Shape::Unsupported,
            });
        }
        for constraint in &self.constraints {
            if shape_at(&shapes, constraint.value) == Shape::Unsupported {
                return Err(UnsupportedShape::Constraint(constraint.name));
            }
        }
        for lookup in &self.lookups {
            let mut values = lookup.fields.iter().chain([&lookup.count]);
            if values.any(|&id| shape_at(&shapes, id) != Shape::Cubic) {
                return Err(UnsupportedShape::Lookup(lookup.name));
            }
        }
        Ok(())
    }
}

fn shape_at(shapes: &[Shape], id: Id) -> Shape {
    shapes.get(id).copied().unwrap_or(Shape::Unsupported)
}

#[cfg(test)]
mod tests {
    use alloc::vec;

    use super::*;
    use crate::builder::{Builder, Expr};
    use crate::bus::{WhichManifest, Word};

    fn build(value: impl for<'a> Fn(Expr<'a>) -> Expr<'a>) -> Air {
        let b = Builder::new(vec!["x"]);
        b.assert_zero("the test's", value(b.cell(0)));
        b.finish()
    }

    #[test]
    fn a_cubic_plus_multiples_of_seventh_powers_is_built() {
        assert_eq!(build(|x| ((x + 1).seventh() + x) * 5 - x * x * x).constraint_degree(), 7);
    }

    #[test]
    #[should_panic(expected = "constraint \"the test's\"")]
    fn a_quartic_is_refused() {
        build(|x| x * x * x * x);
    }

    #[test]
    #[should_panic(expected = "constraint \"the test's\"")]
    fn a_selected_seventh_power_is_refused() {
        build(|x| x.seventh() * x);
    }

    #[test]
    #[should_panic(expected = "constraint \"the test's\"")]
    fn the_seventh_power_of_a_product_is_refused() {
        build(|x| (x * x).seventh());
    }

    #[test]
    #[should_panic(expected = "lookup \"the test's\"")]
    fn a_lookup_of_a_known_column_is_refused() {
        let b = Builder::new(vec!["x"]);
        b.add(
            "the test's",
            WhichManifest::Later,
            Word { index: b.input(Input::Known(0)) + 1 },
            b.cell(0),
        );
        b.finish();
    }
}
