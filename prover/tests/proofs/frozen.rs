//! No format moves. The files in `fixtures/proofs` are never rewritten: a change needs a new format
//! version.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use conformance_air::F;
use conformance_circuits::engine::{Challenger, EF};
use conformance_circuits::{Circuit, Claim, ProofFormat, Since, Statement};
use conformance_manifest::{Counts, Digest, Entry, Key, Root, Scheme, Tier};
use conformance_prover::{Request, prove_as};
use p3_challenger::CanSample;
use p3_whir::WhirShape;

use crate::{holds, manifest};

/// Compares with the frozen file. `CONFORMANCE_FREEZE=1` writes the files that a new format version
/// lacks.
fn assert_frozen(format: ProofFormat, name: &str, bytes: &[u8]) {
    let version = format.version();
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../fixtures/proofs/{version}/{name}"));
    if std::env::var_os("CONFORMANCE_FREEZE").is_some() && !path.exists() {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
    }
    assert!(
        fs::read(&path).unwrap() == bytes,
        "this change alters {name}, and so format {version}"
    );
}

fn entries(release: u8) -> Vec<Entry> {
    let entry = |key: &str, tier, seed: u8| Entry {
        key: key.parse::<Key>().unwrap(),
        tier,
        fingerprint: Root::of(Default::default(), &[seed]).digest,
    };
    vec![
        entry("frame::Header@v1", Tier::Epsilon, 0),
        entry("frame::split@v1 :: \"two frames in one read\"", Tier::ALL[2 + release as usize], 1),
        entry("ledger::Posting@v1", Tier::Gamma, 10 + release),
        entry("ledger::settle@v1 :: \"empty\"", Tier::Alpha, 20 + release),
    ]
}

#[test]
fn the_frozen_proofs_verify_and_are_made_again() {
    let disclose = ["frame::*".parse().unwrap()];
    let schemes = Scheme::ALL.into_iter().zip(Scheme::ALL.into_iter().rev());
    for (scheme_index, (scheme, earlier_scheme)) in schemes.enumerate() {
        let (old, new) = (manifest(earlier_scheme, entries(0)), manifest(scheme, entries(1)));
        let requests = [
            ("root", Request::new(&new)),
            ("disclosure", Request::new(&new).disclose(&disclose).label("v1.1")),
            ("stability", Request::new(&new).since(&old)),
        ];
        for (index, (statement, request)) in requests.into_iter().enumerate() {
            let file = format!("{statement}-{}-{}.proof", scheme.hash, scheme.layout);
            // Format 1 holds the tables of every scheme. Format 2 shares them, so one scheme for
            // each statement does.
            let formats = [ProofFormat::Fast]
                .into_iter()
                .chain((index == scheme_index).then_some(ProofFormat::Small));
            for format in formats {
                let proof = prove_as(format, &request, |_| {}).unwrap();
                assert!(holds(&proof.bytes));
                assert_frozen(format, &file, &proof.bytes);
            }
        }
    }
}

/// The proofs above are small. This holds the table heights and the engine's parameters of every
/// larger size.
#[test]
fn the_shapes_of_larger_proofs_are_frozen() {
    for format in ProofFormat::ALL {
        assert_frozen(format, "shapes.txt", shapes(format).as_bytes());
    }
}

fn shapes(format: ProofFormat) -> String {
    let mut shapes =
        String::from("entries  log heights  cells  transcript after the commitment's parameters\n");
    for entries in (0..36)
        .map(|step| [2, 3][step % 2] << (step / 2))
        .chain([5000, 380_000])
        .filter(|&entries| entries <= 380_000u32)
    {
        let claim = Claim {
            root: Digest::default().into(),
            layout: Default::default(),
            counts: Counts([[entries, 0, 0, 0, 0], [0; 5]]),
            length: (61 * entries).min((14 << 20) - 1),
            key_rows: 2 * entries,
        };
        let since = (entries > 90_000 && entries % 3 > 0)
            .then(|| Since { manifest: claim, broken: Vec::new() });
        let statement = Statement { manifest: claim, disclosed: Vec::new(), since, label: None };
        let circuit = Circuit::unhashed(format, &statement).unwrap();
        let mut challenger = Challenger::new(circuit.transcript());
        let shape = WhirShape::new(&circuit.whir(), circuit.tables.len());
        shape.domain_separator::<F, EF>().seed(&mut challenger);
        let sample: F = challenger.sample();
        let heights: Vec<_> = circuit.tables.iter().map(|table| table.log_height).collect();
        writeln!(shapes, "{entries}  {heights:?}  2^{}  {sample}", circuit.whir().num_variables())
            .unwrap();
    }
    shapes
}
