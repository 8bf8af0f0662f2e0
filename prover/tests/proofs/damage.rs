//! No damaged proof is accepted, and none makes the verifier panic.

use std::collections::BTreeMap;

use conformance_circuits::{FileError, ProofFile};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use crate::{full, holds, proof_of_everything};

/// Every offset, or the statement's and a sample of the rest.
fn offsets(length: usize) -> Vec<usize> {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    (0..length).filter(|&offset| full() || offset < 400 || rng.random_ratio(1, 400)).collect()
}

#[test]
fn a_flipped_bit_in_any_byte_is_refused() {
    let proof = proof_of_everything();
    let offsets = offsets(proof.len());
    offsets.par_iter().for_each(|&offset| {
        let mut damaged = proof.clone();
        damaged[offset] ^=
            1 << Xoshiro256PlusPlus::seed_from_u64(offset as u64).random_range(0..8u32);
        assert!(!holds(&damaged), "byte {offset}");
    });
    println!("{} flips", offsets.len());
}

#[test]
fn a_proof_that_is_cut_or_runs_on_is_refused() {
    let proof = proof_of_everything();
    let offsets = offsets(proof.len());
    offsets.par_iter().for_each(|&length| {
        assert!(ProofFile::decode(&proof[..length]).is_err(), "{length} bytes")
    });
    assert!(matches!(
        ProofFile::decode(&[&proof[..], &[0]].concat()),
        Err(FileError::Malformed(_))
    ));
    println!("{} cuts", offsets.len());
}

#[test]
fn a_huge_length_anywhere_is_refused_without_allocating_for_it() {
    let proof = proof_of_everything();
    let number = |at: usize| u64::from_le_bytes(*proof[at..].first_chunk().unwrap());
    // Hashes and field elements are almost never this small, and every length is.
    let lengths: Vec<usize> =
        (0..=proof.len() - 8).filter(|&at| (1..2000).contains(&number(at))).collect();
    assert!(lengths.len() > 100);
    lengths.par_iter().for_each(|&at| {
        let mut damaged = proof.clone();
        damaged[at..at + 8].copy_from_slice(&(1u64 << 50).to_le_bytes());
        assert!(!holds(&damaged), "byte {at}");
    });
}

#[test]
fn a_field_element_has_one_encoding() {
    const ORDER: u64 = 0xffff_ffff_0000_0001;
    let mut file = ProofFile::decode(&proof_of_everything()).unwrap();
    // The witness is small enough to have an alias below 2^64.
    let before = file.encode();
    file.proof.opening.whir.final_pow_witness += conformance_air::F::new(1);
    let at = before.iter().zip(file.encode()).position(|(&a, b)| a != b).unwrap();
    let witness = u64::from_le_bytes(*before[at..].first_chunk().unwrap());
    let aliased =
        [&before[..at], &witness.checked_add(ORDER).unwrap().to_le_bytes(), &before[at + 8..]]
            .concat();
    assert!(matches!(ProofFile::decode(&aliased), Err(FileError::Malformed(_))));
}

/// The JSON pointer of every value, grouped by the pointer without its indices.
fn pointers(
    value: &Value,
    pointer: String,
    kind: String,
    found: &mut BTreeMap<String, Vec<String>>,
) {
    match value {
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(at, item)| {
                pointers(item, format!("{pointer}/{at}"), format!("{kind}/*"), found)
            });
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| {
                pointers(field, format!("{pointer}/{name}"), format!("{kind}/{name}"), found)
            });
        }
        _ => {}
    }
    found.entry(kind).or_default().push(pointer);
}

/// A vector grown, shrunk and emptied, and an option emptied.
fn resized(value: &Value) -> Vec<Value> {
    let mut variants = vec![Value::Null];
    if let Value::Array(items) = value {
        let grown = [&items[..], &[items.last().cloned().unwrap_or(0.into())]].concat();
        let sizes = [
            grown,
            [&items[..], items].concat(),
            items[..items.len().saturating_sub(1)].to_vec(),
            Vec::new(),
        ];
        variants.extend(sizes.map(Value::Array));
    }
    variants.dedup();
    variants.retain(|variant| variant != value);
    variants
}

#[test]
fn a_vector_or_option_of_another_size_is_refused() {
    let tree = serde_json::to_value(ProofFile::decode(&proof_of_everything()).unwrap()).unwrap();
    assert!(holds(&ProofFile::deserialize(&tree).unwrap().encode()));
    let mut kinds = BTreeMap::new();
    pointers(&tree, String::new(), String::new(), &mut kinds);

    // Returns how many of the variants had the right type.
    let try_variants = |tree: &mut Value, pointer: &String| -> usize {
        let original = tree.pointer(pointer).unwrap().clone();
        let typed = resized(&original).into_iter().filter_map(|variant| {
            *tree.pointer_mut(pointer).unwrap() = variant;
            ProofFile::deserialize(&*tree).ok()
        });
        let count = typed.inspect(|file| assert!(!holds(&file.encode()), "{pointer}")).count();
        *tree.pointer_mut(pointer).unwrap() = original;
        count
    };
    let counts = kinds.par_iter().map_init(
        || tree.clone(),
        |tree, (_, pointers)| {
            let first = try_variants(tree, &pointers[0]);
            let others = &pointers[1..if first > 0 && full() { pointers.len() } else { 1 }];
            first + others.iter().map(|pointer| try_variants(tree, pointer)).sum::<usize>()
        },
    );
    let count: usize = counts.sum();
    assert!(count > 60, "only {count} variants had the right type");
    println!("{count} resizings");
}

#[test]
fn an_option_or_vector_that_should_be_empty_is_refused_when_filled() {
    fn zeros<T: serde::de::DeserializeOwned>() -> T {
        bincode::serde::decode_from_slice(&[0; 4096], bincode::config::legacy()).unwrap().0
    }
    let file = ProofFile::decode(&proof_of_everything()).unwrap();
    let fillings: [fn(&mut ProofFile); 4] = [
        |file| file.proof.indexed = Some(zeros()),
        |file| file.proof.bus = Some(zeros()),
        |file| file.proof.preprocessed_opening = Some(file.proof.opening.clone()),
        |file| file.proof.opening.evals[1] = file.proof.opening.evals[0].clone(),
    ];
    for (index, fill) in fillings.into_iter().enumerate() {
        let mut file = file.clone();
        fill(&mut file);
        assert!(!holds(&file.encode()), "filling {index}");
    }
}
