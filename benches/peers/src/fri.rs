//! The table on `p3-uni-stark` over FRI, with the field extension and the hash of our own prover.

use conformance_air::permutation::{Row, SboxDegree};
use conformance_hemera::Digest;
use conformance_hemera::rounds::DIAGONAL;
use conformance_hemera::sponge::{DIGEST_LANES, digest_lanes};
use p3_air::{Air, AirBuilder, BaseAir, WindowAccess};
use p3_blake3::Blake3;
use p3_challenger::{HashChallenger, SerializingChallenger64};
use p3_commit::ExtensionMmcs;
use p3_dft::Radix2DitParallel;
use p3_field::coset::TwoAdicMultiplicativeCoset;
use p3_field::extension::CubicTrinomialExtensionField;
use p3_field::{Field, PrimeCharacteristicRing};
use p3_fri::{FriParameters, TwoAdicFriPcs};
use p3_goldilocks::Goldilocks;
use p3_merkle_tree::MerkleTreeMmcs;
use p3_symmetric::{CompressionFunctionFromHasher, SerializingHasher};
use p3_uni_stark::{
    AirLayout, OpeningShape, Proof, ProvenSecurity, StarkConfig, StarkSecurityParams,
};

use crate::constraints::{self, Frame};
use crate::table::{PeerTable, ROUNDS};
use crate::trace::Trace;
use crate::{Backend, PeerError, fewest_queries, grinding_bits, refused};

type Challenge = CubicTrinomialExtensionField<Goldilocks>;
type Tree = MerkleTreeMmcs<
    Goldilocks,
    u8,
    SerializingHasher<Blake3>,
    CompressionFunctionFromHasher<Blake3, 2, 32>,
    2,
    32,
>;
type Pcs = TwoAdicFriPcs<
    Goldilocks,
    Radix2DitParallel<Goldilocks>,
    Tree,
    ExtensionMmcs<Goldilocks, Challenge, Tree>,
>;
type Config = StarkConfig<
    Pcs,
    Challenge,
    SerializingChallenger64<Goldilocks, HashChallenger<u8, Blake3, 32>>,
>;

const BLAKE3_COLLISION_BITS: usize = 128;
/// A constraint reads this row and the next.
const ROWS_READ: usize = 2;
const MOST_QUERIES: usize = 512;

pub struct Fri {
    air: SpongeAir,
    config: Config,
    security_bits: usize,
}

impl Fri {
    pub fn new(table: PeerTable) -> Result<Self, PeerError> {
        let max_degree = constraints::degrees(&table).into_iter().max();
        let air = SpongeAir { table, first_row: constraints::first_row(&table), max_degree };
        let log_height = table.height().ilog2() as usize;
        let tree = Tree::new(
            SerializingHasher::new(Blake3),
            CompressionFunctionFromHasher::new(Blake3),
            0,
        );
        let mut fri = FriParameters {
            // The least that holds the quotient.
            log_blowup: if table.degree == SboxDegree::Three { 1 } else { 3 },
            log_final_poly_len: (log_height - 1).min(8),
            max_log_arity: 3,
            num_queries: MOST_QUERIES,
            batch_proof_of_work_bits: 0,
            commit_proof_of_work_bits: 0,
            query_proof_of_work_bits: grinding_bits(&table),
            mmcs: ExtensionMmcs::new(tree.clone()),
        };

        let mut security = StarkSecurityParams::from_air::<Goldilocks, Challenge, _>(
            fri.security_regime(),
            &air,
            AirLayout::from_air::<Goldilocks>(&air),
            TwoAdicMultiplicativeCoset::new(Goldilocks::ONE, log_height)
                .expect("a table is shorter than 2^32"),
            Challenge::bits() - 1,
            BLAKE3_COLLISION_BITS,
            ROWS_READ,
            OpeningShape::TwoAdic,
            fri.grinding_sites(),
        );
        let mut bits = |queries| {
            security.fri_num_queries = queries;
            ProvenSecurity::compute(&security, table.height()).security_bits()
        };
        fri.num_queries = fewest_queries(&table, MOST_QUERIES, &mut bits)?;
        let security_bits = bits(fri.num_queries);

        let challenger = SerializingChallenger64::from_hasher(b"conformance peer".to_vec(), Blake3);
        let config = Config::new(Pcs::new(Radix2DitParallel::default(), tree, fri), challenger);
        Ok(Self { air, config, security_bits })
    }

