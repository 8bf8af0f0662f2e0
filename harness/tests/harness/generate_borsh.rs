//! Samples of borsh types, from their schema.

use std::collections::HashMap;
use std::io::{Error, Read};
use std::num::NonZeroU16;

use borsh::{BorshDeserialize, BorshSchema, BorshSerialize};
use conformance::wire::generate::{Codec, UnsampledPart, from_borsh};

fn generate<T: BorshSchema + BorshSerialize + BorshDeserialize>(
    examples: &[T],
) -> (Vec<T>, Vec<UnsampledPart>) {
    let codec = Codec {
        encode: &|value| borsh::to_vec(value).map_err(|error| error.to_string()),
        decode: &|bytes| borsh::from_slice(bytes).map_err(|error| error.to_string()),
        trying: &|_| {},
        debug: None,
    };
    let generated = from_borsh(&codec, examples);
    (
        generated.samples.iter().map(|sample| borsh::from_slice(&sample.bytes).unwrap()).collect(),
        generated.gaps,
    )
}

#[test]
fn variants_collections_and_extremes_are_covered() {
    #[derive(BorshSerialize, BorshDeserialize, BorshSchema, Clone)]
    enum Call {
        Twice(Box<Call>),
        Pay { to: [u8; 32], amount: u128, fee: i64, memo: Option<String> },
        Scores(HashMap<NonZeroU16, f32>),
    }
    let (all, gaps) = generate::<Call>(&[]);
    assert_eq!(gaps, []);
    let has = |test: fn(&Call) -> bool| all.iter().any(test);
    assert!(has(|call| matches!(call, Call::Twice(_))));
    assert!(has(|call| matches!(call, Call::Pay { amount: u128::MAX, to: [255, ..], .. })));
    assert!(has(|call| matches!(call, Call::Pay { fee: i64::MIN, .. })));
    assert!(has(|call| matches!(call, Call::Pay { memo: None, .. })));
    assert!(has(|call| matches!(call, Call::Scores(scores) if scores.len() > 2)));
    assert!(has(
        |call| matches!(call, Call::Scores(scores) if scores.contains_key(&NonZeroU16::MIN))
    ));
}

#[test]
fn a_checked_field_is_a_gap_until_an_example_fills_it() {
    #[derive(BorshSerialize, BorshSchema)]
    struct Email(String);
    impl BorshDeserialize for Email {
        fn deserialize_reader<R: Read>(reader: &mut R) -> Result<Self, Error> {
            let text = String::deserialize_reader(reader)?;
            if text.contains('@') { Ok(Self(text)) } else { Err(Error::other("no address")) }
        }
    }
    #[derive(BorshSerialize, BorshDeserialize, BorshSchema)]
    struct User {
        email: Option<Email>,
        age: i8,
    }
    assert_eq!(generate::<User>(&[]).1[0].path, "email");
    let (all, gaps) = generate(&[User { email: Some(Email("a@b".into())), age: -1 }]);
    assert_eq!(gaps, []);
    assert!(all.iter().any(|user| user.email.is_some() && user.age == i8::MAX));
}
