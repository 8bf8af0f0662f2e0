//! What a crate's code gives today, read from the logs of its gate's workers.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use conformance_manifest::{HashVersion, Key, Tier};

use crate::corpus::CorpusResults;
use crate::finding::{Code, first_difference};
use crate::log::{EventKind, PASSES, PROTOCOL, events, log_path};
use crate::nested::NestedSpot;
use crate::record::{Cfg, Condition, State};
use crate::wire::{Replay, WireType};

mod wire;

/// An entry as the code gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Seen {
    /// Its tier, fingerprint and condition.
    pub state: State,
    /// What was fingerprinted.
    pub bytes: Vec<u8>,
    /// `FILE:LINE` of its registration.
    pub location: String,
}

/// Something that gave no trustworthy bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// What kind of thing went wrong.
    pub code: Code,
    /// The entry, unless a whole registration failed.
    pub key: Option<Key>,
    /// `FILE:LINE` of the registration.
    pub location: String,
    /// What went wrong.
    pub message: String,
}

/// Everything that a crate's registrations gave.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Observed {
    /// The entries that gave the same bytes in every run.
    pub entries: BTreeMap<Key, Seen>,
    /// The table of the crate's corpus, whose cells are among the entries.
    pub table: Option<CorpusResults>,
    /// The types on the wire, by name. Their vectors are among the entries.
    pub wire: BTreeMap<String, WireType>,
    /// While there are any, the crate neither passes nor is blessed.
    pub faults: Vec<Fault>,
    /// The blind spots that are faults unless a nested type is recorded.
    pub nested_spots: Vec<NestedSpot>,
    /// The cfg values that the crate was compiled with, or none if it has no gate.
    pub cfgs: Option<Vec<Cfg>>,
    /// The cfg values of each further build whose results were merged in.
    pub later_cfgs: Vec<Vec<Cfg>>,
    /// The condition on the whole crate or on its gate, if that kept the gate out of a build.
    pub gate_condition: Option<Condition>,
}

/// Why logs cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LogError {
    /// A log cannot be opened.
    #[error("cannot read the gate's log: {0}")]
    Io(#[from] io::Error),
    /// The harness is of another release.
    #[error(
        "the crate's `conformance` dependency and this command are of different releases: update the older"
    )]
    Protocol,
}

/// An entry as a log has it. The order puts the key first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct LoggedEntry<'a> {
    name: &'a [u8],
    scenario: Option<&'a [u8]>,
    location: &'a [u8],
    condition: &'a [u8],
    tier: Tier,
    output: &'a [u8],
}

impl LoggedEntry<'_> {
    fn fault(&self, code: Code, message: String) -> Fault {
        let key = Key::from_bytes(self.name, self.scenario).ok();
        Fault { code, key, location: text(self.location), message }
    }
}

/// One run of every registration.
#[derive(Default)]
struct Pass<'a> {
    items: Vec<LoggedEntry<'a>>,
    table: Option<&'a [u8]>,
    /// Each with the location and the condition of its registration. Only the first pass has them.
    replays: Vec<(Replay, &'a [u8], &'a [u8])>,
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

