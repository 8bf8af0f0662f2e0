//! One thing to measure, and its seeded input.

use std::fmt;

use clap::ValueEnum;
use conformance_hemera::sponge::{BLOCK_BYTES, block_count};
use conformance_hemera::{Digest, HashVersion, hash};
use conformance_manifest::{MAX_ENCODED_BYTES, Manifest, Scheme, sample};
use conformance_prover::ProofFormat;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::BenchError;

/// The permutations of the longest manifest.
pub const MAX_PERMUTATIONS: usize = block_count(MAX_ENCODED_BYTES);

/// The edits between the two manifests of a stability case.
const EDITS: usize = 10;

/// Who proves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Engine {
    /// Our prover: a sumcheck with a WHIR commitment
    #[value(alias = "conformance")]
    Whir,
    /// Stock Winterfell
    Winterfell,
    /// Stock Plonky3 FRI, degree 7
    Fri,
    /// Stock Plonky3 FRI, degree 3
    Fri3,
}

/// What is proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum CircuitKind {
    /// A root is that of a well-formed, sorted manifest
    Manifest,
    /// That of two roots, and which enforced entries changed between them
    Stability,
    /// Some message hashes to a digest
    Sponge,
}

fn write_name(value: &impl ValueEnum, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    f.pad(value.to_possible_value().expect("no variant is skipped").get_name())
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_name(self, f)
    }
}

impl fmt::Display for CircuitKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_name(self, f)
    }
}

/// How large the input is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Size {
    /// A manifest of entries like real ones. The sponge takes its encoding.
    Entries(usize),
    /// A random message that takes this many permutations.
    Permutations(usize),
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Entries(count) => write!(f, "--entries {count}"),
            Self::Permutations(count) => write!(f, "--permutations {count}"),
        }
    }
}

/// One thing to measure. Start from [`Case::new`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Case {
    /// Who proves.
    pub engine: Engine,
    /// The format of our prover. A peer ignores it.
    pub format: ProofFormat,
    /// What is proved.
    pub circuit: CircuitKind,
    /// How large the input is.
    pub size: Size,
    /// The hash, and the layout of any manifest.
    pub scheme: Scheme,
    /// The same seed gives the same input on every machine.
    pub seed: u64,
}

impl Case {
    /// A case with the default format and scheme, and seed 0.
    pub fn new(engine: Engine, circuit: CircuitKind, size: Size) -> Self {
        Self {
            engine,
            format: ProofFormat::default(),
            circuit,
            size,
            scheme: Scheme::default(),
            seed: 0,
        }
    }

    /// The same case in another format.
    #[must_use]
    pub fn format(self, format: ProofFormat) -> Self {
        Self { format, ..self }
    }

    /// The same case under another scheme.
    #[must_use]
    pub fn scheme(self, scheme: Scheme) -> Self {
        Self { scheme, ..self }
    }

    /// The same case with another input of its size.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Generates the input.
    pub fn input(&self) -> Result<Input, BenchError> {
        if self.engine != Engine::Whir && self.circuit != CircuitKind::Sponge {
            return Err(BenchError::OnlySponge(self.engine));
        }
        match self.size {
            Size::Permutations(_) if self.circuit != CircuitKind::Sponge => {
                Err(BenchError::NeedsEntries(self.circuit))
            }
            Size::Permutations(count @ 1..=MAX_PERMUTATIONS) => {
                let mut message = vec![0; (count - 1) * BLOCK_BYTES];
                Xoshiro256PlusPlus::seed_from_u64(self.seed).fill_bytes(&mut message);
                Ok(Input::Message { hash: self.scheme.hash, message, entries: None })
            }
            // Such an entry is longer than a block, so more than this cannot fit.
            Size::Entries(count @ 1..=MAX_PERMUTATIONS) => self.manifests(count),
            size => Err(BenchError::OutOfRange(size)),
        }
    }

    fn manifests(&self, count: usize) -> Result<Input, BenchError> {
        let sorted = |entries| {
            Manifest::new(self.scheme, entries).map_err(|_| BenchError::OutOfRange(self.size))
        };
        let manifest = sorted(sample::realistic(count, self.seed))?;
        Ok(match self.circuit {
            CircuitKind::Manifest => Input::Manifest { manifest, since: None },
            CircuitKind::Stability => {
                let since = sorted(sample::successor(manifest.entries(), EDITS, self.seed))?;
                Input::Manifest { manifest, since: Some(since) }
            }
            CircuitKind::Sponge => Input::Message {
                hash: self.scheme.hash,
                message: manifest.encode(),
                entries: Some(count),
            },
        })
    }
}

/// What a prover is given.
#[derive(Debug)]
#[non_exhaustive]
pub enum Input {
    /// For the sponge circuit.
    Message {
        /// The hash.
        hash: HashVersion,
        /// What it hashes.
        message: Vec<u8>,
        /// How many entries the message encodes, if it is a manifest.
        entries: Option<usize>,
    },
    /// For the other circuits.
    Manifest {
        /// The manifest, or the later of two.
        manifest: Manifest,
        /// The earlier one.
        since: Option<Manifest>,
    },
}

/// What a verifier and a report need to know of an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Facts {
    /// The entries of the manifest, or of the later one.
    pub entries: Option<usize>,
    /// All the bytes that are hashed.
    pub bytes: usize,
    /// The permutations that they take.
    pub permutations: usize,
    /// The digest or root, by the native hash.
    pub digest: Digest,
    /// The earlier root.
    pub since: Option<Digest>,
}

impl Input {
    /// Hashes the input with no proof, which is nearly all the time that this takes.
    pub fn facts(&self) -> Facts {
        match self {
            Self::Message { hash: version, message, entries } => Facts {
                entries: *entries,
                bytes: message.len(),
                permutations: block_count(message.len()),
                digest: hash(*version, message),
                since: None,
            },
            Self::Manifest { manifest, since } => {
                let lengths = since.iter().chain([manifest]).map(Manifest::encoded_len);
                Facts {
                    entries: Some(manifest.entries().len()),
                    bytes: lengths.clone().sum(),
                    permutations: lengths.map(block_count).sum(),
                    digest: manifest.root().digest,
                    since: since.as_ref().map(|since| since.root().digest),
                }
            }
        }
    }
}
