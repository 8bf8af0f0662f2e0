//! Runs a crate's registered samples and mechanisms.

mod encoding;
mod limits;
pub(crate) mod worker;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use conformance_encoding::{Encode, Tier};
use conformance_gate::corpus::CorpusResults;
use conformance_gate::finding::Code;
use conformance_gate::log::EventKind;
use conformance_gate::wire::Replay;
use walkdir::WalkDir;

pub use self::encoding::Version;
use self::worker::Channel;

/// One registration. The macros submit these to `inventory`.
#[doc(hidden)]
pub struct Registration {
    /// `FILE:LINE` of the attribute.
    pub location: &'static str,
    /// The text of its `cfg(...)`, or nothing.
    pub condition: &'static str,
    pub run: fn(&mut Recorder<'_>),
}

inventory::collect!(Registration);

/// Where a registration reports its entries.
#[doc(hidden)]
pub struct Recorder<'a> {
    channel: &'a Channel,
    /// The crate's folder.
    pub(crate) folder: &'a Path,
    /// Whether this pass searches samples for blind spots, and replays the types on the wire.
    pub(crate) checks_samples: bool,
}

impl Recorder<'_> {
    /// Records one entry. A panic in `produce` is that entry's fault, and the run goes on.
    pub fn entry(
        &mut self,
        name: &str,
        scenario: Option<&str>,
        tier: Tier,
        produce: impl FnOnce() -> Vec<u8>,
    ) {
        self.try_entry(name, scenario, tier, || Ok(produce()));
    }

    /// Records one entry, or the fault that `produce` gives for it.
    pub(crate) fn try_entry(
        &mut self,
        name: &str,
        scenario: Option<&str>,
        tier: Tier,
        produce: impl FnOnce() -> Result<Vec<u8>, (Code, String)>,
    ) {
        let fields = [&[tier as u8], name.as_bytes(), scenario.unwrap_or_default().as_bytes()];
        self.channel.send(EventKind::Entry, &fields[..2 + usize::from(scenario.is_some())]);
        match catch_unwind(AssertUnwindSafe(produce)) {
            Ok(Ok(bytes)) => self.channel.queue(EventKind::Output, &[&bytes]),
            Ok(Err((code, message))) => self.fault(code, &message),
            Err(_) => self.fault(Code::Panicked, &worker::last_panic()),
        }
    }

    /// Fails the registration.
    pub fn fault(&mut self, code: Code, message: &str) {
        self.channel.queue(EventKind::Fault, &[code.name().as_bytes(), message.as_bytes()]);
    }

    /// Hands the gate the table of a corpus whose cells have been recorded as entries.
    pub(crate) fn table(&mut self, table: &CorpusResults) {
        self.channel.queue(EventKind::CorpusResults, &[&table.to_json()]);
    }

    /// Says what a type's codec is about to run on, so that a panic, a hang or a crash names it.
    pub(crate) fn trying(&self, name: &str, input: &str) {
        self.channel.send(EventKind::Trying, &[name.as_bytes(), input.as_bytes()]);
    }

    /// Hands the gate a type's replay, from which it works out the entries.
    pub(crate) fn replayed(&mut self, replay: &Replay) {
        self.channel.queue(EventKind::Replay, &[&replay.to_bytes()]);
    }

    pub fn scenarios<S: AsRef<str>, I, O: Encode>(
        &mut self,
        name: &str,
        tier: Tier,
        scenarios: impl IntoIterator<Item = (S, I)>,
        mechanism: impl Fn(I) -> O,
    ) {
        let mut scenarios = scenarios.into_iter().peekable();
        if scenarios.peek().is_none() {
            self.fault(Code::BadScenario, &format!("{name} has no scenarios"));
        }
        for (scenario, input) in scenarios {
            self.entry(name, Some(scenario.as_ref()), tier, || {
                mechanism(input).to_canonical_bytes()
            });
        }
    }

    pub fn files(
        &mut self,
        name: &str,
        tier: Tier,
        folder: &str,
        mechanism: impl Fn(&[u8]) -> Vec<u8>,
    ) {
        self.each_file(
            folder,
            |_| true,
            |run, scenario, bytes| run.entry(name, Some(scenario), tier, || mechanism(bytes)),
        );
    }

    /// Visits each file below `folder` whose path from there is `chosen`, with that path.
    ///
    /// Hidden files and editors' backups are left out.
    pub fn each_file(
        &mut self,
        folder: &str,
        chosen: fn(&str) -> bool,
        mut visit: impl FnMut(&mut Self, &str, &[u8]),
    ) {
        let top = self.folder.join(folder);
        let wanted = |found: &walkdir::DirEntry| {
            let name = found.file_name().to_string_lossy();
            found.depth() == 0 || !(name.starts_with('.') || name.ends_with('~'))
        };
        let mut visited = 0;
        for found in WalkDir::new(&top)
            .min_depth(1)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(wanted)
        {
            let found = match found {
                Ok(found) => found,
                Err(error) => return self.fault(Code::BadScenario, &error.to_string()),
            };
            let parts = found.path().iter().skip(top.iter().count()).map(|part| part.to_str());
            let Some(path) = parts.collect::<Option<Vec<_>>>().map(|parts| parts.join("/")) else {
                return self.fault(
                    Code::BadScenario,
                    &format!("{} is not named in UTF-8", found.path().display()),
                );
            };
            if !found.file_type().is_file() || !chosen(&path) {
                continue;
            }
            visited += 1;
            match limits::read_scenario(found.path()) {
                Ok(bytes) => visit(self, &path, &bytes),
                Err(error) => self.fault(Code::BadScenario, &format!("{folder}/{path}: {error}")),
            }
        }
        if visited == 0 {
            self.fault(Code::BadScenario, &format!("{folder} holds no scenario files"));
        }
    }
}
