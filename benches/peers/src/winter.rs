//! The table on Winterfell, with its cubic extension and BLAKE3.
//!
//! Winterfell applies no transition constraint to a trace's last row, and a spare row would double
//! a full table. So the proof starts with that row's input, and the verifier runs that one
//! permutation itself if the message ends there.

use std::array::from_fn;
use std::slice::IterMut;

use conformance_air::permutation::Row;
use conformance_hemera::rounds::DIAGONAL;
use conformance_hemera::sponge::{self, DIGEST_LANES};
use conformance_hemera::{Digest, State, WIDTH, permute};
use p3_field::PrimeField64;
use p3_goldilocks::Goldilocks;
use rayon::prelude::*;
use winter_air::proof::Context;
use winterfell::crypto::hashers::Blake3_256;
use winterfell::crypto::{DefaultRandomCoin, MerkleTree};
use winterfell::math::fields::f64::BaseElement;
use winterfell::math::{FieldElement, ToElements};
use winterfell::matrix::ColMatrix;
use winterfell::{
    AcceptableOptions, Air, AirContext, Assertion, AuxRandElements, BatchingMethod,
    CompositionPoly, CompositionPolyTrace, ConstraintCompositionCoefficients,
    DefaultConstraintCommitment, DefaultConstraintEvaluator, DefaultTraceLde, EvaluationFrame,
    FieldExtension, PartitionOptions, Proof, ProofOptions, Prover, StarkDomain, TraceInfo,
    TracePolyTable, TraceTable, TransitionConstraintDegree,
};

use crate::constraints::{self, Frame};
use crate::table::{INPUT, PeerTable};
use crate::trace::Trace;
use crate::{Backend, PeerError, fewest_queries, grinding_bits, refused};

type Hasher = Blake3_256<BaseElement>;
type Tree = MerkleTree<Hasher>;
type Coin = DefaultRandomCoin<Hasher>;

/// The least that holds the constraints' degree.
const BLOWUP: usize = 8;
const FOLDING: usize = 8;
const REMAINDER_DEGREE: usize = 255;
/// The library's limit.
const MOST_QUERIES: usize = 255;

pub struct Winter {
    table: PeerTable,
    options: ProofOptions,
    security_bits: usize,
}

impl Winter {
    pub fn new(table: PeerTable) -> Result<Self, PeerError> {
        let (grinding, batching) = (grinding_bits(&table) as u32, BatchingMethod::Linear);
        let options = |queries| {
            let extension = FieldExtension::Cubic;
            ProofOptions::new(
                queries,
                BLOWUP,
                grinding,
                extension,
                FOLDING,
                REMAINDER_DEGREE,
                batching,
                batching,
            )
        };
        let constraints = constraints::degrees(&table).len() + assertion_count(&table);
        // The library estimates only proofs, and reads only their context.
        let bits = |queries| {
            let context = Context::new::<BaseElement>(shape(&table), options(queries), constraints);
            let security = Proof { context, ..Proof::new_dummy() }.proven_security::<Hasher>();
            security.ldr_bits().max(security.udr_bits()) as usize
        };
        // It also wants fewer queries than points.
        let queries = fewest_queries(&table, MOST_QUERIES.min(table.height() * BLOWUP - 1), bits)?;
        Ok(Self { table, options: options(queries), security_bits: bits(queries) })
    }

    fn statement(&self, digest: &Digest, last_input: State) -> Result<Statement, PeerError> {
        let digest =
            sponge::digest_lanes(digest).ok_or_else(|| refused("no message has this digest"))?;
        Ok(Statement {
            table: self.table,
            digest: digest.map(element),
            last_input: last_input.map(element),
        })
    }
}

impl Backend for Winter {
    fn security_bits(&self) -> usize {
        self.security_bits
    }

