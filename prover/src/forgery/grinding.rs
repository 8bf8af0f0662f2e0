//! The verifier checks each proof of work that the security level counts.

use conformance_circuits::Circuit;
use conformance_manifest::{Manifest, Scheme, sample};

use super::is_full_run;
use super::kit::cheat::prove_skipping_work;
use crate::{ProofFormat, Request, statement, trace};

#[test]
fn a_prover_that_skips_any_of_its_grinding_is_refused() {
    let sizes: &[usize] = if is_full_run() { &[3, 300, 3000] } else { &[3] };
    let mut refused = 0;
    for &entries in sizes {
        let manifest = Manifest::new(Scheme::default(), sample::realistic(entries, 1)).unwrap();
        let request = Request::new(&manifest);
        let statement = statement(&request).unwrap();
        for format in ProofFormat::ALL {
            let witness = trace::witness(&request, &statement, || ());
            let circuit = Circuit::new(format, &statement, &witness.chains).unwrap();
            let traces = witness.traces(&circuit);

            let (honest, grinds) = prove_skipping_work(&circuit, &traces, None);
            assert_eq!(circuit.verify(honest), Ok(()));
            assert!(
                grinds > circuit.whir().n_rounds(),
                "each round's queries, and the last, follow some grinding"
            );
            for skipped in 0..grinds {
                let (proof, _) = prove_skipping_work(&circuit, &traces, Some(skipped));
                let reason = circuit.verify(proof).unwrap_err().to_string();
                assert!(
                    reason.contains("Pow"),
                    "{format}, {entries} entries, skipping {skipped}: {reason}"
                );
                refused += 1;
            }
        }
    }
    println!("{refused} skipped proofs of work refused");
}
