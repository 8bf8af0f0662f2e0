//! Conditions read and print as they did when `cargo-platform` parsed them, since signatures cover
//! their text.

use conformance_gate::record::{Cfg, CfgExpr};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

#[test]
fn random_conditions_agree_with_cargo() {
    let pieces = [
        "all(",
        "any (",
        "not(",
        ")",
        ")",
        ")",
        ", ",
        ",",
        " ",
        "unix",
        "r#unix",
        "true",
        "false",
        "r#true",
        "a1",
        "feature=\"x\"",
        "feature = \" é,)\\\"",
        "=",
        "\"",
        "r#",
        "1",
        "é",
    ];
    let active = ["unix", "feature=\"x\""];
    let ours = active.map(|cfg| cfg.parse::<Cfg>().unwrap());
    let theirs = active.map(|cfg| cfg.parse::<cargo_platform::Cfg>().unwrap());
    let (mut rng, mut accepted) = (Xoshiro256PlusPlus::seed_from_u64(1), 0);
    for _ in 0..100_000 {
        let text: String =
            (0..rng.random_range(1..8)).map(|_| *pieces.choose(&mut rng).unwrap()).collect();
        let Ok(expected) = text.parse::<cargo_platform::CfgExpr>() else {
            // The compiler, unlike cargo, allows a comma after the argument of `not`.
            assert!(
                text.parse::<CfgExpr>().is_err() || text.contains("not(") && text.contains(','),
                "{text}"
            );
            continue;
        };
        let found: CfgExpr = text.parse().expect(&text);
        assert_eq!(found.to_string(), expected.to_string());
        assert_eq!(found.matches(&ours), expected.matches(&theirs), "{text}");
        accepted += usize::from(text.contains('('));
    }
    assert!(accepted > 300, "{accepted}");
}

#[test]
fn deep_nesting_is_refused() {
    assert!(("not(".repeat(100_000) + "a" + &")".repeat(100_000)).parse::<CfgExpr>().is_err());
}
