//! The `.nox` format.

use conformance::nox::{Expectation, MAX_DEPTH, Noun, NounError, Scenario, ScenarioProblem};

fn noun(text: &str) -> Noun {
    text.parse().unwrap()
}

#[test]
fn nouns_nest_to_the_right_within_limits() {
    assert_eq!(noun("[1 2 3_000]"), noun("[1[2 3000]]"));
    assert_ne!(noun("[1 2 3]"), noun("[[1 2] 3]"));
    let list = |depth| format!("[{}0]", "1 ".repeat(depth)).parse::<Noun>();
    let heads = |depth| format!("{}0{}", "[".repeat(depth), " 1]".repeat(depth)).parse::<Noun>();
    assert!(list(MAX_DEPTH).is_ok() && heads(MAX_DEPTH).is_ok());
    assert_eq!(
        (list(MAX_DEPTH + 1), heads(1_000_000)),
        (Err(NounError::TooDeep), Err(NounError::TooDeep))
    );
    assert!("18446744069414584320".parse::<Noun>().is_ok());
    for bad in
        ["18446744069414584321", "-1", "+1", "_", "0x1", "[1]", "[]", "[1 2", "1 2]", "1 2", ""]
    {
        assert!(bad.parse::<Noun>().is_err(), "{bad}");
    }
}

#[test]
fn a_scenario_reads_the_same_however_it_was_saved() {
    let clean =
        Scenario::parse(b"object [1 2]\nformula [0 2]\nbudget 1000\nresult 1\ncost 1\n").unwrap();
    assert_eq!(clean.expectation, Some(Expectation::Result(noun("1"), Some(1))));
    let saved = "\u{feff}# note\r\n\r\nObject\t[1 2] # pair\r\n[0\r\n  2]\t# axis\r\nbudget 1_000\r\nresult 1 cost 1";
    assert_eq!(Scenario::parse(saved.as_bytes()).unwrap(), clean);
    let bare = Scenario::parse(b"[1 7]").unwrap();
    assert_eq!((bare.object, bare.budget, bare.expectation), (noun("0"), 1_000_000, None));
}

#[test]
fn a_bad_scenario_names_its_line() {
    for (text, line, problem) in [
        ("[1 7]\nhalt\nerror InvZero", 3, ScenarioProblem::Twice("expectation")),
        ("[1 7]\ncost 3", 2, ScenarioProblem::CostAlone),
        ("[1 7]\nerror Oops", 2, ScenarioProblem::Kind),
        ("[1 7]\nbudgte 3", 2, ScenarioProblem::Keyword),
        ("formula [1 7]\n[0 1]", 2, ScenarioProblem::Keyword),
        ("\nformula [1", 2, ScenarioProblem::Noun(NounError::Unbalanced)),
        ("object 1", 1, ScenarioProblem::NoFormula),
    ] {
        let error = Scenario::parse(text.as_bytes()).unwrap_err();
        assert_eq!((error.line, error.problem), (line, problem), "{text}");
    }
}
