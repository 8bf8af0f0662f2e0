//! The two stock provers, with few queries: a false row fails at the random point, whatever their
//! number.

use std::panic::{AssertUnwindSafe, catch_unwind};

use conformance_air::F;
use conformance_air::permutation::HemeraAir;
use p3_blake3::Blake3;
use p3_challenger::{HashChallenger, SerializingChallenger64};
use p3_commit::ExtensionMmcs;
use p3_dft::Radix2Bowers;
use p3_field::extension::CubicTrinomialExtensionField;
use p3_fri::{FriParameters, TwoAdicFriPcs};
use p3_matrix::Matrix;
use p3_matrix::dense::RowMajorMatrix;
use p3_merkle_tree::MerkleTreeMmcs;
use p3_multi_stark::config::{MultiStarkConfig, ProverData};
use p3_multi_stark::{ProverInstance, ProverInstances, VerifierInstance, VerifierInstances};
use p3_sumcheck::layout::{Layout, PrefixProver, Table, Witness};
use p3_symmetric::{CompressionFunctionFromHasher, SerializingHasher};
use p3_uni_stark::StarkConfig;
use p3_whir::{FoldingFactor, ProtocolParameters, SecurityAssumption, WhirConfig, WhirProver};

use crate::lookups::AnyAir;

pub type Trace = RowMajorMatrix<F>;
type EF = CubicTrinomialExtensionField<F>;
type Tree = MerkleTreeMmcs<
    F,
    u8,
    SerializingHasher<Blake3>,
    CompressionFunctionFromHasher<Blake3, 2, 32>,
    2,
    32,
>;
type Challenger = SerializingChallenger64<F, HashChallenger<u8, Blake3, 32>>;
type Whir = WhirProver<EF, F, Radix2Bowers, Tree, Challenger, PrefixProver<F, EF>>;

const FOLDING: usize = 4;

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Accepted,
    /// By the verifier.
    Refused,
    /// The prover found that the lookups do not sum to zero.
    Unbalanced,
}

fn verdict<E>(verified: Result<(), E>) -> Verdict {
    if verified.is_ok() { Verdict::Accepted } else { Verdict::Refused }
}

fn tree() -> Tree {
    Tree::new(SerializingHasher::new(Blake3), CompressionFunctionFromHasher::new(Blake3), 0)
}

fn challenger() -> Challenger {
    Challenger::from_hasher(Vec::new(), Blake3)
}

pub fn uni_stark(air: &HemeraAir, trace: Trace) -> Verdict {
    let fri = FriParameters {
        log_blowup: 3,
        log_final_poly_len: 0,
        max_log_arity: 1,
        num_queries: 2,
        batch_proof_of_work_bits: 0,
        commit_proof_of_work_bits: 0,
        query_proof_of_work_bits: 0,
        mmcs: ExtensionMmcs::<F, EF, _>::new(tree()),
    };
    let config = StarkConfig::<_, EF, _>::new(
        TwoAdicFriPcs::<F, _, _, _>::new(Radix2Bowers, tree(), fri),
        challenger(),
    );
    let proof = p3_uni_stark::prove(&config, air, trace, &[]).unwrap();
    verdict(p3_uni_stark::verify(&config, air, &proof, &[]))
}

struct Config(Whir);

impl MultiStarkConfig for Config {
    type Val = F;
    type Challenge = EF;
    type Challenger = Challenger;
    type Pcs = Whir;

    fn pcs(&self) -> &Whir {
        &self.0
    }

    fn min_num_variables(&self) -> usize {
        FOLDING
    }

    fn build_witness(&self, tables: Vec<Table<F>>) -> Witness<F> {
        PrefixProver::<F, EF>::new_witness(tables, FOLDING)
    }

    fn committed_table<'a>(&self, data: &'a ProverData<Self>, index: usize) -> &'a Table<F> {
        data.table(index)
    }
}

fn config(cells: usize) -> Config {
    let variables = cells.next_power_of_two().ilog2() as usize;
    let folding_factor = FoldingFactor::Constant(FOLDING);
    let rounds = folding_factor.compute_folding_schedule(variables).unwrap().len() - 1;
    let parameters = ProtocolParameters {
        security_level: 20,
        pow_bits: 0,
        starting_log_inv_rate: 1,
        round_log_inv_rates: vec![2; rounds],
        folding_factor,
        soundness_type: SecurityAssumption::JohnsonBound,
    };
    Config(Whir::new(WhirConfig::new(variables, parameters).unwrap(), Radix2Bowers, tree()))
}

pub fn multi_stark(tables: &[(AnyAir, Trace)]) -> Verdict {
    let config = config(tables.iter().map(|(_, trace)| trace.values.len()).sum());
    let airs: Vec<&AnyAir> = tables.iter().map(|(air, _)| air).collect();
    let (proving_key, verifying_key) =
        p3_multi_stark::setup(&config, &airs, &mut challenger()).unwrap();

    let instances = tables.iter().map(|(air, trace)| {
        ProverInstance::new(air, Table::new(trace.transpose()), &proving_key, &[])
    });
    let instances = ProverInstances::new(instances.collect());
    let prove = || p3_multi_stark::prove(&config, instances, 0, &mut challenger()).unwrap();
    let proof = match catch_unwind(AssertUnwindSafe(prove)) {
        Ok(proof) => proof,
        Err(panic) => {
            let message = panic.downcast::<String>().unwrap();
            assert!(message.contains("fractions must sum to zero"), "{message}");
            return Verdict::Unbalanced;
        }
    };

    let instances = tables.iter().map(|(air, trace)| {
        VerifierInstance::new(air, &verifying_key, trace.height().ilog2() as usize, &[])
    });
    let instances = VerifierInstances::new(instances.collect());
    verdict(p3_multi_stark::verify(&config, instances, &proof, 0, &mut challenger()))
}
