//! Runs a scenario on `cyber-nox`.

use conformance_encoding::{Encoder, Tier};
use nox::{JetRegistry, NullCalls, Order, Outcome, Reduction, VecTrace, encode_tree, particle_id};

use super::{ERROR_KINDS, Expectation, Node, Noun, Scenario};
use crate::Run;
use conformance_gate::finding::Code;

const ARENA_NODES: usize = 16384;

type Arena = Reduction<ARENA_NODES>;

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
pub enum RunError {
    /// The scenario's nouns are too large.
    #[error("the nouns do not fit in the VM's arena of {ARENA_NODES} nodes")]
    ArenaFull,
    /// The run did not end as the file says.
    #[error("the run does not meet its expectation: it ended with `{0}`")]
    Unexpected(String),
}

fn build(arena: &mut Arena, noun: &Noun) -> Result<Order, RunError> {
    let built = noun.build(|node| match node {
        Node::Atom(value) => arena.atom(nebu::Goldilocks::new(value)),
        Node::Pair(head, tail) => arena.pair(head, tail),
    });
    built.ok_or(RunError::ArenaFull)
}

/// A noun as text, with `...` below `depth` pairs.
fn describe(arena: &Arena, noun: Order, depth: u32) -> String {
    match (arena.atom_value(noun), arena.head(noun).zip(arena.tail(noun))) {
        (Some(value), _) => value.as_u64().to_string(),
        (None, Some((head, tail))) if depth > 0 => {
            format!("[{} {}]", describe(arena, head, depth - 1), describe(arena, tail, depth - 1))
        }
        _ => "...".into(),
    }
}

/// Runs a scenario and checks its expectation. The arena is on the stack, so call it with 16 MiB or more.
pub fn execute(scenario: &Scenario) -> Result<Execution, RunError> {
    let mut arena = Arena::new();
    let object = build(&mut arena, &scenario.object)?;
    let formula = build(&mut arena, &scenario.formula)?;
    let (budget, jets, mut rows) = (scenario.budget, JetRegistry::genesis(), VecTrace::default());
    let outcome = nox::reduce_with_registry(&mut arena, object, formula, budget, &NullCalls, &mut rows, &jets);
    let reduce = reduce_bytes(&arena, [formula, object], budget, &outcome).ok_or(RunError::ArenaFull)?;

    let met = match (&scenario.expectation, &outcome) {
        (None, _) | (Some(Expectation::Halt), Outcome::Halt(_)) => true,
        (Some(Expectation::Error(kind)), Outcome::Error(error)) => *kind == *error as u8,
        // The arena shares equal nouns, so an equal result is the same node.
        (Some(Expectation::Result(noun, cost)), &Outcome::Ok(result, left)) => {
            build(&mut arena, noun) == Ok(result) && cost.is_none_or(|cost| cost == budget - left)
        }
        _ => false,
    };
    if !met {
        return Err(RunError::Unexpected(match outcome {
            Outcome::Ok(result, left) => format!("result {} cost {}", describe(&arena, result, 5), budget - left),
            Outcome::Halt(_) => "halt".into(),
            Outcome::Error(error) => format!("error {}", ERROR_KINDS[error as usize]),
        }));
    }

    let mut trace = Encoder::new();
    trace.u64(rows.0.len() as u64);
    rows.0.iter().flat_map(|row| row.r()).for_each(|&value| trace.u64(value));
    Ok(Execution { reduce, trace: trace.finish() })
}

fn reduce_bytes(arena: &Arena, inputs: [Order; 2], budget: u64, outcome: &Outcome) -> Option<Vec<u8>> {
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

impl Run<'_> {
    #[doc(hidden)]
    pub fn nox(&mut self, prefix: &str, tier: Tier, folder: &str) {
        self.each_file(folder, ".nox", |run, name, file| {
            let path = format!("{folder}/{name}.nox");
            let scenario = match Scenario::parse(file) {
                Ok(scenario) => scenario,
                Err(error) => return run.fault(Code::BadScenario, &format!("{path}:{error}")),
            };
            let mut execution = None;
            run.entry(&format!("{prefix}::reduce@v1"), Some(name), tier, || {
                execution.insert(execute(&scenario)).as_ref().map(|done| done.reduce.clone()).unwrap_or_default()
            });
            match execution {
                Some(Ok(done)) => run.entry(&format!("{prefix}::trace@v1"), Some(name), tier, || done.trace),
                Some(Err(error)) => run.fault(Code::BadScenario, &format!("{path}: {error}")),
                None => {}
            }
        });
    }
}
