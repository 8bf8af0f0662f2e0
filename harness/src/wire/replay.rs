//! Generates a type's samples, and has today's code read them and the recorded bytes.

use std::any::type_name;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use conformance_encoding::Tier;
use conformance_gate::finding::Code;
use conformance_gate::record::{FOLDER, read_file};
use conformance_gate::wire::{
    self, Candidate, Meaning, Reading, Replay, Unreached, VectorFile, VectorFileError,
};

use super::abilities::Described;
use super::generate::{Codec, Generated, Sample, UnsampledPart};
use crate::Recorder;
use crate::run::worker::last_panic;

/// How often bytes with a hash table in them must come back as they were. Two items do so by chance
/// half the time.
const ORDER_TRIALS: usize = 40;

/// One line of `wire!`.
pub struct WireRegistration<T> {
    pub name: &'static str,
    pub tier: Tier,
    pub encode: fn(&T) -> Result<Vec<u8>, String>,
    pub decode: fn(&[u8]) -> Result<T, String>,
    pub examples: fn() -> Vec<T>,
    pub described: Option<Described<T>>,
    pub debug: Option<fn(&T) -> String>,
}

/// Why a type gave nothing to judge.
type ReplayFailure = (Code, String);

impl Recorder<'_> {
    /// Replays a type. Its entries are the gate's to work out, so one pass is enough.
    #[doc(hidden)]
    pub fn wire<T>(&mut self, registration: WireRegistration<T>) {
        if !self.checks_samples {
            return;
        }
        match registration.replay(self) {
            Ok(replay) => self.replayed(&replay),
            Err((code, message)) => self.fault(code, &message),
        }
    }
}

impl<T> WireRegistration<T> {
    fn replay(&self, run: &Recorder<'_>) -> Result<Replay, ReplayFailure> {
        let (file, recorded) = self.read_vectors(run)?;
        let (candidates, unreached) = self.samples(run)?;
        let is_text = match candidates.is_empty() {
            true => recorded.vectors.values().any(|vector| vector.is_text),
            false => is_text(&candidates),
        };
        let old =
            recorded.vectors.values().map(|vector| ("its vector", &vector.label, &vector.bytes));
        let new = candidates.iter().map(|sample| ("its sample", &sample.title, &sample.bytes));
        let mut readings = BTreeMap::new();
        for (kind, label, bytes) in old.chain(new) {
            if !readings.contains_key(bytes) {
                run.trying(self.name, &format!("{kind} \"{label}\""));
                let reading = catch_unwind(AssertUnwindSafe(|| self.read(bytes, is_text)));
                readings.insert(bytes.clone(), reading.unwrap_or_else(|_| Err(last_panic())));
            }
        }
        let (name, type_name) = (self.name.into(), short_name(type_name::<T>()).into());
        Ok(Replay {
            name,
            type_name,
            tier: self.tier,
            is_text,
            file,
            candidates,
            unreached,
            readings,
        })
    }

    /// The type's file, and its vectors. One that is malformed has none, and is the gate's to
    /// report.
    fn read_vectors(&self, run: &Recorder<'_>) -> Result<(Vec<u8>, VectorFile), ReplayFailure> {
        let path = wire::folder(&run.folder.join(FOLDER)).join(wire::file_name(self.name));
        let file = read_file(&path, wire::MAX_FILE_BYTES)
            .map_err(|error| (Code::BadVectors, error.to_string()))?;
        match VectorFile::parse(&file) {
            Err(error @ VectorFileError::LaterFormat(_)) => {
                Err((Code::BadVectors, format!("{}: {error}", path.display())))
            }
            parsed => Ok((file, parsed.unwrap_or_default())),
        }
    }

    fn samples(
        &self,
        run: &Recorder<'_>,
    ) -> Result<(Vec<Candidate>, Vec<Unreached>), ReplayFailure> {
        run.trying(self.name, "its examples");
        let examples = (self.examples)();
        let example_bytes = self.encode_examples(&examples)?;
        let generated = match &self.described {
            Some(described) => {
                let trying =
                    |label: &str| run.trying(self.name, &format!("its sample \"{label}\""));
                (described.generate)(
                    &Codec {
                        encode: &self.encode,
                        decode: &self.decode,
                        trying: &trying,
                        debug: self.debug,
                    },
                    &examples,
                )
            }
            None if examples.is_empty() => return Err((Code::Unreached, no_samples(self.name))),
            None => Generated::default(),
        };
        Ok(gather(generated, &example_bytes))
    }

