//! One snapshot file with the gate's annotations: conditions, approvals, confirmations and
//! signatures.
//!
//! Each annotation is a comment that names its key, so the root and the order of lines are
//! untouched by it.

use std::collections::btree_map::Entry as Slot;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use conformance_manifest::snapshot::{
    Line, LineError, Marker, hash_header, lines, read_hash_header,
};
use conformance_manifest::{Entry, HashVersion, Key, Kind};

use super::blocks::{Blocks, SPACER};
use super::{Condition, ConditionError, RecordError, RecordProblem, Signature, State};

/// A key's line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Recorded {
    /// What the line says. After a merge, the side with the highest tier.
    pub state: State,
    /// The line's number, from 1.
    pub line: usize,
    /// What a merge left for the same key that differs from `state`.
    pub rivals: Vec<State>,
}

/// A snapshot file, read in a way that survives a bad merge.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RecordFile {
    /// Where it is or would be.
    pub path: PathBuf,
    /// The `# hash:` header.
    pub hash: Option<HashVersion>,
    /// The entries.
    pub entries: BTreeMap<Key, Recorded>,
    /// The latest [`approval`](super::approval)s of each key: one, or more after a merge.
    pub approvals: BTreeMap<Key, Vec<String>>,
    /// The confirmations of each key's latest state.
    pub confirmations: BTreeMap<Key, Vec<Confirmation>>,
    /// The signatures, in the file's order.
    pub signatures: Vec<Signature>,
    /// Comments that are not ours, which `bless` keeps.
    pub remarks: Vec<String>,
    /// The first conflict marker or repeated key. `bless` repairs these.
    pub damage: Option<RecordError>,
    /// Whether it has a `# blessed:` header, over which any two branches that bless the file would
    /// conflict.
    pub has_dated_header: bool,
}

/// What `bless` leaves for a marked commit to carry, when the commit that made a delta change
/// lacked the marker.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Confirmation {
    /// The [`approval`](super::approval) of the state that is confirmed.
    pub mark: String,
    /// The commit that it was written on. It makes each confirmation new, so that one can be made
    /// again.
    pub after: String,
}

impl RecordFile {
    /// Parses a file that holds entries of `kind`, or with none only annotations.
    pub fn parse(path: PathBuf, file: &[u8], kind: Option<Kind>) -> Result<Self, RecordError> {
        let mut read = Self { path, ..Self::default() };
        let mut conditions = Vec::new();
        let mut in_merge_base = false;
        for (number, line) in lines(file) {
            let step = match line {
                Ok(Line::Conflict(marker)) => {
                    in_merge_base = marker == Marker::Base;
                    read.note_damage(number, LineError::Conflict.into());
                    Ok(())
                }
                _ if in_merge_base => Ok(()),
                Ok(Line::Entry(entry)) if Some(entry.key.kind()) != kind => {
                    Err(LineError::WrongFile(entry.key.kind()).into())
                }
                Ok(Line::Entry(Entry { key, tier, fingerprint })) => {
                    read.add(key, State { tier, fingerprint, condition: None }, number);
                    Ok(())
                }
                Ok(Line::Comment(text)) if text.starts_with("cfg(") => condition(&text)
                    .map(|(key, condition)| conditions.push((number, key, condition))),
                Ok(Line::Comment(text)) => read.comment(&text),
                Err(error) => Err(error.into()),
            };
            step.map_err(|problem| RecordError {
                path: read.path.clone(),
                line: Some(number),
                problem,
            })?;
        }
        for (number, key, condition) in conditions {
            read.add_condition(number, &key, condition);
        }
        Ok(read)
    }

    fn note_damage(&mut self, line: usize, problem: RecordProblem) {
        self.damage.get_or_insert_with(|| RecordError {
            path: self.path.clone(),
            line: Some(line),
            problem,
        });
    }

    fn add(&mut self, key: Key, mut state: State, line: usize) {
        match self.entries.entry(key) {
            Slot::Vacant(slot) => _ = slot.insert(Recorded { state, line, rivals: Vec::new() }),
            Slot::Occupied(mut slot) => {
                let (key, first) = (slot.key().clone(), slot.get_mut());
                if state.tier > first.state.tier {
                    std::mem::swap(&mut state, &mut first.state);
                }
                if state != first.state {
                    first.rivals.push(state);
                }
                let other = format!("{}:{}", self.path.display(), first.line);
                self.note_damage(line, RecordProblem::Twice { key, other });
            }
        }
    }

