//! The proof file: a magic, a version, the statement, and the engine's proof.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use bincode::config::{self, Config, Configuration, Fixint, LittleEndian};
use bincode::error::DecodeError;
use conformance_manifest::{Digest, HashVersion, Root};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::engine::Proof;
use crate::{
    Circuit, FORMAT_VERSION, ProofFormat, Rejected, SpongeStates, Statement, StatementError,
};

/// The first bytes of a proof. No encoded manifest starts so, and changing line endings damages
/// them.
pub const MAGIC: [u8; 8] = *b"CONF\r\n\x1a\n";
/// The most bytes in a proof file. The longest list of the longest keys fits.
pub const MAX_PROOF_BYTES: usize = 10 << 20;

/// Fixed-width integers give each value one encoding.
const ENCODING: Configuration<LittleEndian, Fixint> =
    config::standard().with_little_endian().with_fixed_int_encoding();

pub(crate) fn serialize(value: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, ENCODING).expect("every sequence here knows its length")
}

/// Why some bytes are not a proof file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FileError {
    /// They do not start as one.
    #[error("this is not a conformance proof")]
    NotAProof,
    /// They are in a format that this release does not know.
    #[error("the proof is in format {0}, and this release reads up to format {FORMAT_VERSION}")]
    NewerFormat(u32),
    /// There are too many.
    #[error("a proof has at most {MAX_PROOF_BYTES} bytes, but this one has {0}")]
    TooLarge(usize),
    /// They are cut short, run on, or hold a value that cannot be.
    #[error("the proof is damaged: {0}")]
    Malformed(String),
    /// No proof has their statement.
    #[error("the proof is damaged: {0}")]
    Statement(#[from] StatementError),
}

/// A body starts with its format.
fn write(body: &impl Serialize) -> Vec<u8> {
    [&MAGIC[..], &serialize(body)].concat()
}

/// Reads the fields before the engine's proof, and then that proof.
fn read<Head: DeserializeOwned>(bytes: &[u8]) -> Result<(Head, Proof), FileError> {
    let body = bytes.strip_prefix(&MAGIC).ok_or(FileError::NotAProof)?;
    let version =
        body.first_chunk().ok_or_else(|| FileError::Malformed("it is cut short".into()))?;
    // A newer format may have other limits and fields, so this comes before both.
    ProofFormat::try_from(u32::from_le_bytes(*version))?;
    if bytes.len() > MAX_PROOF_BYTES {
        return Err(FileError::TooLarge(bytes.len()));
    }
    // The decoder allocates for a string before it reads one, so the statement needs a limit. The
    // engine's proof has only sequences, which grow as they are read, and counting its bytes would
    // double the time to decode it.
    let (head, rest) = take(body, ENCODING.with_limit::<MAX_PROOF_BYTES>())?;
    match take(rest, ENCODING)? {
        (proof, []) => Ok((head, proof)),
        _ => Err(FileError::Malformed("other bytes follow it".into())),
    }
}

/// Decodes one value, and returns it with the bytes after it.
fn take<T: DeserializeOwned>(bytes: &[u8], encoding: impl Config) -> Result<(T, &[u8]), FileError> {
    match bincode::serde::decode_from_slice(bytes, encoding) {
        Ok((value, used)) => Ok((value, &bytes[used..])),
        Err(DecodeError::UnexpectedEnd { .. }) => {
            Err(FileError::Malformed("it is cut short".into()))
        }
        Err(error) => Err(FileError::Malformed(error.to_string())),
    }
}

/// A proof of a [`Statement`].
#[derive(Clone, Serialize, Deserialize)]
pub struct ProofFile {
    /// Its format.
    pub format: ProofFormat,
    /// What it claims.
    pub statement: Statement,
    /// One for each manifest.
    pub chains: Vec<SpongeStates>,
    /// The engine's proof.
    pub proof: Proof,
}

impl ProofFile {
    /// The file's bytes.
    pub fn encode(&self) -> Vec<u8> {
        write(self)
    }

    /// Reads a file and checks the limits on its statement. It does not check the proof.
    pub fn decode(bytes: &[u8]) -> Result<Self, FileError> {
        let ((format, statement, chains), proof) = read(bytes)?;
        let file = Self { format, statement, chains, proof };
        file.statement.check()?;
        Ok(file)
    }

    /// Checks the proof against its own statement. The caller must still compare the roots with
    /// those it trusts.
    pub fn verify(&self) -> Result<(), Rejected> {
        self.clone().into_verified().map(drop)
    }

    /// [`verify`](Self::verify), with no copy of the proof. It gives the statement that holds.
    pub fn into_verified(self) -> Result<Statement, Rejected> {
        Circuit::new(self.format, &self.statement, &self.chains)?.verify(self.proof)?;
        Ok(self.statement)
    }
}

/// A proof of the bare sponge. It says nothing of a manifest, and serves to compare provers.
#[derive(Clone, Serialize, Deserialize)]
pub struct SpongeProof {
    /// Its format.
    pub format: ProofFormat,
    /// The sponge's states.
    pub chain: SpongeStates,
    /// The engine's proof.
    pub proof: Proof,
}

impl SpongeProof {
    /// The proof's bytes.
    pub fn encode(&self) -> Vec<u8> {
        write(self)
    }
}

/// Checks a proof of [`Circuit::sponge`].
pub fn verify_sponge(
    hash: HashVersion,
    digest: Digest,
    length: usize,
    proof: &[u8],
) -> Result<(), Rejected> {
    let ((format, chain), proof): ((_, SpongeStates), _) =
        read(proof).map_err(|error| Rejected::Engine(error.to_string()))?;
    Circuit::sponge(format, Root { hash, digest }, length, &chain)?.verify(proof)
}
