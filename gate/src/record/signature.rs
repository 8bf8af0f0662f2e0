//! The signed record of an epsilon change, and the chain that such records form for one key.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

use conformance_manifest::{Digest, HashVersion};

use super::State;
use crate::json::{Json, JsonError, Value};

/// The `ssh-keygen -Y` namespace of every signature.
pub const NAMESPACE: &str = "conformance";

/// What is signed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Amendment {
    /// The project, as its allowed-signers file names it.
    pub project: String,
    /// The entry's key as its snapshot line has it.
    pub key: String,
    /// The state before.
    pub old: State,
    /// The state after, or none if the entry is removed.
    pub new: Option<State>,
    /// The [`Signature::id`] of the key's previous signature.
    pub previous: Option<Digest>,
    /// When it was signed. It makes each signing distinct, so that one found in history can be
    /// refused.
    pub time: String,
}

impl Amendment {
    /// The bytes that are signed: one line of compact JSON.
    pub fn message(&self) -> String {
        let message = Value::object([
            ("project", Value::string(&self.project)),
            ("key", Value::string(&self.key)),
            ("old", self.old.to_json()),
            ("new", self.new.as_ref().map_or(Value::Null, State::to_json)),
            ("previous", self.previous.map_or(Value::Null, Value::string)),
            ("time", Value::string(&self.time)),
        ]);
        message.to_string()
    }

    fn from_message(message: &str) -> Result<Self, JsonError> {
        let fields = Json::parse(message)?
            .fields()?
            .only(&["project", "key", "old", "new", "previous", "time"])?;
        Ok(Self {
            project: fields.required("project")?.string()?,
            key: fields.required("key")?.string()?,
            old: State::from_json(fields.required("old")?)?,
            new: fields.optional("new", State::from_json)?,
            previous: fields.optional("previous", Json::parsed)?,
            time: fields.required("time")?.string()?,
        })
    }
}

/// An amendment and its SSH signature. In text, the message, a space, and the signature in base64.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// What is signed.
    pub amendment: Amendment,
    base64: String,
}

/// Why some text is not a signature.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SignatureError {
    /// The SSH signature is missing or is not base64.
    #[error("a signature line ends with an SSH signature in base64")]
    Base64,
    /// The signed message is malformed.
    #[error("the signed message is malformed: {0}")]
    Message(String),
}

impl Signature {
    /// Joins an amendment with what `ssh-keygen -Y sign` printed for its message.
    pub fn from_armored(amendment: Amendment, armored: &str) -> Result<Self, SignatureError> {
        let base64: String =
            armored.lines().filter(|line| !line.starts_with("-----")).map(str::trim).collect();
        let valid = !base64.is_empty()
            && base64.bytes().all(|c| c.is_ascii_alphanumeric() || b"+/=".contains(&c));
        valid.then_some(Self { amendment, base64 }).ok_or(SignatureError::Base64)
    }

    /// The signature as `ssh-keygen -Y verify` reads it.
    pub fn armored(&self) -> String {
        format!("-----BEGIN SSH SIGNATURE-----\n{}\n-----END SSH SIGNATURE-----\n", self.base64)
    }

    /// The hemera 0.4 hash of the text form. The key's next signature names it.
    pub fn id(&self) -> Digest {
        conformance_hemera::hash(HashVersion::V0_4, self.to_string().as_bytes())
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.amendment.message(), self.base64)
    }
}

impl FromStr for Signature {
    type Err = SignatureError;

    fn from_str(text: &str) -> Result<Self, SignatureError> {
        let (message, base64) =
            text.trim().rsplit_once([' ', '\t']).ok_or(SignatureError::Base64)?;
        let amendment = Amendment::from_message(message)
            .map_err(|error| SignatureError::Message(error.message))?;
        Self::from_armored(amendment, base64)
    }
}

/// The signatures of one key, by id.
#[derive(Clone, Debug, Default)]
pub struct SignatureChain(pub BTreeMap<Digest, Signature>);

impl SignatureChain {
    /// What a next signature may name as its previous: none at first, and several only after a
    /// merge.
    pub fn tips(&self) -> Vec<Option<Digest>> {
        let named: BTreeSet<_> =
            self.0.values().filter_map(|signature| signature.amendment.previous).collect();
        let tips: Vec<_> =
            self.0.keys().filter(|id| !named.contains(id)).copied().map(Some).collect();
        if tips.is_empty() { vec![None] } else { tips }
    }

    /// The signatures that directly follow `previous`.
    pub fn after(&self, previous: Option<Digest>) -> impl Iterator<Item = (Digest, &Signature)> {
        let follows =
            move |(_, signature): &(Digest, &Signature)| signature.amendment.previous == previous;
        self.0.iter().map(|(id, signature)| (*id, signature)).filter(follows)
    }
}