    fn add_condition(&mut self, line: usize, key: &Key, condition: Condition) {
        let Some(recorded) = self.entries.get_mut(key) else { return };
        match &recorded.state.condition {
            None => {
                for state in recorded.rivals.iter_mut().chain([&mut recorded.state]) {
                    state.condition = Some(condition.clone());
                }
            }
            Some(first) if *first == condition => {}
            Some(_) => {
                recorded
                    .rivals
                    .push(State { condition: Some(condition), ..recorded.state.clone() });
                self.note_damage(line, RecordProblem::TwoConditions(key.clone()));
            }
        }
    }

    fn comment(&mut self, text: &str) -> Result<(), RecordProblem> {
        if let Some(hash) = read_hash_header(text).transpose()? {
            let differs = self.hash.replace(hash).is_some_and(|first| first != hash);
            return if differs { Err(RecordProblem::TwoHashes) } else { Ok(()) };
        }
        let (label, rest) =
            text.split_once(':').map_or((text, ""), |(label, rest)| (label, rest.trim_ascii()));
        match label.to_ascii_lowercase().split_ascii_whitespace().collect::<Vec<_>>()[..] {
            ["signed"] => self.signatures.push(rest.parse()?),
            ["approved", mark] if mark.len() == 16 => {
                self.approvals
                    .entry(Key::from_text(rest).map_err(LineError::from)?)
                    .or_default()
                    .push(mark.into());
            }
            ["confirmed", mark, "after", commit] if mark.len() == 16 => {
                let confirmation = Confirmation { mark: mark.into(), after: commit.into() };
                self.confirmations
                    .entry(Key::from_text(rest).map_err(LineError::from)?)
                    .or_default()
                    .push(confirmation);
            }
            ["blessed"] => self.has_dated_header = true,
            ["crate"] | ["generated;" | "generated", ..] => {}
            [spacer] if spacer.starts_with(SPACER) => {}
            _ => self.remarks.push(text.into()),
        }
        Ok(())
    }

    /// Whether the file would say nothing.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
            && self.approvals.is_empty()
            && self.confirmations.is_empty()
            && self.signatures.is_empty()
    }

    /// The file's text. `package` is the crate that it belongs to, if any.
    pub fn render(&self, package: Option<&str>) -> String {
        let mut header = vec![format!(
            "# generated; do not edit by hand. The #{SPACER} lines keep git's merges clean."
        )];
        header.extend(package.map(|package| format!("# crate: {package}")));
        header.extend(self.hash.map(hash_header));
        header
            .extend(self.remarks.iter().map(|remark| format!("# {remark}").trim_end().to_string()));

        let mut blocks = Blocks::default();
        for (key, Recorded { state, .. }) in &self.entries {
            if let Some(condition) = &state.condition {
                blocks.push(Some(key), format!("# {condition}: {}", key.text()));
            }
            let entry =
                Entry { key: key.clone(), tier: state.tier, fingerprint: state.fingerprint };
            blocks.push(Some(key), entry.line());
        }
        for (key, marks) in &self.approvals {
            for mark in marks {
                blocks.push(Some(key), format!("# approved {mark}: {}", key.text()));
            }
        }
        for (key, confirmations) in &self.confirmations {
            for Confirmation { mark, after } in confirmations {
                blocks.push(Some(key), format!("# confirmed {mark} after {after}: {}", key.text()));
            }
        }
        let mut written = BTreeSet::new();
        for signature in &self.signatures {
            let line = format!("# signed: {signature}");
            if written.insert(line.clone()) {
                blocks.push(Key::from_text(&signature.amendment.key).ok().as_ref(), line);
            }
        }
        blocks.render(&header)
    }
}

/// Reads `cfg(CONDITION): KEY`. Both sides may hold `):` inside quotes.
fn condition(text: &str) -> Result<(Key, Condition), RecordProblem> {
    let inside = &text["cfg(".len()..];
    let outside_quotes =
        |&(at, _): &(usize, &str)| inside[..at].matches('"').count().is_multiple_of(2);
    let (at, _) = inside.match_indices("):").take(64).find(outside_quotes).ok_or(ConditionError)?;
    Ok((Key::from_text(&inside[at + 2..]).map_err(LineError::from)?, inside[..at].parse()?))
}
