//! The commitment's parameters, which follow from the size of the tables alone.

use p3_whir::{FoldingFactor, ProtocolParameters, SecurityAssumption};

use crate::engine::Whir;

/// The proven security of every proof, in bits.
pub const SECURITY_BITS: u32 = 127;

/// The level of each error term, so that their sum with BLAKE3's 128 bits reaches [`SECURITY_BITS`].
const TERM_BITS: usize = 131;

/// For 2^`variables` cells.
///
/// Each round folds some variables of a code whose rate is 2 to the minus some power, after some bits of grinding.
/// A lower rate and more grinding both buy a smaller proof with the prover's time, which small inputs can spare.
/// The prover needs each column to lie within one part of the first fold, and the alphabet's are 2^10 long.
pub(crate) fn whir(variables: usize) -> Whir {
    let (folds, rates, pow_bits): (&[usize], &[usize], usize) = match variables {
        ..=13 => (&[3, 4], &[4, 5], 10),
        14 => (&[4, 4], &[4, 6], 10),
        15 => (&[5, 4], &[4, 6], 11),
        16 => (&[5, 3, 3], &[5, 7, 9], 15),
        17 => (&[5, 3, 3], &[6, 8, 10], 18),
        18 => (&[6, 3, 3], &[5, 7, 9], 17),
        19 => (&[6, 4, 3], &[4, 7, 8], 17),
        20 => (&[6, 4, 4], &[3, 5, 8], 17),
        21 => (&[6, 3, 3, 3], &[2, 4, 6, 8], 16),
        22 => (&[6, 4, 3, 3], &[2, 3, 5, 6], 16),
        23 => (&[6, 4, 4, 3], &[2, 3, 5, 7], 17),
        24 => (&[6, 4, 4, 4], &[2, 3, 5, 7], 18),
        25 => (&[6, 4, 3, 3, 3], &[1, 4, 6, 8, 10], 20),
        26 => (&[6, 4, 4, 3, 3], &[1, 4, 6, 8, 10], 20),
        27 => (&[7, 4, 4, 3, 3], &[1, 3, 5, 7, 9], 20),
        28 => (&[7, 4, 4, 4, 3], &[1, 3, 5, 7, 9], 21),
        29.. => (&[7, 4, 4, 4, 4], &[1, 3, 5, 7, 9], 22),
    };
    let parameters = ProtocolParameters {
        security_level: TERM_BITS,
        pow_bits,
        starting_log_inv_rate: rates[0],
        round_log_inv_rates: rates[1..].into(),
        folding_factor: FoldingFactor::PerRound(folds.into()),
        soundness_type: SecurityAssumption::JohnsonBound,
    };
    Whir::new(variables, parameters).expect("a test builds the parameters of every size that a statement can have")
}
