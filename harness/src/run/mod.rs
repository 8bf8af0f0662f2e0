//! Runs a crate's registered samples and mechanisms.

pub(crate) mod worker;

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use conformance_encoding::coverage::blind_spots;
use conformance_encoding::{Conformant, Encode, Encoder, Tier};
use conformance_gate::corpus::Table;
use conformance_gate::finding::Code;
use conformance_gate::log::Tag;
use walkdir::WalkDir;

use self::worker::Channel;

/// One registration. The macros submit these to `inventory`.
#[doc(hidden)]
pub struct Source {
    /// `FILE:LINE` of the attribute.
    pub location: &'static str,
    /// The text of its `cfg(...)`, or nothing.
    pub condition: &'static str,
    pub run: fn(&mut Run<'_>),
}

inventory::collect!(Source);

/// One recorded encoding of `T`.
#[doc(hidden)]
pub struct Version<T> {
    pub name: &'static str,
    pub tier: Tier,
    pub partial: bool,
    pub instance: fn() -> T,
    pub samples: fn() -> Vec<(&'static str, T)>,
    pub encode: fn(&T, &mut Encoder),
}

impl<T: Conformant + Encode> Version<T> {
    /// The version that the trait describes.
    pub fn of(partial: bool) -> Self {
        let (instance, samples) = (T::snapshot_instance, T::samples);
        Self { name: T::NAME, tier: T::TIER, partial, instance, samples, encode: T::encode }
    }
}

/// Where a registration reports its entries.
#[doc(hidden)]
pub struct Run<'a> {
    channel: &'a Channel,
    /// The crate's folder.
    folder: &'a Path,
}

impl Run<'_> {
    /// Records one entry. A panic in `produce` is that entry's fault, and the run goes on.
    pub fn entry(&mut self, name: &str, scenario: Option<&str>, tier: Tier, produce: impl FnOnce() -> Vec<u8>) {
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
        self.channel.send(Tag::Entry, &fields[..2 + usize::from(scenario.is_some())]);
        match catch_unwind(AssertUnwindSafe(produce)) {
            Ok(Ok(bytes)) => self.channel.queue(Tag::Output, &[&bytes]),
            Ok(Err((code, message))) => self.fault(code, &message),
            Err(_) => self.fault(Code::Panicked, &worker::last_panic()),
        }
    }

    /// Fails the registration.
    pub fn fault(&mut self, code: Code, message: &str) {
        self.channel.queue(Tag::Fault, &[code.name().as_bytes(), message.as_bytes()]);
    }

    /// Hands the gate the table of a corpus whose cells have been recorded as entries.
    pub(crate) fn table(&mut self, table: &Table) {
        self.channel.queue(Tag::Table, &[&table.to_json()]);
    }

    pub fn encoding<T>(&mut self, version: Version<T>) {
        let Version { name, tier, partial, instance, samples, encode } = version;
        let samples = samples().into_iter().map(|(scenario, value)| (Some(scenario), value));
        let values: Vec<_> = [(None, instance())].into_iter().chain(samples).collect();
        for (scenario, value) in &values {
            self.entry(name, *scenario, tier, || {
                let mut out = Encoder::new();
                encode(value, &mut out);
                out.finish()
            });
        }
        if tier.is_enforced() && !partial {
            for spot in blind_spots(values.iter().map(|(_, value)| value), tier, encode) {
                self.fault(Code::WeakSample, &format!("{name}: {spot}"));
            }
        }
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
            self.entry(name, Some(scenario.as_ref()), tier, || mechanism(input).to_canonical_bytes());
        }
    }

    pub fn files(&mut self, name: &str, tier: Tier, folder: &str, mechanism: impl Fn(&[u8]) -> Vec<u8>) {
        self.each_file(folder, "", |run, scenario, bytes| run.entry(name, Some(scenario), tier, || mechanism(bytes)));
    }

    /// Visits each file below `folder` whose name ends in `suffix`, with its path from there less that suffix.
    ///
    /// Hidden files and editors' backups are left out.
    pub fn each_file(&mut self, folder: &str, suffix: &str, mut visit: impl FnMut(&mut Self, &str, &[u8])) {
        let top = self.folder.join(folder);
        let wanted = |found: &walkdir::DirEntry| {
            let name = found.file_name().to_string_lossy();
            found.depth() == 0 || !(name.starts_with('.') || name.ends_with('~'))
        };
        let mut visited = 0;
        for found in
            WalkDir::new(&top).min_depth(1).follow_links(true).sort_by_file_name().into_iter().filter_entry(wanted)
        {
            let found = match found {
                Ok(found) => found,
                Err(error) => return self.fault(Code::BadScenario, &error.to_string()),
            };
            let parts = found.path().iter().skip(top.iter().count()).map(|part| part.to_str());
            let Some(path) = parts.collect::<Option<Vec<_>>>().map(|parts| parts.join("/")) else {
                return self.fault(Code::BadScenario, &format!("{} is not named in UTF-8", found.path().display()));
            };
            let Some(scenario) = path.strip_suffix(suffix).filter(|_| found.file_type().is_file()) else { continue };
            visited += 1;
            match fs::read(found.path()) {
                Ok(bytes) => visit(self, scenario, &bytes),
                Err(error) => self.fault(Code::BadScenario, &format!("{folder}/{path}: {error}")),
            }
        }
        if visited == 0 {
            self.fault(Code::BadScenario, &format!("{folder} holds no scenario files"));
        }
    }
}
