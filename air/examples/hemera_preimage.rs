//! Proves a statement of our own with the hemera AIR and stock `p3-uni-stark`:
//!
//! > This digest is the hash of twenty ASCII characters.
//!
//! The proof is not zero-knowledge, so it does not hide them.

use std::error::Error;

use conformance_air::F;
use conformance_air::hemera::sponge::{self, DIGEST_LANES, LENGTH_LANE, WORD_BYTES};
use conformance_air::hemera::{HashVersion, WIDTH, hash};
use conformance_air::permutation::{HemeraAir, SboxDegree};
use p3_air::{Air, AirBuilder, BaseAir, WindowAccess};
use p3_blake3::Blake3;
use p3_challenger::{HashChallenger, SerializingChallenger64};
use p3_commit::ExtensionMmcs;
use p3_dft::Radix2DitParallel;
use p3_field::PrimeCharacteristicRing;
use p3_field::extension::CubicTrinomialExtensionField;
use p3_fri::{FriParameters, TwoAdicFriPcs};
use p3_matrix::dense::RowMajorMatrix;
use p3_merkle_tree::MerkleTreeMmcs;
use p3_symmetric::{CompressionFunctionFromHasher, SerializingHasher};
use p3_uni_stark::{StarkConfig, prove, verify};

const HASH: HashVersion = HashVersion::V0_4;
const LENGTH: usize = 20;
const ASCII_BITS: usize = 7;

/// A row is the bits of each character, and then a permutation. Only the first row is about the
/// text.
struct AsciiPreimage {
    hemera: HemeraAir,
}

impl AsciiPreimage {
    fn new() -> Self {
        Self { hemera: HemeraAir::with_own_columns(HASH, SboxDegree::Seven, LENGTH * ASCII_BITS) }
    }

    fn trace(&self, text: &[u8; LENGTH]) -> RowMajorMatrix<F> {
        let mut inputs = Vec::new();
        let _final_state = sponge::absorb(HASH, text, |input| inputs.push(*input));
        self.hemera.generate_trace_with(&inputs, |_row, bits| {
            for (index, bit) in bits.iter_mut().enumerate() {
                let character = text[index / ASCII_BITS];
                *bit = F::from_u8((character >> (index % ASCII_BITS)) & 1);
            }
        })
    }
}

impl BaseAir<F> for AsciiPreimage {
    fn width(&self) -> usize {
        self.hemera.width()
    }

    fn num_public_values(&self) -> usize {
        DIGEST_LANES
    }
}

impl<B: AirBuilder<F = F>> Air<B> for AsciiPreimage {
    fn eval(&self, builder: &mut B) {
        self.hemera.eval(builder);
        let main = builder.main();
        let (row, columns) = (main.current_slice(), self.hemera.columns());

        // The sponge starts at zero. It takes the text and then a byte 1, seven bytes to a lane.
        let weight = |position: usize, bit: usize| F::new(1 << (8 * (position % WORD_BYTES) + bit));
        let mut input = [B::Expr::ZERO; WIDTH];
        for (index, &bit) in row[..LENGTH * ASCII_BITS].iter().enumerate() {
            // Stops a character that is not ASCII, or that spills into its neighbour.
            builder.assert_bool(bit);
            let (position, bit): (usize, B::Expr) = (index / ASCII_BITS, bit.into());
            input[position / WORD_BYTES] += bit * weight(position, index % ASCII_BITS);
        }
        input[LENGTH / WORD_BYTES] += weight(LENGTH, 0);
        input[LENGTH_LANE] += F::from_usize(LENGTH);

        for (column, lane) in columns.input.into_iter().zip(input) {
            // Stops a free lane: the permutation can be run backwards from any digest.
            builder.when_first_row().assert_eq(row[column], lane);
        }
        for lane in 0..DIGEST_LANES {
            // Stops a proof about another digest.
            let digest = builder.public_values()[lane];
            builder.when_first_row().assert_eq(row[columns.output[lane]], digest);
        }
    }
}

type Challenge = CubicTrinomialExtensionField<F>;
type Tree = MerkleTreeMmcs<
    F,
    u8,
    SerializingHasher<Blake3>,
    CompressionFunctionFromHasher<Blake3, 2, 32>,
    2,
    32,
>;
type Pcs = TwoAdicFriPcs<F, Radix2DitParallel<F>, Tree, ExtensionMmcs<F, Challenge, Tree>>;
type Config =
    StarkConfig<Pcs, Challenge, SerializingChallenger64<F, HashChallenger<u8, Blake3, 32>>>;

fn config() -> Config {
    let tree =
        Tree::new(SerializingHasher::new(Blake3), CompressionFunctionFromHasher::new(Blake3), 0);
    let fri = FriParameters {
        // Constraints of degree seven need a blowup of eight.
        log_blowup: 3,
        log_final_poly_len: 0,
        max_log_arity: 1,
        num_queries: 100,
        batch_proof_of_work_bits: 0,
        commit_proof_of_work_bits: 0,
        query_proof_of_work_bits: 8,
        mmcs: ExtensionMmcs::new(tree.clone()),
    };
    // The library does not absorb the constraints, so the transcript starts from the statement's
    // name.
    let statement = format!("{HASH} of {LENGTH} ASCII characters");
    let challenger = SerializingChallenger64::from_hasher(statement.into_bytes(), Blake3);
    Config::new(Pcs::new(Radix2DitParallel::default(), tree, fri), challenger)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (air, config) = (AsciiPreimage::new(), config());
    let public_values = |digest| sponge::digest_lanes(&digest).ok_or("no message has this digest");

    let text = b"a statement of yours";
    let digest = hash(HASH, text);
    let proof = prove(&config, &air, air.trace(text), &public_values(digest)?)
        .map_err(|error| error.to_string())?;
    verify(&config, &air, &proof, &public_values(digest)?).map_err(|error| format!("{error:?}"))?;
    println!("verified: {digest} is {HASH} of {LENGTH} ASCII characters");

    let other = hash(HASH, b"another");
    if verify(&config, &air, &proof, &public_values(other)?).is_ok() {
        return Err("the proof passed for another digest".into());
    }
    println!("refused: the same proof for {other}");
    Ok(())
}

#[test]
fn only_a_true_statement_is_proved() {
    main().unwrap();
    let (air, config) = (AsciiPreimage::new(), config());
    let digest_of = |trace: &RowMajorMatrix<F>| -> Vec<F> {
        air.hemera.columns().output[..DIGEST_LANES]
            .iter()
            .map(|&column| trace.values[column])
            .collect()
    };
    let holds = |trace: RowMajorMatrix<F>, digest: &[F]| {
        verify(&config, &air, &prove(&config, &air, trace, digest).unwrap(), digest).is_ok()
    };
    let honest = air.trace(b"a statement of yours");
    assert!(holds(honest.clone(), &digest_of(&honest)));
    assert!(!holds(honest.clone(), &[F::ONE; DIGEST_LANES]), "another digest");

    // The two top bits of `a` are 1 and 1, which weigh the same as 3 and 0.
    let mut wide = honest.clone();
    wide.values[5..7].copy_from_slice(&[F::from_u8(3), F::ZERO]);
    assert!(!holds(wide, &digest_of(&honest)), "a bit that is neither 0 nor 1");

    let mut input = air.hemera.columns().input.map(|column| honest.values[column]);
    input[WIDTH - 1] = F::ONE;
    let shifted = air.hemera.generate_trace_with(&[input], |_, bits| {
        bits.copy_from_slice(&honest.values[..bits.len()])
    });
    assert!(!holds(shifted.clone(), &digest_of(&shifted)), "another start state");
}