    fn prove(&self, trace: Trace, digest: &Digest) -> Result<Vec<u8>, PeerError> {
        let height = self.table.height();
        let last_input: State =
            from_fn(|lane| trace.values[(height - 1) * trace.width + INPUT + lane]);
        let columns = trace.transpose().values.par_chunks(height).map(elements).collect();
        drop(trace);

        let prover = SpongeProver {
            statement: self.statement(digest, last_input)?,
            options: self.options.clone(),
        };
        let proof = prover
            .prove(TraceTable::init(columns))
            .map_err(|error| PeerError::Prove(error.to_string()))?;
        Ok(last_input
            .iter()
            .flat_map(|lane| lane.as_canonical_u64().to_le_bytes())
            .chain(proof.to_bytes())
            .collect())
    }

    fn verify(&self, digest: &Digest, proof: &[u8]) -> Result<(), PeerError> {
        let (lanes, proof) =
            proof.split_at_checked(WIDTH * 8).ok_or_else(|| refused("it is too short"))?;
        let last_input: State =
            from_fn(|lane| Goldilocks::new(u64::from_le_bytes(lanes.as_chunks().0[lane])));
        if self.table.permutations() == self.table.height() {
            let mut state = last_input;
            permute(self.table.hash, &mut state);
            if sponge::digest(&state) != *digest {
                return Err(refused("the last permutation gives another digest"));
            }
        }

        let proof = Proof::from_bytes(proof).map_err(refused)?;
        if *proof.trace_info() != shape(&self.table) {
            return Err(refused("the table has another shape"));
        }
        let options = AcceptableOptions::OptionSet(vec![self.options.clone()]);
        winterfell::verify::<SpongeAir, Hasher, Coin, Tree>(
            proof,
            self.statement(digest, last_input)?,
            &options,
        )
        .map_err(refused)
    }
}

fn element(x: Goldilocks) -> BaseElement {
    BaseElement::new(x.as_canonical_u64())
}

fn elements(column: &[Goldilocks]) -> Vec<BaseElement> {
    column.iter().copied().map(element).collect()
}

fn shape(table: &PeerTable) -> TraceInfo {
    TraceInfo::new(table.width(), table.height())
}

fn assertion_count(table: &PeerTable) -> usize {
    constraints::first_row(table).len() + WIDTH
}

#[derive(Clone)]
struct Statement {
    table: PeerTable,
    digest: [BaseElement; DIGEST_LANES],
    last_input: [BaseElement; WIDTH],
}

impl ToElements<BaseElement> for Statement {
    fn to_elements(&self) -> Vec<BaseElement> {
        [&self.table.statement().map(BaseElement::new)[..], &self.digest, &self.last_input].concat()
    }
}

struct SpongeAir {
    context: AirContext<BaseElement>,
    statement: Statement,
    constants: Vec<BaseElement>,
    diagonal: [BaseElement; WIDTH],
}

impl Air for SpongeAir {
    type BaseField = BaseElement;
    type PublicInputs = Statement;

    fn new(shape: TraceInfo, statement: Statement, options: ProofOptions) -> Self {
        let table = &statement.table;
        let degrees =
            constraints::degrees(table).into_iter().map(TransitionConstraintDegree::new).collect();
        Self {
            context: AirContext::new(shape, degrees, assertion_count(table), options),
            constants: table
                .hash
                .profile()
                .constants
                .iter()
                .copied()
                .map(BaseElement::new)
                .collect(),
            diagonal: DIAGONAL.map(BaseElement::new),
            statement,
        }
    }

    fn context(&self) -> &AirContext<BaseElement> {
        &self.context
    }

    fn evaluate_transition<E>(&self, frame: &EvaluationFrame<E>, _periodic: &[E], results: &mut [E])
    where
        E: FieldElement<BaseField = BaseElement>,
    {
        let mut rows = Rows {
            air: self,
            row: frame.current(),
            next: frame.next(),
            results: results.iter_mut(),
        };
        constraints::evaluate(&self.statement.table, &mut rows);
    }