    fn public_values(&self, digest: &Digest) -> Result<Vec<Goldilocks>, PeerError> {
        let lanes = digest_lanes(digest).ok_or_else(|| refused("no message has this digest"))?;
        Ok(lanes.into_iter().chain(self.air.table.statement().map(Goldilocks::new)).collect())
    }
}

impl Backend for Fri {
    fn security_bits(&self) -> usize {
        self.security_bits
    }

    fn prove(&self, trace: Trace, digest: &Digest) -> Result<Vec<u8>, PeerError> {
        let proof =
            p3_uni_stark::prove(&self.config, &self.air, trace, &self.public_values(digest)?)
                .map_err(|error| PeerError::Prove(error.to_string()))?;
        bincode::serde::encode_to_vec(&proof, bincode::config::standard())
            .map_err(|error| PeerError::Prove(error.to_string()))
    }

    fn verify(&self, digest: &Digest, proof: &[u8]) -> Result<(), PeerError> {
        let (proof, _): (Proof<Config>, _) =
            bincode::serde::decode_from_slice(proof, bincode::config::standard())
                .map_err(refused)?;
        if proof.degree_bits != self.air.table.height().ilog2() as usize {
            return Err(refused("the table has another height"));
        }
        p3_uni_stark::verify(&self.config, &self.air, &proof, &self.public_values(digest)?)
            .map_err(refused)
    }
}

struct SpongeAir {
    table: PeerTable,
    first_row: Vec<(usize, u64)>,
    /// Known ahead, it spares each proof and each check a symbolic pass.
    max_degree: Option<usize>,
}

impl BaseAir<Goldilocks> for SpongeAir {
    fn width(&self) -> usize {
        self.table.width()
    }

    fn num_public_values(&self) -> usize {
        DIGEST_LANES + self.table.statement().len()
    }

    fn main_next_row_columns(&self) -> Vec<usize> {
        (0..ROUNDS).collect()
    }

    fn max_constraint_degree(&self) -> Option<usize> {
        self.max_degree
    }
}

impl<B: AirBuilder<F = Goldilocks>> Air<B> for SpongeAir {
    fn eval(&self, builder: &mut B) {
        let window = builder.main();
        let (row, next) = (window.current_slice(), window.next_slice());
        for &(column, value) in &self.first_row {
            builder.when_first_row().assert_eq(row[column], Goldilocks::new(value));
        }
        let constants = self.table.hash.profile().constants;
        constraints::evaluate(&self.table, &mut Rows { builder, row, next, constants });
    }
}

struct Rows<'a, B: AirBuilder> {
    builder: &'a mut B,
    row: &'a [B::Var],
    next: &'a [B::Var],
    constants: &'a [u64],
}

impl<B: AirBuilder<F = Goldilocks>> Row for Rows<'_, B> {
    type Value = B::Expr;

    #[inline]
    fn constant(&self, value: u64) -> B::Expr {
        Goldilocks::new(value).into()
    }

    #[inline]
    fn add_round_constant(&self, x: B::Expr, index: usize) -> B::Expr {
        x + Goldilocks::new(self.constants[index])
    }

    #[inline]
    fn scale(&self, x: B::Expr, lane: usize) -> B::Expr {
        x * Goldilocks::new(DIAGONAL[lane])
    }

    #[inline]
    fn cell(&self, column: usize) -> B::Expr {
        self.row[column].into()
    }

    #[inline]
    fn require_zero(&mut self, x: B::Expr) {
        self.builder.assert_zero(x);
    }
}

impl<B: AirBuilder<F = Goldilocks>> Frame for Rows<'_, B> {
    #[inline]
    fn digest(&self, lane: usize) -> B::Expr {
        self.builder.public_values()[lane].into()
    }

    #[inline]
    fn next(&self, column: usize) -> B::Expr {
        self.next[column].into()
    }

    #[inline]
    fn require_zero_between_rows(&mut self, x: B::Expr) {
        self.builder.when_transition().assert_zero(x);
    }
}
