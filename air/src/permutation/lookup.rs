//! The permutation as a table that others look up, by LogUp (Haböck,
//! <https://eprint.iacr.org/2022/1530>).
//!
//! A row that asks adds 1 to the count of its message, and a row of this table takes any amount
//! from the count of its own. Every count must sum to zero. Askers cannot cancel each other, since
//! their counts are 0 or 1 and there are fewer of them than the field's order. So each message that
//! is asked is one that a constrained row holds.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::array::from_fn;

use conformance_hemera::sponge::{DIGEST_LANES, LENGTH_LANE, RATE};
use conformance_hemera::{HashVersion, State, WIDTH};
use p3_air::{Air, AirBuilder, BaseAir, WindowAccess};
use p3_field::PrimeCharacteristicRing;
use p3_lookup::{Count, InteractionBuilder};
use p3_matrix::dense::RowMajorMatrix;

use super::{Columns, HemeraAir, SboxDegree};
use crate::{Column, F};

/// How often a row is looked up as a permutation.
const PERMUTATION_USES: Column = 0;
/// How often it is looked up as a hash.
const HASH_USES: Column = 1;
const OWN_COLUMNS: usize = 2;

/// "The message of this padded block and length has this digest." It has at most 55 bytes.
///
/// The lookup takes the words as field elements. To speak of bytes, the asking table must show that
/// each word is seven bytes, and that a byte 1 and then zeros follow the first `length` of them.
/// It must also show that `length` is at most 55.
#[derive(Clone, Copy, Debug)]
pub struct ShortHash<T> {
    /// The block, as [`conformance_hemera::sponge::block`] gives it.
    pub words: [T; RATE],
    /// The message's length in bytes.
    pub length: T,
    /// The digest, as [`conformance_hemera::sponge::digest_lanes`] gives it.
    pub digest: [T; DIGEST_LANES],
}

/// The input of the one permutation that hashes a short message.
fn only_block<T: PrimeCharacteristicRing>(words: &[T; RATE], length: &T) -> [T; WIDTH] {
    from_fn(|lane| match lane {
        ..RATE => words[lane].clone(),
        LENGTH_LANE => length.clone(),
        // Stops a chosen start state, which can be run backwards from any digest.
        _ => T::ZERO,
    })
}

/// A [`HemeraAir`] that answers lookups. Prove it in one batch with the tables that ask.
#[derive(Clone, Debug)]
pub struct HemeraLookupAir {
    table: HemeraAir,
    permutation_bus: String,
    hash_bus: String,
}

impl HemeraLookupAir {
    /// The table for one version of the hash.
    pub fn new(hash: HashVersion, degree: SboxDegree) -> Self {
        Self {
            table: HemeraAir::with_own_columns(hash, degree, OWN_COLUMNS),
            // The version in a bus's name stops a table of the other version from answering.
            permutation_bus: format!("{hash} permutation"),
            hash_bus: format!("{hash} hash"),
        }
    }

    /// Where each value is in a row.
    pub fn columns(&self) -> &Columns {
        self.table.columns()
    }

    /// The trace that answers each of these once: the inputs of permutations, and then hashes.
    pub fn generate_trace(
        &self,
        permutations: &[State],
        hashes: &[ShortHash<F>],
    ) -> RowMajorMatrix<F> {
        let blocks = hashes.iter().map(|hash| only_block(&hash.words, &hash.length));
        let inputs: Vec<State> = permutations.iter().copied().chain(blocks).collect();
        let hash_rows = permutations.len()..inputs.len();
        self.table.generate_trace_with(&inputs, |row, uses| {
            uses[PERMUTATION_USES] = F::from_bool(row < hash_rows.start);
            uses[HASH_USES] = F::from_bool(hash_rows.contains(&row));
        })
    }

    /// In another table's `eval`: where the cell `active` is 1, `output` is the permutation of
    /// `input`.
    pub fn look_up_permutation<B: InteractionBuilder<F = F>>(
        &self,
        builder: &mut B,
        input: [B::Expr; WIDTH],
        output: [B::Expr; WIDTH],
        active: B::Var,
    ) {
        ask(builder, &self.permutation_bus, input.into_iter().chain(output), active);
    }

    /// In another table's `eval`: where the cell `active` is 1, `hash` is true.
    ///
    /// That table must itself require `active` wherever it relies on the hash.
    pub fn look_up_hash<B: InteractionBuilder<F = F>>(
        &self,
        builder: &mut B,
        hash: ShortHash<B::Expr>,
        active: B::Var,
    ) {
        let input = only_block(&hash.words, &hash.length);
        ask(builder, &self.hash_bus, input.into_iter().chain(hash.digest), active);
    }
}

fn ask<B: InteractionBuilder>(
    builder: &mut B,
    bus: &str,
    message: impl Iterator<Item = B::Expr>,
    active: B::Var,
) {
    // Stops a row with a count of -1 from answering another row's false lookup.
    builder.assert_bool(active);
    let count: Count<B::Expr> = Count::bounded(active.into(), 1);
    builder.push_interaction(bus, message, count);
}

impl BaseAir<F> for HemeraLookupAir {
    fn width(&self) -> usize {
        self.table.width()
    }

    fn main_next_row_columns(&self) -> Vec<usize> {
        Vec::new()
    }
}

impl<B: AirBuilder<F = F> + InteractionBuilder> Air<B> for HemeraLookupAir {
    fn eval(&self, builder: &mut B) {
        self.table.eval(builder);
        let main = builder.main();
        let cell = |&column: &Column| -> B::Expr { main.current_slice()[column].into() };
        let Columns { input, output, .. } = self.columns();
        let answers = [
            (&self.permutation_bus, &output[..], PERMUTATION_USES),
            (&self.hash_bus, &output[..DIGEST_LANES], HASH_USES),
        ];
        for (bus, output, uses) in answers {
            // The whole input is in the message, which stops a row from answering for another
            // state. The count is free: a spare row is a true permutation too, so it has no lie to
            // offer.
            let message = input.iter().chain(output).map(&cell);
            builder.push_interaction(bus, message, Count::provided(-cell(&uses)));
        }
    }
}
