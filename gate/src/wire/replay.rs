//! What the harness found out about one type, and how that travels in the log.

use std::collections::BTreeMap;

use conformance_encoding::{Encoder, varint};
use conformance_manifest::Tier;

use super::Meaning;

/// What today's code makes of some bytes that it can decode.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    /// What they mean.
    pub meaning: Meaning,
    /// The `Debug` text of a second decoding, if it is not that of the first.
    pub second_debug: String,
    /// What the decoded value encodes to, or why it does not.
    pub rewritten: Result<Vec<u8>, String>,
}

/// A sample, which becomes a vector if it covers something new.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    /// What it is a sample of.
    pub title: String,
    /// What is on the wire.
    pub bytes: Vec<u8>,
    /// Whether the user gave it.
    pub is_example: bool,
}

/// A part of the type that has no sample.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreached {
    /// Where it is.
    pub path: String,
    /// Why it has none.
    pub reason: String,
    /// Whether the codec cannot write its values and read them back, so that no example would help.
    pub is_uncarried: bool,
}

/// What the harness found out about one type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replay {
    /// The name of its entries.
    pub name: String,
    /// Its name in the code, without its module.
    pub type_name: String,
    /// Its entries' tier.
    pub tier: Tier,
    /// Whether the codec writes text.
    pub is_text: bool,
    /// The file of vectors, as it was replayed. It is empty if there is none.
    pub file: Vec<u8>,
    /// Today's samples.
    pub candidates: Vec<Candidate>,
    /// What they leave out.
    pub unreached: Vec<Unreached>,
    /// The reading of the bytes of each vector and sample, or why they do not decode.
    pub readings: BTreeMap<Vec<u8>, Result<Reading, String>>,
}

impl Replay {
    /// The replay as a field of the log.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Encoder::new();
        let mut put = |numbers: &[usize], fields: &[&[u8]]| {
            numbers.iter().for_each(|&number| out.varint(number as u64));
            fields.iter().for_each(|field| out.bytes(field));
        };
        put(
            &[self.tier as usize, self.is_text.into()],
            &[self.name.as_bytes(), self.type_name.as_bytes(), &self.file],
        );
        put(&[self.candidates.len(), self.unreached.len(), self.readings.len()], &[]);
        for Candidate { title, bytes, is_example } in &self.candidates {
            put(&[usize::from(*is_example)], &[title.as_bytes(), bytes]);
        }
        for Unreached { path, reason, is_uncarried } in &self.unreached {
            put(&[usize::from(*is_uncarried)], &[path.as_bytes(), reason.as_bytes()]);
        }
        for (bytes, reading) in &self.readings {
            put(&[reading.is_ok().into()], &[bytes]);
            match reading {
                Err(error) => put(&[], &[error.as_bytes()]),
                Ok(Reading { meaning, second_debug, rewritten }) => {
                    put(
                        &[],
                        &[
                            meaning.value.as_bytes(),
                            meaning.debug.as_bytes(),
                            second_debug.as_bytes(),
                        ],
                    );
                    put(
                        &[rewritten.is_ok().into()],
                        &[rewritten.as_deref().unwrap_or_else(String::as_bytes)],
                    );
                }
            }
        }
        out.finish()
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let mut input = ReplayedBytes(bytes);
        let (tier, is_text) = (Tier::from_byte(input.number()?.try_into().ok()?)?, input.flag()?);
        let (name, type_name, file) = (input.text()?, input.text()?, input.bytes()?);
        let (candidates, unreached, readings) = (input.number()?, input.number()?, input.number()?);
        let candidates = (0..candidates).map(|_| input.candidate()).collect::<Option<_>>()?;
        let unreached = (0..unreached).map(|_| input.unreached()).collect::<Option<_>>()?;
        let readings = (0..readings).map(|_| input.reading()).collect::<Option<_>>()?;
        Some(Self { name, type_name, tier, is_text, file, candidates, unreached, readings })
    }

    /// The reading of some bytes, if they decode.
    pub(super) fn reading(&self, bytes: &[u8]) -> Option<&Reading> {
        self.readings.get(bytes)?.as_ref().ok()
    }

    /// The reading of some bytes, if they decode and then encode as they were.
    pub(super) fn round_trip(&self, bytes: &[u8]) -> Option<&Reading> {
        self.reading(bytes).filter(|reading| reading.rewritten.as_deref() == Ok(bytes))
    }
}

struct ReplayedBytes<'a>(&'a [u8]);

impl ReplayedBytes<'_> {
    fn number(&mut self) -> Option<usize> {
        let (number, rest) = varint::decode(self.0).ok()?;
        self.0 = rest;
        number.try_into().ok()
    }

    fn flag(&mut self) -> Option<bool> {
        Some(self.number()? == 1)
    }

    fn bytes(&mut self) -> Option<Vec<u8>> {
        let length = self.number()?;
        self.0.split_off(..length).map(Vec::from)
    }

    fn text(&mut self) -> Option<String> {
        String::from_utf8(self.bytes()?).ok()
    }

    fn candidate(&mut self) -> Option<Candidate> {
        Some(Candidate { is_example: self.flag()?, title: self.text()?, bytes: self.bytes()? })
    }

    fn unreached(&mut self) -> Option<Unreached> {
        Some(Unreached { is_uncarried: self.flag()?, path: self.text()?, reason: self.text()? })
    }

    fn reading(&mut self) -> Option<(Vec<u8>, Result<Reading, String>)> {
        let (does_decode, bytes) = (self.flag()?, self.bytes()?);
        if !does_decode {
            return Some((bytes, Err(self.text()?)));
        }
        let (meaning, second_debug) =
            (Meaning { value: self.text()?, debug: self.text()? }, self.text()?);
        let meaning = meaning.settled(&second_debug);
        let rewritten = if self.flag()? { Ok(self.bytes()?) } else { Err(self.text()?) };
        Some((bytes, Ok(Reading { meaning, second_debug, rewritten })))
    }
}
