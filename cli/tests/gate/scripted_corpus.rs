//! A crate whose corpus is the lines of its `entries.txt`.
//!
//! A line is a vector, `NAME|LOADER|RUN`, or starts with `@` and sets something. A refusal is
//! `CODE,KIND,ARTIFACT`.

use conformance::corpus::{Corpus, Loaded, Outcome, Refusal};

conformance::gate!();

fn refusal(text: &str) -> Refusal {
    let [code, kind, artifact] = text.split(',').collect::<Vec<_>>()[..] else { panic!("out of cheese") };
    let refusal = Refusal::new(code, artifact.trim_end_matches('\'')).detail(format!("about {artifact}"));
    if kind.is_empty() { refusal } else { refusal.kind(kind) }
}

fn outcome(text: &str) -> Outcome {
    match text {
        "ok" | "nothing" => Outcome::Supported,
        "n/a" => Outcome::NotApplicable("no-work".into()),
        "untyped" => Outcome::Refused(Vec::new()),
        "partial" => Outcome::of_parts([1, 2], [(1, Ok(())), (1, Ok(()))]),
        "whole" => Outcome::of_parts([1, 2], [(2, Ok(())), (1, Ok(()))]),
        _ => text.split('+').map(refusal).collect::<Vec<_>>().into(),
    }
}

#[conformance::corpus(name = "a::corpus@v1", tier = gamma)]
fn corpus() -> Corpus<&'static str> {
    let script = std::fs::read_to_string("entries.txt").unwrap().leak();
    let lines: Vec<Vec<&str>> = script.lines().map(|line| line.split('|').collect()).collect();
    let version = lines.iter().find(|line| line[0] == "@version").map_or("1", |line| line[1]);
    let vectors = lines.iter().filter(|line| !line[0].starts_with('@')).map(|line| (line[0], (line[1], line[2])));
    let corpus = Corpus::new(version, vectors)
        .loader("load", |&(load, run)| {
            let is_fatal = load == "nothing" || load.starts_with("FATAL");
            Loaded { outcome: outcome(load), model: (!is_fatal).then_some(run) }
        })
        .surface("run", |run| outcome(run));
    lines.iter().fold(corpus, |corpus, line| match line[..] {
        ["@expect", vector, surface, code] => corpus.expect_refusal(vector, surface, code),
        ["@allow", vector, surface, allowed, reason] => corpus.by_design(vector, surface, refusal(allowed), reason),
        ["@reserve", issue, ref codes @ ..] => corpus.reserve_issue(issue.parse().unwrap(), codes),
        ["@assign", code, issue] => corpus.assign_code(code, issue.parse().unwrap()),
        ["@bar", kind] => corpus.never_by_design(kind),
        _ => corpus,
    })
}
