//! Structure-aware forgeries: edits to the fields of a real proof, which mostly still decode.

use std::mem;

use conformance_circuits::ProofFile;
use conformance_verifier::{Error, Root, inspect, verify_conformance};
use serde_json::Value;

/// Numbers at which a length, a count or a field element goes wrong.
const EDGES: [u64; 10] = [
    0,
    1,
    63,
    64,
    255,
    1 << 18,
    u32::MAX as u64,
    0xffff_ffff_0000_0000,
    0xffff_ffff_0000_0001,
    u64::MAX,
];

/// A proof that verifies, as a tree of its fields.
pub struct Honest {
    bytes: Vec<u8>,
    fields: Value,
}

impl Honest {
    /// Takes a proof apart.
    pub fn new(proof: &[u8]) -> Self {
        assert_eq!(judge(proof), Ok(()));
        let fields = serde_json::to_value(ProofFile::decode(proof).expect("it verified"))
            .expect("it is plain data");
        Self { bytes: proof.into(), fields }
    }

    /// Applies the edits that `script` spells, and requires that the verifier refuses the result,
    /// even for the root that the result names. Says whether a changed proof got as far as the
    /// proof system.
    pub fn forge(&self, script: &[u8]) -> bool {
        let mut fields = self.fields.clone();
        let mut script = script.iter().map(|&byte| usize::from(byte));
        for _ in 0..=script.next().unwrap_or_default() % 3 {
            edit(&mut fields, &mut || script.next().unwrap_or_default());
        }
        let Ok(forged) = serde_json::from_value::<ProofFile>(fields).map(|file| file.encode())
        else {
            return false;
        };
        forged != self.bytes
            && matches!(judge(&forged).expect_err("a forgery was accepted"), Error::Invalid(_))
    }
}

fn judge(proof: &[u8]) -> Result<(), Error> {
    let claimed = inspect(proof)?.manifest;
    verify_conformance(Root { hash: claimed.hash, digest: claimed.root }, proof).map(drop)
}

/// Walks down to a field and changes it.
fn edit(field: &mut Value, next: &mut impl FnMut() -> usize) {
    let (how, which) = (next(), next());
    match field {
        _ if how == 255 => *field = Value::Null,
        Value::Object(fields) => {
            let count = fields.len().max(1);
            fields.values_mut().nth(which % count).into_iter().for_each(|field| edit(field, next));
        }
        Value::Array(items) if !items.is_empty() => {
            let at = which % items.len();
            match how % 32 {
                0 => items.truncate(at),
                1 => drop(items.remove(at)),
                2 => items.insert(at, items[at].clone()),
                3 => items.extend_from_within(..),
                4 => items.rotate_left(at),
                5 => items[at] = Value::Null,
                _ => edit(&mut items[at], next),
            }
        }
        Value::Array(items) => items.push(which.into()),
        Value::Null => {
            *field = [Value::from(""), 0.into(), Value::Array(Vec::new())][which % 3].clone()
        }
        Value::Bool(flag) => *flag = !*flag,
        Value::Number(number) => {
            let old = number.as_u64().unwrap_or_default();
            *field = [
                old ^ (1 << (which % 8)),
                old.wrapping_add(1),
                old.wrapping_sub(1),
                EDGES[which % 10],
            ][how % 4]
                .into();
        }
        Value::String(text) => *text = respell(mem::take(text), which),
    }
}

/// Another word of the same sort if `text` names a hash, a layout or a tier, and otherwise another
/// last character.
fn respell(mut text: String, which: usize) -> String {
    let sorts: [&[&str]; 3] = [
        &["hemera-0.3", "hemera-0.4"],
        &["canonical", "soft3"],
        &["alpha", "beta", "gamma", "delta", "epsilon"],
    ];
    if let Some(words) = sorts.into_iter().find(|words| words.contains(&text.as_str())) {
        return words[which % words.len()].into();
    }
    text.pop();
    text + &format!("{:x}", which % 20)
}
