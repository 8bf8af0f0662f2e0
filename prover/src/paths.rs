//! Every vector path that this CPU has makes the same traces and the same proofs.

use conformance_air::F;
use conformance_air::sponge::Columns;
use conformance_circuits::{Circuit, ProofFile, ProofFormat};
use conformance_hemera::{HashVersion, State};
use conformance_manifest::{Manifest, Scheme, sample};
use p3_field::PrimeCharacteristicRing;

use crate::field::Path;
use crate::stark::Prover;
use crate::trace::permutations::Permutations;
use crate::{Request, statement, trace};

#[test]
fn every_path_fills_the_same_permutations() {
    let state = |row: u64| -> State { std::array::from_fn(|lane| F::new(!row << lane)) };
    let inputs: Vec<State> = (0..32).map(state).collect();
    for hash in [HashVersion::V0_3, HashVersion::V0_4] {
        let columns = &Columns::new(hash);
        let fill = |path: Path| {
            let mut table = F::zero_vec(inputs.len() * columns.names.len());
            let cells = &mut table.chunks_mut(inputs.len()).collect::<Vec<_>>();
            path.run(Permutations { hash, columns, inputs: &inputs, cells });
            table
        };
        let plain = fill(Path::Scalar);
        assert!(Path::available().into_iter().all(|path| fill(path) == plain), "{hash}");
    }
}

/// The first size has short tables, and few of its lookups' gates take in two leaves. In the second
/// most do, and the zerocheck binds variables before it stores its rows.
#[test]
fn every_path_makes_the_same_proof() {
    for entries in [3, 600] {
        let manifest = Manifest::new(Scheme::default(), sample::realistic(entries, 1)).unwrap();
        let (format, request) = (ProofFormat::Fast, Request::new(&manifest));
        let statement = statement(&request).unwrap();
        let witness = trace::witness(&request, &statement, || ());
        let chains = witness.chains.clone();
        let circuit = &Circuit::new(format, &statement, &chains).unwrap();
        let traces = &witness.traces(circuit);

        let encoded = |path: Path| {
            let proof = path.run(Prover { circuit, traces, on_phase: &mut |_| () }).unwrap();
            let file =
                ProofFile { format, statement: statement.clone(), chains: chains.clone(), proof };
            let bytes = file.encode();
            assert_eq!(circuit.verify(file.proof), Ok(()), "{entries} entries on {path:?}");
            bytes
        };
        let proofs: Vec<Vec<u8>> = Path::available().into_iter().map(encoded).collect();
        assert!(proofs.iter().all(|proof| *proof == proofs[0]), "{entries} entries");
    }
}
