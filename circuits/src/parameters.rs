//! The commitment's parameters, which follow from the format and the size of the tables alone.

use p3_whir::{FoldingFactor, ProtocolParameters, SecurityAssumption};

use crate::ProofFormat;
use crate::engine::Whir;

/// The proven security of every proof, in bits.
pub const SECURITY_BITS: u32 = 127;

/// The level of each error term, so that their sum with BLAKE3's 128 bits reaches
/// [`SECURITY_BITS`].
const TERM_BITS: usize = 131;

/// The variables that each round folds, the base-2 logarithm of each round's inverse rate, and the
/// bits of grinding.
///
/// A lower rate and more grinding both buy a smaller proof with the prover's time. The prover needs
/// each column to lie within one part of the first fold, and the alphabet's are 2^10 long.
type Schedule = (&'static [usize], &'static [usize], usize);

/// Format 1, for 2^`variables` cells. Only small inputs spare time for size.
fn fast(variables: usize) -> Schedule {
    match variables {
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
    }
}

/// Format 2, for 2^`variables` cells. A proof is made once and downloaded often, so it
/// takes two to three times as long to make, to be up to half the size.
fn small(variables: usize) -> Schedule {
    match variables {
        ..=13 => (&[3, 4], &[5, 8], 14),
        14 => (&[4, 4], &[5, 8], 14),
        15 => (&[5, 4], &[5, 8], 15),
        16 => (&[5, 3, 3], &[6, 8, 10], 17),
        17 => (&[5, 3, 3], &[7, 9, 11], 18),
        18 => (&[6, 3, 3], &[7, 9, 11], 18),
        19 => (&[6, 3, 4], &[6, 8, 11], 18),
        20 => (&[6, 4, 4], &[5, 8, 11], 19),
        21 => (&[6, 3, 3, 3], &[4, 7, 9, 11], 20),
        22 => (&[6, 4, 3, 3], &[4, 6, 9, 11], 20),
        23 => (&[6, 4, 4, 3], &[4, 6, 9, 12], 21),
        24 => (&[6, 4, 4, 4], &[3, 5, 8, 12], 21),
        25 => (&[6, 4, 4, 5], &[3, 5, 8, 12], 21),
        26 => (&[6, 4, 4, 3, 3], &[3, 5, 7, 9, 12], 21),
        27 => (&[6, 4, 4, 4, 3], &[3, 4, 7, 10, 12], 22),
        28 => (&[6, 4, 4, 4, 4], &[3, 4, 7, 10, 13], 22),
        29.. => (&[7, 4, 4, 4, 4], &[3, 4, 7, 10, 13], 22),
    }
}

pub(crate) fn whir(format: ProofFormat, variables: usize) -> Whir {
    let (folds, rates, pow_bits) = match format {
        ProofFormat::Fast => fast(variables),
        ProofFormat::Small => small(variables),
    };
    let parameters = ProtocolParameters {
        security_level: TERM_BITS,
        pow_bits,
        starting_log_inv_rate: rates[0],
        round_log_inv_rates: rates[1..].into(),
        folding_factor: FoldingFactor::PerRound(folds.into()),
        soundness_type: SecurityAssumption::JohnsonBound,
    };
    Whir::new(variables, parameters)
        .expect("a test builds the parameters of every size that a statement can have")
}