impl Observed {
    /// Reads a package's logs from `folder`. A package with no logs has no gate, and so no entries.
    pub fn read(folder: &Path, package: &str, hash: HashVersion) -> Result<Self, LogError> {
        let paths = (0..PASSES.len())
            .map(|worker| log_path(folder, package, worker))
            .filter(|path| path.exists());
        let logs = paths.map(fs::read).collect::<Result<Vec<_>, _>>()?;
        let mut observed = Self::default();
        let mut passes = Vec::new();
        for log in &logs {
            observed.read_log(log, &mut passes)?;
        }
        if !logs.is_empty()
            && observed.faults.is_empty()
            && passes.len() != PASSES.iter().sum::<usize>()
        {
            return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into());
        }
        if let Some((first, later)) = passes.split_first() {
            observed.table = first
                .table
                .map(CorpusResults::from_json)
                .transpose()
                .map_err(|_| LogError::Protocol)?;
            first.items.iter().for_each(|item| observed.add(item, hash));
            if observed.faults.is_empty() {
                later.iter().for_each(|later| observed.require_same(first, later));
            }
            for (replay, location, condition) in &first.replays {
                observed.add_wire_type(replay, location, condition, hash);
            }
        }
        Ok(observed)
    }

    /// The cfg values of every build.
    pub fn builds(&self) -> impl Iterator<Item = &[Cfg]> {
        self.cfgs.iter().chain(&self.later_cfgs).map(Vec::as_slice)
    }

    /// Whether no build could have held an entry with this condition.
    pub fn compiles_out(&self, condition: Option<&Condition>) -> bool {
        let excuses = |cfgs| {
            self.gate_condition.iter().chain(condition).any(|condition| condition.excuses(cfgs))
        };
        self.cfgs.is_some() && self.builds().all(excuses)
    }

    fn read_log<'a>(&mut self, log: &'a [u8], passes: &mut Vec<Pass<'a>>) -> Result<(), LogError> {
        let (mut location, mut condition): (&[u8], &[u8]) = (&[], &[]);
        let (mut pass, mut running) = (Pass::default(), None);
        let mut trying = None;
        for (tag, fields) in events(log) {
            match (tag, &fields[..]) {
                (EventKind::Start, [PROTOCOL, cfgs @ ..]) => {
                    self.cfgs =
                        Some(cfgs.iter().filter_map(|cfg| text(cfg).parse().ok()).collect());
                }
                (EventKind::Registration, &[place, cfg]) => {
                    (location, condition, trying) = (place, cfg, None)
                }
                (EventKind::Trying, &[name, input]) => trying = Some((name, input)),
                (EventKind::Replay, &[replay]) => {
                    pass.replays.push((
                        Replay::from_bytes(replay).ok_or(LogError::Protocol)?,
                        location,
                        condition,
                    ));
                }
                (EventKind::Entry, &[&[tier], name, ref scenario @ ..]) => {
                    let (tier, scenario) = (
                        Tier::from_byte(tier).ok_or(LogError::Protocol)?,
                        scenario.first().copied(),
                    );
                    running = Some(LoggedEntry {
                        name,
                        scenario,
                        location,
                        condition,
                        tier,
                        output: &[],
                    });
                }
                (EventKind::Output, &[output]) => {
                    pass.items.extend(running.take().map(|item| LoggedEntry { output, ..item }))
                }
                (EventKind::Fault, &[code, message]) => {
                    let (code, message) =
                        (Code::named(&text(code)).ok_or(LogError::Protocol)?, text(message));
                    self.fail(match (running.take(), trying) {
                        (Some(item), _) => item.fault(code, message),
                        (None, Some((name, input))) if wire::is_codec_fault(code) => {
                            let message = format!("on {} {message}", text(input));
                            Fault {
                                code,
                                key: Key::from_bytes(name, None).ok(),
                                location: text(location),
                                message,
                            }
                        }
                        _ => Fault { code, key: None, location: text(location), message },
                    });
                }
                (EventKind::NestedSpot, &[code, message, &[tier], nested]) => {
                    let (code, tier) = Code::named(&text(code))
                        .zip(Tier::from_byte(tier))
                        .ok_or(LogError::Protocol)?;
                    let fault =
                        Fault { code, key: None, location: text(location), message: text(message) };
                    self.nested_spots.extend(passes.is_empty().then(|| NestedSpot {
                        fault,
                        tier,
                        nested: text(nested),
                    }));
                }
                (EventKind::CorpusResults, &[table]) if pass.table.is_none() => {
                    pass.table = Some(table)
                }
                (EventKind::CorpusResults, [_]) => {
                    let message = "a crate has one matrix, and so one corpus".to_string();
                    self.fail(Fault {
                        code: Code::DuplicateKey,
                        key: None,
                        location: text(location),
                        message,
                    });
                }
                (EventKind::Pass, []) => {
                    pass.items.sort_unstable();
                    passes.push(std::mem::take(&mut pass));
                }
                _ => return Err(LogError::Protocol),
            }
        }
        Ok(())
    }

    /// Notes a fault once, however many runs repeat it.
    pub(crate) fn fail(&mut self, fault: Fault) {
        if let Some(key) = &fault.key {
            self.entries.remove(key);
        }
        let order = |fault: &Fault| {
            let detail = fault.key.is_none().then(|| fault.message.clone());
            (fault.key.clone(), fault.location.clone(), fault.code, detail)
        };
        if let Err(at) = self.faults.binary_search_by_key(&order(&fault), order) {
            self.faults.insert(at, fault);
        }
    }

    fn add(&mut self, item: &LoggedEntry<'_>, hash: HashVersion) {
        let (name, scenario) = (text(item.name), item.scenario.map(text));
        let key = match Key::new(&name, scenario.as_deref()) {
            Ok(key) => key,
            Err(error) => {
                let message = format!(
                    "{name:?}{}: {error}",
                    scenario.map(|s| format!(" :: {s:?}")).unwrap_or_default()
                );
                return self.fail(Fault { key: None, ..item.fault(Code::BadKey, message) });
            }
        };
        let condition =
            (!item.condition.is_empty()).then(|| text(item.condition).parse::<Condition>());
        let condition = match condition.transpose() {
            Ok(condition) => condition,
            Err(error) => return self.fail(item.fault(Code::BadKey, error.to_string())),
        };
        let state = State {
            tier: item.tier,
            fingerprint: conformance_hemera::hash(hash, item.output),
            condition,
        };
        let seen = Seen { state, bytes: item.output.to_vec(), location: text(item.location) };
        if let Some(first) = self.entries.insert(key, seen) {
            self.fail(item.fault(
                Code::DuplicateKey,
                format!("is registered twice, here and at {}", first.location),
            ));
        }
    }

    fn require_same(&mut self, first: &Pass<'_>, later: &Pass<'_>) {
        for (one, other) in [(first, later), (later, first)] {
            for item in &one.items {
                let found = other
                    .items
                    .binary_search_by_key(&(item.name, item.scenario), |it| (it.name, it.scenario));
                let message = match found.map(|at| &other.items[at]) {
                    Ok(twin) if twin == item => continue,
                    Ok(twin) => {
                        format!(
                            "differs between two runs, from byte {}",
                            first_difference(item.output, twin.output)
                        )
                    }
                    Err(_) => "is not there in every run".to_string(),
                };
                self.fail(item.fault(Code::Nondeterministic, message));
            }
        }
    }
}
