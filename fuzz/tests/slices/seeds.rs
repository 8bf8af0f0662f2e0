//! Well-formed inputs to start from.

use std::sync::LazyLock;

use conformance_circuits::ProofFile;
use conformance_gate::record::{Amendment, Signature, State};
use conformance_manifest::{Digest, HashVersion, Kind, Manifest, Query, Scheme, Tier, sample};
use conformance_prover::{Request, prove};
use serde::Deserialize;
use serde_json::Value;

fn signature() -> String {
    let state = |condition: Option<&str>| State {
        tier: Tier::Epsilon,
        fingerprint: Digest([0xab; 32]),
        condition: condition.map(|text| text.parse().unwrap()),
    };
    let amendment = Amendment {
        project: "shop".into(),
        key: "shop::Money@v1 :: \"é\"".into(),
        old: state(None),
        new: Some(state(Some("any(unix, not(feature = \"std\"))"))),
        previous: Some(Digest([1; 32])),
        time: "2027-01-01T00:00:00Z".into(),
    };
    Signature::from_armored(amendment, "U1NIU0lH+/8=").unwrap().to_string()
}

pub fn signatures() -> Vec<Vec<u8>> {
    vec![signature().into()]
}

pub fn snapshots() -> Vec<Vec<u8>> {
    let print = Digest([0xcd; 32]);
    let annotated = format!(
        "\u{feff}# crate: shop\r\n# a remark\n# cfg(all(unix, feature = \"x\")): shop::Cart@v1\n\
         shop::Cart@v1\ttier=Beta {print}\n# approved 0123456789abcdef: shop::Cart@v1\n# signed: {}\n",
        signature()
    );
    let merged = format!(
        "<<<<<<< a\nabcd tier=beta {print}\n||||||| b\n=======\nabcd tier=delta {print}\n>>>>>>> c\n"
    );
    let others = [
        annotated,
        merged,
        format!("root  {print}\n"),
        "abcd  h0123456789abcdef  2:beef\nshop::*".into(),
    ];
    let plain = Kind::ALL
        .map(|kind| sample::snapshot_file(&sample::awkward(5, 3), kind, HashVersion::V0_3));
    plain.into_iter().chain(others).map(Into::into).collect()
}

pub fn scenarios() -> Vec<Vec<u8>> {
    [
        "object [1 2 3] # three\nformula [5 [0 2] [1 1_000]]\nbudget 10\nresult 1001 cost 3\n",
        "[8\n[1 0]]\nerror InvZero\n",
        "formula [1 18446744069414584320]\r\nhalt",
    ]
    .map(Into::into)
    .into()
}

pub fn matrices() -> Vec<Vec<u8>> {
    let matrix = r#"{"format": 1, "corpus": "shop::corpus@v1", "corpusVersion": "1", "minimumVectorCount": 2,
        "vectors": {
            "small": {"parse": {"outcome": "supported"}, "pack": {"outcome": "n/a:nothing to pack"}},
            "mixed": {"parse": {"outcome": "refused", "refusals": [
                {"code": "too-large", "kind": "limit", "artifact": "300", "issue": 12},
                {"code": "not-a-number", "artifact": "\u00e9", "byDesign": "it is a letter"}
            ]}}
        }}"#;
    vec![matrix.into()]
}

pub fn manifests() -> Vec<Vec<u8>> {
    let entries = [sample::awkward(3, 1), sample::realistic(4, 1)].concat();
    Scheme::ALL[..2]
        .iter()
        .map(|&scheme| Manifest::new(scheme, entries.clone()).unwrap().encode())
        .collect()
}

/// A plain proof, and one with every part of the statement. They use both hashes and both layouts.
pub fn proofs() -> Vec<Vec<u8>> {
    static PROOFS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
        let entries = sample::realistic(8, 1);
        let old = Manifest::new(Scheme::ALL[3], entries.clone()).unwrap();
        let new = Manifest::new(Scheme::ALL[0], sample::successor(&entries[2..], 3, 1)).unwrap();
        let disclose = [Query::Name(entries[2].key.name().into())];
        let plain = Request::new(&old);
        let full = Request::new(&new).since(&old).disclose(&disclose).label("v1.1");
        [plain, full].iter().map(|request| prove(request, |_| {}).unwrap().bytes).collect()
    });
    PROOFS.clone()
}

/// Those proofs with each list cut to one item. They have every field and still decode, at a
/// fraction of the size.
pub fn skeletons() -> Vec<Vec<u8>> {
    let skeleton = |proof: &Vec<u8>| {
        let mut file = serde_json::to_value(ProofFile::decode(proof).unwrap()).unwrap();
        let mut pending = vec![String::new()];
        while let Some(path) = pending.pop() {
            let mut cut = file.clone();
            if let Some(Value::Array(items)) =
                cut.pointer_mut(&path).filter(|it| it.get(1).is_some())
            {
                items.truncate(1);
                // An array of fixed size cannot be cut.
                if ProofFile::deserialize(&cut).is_ok() {
                    file = cut;
                }
            }
            match file.pointer(&path).unwrap() {
                Value::Object(fields) => {
                    pending.extend(fields.keys().map(|name| format!("{path}/{name}")))
                }
                Value::Array(items) if items.iter().all(Value::is_number) => {}
                Value::Array(items) => {
                    pending.extend((0..items.len()).map(|index| format!("{path}/{index}")))
                }
                _ => {}
            }
        }
        ProofFile::deserialize(&file).unwrap().encode()
    };
    proofs().iter().map(skeleton).collect()
}
