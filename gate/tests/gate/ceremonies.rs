//! Ceremonies over a history that is held in memory.

use std::collections::BTreeSet;

use conformance_gate::ceremony::{Base, Ceremonies, Destination, Reason};
use conformance_gate::error::{Cause, GateError};
use conformance_gate::finding::{Code, Severity};
use conformance_gate::history::{Commit, History, LedgerError};
use conformance_gate::ledger::Ledger;
use conformance_gate::record::{Amendment, RecordFile, Signature, State, approval};
use conformance_gate::signers::{Signers, Signing};
use conformance_manifest::{Digest, Kind, Tier};

/// Commits that are named by their index. Each has the value of one delta entry, or none if it is
/// unreadable.
#[derive(Default)]
struct Memory {
    commits: Vec<(Commit, Option<u8>)>,
    is_shallow: bool,
    is_partial: bool,
}

impl Memory {
    /// Each commit is its parents, its value and whether it is marked.
    fn of(commits: &[(&[usize], Option<u8>, bool)]) -> Self {
        let commit =
            |(id, &(parents, value, is_marked)): (usize, &(&[usize], Option<u8>, bool))| {
                let parents = parents.iter().map(usize::to_string).collect();
                let message = if is_marked { "[conformance:delta]" } else { "plain" }.into();
                (Commit { id: id.to_string(), parents, message, may_change_ledger: true }, value)
            };
        Self { commits: commits.iter().enumerate().map(commit).collect(), ..Self::default() }
    }

    fn ancestors(&self, commit: &str) -> BTreeSet<usize> {
        let index: usize = commit.parse().unwrap();
        self.commits[index]
            .0
            .parents
            .iter()
            .flat_map(|parent| self.ancestors(parent))
            .chain([index])
            .collect()
    }

    fn errors_since(&self, base: usize) -> Result<Vec<Code>, GateError> {
        let base =
            Base { revision: "base".into(), commit: base.to_string(), reason: Reason::Given };
        let findings =
            Ceremonies::new(base, self, self)?.audit(&self.ledger(self.head()).unwrap(), true)?;
        Ok(findings.iter().filter(|it| it.severity == Severity::Error).map(|it| it.code).collect())
    }
}

impl History for Memory {
    fn head(&self) -> &str {
        &self.commits.last().unwrap().0.id
    }

    fn is_shallow(&self) -> Result<bool, Cause> {
        Ok(self.is_shallow)
    }

    fn remote_branch(&self, _: &str, branch: &str) -> Result<Option<String>, Cause> {
        Ok((branch == "master").then(|| "1".into()))
    }

    fn merge_base(&self, commit: &str) -> Result<Option<String>, Cause> {
        Ok((&self.ancestors(commit) & &self.ancestors(self.head())).last().map(usize::to_string))
    }

    fn commits_since(&self, base: &str) -> Result<Vec<Commit>, Cause> {
        let range = &self.ancestors(self.head()) - &self.ancestors(base);
        Ok(range.into_iter().map(|index| self.commits[index].0.clone()).collect())
    }

    fn ledger(&self, commit: &str) -> Result<Ledger, LedgerError> {
        let value = self.commits[commit.parse::<usize>().unwrap()].1.ok_or_else(|| {
            match self.is_partial {
                true => LedgerError::NotFetched("not fetched".into()),
                false => LedgerError::Broken("broken".into()),
            }
        })?;
        let fingerprint = Digest([value; 32]);
        let mark = approval(
            &"a::One".parse().unwrap(),
            Some(&State { tier: Tier::Delta, fingerprint, condition: None }),
        );
        let text = format!("a::One  tier=delta  {fingerprint}\n# approved {mark}: a::One\n");
        let file = RecordFile::parse("file".into(), text.as_bytes(), Some(Kind::Encoding)).unwrap();
        Ok(Ledger::of_work_tree([&file], None).unwrap())
    }

    fn visit_records(&self, _: &str, _: &mut dyn FnMut(&[u8])) -> Result<(), Cause> {
        Err("these histories have no signatures to look for".into())
    }
}

impl Signing for Memory {
    fn sign(&self, _: Amendment) -> Result<Signature, Cause> {
        Err("these histories have no signers".into())
    }

    fn verify(&self, _: &Signers, _: &[&Signature]) -> Result<Vec<bool>, Cause> {
        Err("these histories have no signers".into())
    }
}

#[test]
fn a_marker_counts_only_on_the_commit_that_makes_the_change() {
    let start = (&[][..], Some(0), false);
    let cases: [(&[(&[usize], _, _)], bool); 6] = [
        (&[start, (&[0], Some(1), true), (&[0], Some(0), false), (&[2, 1], Some(1), false)], true),
        (&[start, (&[0], Some(1), false), (&[0], Some(0), false), (&[2, 1], Some(1), true)], false),
        // A merge that resolves two changes into a third makes a change of its own.
        (&[start, (&[0], Some(1), true), (&[0], Some(2), true), (&[2, 1], Some(3), false)], false),
        (&[start, (&[0], Some(1), true), (&[0], Some(2), true), (&[2, 1], Some(3), true)], true),
        (&[start, (&[0], None, true), (&[1], None, false), (&[2], Some(1), false)], true),
        (&[start, (&[0], None, true), (&[1], Some(0), false), (&[2], Some(1), false)], false),
    ];
    for (commits, passes) in cases {
        let expected = if passes { vec![] } else { vec![Code::MissingMarker] };
        assert_eq!(Memory::of(commits).errors_since(0).unwrap(), expected, "{commits:?}");
    }
}

#[test]
fn a_history_that_is_cut_or_has_no_readable_base_gives_no_verdict() {
    let mut cut =
        Memory::of(&[(&[], Some(0), false), (&[], Some(1), false), (&[1], Some(2), true)]);
    cut.is_shallow = true;
    assert!(matches!(cut.errors_since(0), Err(GateError::Shallow(_))));
    let mut partial =
        Memory::of(&[(&[], Some(0), false), (&[0], None, false), (&[1], Some(2), true)]);
    partial.is_partial = true;
    assert!(matches!(partial.errors_since(0), Err(GateError::Outside(_))));
    let unreadable = Memory::of(&[(&[], None, false), (&[0], Some(1), true)]);
    assert!(matches!(unreadable.errors_since(0), Err(GateError::UnreadableBase { .. })));
}

#[test]
fn the_default_base_is_the_target_or_the_merge_base_and_never_a_silent_fallback() {
    let history =
        Memory::of(&[(&[], Some(0), false), (&[0], Some(0), false), (&[0], Some(0), false)]);
    let base = |target: Option<&str>, default: Option<&str>| {
        let (target_branch, default_branch) = (target.map(String::from), default.map(String::from));
        Base::by_default(&history, &Destination { remote: None, target_branch, default_branch })
            .map(|it| it.commit)
    };
    assert_eq!(base(Some("master"), Some("gone")).unwrap(), "1");
    assert_eq!(base(None, None).unwrap(), "0");
    for missing in [base(Some("gone"), None), base(None, Some("gone"))] {
        assert!(
            missing
                .unwrap_err()
                .to_string()
                .ends_with("origin +refs/heads/gone:refs/remotes/origin/gone")
        );
    }
}
