//! Random histories: no enforced change passes without its ceremony, and the printed commands
//! always lead to a pass.
//!
//! `CONFORMANCE_FULL=1` runs many more seeds.

use std::fs;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::project::{Project, Ran};

const TIERS: [&str; 3] = ["gamma", "delta", "epsilon"];
const DELTA: usize = 1;
const MARKER: &str = "[conformance:delta]";

/// What the test knows of one entry, apart from anything that the gate says.
#[derive(Clone, Copy, PartialEq)]
struct Known {
    /// None if the entry is removed.
    value: Option<u32>,
    /// Whether the change that gave this value had its ceremony.
    had_ceremony: bool,
}

struct Story {
    project: Project,
    random: Xoshiro256PlusPlus,
    /// The crate's folder.
    folder: &'static str,
    entries: [Known; 3],
    at_base: [Option<u32>; 3],
    /// Whether every step since the last pass was by the book.
    is_honest: bool,
    counter: u32,
    log: Vec<String>,
}

/// A fixed entry stands between each two, so that git can merge the crate's own list.
fn listing(entries: &[Known; 3]) -> String {
    let line = |(tier, known): (&str, &Known)| {
        let entry =
            known.value.map(|value| format!("; {tier}|a::{tier}|{value}")).unwrap_or_default();
        format!("alpha|a::before_{tier}|0{entry}; alpha|a::after_{tier}|0")
    };
    TIERS.into_iter().zip(entries).map(line).collect::<Vec<_>>().join("; ") + "; alpha|a::last|0"
}

impl Story {
    fn new(seed: u64) -> Self {
        let entries = [Known { value: Some(0), had_ceremony: true }; 3];
        let project = Project::blessed(&[("a", &listing(&entries))]);
        project.make_keys(&["owner"]);
        project.run("init --signer keys/owner.pub").exits(0);
        project.write(".gitignore", &(project.read(".gitignore") + "/shallow\n"));
        project.land("first signer");
        let (random, log) = (Xoshiro256PlusPlus::seed_from_u64(seed), vec![format!("seed {seed}")]);
        Self {
            project,
            random,
            folder: "a",
            entries,
            at_base: [Some(0); 3],
            is_honest: true,
            counter: 0,
            log,
        }
    }

    /// Changes or removes one entry, by the book or with a part of its ceremony left out.
    fn change(&mut self, index: usize, is_honest: bool) {
        self.counter += 1;
        let is_addition = self.entries[index].value.is_none();
        let value = Some(self.counter).filter(|_| is_addition || self.random.random_ratio(5, 6));
        // An entry that comes back differs from the base because of its removal, and has that
        // change's standing.
        let had_ceremony = if is_addition { self.entries[index].had_ceremony } else { is_honest };
        self.entries[index] = Known { value, had_ceremony };
        self.is_honest &= is_honest;
        self.log.push(format!("{} = {value:?}, honest: {is_honest}", TIERS[index]));

        let path = format!("{}/conformance/encoding.snap", self.folder);
        let before = self.project.read(&path);
        self.project.entries(self.folder, &listing(&self.entries));
        self.project.run("bless --tier=epsilon --key keys/owner").exits(0);
        let drops_marker = !is_honest && index == DELTA && self.random.random();
        if !is_honest && !drops_marker {
            let is_ceremony =
                |line: &str| line.starts_with("# approved") || line.starts_with("# signed");
            let after = self.project.read(&path);
            let kept = after
                .split_inclusive('\n')
                .filter(|line| !is_ceremony(line) || before.contains(line));
            self.project.write(&path, &kept.collect::<String>());
        }
        self.project.commit(if index == DELTA && !drops_marker { MARKER } else { "change" });
    }

    /// One entry changes on a branch while another changes on main.
    fn pull_request(&mut self, index: usize, is_honest: bool) {
        let (other, before) = ((index + 1) % 3, self.entries);
        self.project.git("checkout --quiet -B side");
        self.change(index, is_honest);
        let on_side = self.entries[index];
        self.project.git("checkout --quiet main");
        self.entries = before;
        self.change(other, true);
        self.entries[index] = on_side;
        if self.random.random() {
            self.log.push("merge".into());
            self.project.git("merge --quiet --no-ff --message merge side");
        } else {
            self.log.push("squash".into());
            self.project.git("merge --quiet --squash side");
            self.project.commit("squashed");
            if index == DELTA && before[DELTA].value.is_some() {
                (self.entries[DELTA].had_ceremony, self.is_honest) = (false, false);
            }
        }
    }

