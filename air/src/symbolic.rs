//! An [`Air`]'s nodes as the engine's symbolic expressions.
//!
//! Before it reads a proof, `p3-multi-stark` learns each table's degrees and lookups from these.
//! Each is the same polynomial as its node. The verifier asks for them twice on every call, and
//! building them takes longer than all of its field arithmetic, so they are built once and shared.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use once_cell::race::OnceBox;
use p3_air::SymbolicExpression;

use crate::{Air, F, Input, Node};

pub(crate) type Expression = SymbolicExpression<F>;

/// The expression of each node, once it has been asked for.
#[derive(Default)]
pub(crate) struct Expressions(OnceBox<Vec<Arc<Expression>>>);

/// A copy starts empty, since its nodes may be changed.
impl Clone for Expressions {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl fmt::Debug for Expressions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Expressions")
    }
}

impl Air {
    /// The expression of every node. Each of the engine's symbolic builders names an input in the
    /// same way, so `input` is asked only the first time.
    pub(crate) fn expressions(&self, input: impl Fn(Input) -> Expression) -> &[Arc<Expression>] {
        self.expressions.0.get_or_init(|| Box::new(build(&self.nodes, input)))
    }
}

/// The engine's own operators copy each operand. Sharing them instead halves what its setup must
/// walk.
fn build(nodes: &[Node], input: impl Fn(Input) -> Expression) -> Vec<Arc<Expression>> {
    let mut built: Vec<Arc<Expression>> = Vec::with_capacity(nodes.len());
    for node in nodes {
        built.push(match *node {
            Node::Input(leaf) => Arc::new(input(leaf)),
            Node::Add(a, b) => {
                let (x, y) = (built[a].clone(), built[b].clone());
                let degree_multiple = x.degree_multiple().max(y.degree_multiple());
                Arc::new(Expression::Add { x, y, degree_multiple })
            }
            Node::Sub(a, b) => {
                let (x, y) = (built[a].clone(), built[b].clone());
                let degree_multiple = x.degree_multiple().max(y.degree_multiple());
                Arc::new(Expression::Sub { x, y, degree_multiple })
            }
            Node::Mul(a, b) => product(&built[a], &built[b]),
            Node::Seventh(a) => {
                let square = product(&built[a], &built[a]);
                product(&product(&square, &built[a]), &product(&square, &square))
            }
        });
    }
    built
}

fn product(x: &Arc<Expression>, y: &Arc<Expression>) -> Arc<Expression> {
    let degree_multiple = x.degree_multiple() + y.degree_multiple();
    Arc::new(Expression::Mul { x: x.clone(), y: y.clone(), degree_multiple })
}

#[cfg(test)]
mod tests {
    use conformance_hemera::HashVersion;
    use conformance_manifest::Layout;
    use p3_air::BaseLeaf;
    use p3_field::PrimeCharacteristicRing;

    use super::*;
    use crate::bus::WhichManifest;
    use crate::{sponge, tail, text};

    fn value(expression: &Expression) -> F {
        match expression {
            Expression::Leaf(BaseLeaf::Constant(constant)) => *constant,
            Expression::Add { x, y, .. } => value(x) + value(y),
            Expression::Sub { x, y, .. } => value(x) - value(y),
            Expression::Mul { x, y, .. } => value(x) * value(y),
            other => panic!("no node is built as {other:?}"),
        }
    }

    #[test]
    fn each_expression_has_the_value_of_its_node() {
        let input = |input| match input {
            Input::Constant(value) => value,
            Input::Cell(index) => F::from_usize(7 * index + 3).exp_u64(40),
            Input::Next(index) | Input::Public(index) | Input::Known(index) => {
                F::from_usize(index + 2).exp_u64(50)
            }
            Input::First | Input::Last => F::new(5),
        };
        let side = WhichManifest::Earlier;
        for air in [
            sponge::air(HashVersion::V0_4, Some(side)),
            text::air(Layout::Canonical, side),
            tail::air(side),
        ] {
            let (expressions, values) =
                (air.expressions(|leaf| input(leaf).into()), air.evaluate(input));
            for id in
                air.constraints.iter().map(|constraint| constraint.value).chain(air.lookup_nodes())
            {
                assert_eq!(value(&expressions[id]), values[id]);
            }
        }
    }
}
