//! Runs a scenario on a nox VM: the published `cyber-nox`, or the one that the crate under test
//! builds.

use super::Scenario;

/// How many nodes the VM's arena holds.
pub const ARENA_NODES: usize = 16384;

/// The bytes that a run gives to be fingerprinted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Execution {
    /// For `nox::reduce@v1`: the inputs' particles, the budget and the outcome.
    pub reduce: Vec<u8>,
    /// For `nox::trace@v1`: the row count, then every row.
    pub trace: Vec<u8>,
}

/// Why a scenario gave no execution.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// The scenario's nouns are too large.
    #[error("the nouns do not fit in the VM's arena of {ARENA_NODES} nodes")]
    ArenaFull,
    /// The run did not end as the file says.
    #[error("the run does not meet its expectation: it ended with `{0}`")]
    Unexpected(String),
}

/// Runs a scenario on the published VM, and checks its expectation.
///
/// The arena is on the stack, so call it with 16 MiB or more.
pub fn execute(scenario: &Scenario) -> Result<Execution, RunError> {
    crate::nox_executor!(::nox, ::nebu::Goldilocks)(scenario)
}

/// A function like [`execute`] for the VM in the crate `$vm`, whose field is `$field`.
///
/// It is a macro because each copy of the VM has its own types, and they share no trait.
#[doc(hidden)]
#[macro_export]
macro_rules! nox_executor {
    ($vm:path, $field:path) => {{
        use ::core::result::Result;
        use chosen_vm::{
            JetRegistry, NullCalls, Order, Outcome, VecTrace, encode_tree, particle_id,
        };
        use $crate::Encoder;
        use $crate::nox::std::{format, string::String, string::ToString, vec::Vec};
        use $crate::nox::{
            ARENA_NODES, ERROR_KINDS, Execution, Expectation, Node, Noun, RunError, Scenario,
        };
        use $vm as chosen_vm;

        type Arena = chosen_vm::Reduction<ARENA_NODES>;

        fn build(arena: &mut Arena, noun: &Noun) -> Result<Order, RunError> {
            let built = noun.build(|node| match node {
                Node::Atom(value) => arena.atom(<$field>::new(value)),
                Node::Pair(head, tail) => arena.pair(head, tail),
            });
            built.ok_or(RunError::ArenaFull)
        }

        /// A noun as text, with `...` below `depth` pairs.
        fn describe(arena: &Arena, noun: Order, depth: u32) -> String {
            match (arena.atom_value(noun), arena.head(noun).zip(arena.tail(noun))) {
                (Some(value), _) => value.as_u64().to_string(),
                (None, Some((head, tail))) if depth > 0 => {
                    format!(
                        "[{} {}]",
                        describe(arena, head, depth - 1),
                        describe(arena, tail, depth - 1)
                    )
                }
                _ => "...".into(),
            }
        }

        fn check_expectation(
            arena: &mut Arena,
            scenario: &Scenario,
            outcome: &Outcome,
        ) -> Result<(), RunError> {
            let budget = scenario.budget;
            let met = match (&scenario.expectation, outcome) {
                (None, _) | (Some(Expectation::Halt), Outcome::Halt(_)) => true,
                (Some(Expectation::Error(kind)), Outcome::Error(error)) => *kind == *error as u8,
                // The arena shares equal nouns, so an equal result is the same node.
                (Some(Expectation::Result(noun, cost)), &Outcome::Ok(result, left)) => {
                    build(arena, noun) == Ok(result)
                        && cost.is_none_or(|cost| cost == budget - left)
                }
                _ => false,
            };
            if met {
                return Ok(());
            }
            Err(RunError::Unexpected(match *outcome {
                Outcome::Ok(result, left) => {
                    format!("result {} cost {}", describe(arena, result, 5), budget - left)
                }
                Outcome::Halt(_) => "halt".into(),
                Outcome::Error(error) => format!("error {}", ERROR_KINDS[error as usize]),
            }))
        }

        fn reduce_bytes(
            arena: &Arena,
            inputs: [Order; 2],
            budget: u64,
            outcome: &Outcome,
        ) -> Option<Vec<u8>> {
            let mut out = Encoder::new();
            for input in inputs {
                out.raw(&particle_id(arena, input)?);
            }
            out.u64(budget);
            match *outcome {
                Outcome::Ok(result, left) => {
                    let mut tree = Encoder::new();
                    for (particle, encoding) in encode_tree(arena, result)? {
                        tree.raw(&particle);
                        tree.u64(encoding.len() as u64);
                        tree.raw(&encoding);
                    }
                    let tree = tree.finish();
                    out.u8(0);
                    out.raw(&particle_id(arena, result)?);
                    out.u64(tree.len() as u64);
                    out.raw(&tree);
                    out.u64(budget - left);
                }
                Outcome::Halt(left) => {
                    out.u8(1);
                    out.u64(left);
                }
                Outcome::Error(error) => out.raw(&[2, error as u8]),
            }
            Some(out.finish())
        }

        fn execute(scenario: &Scenario) -> Result<Execution, RunError> {
            let mut arena = Arena::new();
            let object = build(&mut arena, &scenario.object)?;
            let formula = build(&mut arena, &scenario.formula)?;
            let (budget, jets, mut rows) =
                (scenario.budget, JetRegistry::genesis(), VecTrace::default());
            let outcome = chosen_vm::reduce_with_registry(
                &mut arena, object, formula, budget, &NullCalls, &mut rows, &jets,
            );
            let reduce = reduce_bytes(&arena, [formula, object], budget, &outcome)
                .ok_or(RunError::ArenaFull)?;
            check_expectation(&mut arena, scenario, &outcome)?;

            let mut trace = Encoder::new();
            trace.u64(rows.0.len() as u64);
            rows.0.iter().flat_map(|row| row.r()).for_each(|&value| trace.u64(value));
            Ok(Execution { reduce, trace: trace.finish() })
        }

        execute
    }};
}
