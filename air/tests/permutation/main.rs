//! The hemera AIR as its users see it: true rows pass both stock verifiers, and false rows neither.

mod cells;
mod forge;
mod lookups;
mod provers;

use std::array::from_fn;

use conformance_air::F;
use conformance_air::hemera::{HashVersion, State, permute};
use conformance_air::permutation::{HemeraAir, SboxDegree};
use forge::{input_reaching, with_first_partial_sbox};
use lookups::AnyAir;
use p3_air::BaseAir;
use p3_field::PrimeCharacteristicRing;
use provers::{Trace, Verdict, multi_stark, uni_stark};

const DEGREES: [SboxDegree; 2] = [SboxDegree::Seven, SboxDegree::Three];

fn state(seed: usize) -> State {
    from_fn(|lane| F::from_usize(16 * seed + lane).exp_u64(41))
}

#[track_caller]
fn assert_both(expected: Verdict, air: &HemeraAir, trace: Trace) {
    assert_eq!(uni_stark(air, trace.clone()), expected, "p3-uni-stark");
    assert_eq!(multi_stark(&[(AnyAir::Plain(air.clone()), trace)]), expected, "p3-multi-stark");
}

#[test]
fn each_row_holds_the_permutation_of_its_input() {
    let inputs: Vec<State> = (0..37).map(state).collect();
    for (hash, degree) in
        HashVersion::ALL.into_iter().flat_map(|hash| DEGREES.map(|degree| (hash, degree)))
    {
        let air = HemeraAir::with_own_columns(hash, degree, 1);
        let trace = air.generate_trace_with(&inputs, |row, own| own[0] = F::from_usize(row));
        assert_eq!(trace.values.len(), 64 * air.width());
        for (index, (row, mut state)) in
            trace.values.chunks(air.width()).zip(inputs.clone()).enumerate()
        {
            assert_eq!(row[0], F::from_usize(index));
            assert_eq!(air.columns().input.map(|column| row[column]), state);
            permute(hash, &mut state);
            assert_eq!(air.columns().output.map(|column| row[column]), state);
        }
    }
}

#[test]
fn a_false_output_is_refused() {
    for (hash, degree) in
        HashVersion::ALL.into_iter().flat_map(|hash| DEGREES.map(|degree| (hash, degree)))
    {
        let air = HemeraAir::new(hash, degree);
        let mut trace = air.generate_trace(&[state(1), state(2)]);
        assert_both(Verdict::Accepted, &air, trace.clone());
        *trace.values.last_mut().unwrap() += F::ONE;
        assert_both(Verdict::Refused, &air, trace);
    }
}

#[test]
fn a_partial_sbox_takes_zero_to_zero_and_nothing_else_to_it() {
    for hash in HashVersion::ALL {
        let air = HemeraAir::new(hash, SboxDegree::Seven);
        // Both S-boxes leave 0 and 1 as they are.
        for (x, false_output) in [(F::ZERO, F::ONE), (F::ONE, F::ZERO)] {
            let input = input_reaching(hash, x);
            let honest = with_first_partial_sbox(hash, &air, input, x);
            assert!(honest == air.generate_trace(&[input]), "the S-box's input is not {x}");
            assert_both(Verdict::Accepted, &air, honest);
            assert_both(
                Verdict::Refused,
                &air,
                with_first_partial_sbox(hash, &air, input, false_output),
            );
        }
    }
}

#[test]
fn the_manual_gives_the_widths() {
    let manual =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/air.md")).unwrap();
    for degree in DEGREES {
        let [old, new] = HashVersion::ALL.map(|hash| HemeraAir::new(hash, degree).width());
        let row = format!("| `SboxDegree::{degree:?}` | {old} | {new} |");
        assert!(manual.contains(&row), "the manual should have {row}");
    }
}
