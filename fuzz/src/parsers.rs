//! No parser panics, and what one accepts it writes back and reads again unchanged.

use conformance::nox::Scenario;
use conformance_circuits::ProofFile;
use conformance_gate::corpus::Matrix;
use conformance_gate::record::{RecordFile, Sidecar, Signature};
use conformance_manifest::snapshot::{self, Snapshot};
use conformance_manifest::{Entry, Excerpt, HashVersion, Kind, Lookup, Manifest, Query};

/// Snapshot files, `manifest.snap`, and keys as the command line takes them.
pub fn snapshot(input: &[u8]) -> bool {
    let _ = snapshot::recorded_root(input).map_err(|error| error.to_string());
    for query in
        String::from_utf8_lossy(input).lines().filter_map(|line| line.parse::<Query>().ok())
    {
        assert!(!query.to_string().contains(char::is_control));
    }
    let read = |kind| match Snapshot::parse(input, kind) {
        Ok(Snapshot { entries, .. }) => {
            let saved: String = entries.iter().map(|entry| entry.line() + "\r\n").collect();
            assert_eq!(
                Snapshot::parse(saved.as_bytes(), kind).map(|again| again.entries),
                Ok(entries)
            );
            true
        }
        Err(error) => {
            assert!((1..=input.len()).contains(&error.line), "{error}");
            false
        }
    };
    Kind::ALL.map(read).contains(&true)
}

/// Snapshot files as the gate reads them, with conditions, approvals and signatures, and their
/// sidecars.
pub fn record(input: &[u8]) -> bool {
    Sidecar::parse(input);
    let entries = |file: &RecordFile| -> Vec<_> {
        file.entries.iter().map(|(key, recorded)| (key.clone(), recorded.state.clone())).collect()
    };
    let read = |kind| {
        let Ok(file) = RecordFile::parse("fuzzed".into(), input, kind) else { return false };
        let saved = file.render(None);
        let again = RecordFile::parse("saved".into(), saved.as_bytes(), kind)
            .expect("what `bless` writes is readable");
        assert_eq!((entries(&again), &again.damage), (entries(&file), &None));
        assert_eq!(again.render(None), saved);
        // The gate and the root must see the same entries.
        if let (Some(kind), None) = (kind, &file.damage) {
            let Snapshot { hash, entries: mut hashed, .. } =
                Snapshot::parse(input, kind).expect("the gate read it");
            assert_eq!(hash.map(|(_, hash)| hash), file.hash);
            hashed.sort();
            let gated = entries(&file).into_iter();
            assert!(
                gated
                    .map(|(key, it)| Entry { key, tier: it.tier, fingerprint: it.fingerprint })
                    .eq(hashed)
            );
        }
        true
    };
    [None, Some(Kind::Encoding), Some(Kind::Mechanism)].map(read).contains(&true)
}

/// The signed record of an epsilon change.
pub fn signature(input: &[u8]) -> bool {
    let Ok(signature) = String::from_utf8_lossy(input).parse::<Signature>() else { return false };
    let line = signature.to_string();
    assert!(!line.contains(['\n', '\r']));
    assert_eq!(
        Signature::from_armored(signature.amendment.clone(), &signature.armored()).as_ref(),
        Ok(&signature)
    );
    assert_eq!(line.parse(), Ok(signature));
    true
}

/// nox scenarios.
pub fn nox(input: &[u8]) -> bool {
    let Ok(scenario) = Scenario::parse(input) else { return false };
    for noun in [&scenario.object, &scenario.formula] {
        assert_eq!(noun.build(|_| Some(())), Some(()));
    }
    assert_eq!(Scenario::parse(&[input, b"\r\n# more\n"].concat()), Ok(scenario));
    true
}

/// Corpus matrices.
pub fn matrix(input: &[u8]) -> bool {
    let Ok(saved) = Matrix::parse(input).map(|matrix| matrix.render()) else { return false };
    assert_eq!(Matrix::parse(saved.as_bytes()).map(|again| again.render()), Ok(saved));
    true
}

/// Encoded manifests: each has one encoding, and answers for every entry in it.
pub fn manifest(input: &[u8]) -> bool {
    let Ok(manifest) = Manifest::decode(HashVersion::default(), input) else { return false };
    assert_eq!(manifest.encode(), input);
    assert_eq!(
        Manifest::new(manifest.scheme(), manifest.entries().to_vec()).as_ref(),
        Ok(&manifest)
    );
    let whole = Excerpt::from(manifest.clone());
    for entry in manifest.entries() {
        assert_eq!(whole.lookup(&entry.key), Lookup::Present(entry));
        assert!(!entry.to_string().contains(char::is_control));
    }
    true
}

/// Proof files: no two decode to one proof.
pub fn proof(input: &[u8]) -> bool {
    let Ok(file) = ProofFile::decode(input) else { return false };
    assert!(file.encode() == input);
    true
}