    fn encode_examples(&self, examples: &[T]) -> Result<Vec<Vec<u8>>, ReplayFailure> {
        let encode = |(index, (example, again)): (usize, (&T, T))| {
            let fail = |code: Code, problem: &str| {
                (code, format!("example {} of {} {problem}", index + 1, self.name))
            };
            let bytes = (self.encode)(example);
            if (self.encode)(&again) != bytes {
                return Err(fail(
                    Code::Nondeterministic,
                    "gives other bytes each time: give a hash table one item",
                ));
            }
            let bytes = bytes
                .map_err(|error| fail(Code::BadScenario, &format!("does not encode: {error}")))?;
            match (self.decode)(&bytes).and_then(|value| (self.encode)(&value)) {
                Ok(rewritten) if rewritten == bytes => Ok(bytes),
                Ok(_) => Err(fail(
                    Code::BadScenario,
                    "has other bytes once it is decoded and encoded again",
                )),
                Err(error) => Err(fail(
                    Code::BadScenario,
                    &format!("does not decode from its own bytes: {error}"),
                )),
            }
        };
        examples.iter().zip((self.examples)()).enumerate().map(encode).collect()
    }

    fn read(&self, bytes: &[u8], is_text: bool) -> Result<Reading, String> {
        let value = (self.decode)(bytes)?;
        let view = self.described.as_ref().map(|it| (it.view)(&value, is_text)).unwrap_or_default();
        let mut rewritten = (self.encode)(&value);
        for _ in (0..ORDER_TRIALS).filter(|_| view.may_be_unordered) {
            if rewritten.as_deref() == Ok(bytes) {
                rewritten = (self.encode)(&(self.decode)(bytes)?);
            }
        }
        let (mut debug, mut second_debug) = (String::new(), String::new());
        if let Some(show) = self.debug {
            // The first value is still alive, so that an address in the text would differ.
            (debug, second_debug) =
                (one_line(show(&value)), one_line(show(&(self.decode)(bytes)?)));
        }
        if second_debug == debug {
            second_debug.clear();
        }
        Ok(Reading { meaning: Meaning { value: view.json, debug }, second_debug, rewritten })
    }
}

/// The generated samples with the examples among them, and the gaps with whether each is the
/// codec's fault.
fn gather(generated: Generated, examples: &[Vec<u8>]) -> (Vec<Candidate>, Vec<Unreached>) {
    let candidate = |Sample { label, bytes }| Candidate {
        title: label,
        is_example: examples.contains(&bytes),
        bytes,
    };
    let mut candidates: Vec<_> = generated.samples.into_iter().map(candidate).collect();
    for (index, bytes) in examples.iter().enumerate() {
        if !candidates.iter().any(|sample| sample.bytes == *bytes) {
            candidates.push(candidate(Sample {
                label: format!("example {}", index + 1),
                bytes: bytes.clone(),
            }));
        }
    }
    let unreached = |is_uncarried: bool| {
        move |UnsampledPart { path, reason }| Unreached { path, reason, is_uncarried }
    };
    let gaps = generated.gaps.into_iter().map(unreached(false));
    (candidates, gaps.chain(generated.uncarried.into_iter().map(unreached(true))).collect())
}

/// `Page` for `shop::Page<u32>`. A tuple or an array has no name.
fn short_name(type_name: &str) -> &str {
    let path = type_name.split(['<', '(', '[']).next().unwrap_or_default();
    path.rsplit("::").next().filter(|name| !name.is_empty()).unwrap_or("value")
}

fn no_samples(name: &str) -> String {
    format!(
        "{name} has no samples: they are generated only for a type with `Serialize` and `DeserializeOwned`, or with \
         `BorshSchema` and the `borsh` feature of `conformance`"
    )
}

/// Whether the samples are text. Some text formats leave a control character in a string as it is.
fn is_text(samples: &[Candidate]) -> bool {
    let is_control = |byte: &u8| *byte < b' ' && !byte.is_ascii_whitespace();
    let is_plain =
        |sample: &&Candidate| !sample.bytes.is_empty() && !sample.bytes.iter().any(is_control);
    samples.iter().all(|sample| str::from_utf8(&sample.bytes).is_ok())
        && samples.iter().filter(is_plain).count() * 2 > samples.len()
}

/// The text as a line of the file of vectors can hold it.
fn one_line(text: String) -> String {
    if text.trim_ascii().len() == text.len() && !text.contains('\n') && !text.contains('\r') {
        return text;
    }
    text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}
