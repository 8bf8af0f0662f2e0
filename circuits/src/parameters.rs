//! The commitment's parameters, which follow from the size of the tables alone.

use alloc::vec;
use alloc::vec::Vec;

use p3_whir::{FoldingFactor, ProtocolParameters, SecurityAssumption};

use crate::engine::Whir;

/// The proven security of every proof, in bits.
pub const SECURITY_BITS: u32 = 127;

/// The level of each error term, so that their sum with BLAKE3's 128 bits reaches [`SECURITY_BITS`].
const TERM_BITS: usize = 131;

/// The variables that each later round folds.
const FOLD: usize = 4;
/// The variables of the polynomial that is sent whole.
const FINAL_VARIABLES: usize = 6;

/// For 2^`variables` cells in tables of at most 2^`tallest` rows.
pub(crate) fn whir(variables: usize, tallest: usize) -> Whir {
    // Small proofs spend on a low rate and on grinding, which buy size. Large ones spend on neither.
    let (rate, first_fold, pow_bits): (usize, usize, usize) = match variables {
        ..=15 => (3, 5, 10),
        16..=17 => (5, 5, 21),
        18 => (4, 5, 20),
        19 => (3, 5, 19),
        20 => (2, 6, 18),
        _ => (1, 6, 18),
    };
    // The prover needs each column to lie within one part of the first fold.
    let mut folds = vec![first_fold.min(variables - tallest)];
    let mut rates: Vec<usize> = Vec::new();
    let mut left = variables - folds[0];
    while left > FINAL_VARIABLES {
        let shrink = if rates.is_empty() { 3 } else { 2 };
        rates.push(rates.last().unwrap_or(&rate) + folds[rates.len()] - shrink);
        folds.push(FOLD);
        left -= FOLD;
    }
    let parameters = ProtocolParameters {
        security_level: TERM_BITS,
        pow_bits,
        starting_log_inv_rate: rate,
        round_log_inv_rates: rates,
        folding_factor: FoldingFactor::PerRound(folds),
        soundness_type: SecurityAssumption::JohnsonBound,
    };
    Whir::new(variables, parameters).expect("a test builds the parameters of every size that a statement can have")
}