    /// A change by the book is reverted, perhaps after it became the base.
    fn revert(&mut self, index: usize) {
        self.require_a_way_out();
        let before = self.entries;
        self.change(index, true);
        let was_released = self.random.random() && self.release();
        self.log.push(format!("revert, of a released change: {was_released}"));
        let takes_ceremony = self.entries[index].value.is_some()
            && (index == DELTA || (was_released && index > DELTA));
        self.project.git("revert --no-commit HEAD");
        self.project.commit("revert");
        (self.entries, self.is_honest) = (before, false);
        self.entries[index].had_ceremony = !takes_ceremony;
    }

    fn move_crate(&mut self) {
        let folder = if self.folder == "a" { "moved" } else { "a" };
        self.log.push(format!("move to {folder}"));
        self.project.git(&format!("mv {} {folder}", self.folder));
        self.project.members(&[folder]);
        self.project.commit("move");
        self.folder = folder;
    }

    /// Makes the head the base, if it passes.
    fn release(&mut self) -> bool {
        let passes = self.project.against_base().code == Some(0);
        if passes {
            self.log.push("release".into());
            self.project.git("tag --force base");
            self.at_base = self.entries.map(|known| known.value);
        }
        passes
    }

    /// A shallow clone gives the verdict of a full one, or asks for a fetch after which it does.
    fn require_same_when_shallow(&mut self, verdict: &Ran) {
        let _ = fs::remove_dir_all(self.project.path("shallow"));
        self.project.clone_shallow();
        let depth = self.random.random_range(1..4);
        self.project.git(&format!("-C shallow fetch --quiet --depth={depth} origin main"));
        self.project.git("-C shallow fetch --quiet --depth=1 origin tag base");
        let mut shallow = self.project.run_in("shallow", "check --against base");
        if shallow.code == Some(2) {
            self.project.fetch_as_told(shallow);
            shallow = self.project.run_in("shallow", "check --against base");
        }
        assert_eq!(shallow.code, verdict.code, "{}\n{:#?}", shallow.text, self.log);
    }

    fn require_a_way_out(&mut self) {
        let mut verdict = self.project.against_base();
        let lacks_ceremony = |(known, base): (&Known, &Option<u32>)| {
            base.is_some() && known.value != *base && !known.had_ceremony
        };
        if self.entries.iter().zip(&self.at_base).any(lacks_ceremony) {
            assert_eq!(
                verdict.code,
                Some(1),
                "a change passed without its ceremony\n{}\n{:#?}",
                verdict.text,
                self.log
            );
        } else if self.is_honest {
            assert_eq!(
                verdict.code,
                Some(0),
                "an honest history failed\n{}\n{:#?}",
                verdict.text,
                self.log
            );
        }
        if self.random.random_ratio(1, 4) {
            self.require_same_when_shallow(&verdict);
        }
        // Each entry needs one command, and a reverted signature one more. The last round sees the
        // pass.
        for _ in 0..5 {
            if verdict.code == Some(0) {
                self.entries.iter_mut().for_each(|known| known.had_ceremony = true);
                self.is_honest = true;
                return;
            }
            let command = verdict.offer("to accept").replace("SSH_KEY_FILE", "keys/owner");
            self.log.push(command.clone());
            let repair = self.project.run(&command).says("wrote");
            self.project.commit(if repair.text.contains(MARKER) { MARKER } else { "repair" });
            verdict = self.project.against_base();
        }
        panic!("the printed commands lead nowhere\n{}\n{:#?}", verdict.text, self.log);
    }
}

#[test]
fn no_change_passes_without_its_ceremony_and_every_failure_has_a_way_out() {
    let seeds = if std::env::var_os("CONFORMANCE_FULL").is_some() { 40 } else { 3 };
    for seed in 0..seeds {
        let mut story = Story::new(seed);
        for _ in 0..4 {
            for _ in 0..2 {
                let (index, is_honest) = (story.random.random_range(0..3), story.random.random());
                match story.random.random_range(0..8) {
                    0..3 => story.change(index, is_honest),
                    3..6 => story.pull_request(index, is_honest),
                    6 => story.revert(index),
                    _ => story.move_crate(),
                }
            }
            story.require_a_way_out();
            if story.random.random_ratio(1, 3) {
                story.release();
            }
        }
    }
}