    fn get_assertions(&self) -> Vec<Assertion<BaseElement>> {
        let Statement { table, last_input, .. } = &self.statement;
        let first = constraints::first_row(table).into_iter();
        let first =
            first.map(|(column, value)| Assertion::single(column, 0, BaseElement::new(value)));
        let last = (0..WIDTH)
            .map(|lane| Assertion::single(INPUT + lane, table.height() - 1, last_input[lane]));
        first.chain(last).collect()
    }
}

struct Rows<'a, E> {
    air: &'a SpongeAir,
    row: &'a [E],
    next: &'a [E],
    results: IterMut<'a, E>,
}

impl<E: FieldElement<BaseField = BaseElement>> Row for Rows<'_, E> {
    type Value = E;

    fn constant(&self, value: u64) -> E {
        BaseElement::new(value).into()
    }

    fn add_round_constant(&self, x: E, index: usize) -> E {
        x + self.air.constants[index].into()
    }

    fn scale(&self, x: E, lane: usize) -> E {
        x.mul_base(self.air.diagonal[lane])
    }

    fn cell(&self, column: usize) -> E {
        self.row[column]
    }

    fn require_zero(&mut self, x: E) {
        *self.results.next().expect("each constraint has declared its degree") = x;
    }
}

impl<E: FieldElement<BaseField = BaseElement>> Frame for Rows<'_, E> {
    fn digest(&self, lane: usize) -> E {
        self.air.statement.digest[lane].into()
    }

    fn next(&self, column: usize) -> E {
        self.next[column]
    }

    fn require_zero_between_rows(&mut self, x: E) {
        self.require_zero(x);
    }
}

/// The library's default components.
struct SpongeProver {
    statement: Statement,
    options: ProofOptions,
}

impl Prover for SpongeProver {
    type BaseField = BaseElement;
    type Air = SpongeAir;
    type Trace = TraceTable<BaseElement>;
    type HashFn = Hasher;
    type VC = Tree;
    type RandomCoin = Coin;
    type TraceLde<E: FieldElement<BaseField = BaseElement>> = DefaultTraceLde<E, Hasher, Tree>;
    type ConstraintEvaluator<'a, E: FieldElement<BaseField = BaseElement>> =
        DefaultConstraintEvaluator<'a, SpongeAir, E>;
    type ConstraintCommitment<E: FieldElement<BaseField = BaseElement>> =
        DefaultConstraintCommitment<E, Hasher, Tree>;

    fn options(&self) -> &ProofOptions {
        &self.options
    }

    fn get_pub_inputs(&self, _trace: &Self::Trace) -> Statement {
        self.statement.clone()
    }

    fn new_trace_lde<E: FieldElement<BaseField = BaseElement>>(
        &self,
        shape: &TraceInfo,
        columns: &ColMatrix<BaseElement>,
        domain: &StarkDomain<BaseElement>,
        partition: PartitionOptions,
    ) -> (Self::TraceLde<E>, TracePolyTable<E>) {
        DefaultTraceLde::new(shape, columns, domain, partition)
    }

    fn new_evaluator<'a, E: FieldElement<BaseField = BaseElement>>(
        &self,
        air: &'a SpongeAir,
        randomness: Option<AuxRandElements<E>>,
        weights: ConstraintCompositionCoefficients<E>,
    ) -> Self::ConstraintEvaluator<'a, E> {
        DefaultConstraintEvaluator::new(air, randomness, weights)
    }

    fn build_constraint_commitment<E: FieldElement<BaseField = BaseElement>>(
        &self,
        evaluations: CompositionPolyTrace<E>,
        width: usize,
        domain: &StarkDomain<BaseElement>,
        partition: PartitionOptions,
    ) -> (Self::ConstraintCommitment<E>, CompositionPoly<E>) {
        DefaultConstraintCommitment::new(evaluations, width, domain, partition)
    }
}
