//! A user's table that looks up a hash and a permutation in each row.

use std::array::from_fn;

use conformance_air::F;
use conformance_air::hemera::sponge::{DIGEST_LANES, RATE, block, digest_lanes};
use conformance_air::hemera::{HashVersion, WIDTH, hash, permute};
use conformance_air::permutation::{HemeraAir, HemeraLookupAir, SboxDegree, ShortHash};
use p3_air::{Air, BaseAir, WindowAccess};
use p3_field::PrimeCharacteristicRing;
use p3_lookup::InteractionBuilder;

use crate::provers::{Trace, Verdict, multi_stark};
use crate::state;

const ACTIVE: usize = 0;
const WORDS: usize = ACTIVE + 1;
const LENGTH: usize = WORDS + RATE;
const DIGEST: usize = LENGTH + 1;
const INPUT: usize = DIGEST + DIGEST_LANES;
const OUTPUT: usize = INPUT + WIDTH;
const COLUMNS: usize = OUTPUT + WIDTH;

/// The tables of one proof have one type.
pub enum AnyAir {
    Plain(HemeraAir),
    Answers(HemeraLookupAir),
    Asks(HemeraLookupAir),
}

impl BaseAir<F> for AnyAir {
    fn width(&self) -> usize {
        match self {
            Self::Plain(air) => air.width(),
            Self::Answers(air) => air.width(),
            Self::Asks(_) => COLUMNS,
        }
    }

    fn main_next_row_columns(&self) -> Vec<usize> {
        Vec::new()
    }
}

impl<B: InteractionBuilder<F = F>> Air<B> for AnyAir {
    fn eval(&self, builder: &mut B) {
        let hemera = match self {
            Self::Plain(air) => return air.eval(builder),
            Self::Answers(air) => return air.eval(builder),
            Self::Asks(hemera) => hemera,
        };
        let main = builder.main();
        // A real table would also say in which rows this must be 1.
        let active = main.current_slice()[ACTIVE];
        let cell = |column: usize| -> B::Expr { main.current_slice()[column].into() };
        let (words, digest) = (from_fn(|at| cell(WORDS + at)), from_fn(|at| cell(DIGEST + at)));
        hemera.look_up_hash(builder, ShortHash { words, length: cell(LENGTH), digest }, active);
        hemera.look_up_permutation(
            builder,
            from_fn(|at| cell(INPUT + at)),
            from_fn(|at| cell(OUTPUT + at)),
            active,
        );
    }
}

/// The asking table, with one true row, and the table that answers it.
fn honest(version: HashVersion) -> [(AnyAir, Trace); 2] {
    let message = b"a short message";
    let digest = digest_lanes(&hash(version, message)).unwrap();
    let asked =
        ShortHash { words: block(message, 0), length: F::from_usize(message.len()), digest };
    let (input, mut output) = (state(3), state(3));
    permute(version, &mut output);

    let mut cells =
        [&[F::ONE][..], &asked.words, &[asked.length], &digest, &input, &output].concat();
    cells.resize(16 * COLUMNS, F::ZERO);
    let hemera = HemeraLookupAir::new(version, SboxDegree::Seven);
    let answers = hemera.generate_trace(&[input], &[asked]);
    [(AnyAir::Asks(hemera.clone()), Trace::new(cells, COLUMNS)), (AnyAir::Answers(hemera), answers)]
}

#[test]
fn true_lookups_are_accepted() {
    for version in HashVersion::ALL {
        assert_eq!(multi_stark(&honest(version)), Verdict::Accepted);
    }
}

#[test]
fn a_false_lookup_finds_no_answer() {
    for version in HashVersion::ALL {
        for column in WORDS..COLUMNS {
            let mut tables = honest(version);
            tables[0].1.values[column] += F::ONE;
            assert_eq!(multi_stark(&tables), Verdict::Unbalanced);
        }
    }
}

#[test]
fn a_false_hash_with_a_false_answer_is_refused() {
    for version in HashVersion::ALL {
        let mut tables = honest(version);
        let hemera = HemeraLookupAir::new(version, SboxDegree::Seven);
        tables[0].1.values[DIGEST] += F::ONE;
        tables[1].1.values[hemera.width() + hemera.columns().output[0]] += F::ONE;
        assert_eq!(multi_stark(&tables), Verdict::Refused);
    }
}

#[test]
fn a_permutation_of_another_start_state_does_not_answer_for_a_hash() {
    let version = HashVersion::V0_4;
    let hemera = HemeraLookupAir::new(version, SboxDegree::Seven);
    for lane in RATE..WIDTH {
        let mut tables = honest(version);
        let [(_, asks), (_, answers)] = &mut tables;
        // The second row answers the hash. It becomes a true permutation of a state with one more
        // lane set.
        let row = &mut answers.values[hemera.width()..2 * hemera.width()];
        let mut input = hemera.columns().input.map(|column| row[column]);
        input[lane] += F::ONE;
        let start = hemera.columns().input[0];
        row[start..]
            .copy_from_slice(&hemera.generate_trace(&[input], &[]).values[start..hemera.width()]);
        for at in 0..DIGEST_LANES {
            asks.values[DIGEST + at] = row[hemera.columns().output[at]];
        }
        assert_eq!(multi_stark(&tables), Verdict::Unbalanced);
    }
}

#[test]
fn a_row_cannot_take_back_another_s_false_lookup() {
    let mut tables = honest(HashVersion::V0_3);
    tables[0].1.values[COLUMNS + ACTIVE] = F::ONE;
    tables[0].1.values[2 * COLUMNS + ACTIVE] = F::NEG_ONE;
    assert_eq!(multi_stark(&tables), Verdict::Refused);
}

#[test]
fn a_table_of_the_other_version_does_not_answer() {
    let mut tables = honest(HashVersion::V0_3);
    tables[0].0 = AnyAir::Asks(HemeraLookupAir::new(HashVersion::V0_4, SboxDegree::Seven));
    assert_eq!(multi_stark(&tables), Verdict::Unbalanced);
}
