//! The proof system: Plonky3's sumcheck STARK over WHIR, in the cubic extension of Goldilocks, with
//! BLAKE3.

use alloc::sync::Arc;
use alloc::vec::Vec;

use conformance_air::{F, MIN_LOG_HEIGHT};
use p3_blake3::Blake3;
use p3_challenger::{FieldChallenger, GrindingChallenger, HashChallenger, SerializingChallenger64};
use p3_dft::Radix2Bowers;
use p3_field::extension::CubicTrinomialExtensionField;
use p3_merkle_tree::MerkleTreeMmcs;
use p3_multi_stark::MultiStarkProof;
use p3_multi_stark::config::{MultiStarkConfig, ProverData};
use p3_multilinear_util::point::Point;
use p3_sumcheck::layout::{Layout, LayoutStrategy, StackedClaims, Table, Witness};
use p3_sumcheck::strategy::{SumcheckProver, VariableOrder};
use p3_sumcheck::{OpeningEvals, OpeningRequest, SumcheckData};
use p3_symmetric::{CompressionFunctionFromHasher, SerializingHasher};
use p3_whir::{WhirConfig, WhirProver};

/// The field of the challenges.
pub type EF = CubicTrinomialExtensionField<F>;
/// The Fiat-Shamir transcript, as bytes.
pub type Transcript = HashChallenger<u8, Blake3, 32>;
/// The transcript, as field elements.
pub type Challenger = SerializingChallenger64<F, Transcript>;
/// The hash of two Merkle nodes.
pub type Compress = CompressionFunctionFromHasher<Blake3, 2, 32>;
/// The Merkle tree.
pub type Mmcs = MerkleTreeMmcs<F, u8, SerializingHasher<Blake3>, Compress, 2, 32>;
/// The parameters of the commitment.
pub type Whir = WhirConfig<EF, F, Challenger>;
/// The engine's proof.
pub type Proof = MultiStarkProof<Config>;

/// Columns lie end to end, and the first fold is over the leading variables. So the zeros that pad
/// all cells to a power of two fill whole columns of the committed matrix, which nobody need encode
/// or send.
pub const STACKING: LayoutStrategy = LayoutStrategy::new(false, VariableOrder::Prefix);

/// The engine's verifier, set up for one circuit.
#[derive(Clone)]
pub struct Config(Arc<Pcs>);

type Pcs = WhirProver<EF, F, Radix2Bowers, Mmcs, Challenger, Stacked>;

impl Config {
    pub(crate) fn new(whir: Whir) -> Self {
        let mmcs = Mmcs::new(SerializingHasher::new(Blake3), Compress::new(Blake3), 0);
        Self(Arc::new(Pcs::new(whir, Radix2Bowers, mmcs)))
    }
}

impl MultiStarkConfig for Config {
    type Val = F;
    type Challenge = EF;
    type Challenger = Challenger;
    type Pcs = Pcs;

    fn pcs(&self) -> &Self::Pcs {
        &self.0
    }

    fn collision_resistance_bits(&self) -> Option<usize> {
        Some(128)
    }

    fn min_num_variables(&self) -> usize {
        MIN_LOG_HEIGHT
    }

    fn build_witness(&self, tables: Vec<Table<F>>) -> Witness<F> {
        Stacked::new_witness(tables, 0)
    }

    fn committed_table<'a>(&self, data: &'a ProverData<Self>, index: usize) -> &'a Table<F> {
        data.table(index)
    }
}

/// Names [`STACKING`] to the engine's verifier. It has no values, since `conformance-prover` makes
/// the proofs.
#[derive(Clone, Copy, Debug)]
pub enum Stacked {}

const NO_PROVER: &str = "this configuration only verifies; conformance-prover proves";

impl Layout<F, EF> for Stacked {
    fn strategy() -> LayoutStrategy {
        STACKING
    }

    fn new_witness(_: Vec<Table<F>>, _: usize) -> Witness<F> {
        unreachable!("{NO_PROVER}")
    }

    fn from_witness(_: Witness<F>) -> Self {
        unreachable!("{NO_PROVER}")
    }

    fn write_message(_: &Witness<F>, _: usize, _: &mut [F]) {
        unreachable!("{NO_PROVER}")
    }

    fn claims(&self) -> &StackedClaims<F, EF> {
        match *self {}
    }

    fn record_opening(&mut self, _: usize, _: &OpeningRequest, _: &Point<EF>) -> OpeningEvals<EF> {
        match *self {}
    }

    fn record_opening_known(
        &mut self,
        _: usize,
        _: &OpeningRequest,
        _: &Point<EF>,
        _: &OpeningEvals<EF>,
    ) {
        match *self {}
    }

    fn record_virtual(&mut self, _: &Point<EF>) -> EF {
        match *self {}
    }

    fn into_sumcheck<C>(
        self,
        _: &mut SumcheckData<F, EF>,
        _: usize,
        _: &mut C,
    ) -> (SumcheckProver<F, EF>, Point<EF>)
    where
        C: FieldChallenger<F> + GrindingChallenger<Witness = F>,
    {
        match self {}
    }
}
