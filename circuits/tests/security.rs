//! Every statement that the verifier admits has 127 proven bits.

use std::collections::BTreeMap;

use conformance_circuits::{
    Circuit, Claim, Listed, MAX_LISTED, ProofFormat, SECURITY_BITS, Since, SpongeStates, Statement,
};
use conformance_manifest::{
    Counts, Digest, Entry, HashVersion, Key, MAX_ENCODED_BYTES, Root, Scheme, Tier,
};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const SHORTEST_ENTRY: usize = 38;

/// A claim with as many key rows as the verifier admits, or as few.
fn claim(scheme: Scheme, length: usize, entries: usize, roomy: bool) -> Claim {
    let key_rows = if roomy { 2 * entries + (length - 33 * entries) / 19 } else { entries };
    let counts = Counts([[0; 5], [0, 0, entries as u32, 0, 0]]);
    let root = Root { hash: scheme.hash, digest: Digest::default() };
    Claim { root, layout: scheme.layout, counts, length: length as u32, key_rows: key_rows as u32 }
}

fn longest_entries(count: usize) -> Vec<Listed> {
    let key = Key::from_bytes(&[b'a'; 255], Some(&[b'b'; 255])).unwrap();
    let entry = Entry { key, tier: Tier::Gamma, fingerprint: Digest::default() };
    (0..count as u32).map(|position| Listed { position, entry: entry.clone() }).collect()
}

fn circuit(
    format: ProofFormat,
    later: Claim,
    earlier: Option<Claim>,
    listed: [usize; 2],
) -> Circuit {
    let since = earlier.map(|manifest| Since { manifest, broken: longest_entries(listed[1]) });
    let statement =
        Statement { manifest: later, disclosed: longest_entries(listed[0]), since, label: None };
    Circuit::unhashed(format, &statement).unwrap()
}

fn sponge(format: ProofFormat, hash: HashVersion, length: usize) -> Circuit {
    Circuit::sponge(
        format,
        Root { hash, digest: Digest::default() },
        length,
        &SpongeStates::blank(length),
    )
    .unwrap()
}

/// The parameters follow from the number of variables alone, and every other input to the report
/// only adds error as it grows. So each size's own terms, plus those of a circuit that exceeds
/// every admitted one, bound all its shapes.
#[test]
fn a_bound_on_every_shape_has_the_bits() {
    ProofFormat::ALL.into_iter().for_each(bound_every_shape);
}

fn bound_every_shape(format: ProofFormat) {
    let most =
        claim(Scheme::default(), MAX_ENCODED_BYTES, MAX_ENCODED_BYTES / SHORTEST_ENTRY, true);
    let tallest = circuit(format, most, Some(most), [MAX_LISTED - 7000, 7000]);
    assert_eq!(
        tallest.whir().num_variables(),
        29,
        "the last row of the parameters is for 2^29 cells"
    );
    let outside = |circuit: &Circuit| -> f64 {
        let report = circuit.security_report().unwrap();
        let terms = report
            .terms()
            .iter()
            .filter(|term| term.component.is_none() && !term.label.contains("collision"));
        terms.map(|term| (-term.bits.bits()).exp2()).sum()
    };
    // No circuit has twice these tables, columns or rows, and no term grows faster than the product
    // of the three.
    let (worst_outside, claims) = (
        8.0 * outside(&tallest),
        4 * tallest.tables.iter().map(|t| t.air.columns.len()).sum::<usize>(),
    );
    assert!(worst_outside > 0.0);

    for variables in 12..=29 {
        let mut sized = sponge(format, HashVersion::V0_4, 0);
        sized.tables[0].log_height = variables - 8;
        let whir = sized.whir();
        assert_eq!(whir.num_variables(), variables);
        whir.validate_initial_claims(claims).unwrap();
        let own = (-sized.security_report().unwrap().security_bits().unwrap()).exp2();
        // The terms outside the commitment are paid for each codeword in a list that grows as the
        // rate falls.
        let list_growth = (whir.starting_log_inv_rate as f64
            - tallest.whir().starting_log_inv_rate as f64)
            .exp2();
        let error = own + (-whir.initial_claims_error(claims)).exp2() + list_growth * worst_outside;
        println!("{format}, 2^{variables} cells: {:.2} bits", -error.log2());
        assert!(
            -error.log2() >= SECURITY_BITS.into(),
            "{format}: 2^{variables} cells have {} bits",
            -error.log2()
        );
    }
}

#[test]
fn the_reports_of_real_statements_agree() {
    ProofFormat::ALL.into_iter().for_each(report_real_statements);
}

fn report_real_statements(format: ProofFormat) {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    let cases = if std::env::var_os("CONFORMANCE_FULL").is_some() { 100 } else { 2 };
    let mut circuits: Vec<_> = HashVersion::ALL
        .into_iter()
        .flat_map(|hash| [0, MAX_ENCODED_BYTES].map(|length| sponge(format, hash, length)))
        .collect();
    for bits in (6..=24).flat_map(|bits| vec![bits; cases]) {
        let mut any = || {
            let length = rng.random_range(1u32 << (bits - 1)..1 << bits) as usize;
            let length = length.clamp(SHORTEST_ENTRY, MAX_ENCODED_BYTES);
            let entries = rng.random_range(1..=(length / SHORTEST_ENTRY) as u32) as usize;
            claim(Scheme::ALL[rng.random_range(0..4u32) as usize], length, entries, rng.random())
        };
        let (later, earlier) = (any(), any());
        let listed = rng.random_range(0..=later.counts.total().min(40)) as usize;
        circuits.push(circuit(format, later, rng.random::<bool>().then_some(earlier), [listed, 0]));
    }
    let mut least = BTreeMap::new();
    for circuit in &circuits {
        let bits = circuit.security_report().unwrap().security_bits().unwrap();
        assert!(bits >= SECURITY_BITS.into(), "{bits} bits for {} cells", circuit.cells());
        let least = least.entry(circuit.whir().num_variables()).or_insert(bits);
        *least = bits.min(*least);
    }
    println!("{format}, {} statements: {least:.2?}", circuits.len());
}
